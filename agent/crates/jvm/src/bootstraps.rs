//! A class's `BootstrapMethods`, which JVMTI does not give with its constant pool.

use crate::flags::field_offset;
use crate::memory::Memory;
use crate::{Class, Env};

/// HotSpot's arrays of numbers start with their length.
const ARRAY_HEADER: u64 = 4;

impl Env {
    /// The constants of a bootstrap method and of its arguments.
    pub fn bootstrap(&self, class: &Class, number: u16) -> Option<(u16, Vec<u16>)> {
        let memory = Memory::open()?;
        let pool = memory.field(self.class_address(class)?, c"InstanceKlass", c"_constants")?;
        // The rows follow their offsets in one array, until JDK 26 gives each its own.
        let (offsets, rows) = match field_offset(c"ConstantPool", c"_bsm_entries") {
            Some(entries) => {
                let array = |name| memory.field(pool.checked_add(entries)?, c"BSMAttributeEntries", name);
                (array(c"_offsets")?, array(c"_bootstrap_methods")?)
            }
            None => memory.field(pool, c"ConstantPool", c"_operands").map(|both| (both, both))?,
        };
        let word = |array: u64, bytes: u64| memory.words(array.checked_add(ARRAY_HEADER + bytes)?, 1).pop();
        let start = u64::from(word(offsets, 4 * u64::from(number))? as u32);
        let short = |position: u64| Some(word(rows, 2 * (start + position))? as u16);
        let arguments = (0..u64::from(u8::try_from(short(1)?).ok()?)).map(|argument| short(2 + argument));
        Some((short(0)?, arguments.collect::<Option<_>>()?))
    }
}
