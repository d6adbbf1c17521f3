//! HotSpot's `-XX` flags, found through the tables that it exports for debuggers.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

use crate::{Vm, libjvm};

/// The variable behind one flag.
pub(crate) struct Flag<T> {
    variable: NonNull<T>,
    /// Whether neither the user nor the JVM's ergonomics gave it a value.
    pub is_default: bool,
}

impl<T: Copy> Flag<T> {
    pub fn get(&self) -> T {
        // SAFETY: the variable is a static of the JVM's library, and its constructor below chose `T` to fit.
        unsafe { self.variable.read_volatile() }
    }

    pub fn set(&self, value: T) {
        // SAFETY: as in `get`. HotSpot reads the one flag that the agent sets afresh at each use.
        unsafe { self.variable.write_volatile(value) }
    }
}

impl Vm {
    /// The agent relies on much that other JVMs, and HotSpot's portable interpreter, do differently.
    pub fn is_hotspot(&self) -> bool {
        self.property("java.vm.name").is_ok_and(|name| name.ends_with(" Server VM")) && self.avx_level().is_some()
    }

    /// `-XX:UseAVX`, once the JVM has started.
    pub fn avx_level(&self) -> Option<i32> {
        // Older releases keep it in 64 bits, whose low half comes first.
        find_flag(c"UseAVX").map(|level| level.get())
    }

    pub fn has_c2(&self) -> bool {
        let stops_early = find_flag::<i32>(c"TieredStopAtLevel").is_some_and(|level| level.get() < 4);
        self.has_compilers() && !stops_early
    }

    /// Parallel and Serial leave the safepoint out of a counted loop.
    pub fn polls_in_counted_loops(&self) -> bool {
        is_on(c"UseCountedLoopSafepoints")
    }

    pub fn has_compilers(&self) -> bool {
        !is_off(c"UseCompiler")
    }

    /// Under `-Xcheck:jni`, HotSpot prints a warning if one of its signal handlers is replaced.
    pub fn watches_signal_handlers(&self) -> bool {
        is_on(c"CheckJNICalls")
    }

    /// Exists up to JDK 17.
    pub(crate) fn critical_jni_natives(&self) -> Option<Flag<bool>> {
        find_flag(c"CriticalJNINatives")
    }

    /// Whether the user has named an AOT cache or a class data archive. From JDK 24 on, both can hold linked classes.
    pub fn has_archive(&self) -> bool {
        text(c"AOTCache").or(text(c"SharedArchiveFile")).is_some()
    }
}

pub(crate) fn is_on(flag: &CStr) -> bool {
    find_flag(flag).is_some_and(|flag| flag.get())
}

/// Of a flag that takes a string, unless that is empty.
pub(crate) fn text(flag: &CStr) -> Option<String> {
    let start = Some(find_flag::<*const c_char>(flag)?.get()).filter(|start| !start.is_null())?;
    // SAFETY: these flags are not manageable, so their strings stay as long as the JVM does.
    Some(unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()).filter(|text| !text.is_empty())
}

pub(crate) fn is_off(flag: &CStr) -> bool {
    find_flag::<bool>(flag).is_some_and(|flag| !flag.get())
}

/// # Safety
/// The static field of one of HotSpot's C++ classes is a `T`.
pub(crate) unsafe fn static_field<T>(class: &CStr, field: &CStr) -> Option<T> {
    // SAFETY: this column holds the field's address, and the caller vouches for its type.
    unsafe { Some(column::<*const T>(field_row(class, field)?, c"gHotSpotVMStructEntryAddressOffset")?.read()) }
}

fn find_flag<T>(wanted: &CStr) -> Option<Flag<T>> {
    // SAFETY: every offset, address and stride comes from HotSpot's description of itself, and each value is read
    // with the type that vmStructs.hpp gives it.
    unsafe {
        let offset = |field| field_offset(c"JVMFlag", field);
        let address = |field| column::<*const u8>(field_row(c"JVMFlag", field)?, c"gHotSpotVMStructEntryAddressOffset");
        let (name_offset, variable_offset) = (offset(c"_name")? as usize, offset(c"_addr")? as usize);
        let flags = address(c"flags")?.cast::<*const u8>().read();
        let count = address(c"numFlags")?.cast::<usize>().read();
        let flag_type = rows(c"gHotSpotVMTypes", c"gHotSpotVMTypeEntryArrayStride", TYPE_NAME)?
            .find_map(|(row, name)| (name == c"JVMFlag").then_some(row))?;
        let size = column::<u64>(flag_type, c"gHotSpotVMTypeEntrySizeOffset")? as usize;
        let flag = (0..count).map(|index| flags.add(index * size)).find(|flag| {
            let name = flag.add(name_offset).cast::<*const c_char>().read();
            !name.is_null() && CStr::from_ptr(name) == wanted
        })?;
        let is_default = flag.add(offset(c"_flags")? as usize).cast::<u32>().read() & ORIGIN_BITS == 0;
        NonNull::new(flag.add(variable_offset).cast::<*mut T>().read()).map(|variable| Flag { variable, is_default })
    }
}

/// `JVMFlag::VALUE_ORIGIN_MASK`.
const ORIGIN_BITS: u32 = 15;

const TYPE_NAME: &CStr = c"gHotSpotVMTypeEntryTypeNameOffset";
const OWNER_NAME: &CStr = c"gHotSpotVMStructEntryTypeNameOffset";

/// The offset of a field in one of HotSpot's C++ classes.
pub(crate) fn field_offset(class: &CStr, field: &CStr) -> Option<u64> {
    // SAFETY: the row is one of that table's, and this column holds a 64-bit offset.
    unsafe { column(field_row(class, field)?, c"gHotSpotVMStructEntryOffsetOffset") }
}

fn field_row(class: &CStr, field: &CStr) -> Option<*const u8> {
    // SAFETY: these symbols describe one table, and each row before its end has a field name.
    unsafe {
        rows(c"gHotSpotVMStructs", c"gHotSpotVMStructEntryArrayStride", OWNER_NAME)?.find_map(|(row, owner)| {
            let name = || column::<*const c_char>(row, c"gHotSpotVMStructEntryFieldNameOffset");
            (owner == class && CStr::from_ptr(name()?) == field).then_some(row)
        })
    }
}

/// Each row of a table with its name. A row without a name ends the table.
///
/// # Safety
/// The three symbols describe the same table.
unsafe fn rows(table: &CStr, stride: &CStr, name: &CStr) -> Option<impl Iterator<Item = (*const u8, &'static CStr)>> {
    // SAFETY: the caller vouches for the symbols, and the walk stops at the end of the table.
    unsafe {
        let (first, stride) = (exported::<*const u8>(table)?, exported::<u64>(stride)? as usize);
        let name_offset = exported::<u64>(name)? as usize;
        Some((0..).map_while(move |index| {
            let row = first.add(index * stride);
            let name = row.add(name_offset).cast::<*const c_char>().read();
            (!name.is_null()).then(|| (row, CStr::from_ptr(name)))
        }))
    }
}

/// # Safety
/// The symbol `offset` gives the place of a `T` in `row`.
unsafe fn column<T>(row: *const u8, offset: &CStr) -> Option<T> {
    // SAFETY: the caller vouches for both.
    unsafe { Some(row.add(exported::<u64>(offset)? as usize).cast::<T>().read()) }
}

/// # Safety
/// The symbol is a variable of type `T`.
unsafe fn exported<T>(name: &CStr) -> Option<T> {
    // SAFETY: the caller vouches for the type.
    libjvm::symbol(name).map(|address| unsafe { address.cast::<T>().read() })
}
