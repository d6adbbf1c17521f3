//! Loading foreign libraries without changing the JVM.
//!
//! A library that asks for an executable stack makes glibc change the protection of every thread's stack, which
//! removes the guard pages that turn an overflow into a `StackOverflowError`. HotSpot puts them back only if it is
//! asked to load that library itself. It then prints the warning that `System.load` would.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{Elf64_Ehdr, Elf64_Phdr, PF_X, PT_GNU_STACK};

use crate::FloatMode;

/// Runs code that may load libraries, and undoes what they do to the stacks and to this thread's [`FloatMode`].
///
/// # Safety
/// The thread is attached to the JVM.
pub unsafe fn keeping_the_jvm_intact<T>(foreign: impl FnOnce() -> T) -> T {
    /// glibc changes the stacks only once.
    static IS_REPAIRED: AtomicBool = AtomicBool::new(false);
    let result = FloatMode::kept(foreign);
    if !IS_REPAIRED.load(Ordering::Relaxed)
        && let Some(library) = loaded_with_executable_stack()
    {
        // SAFETY: the caller vouches for the thread, and the library is loaded already.
        unsafe { load_through_jvm(&library) };
        IS_REPAIRED.store(true, Ordering::Relaxed);
    }
    result
}

/// Has the JVM load the library if it wants an executable stack, so that no Java runs while the guards are gone.
///
/// # Safety
/// The thread is attached to the JVM, and the library's initialisers are safe to run.
pub unsafe fn preload_if_stack_changes(library: &Path) {
    if program_headers(library).is_some_and(|headers| wants_executable_stack(&headers))
        && let Ok(path) = CString::new(library.as_os_str().as_bytes())
    {
        // SAFETY: the caller's.
        unsafe { load_through_jvm(&path) };
    }
}

/// That is also what a library gets that does not say.
fn wants_executable_stack(headers: &[Elf64_Phdr]) -> bool {
    headers.iter().find(|header| header.p_type == PT_GNU_STACK).is_none_or(|stack| stack.p_flags & PF_X != 0)
}

fn program_headers(library: &Path) -> Option<Vec<Elf64_Phdr>> {
    /// # Safety
    /// Any bytes are a valid `T`.
    unsafe fn read<T>(file: &File, offset: u64) -> Option<T> {
        let mut bytes = vec![0u8; size_of::<T>()];
        file.read_exact_at(&mut bytes, offset).ok()?;
        // SAFETY: there are enough bytes, and the caller vouches for the type.
        Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }
    let file = File::open(library).ok()?;
    // SAFETY: both kinds of header are nothing but integers.
    unsafe {
        let elf = read::<Elf64_Ehdr>(&file, 0).filter(|elf| elf.e_ident.starts_with(b"\x7fELF\x02"))?;
        let place = |index: u16| elf.e_phoff.checked_add(u64::from(index) * u64::from(elf.e_phentsize));
        (0..elf.e_phnum).map(|index| read(&file, place(index)?)).collect()
    }
}

fn loaded_with_executable_stack() -> Option<CString> {
    unsafe extern "C" fn visit(library: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker describes a loaded object, and `found` is the variable below.
        unsafe {
            let (name, library) = (CStr::from_ptr((*library).dlpi_name), &*library);
            let headers = std::slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into());
            // The program itself and the kernel's own library have no path.
            let is_wanted = name.to_bytes().contains(&b'/') && wants_executable_stack(headers);
            if is_wanted {
                *found.cast::<Option<CString>>() = Some(name.to_owned());
            }
            is_wanted.into()
        }
    }
    let mut found: Option<CString> = None;
    // SAFETY: `visit` takes `found` for what it is.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}

/// # Safety
/// As for [`preload_if_stack_changes`].
unsafe fn load_through_jvm(library: &CStr) {
    type Load = unsafe extern "system" fn(name: *const c_char, throws: bool) -> *mut c_void;
    // SAFETY: that is the signature in jvm.h, and the JVM's library is never unloaded.
    unsafe {
        let jvm = libc::dlopen(c"libjvm.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if let Some(load) =
            std::mem::transmute::<*mut c_void, Option<Load>>(libc::dlsym(jvm, c"JVM_LoadLibrary".as_ptr()))
        {
            load(library.as_ptr(), false);
        }
    }
}
