//! The names of methods' parameters, which JDKs before 20 leave out of a class that is retransformed (JDK-8240908).
//!
//! Reflection would load the class of every parameter, so they are read from the end of each `ConstMethod`.

use crate::memory::Memory;
use crate::{Class, Env, MethodId};

/// Bits of `ConstMethod::_flags`. Each kind of annotations has a pointer at the very end.
const HAS_GENERIC_SIGNATURE: u64 = 0x10;
const HAS_PARAMETERS: u64 = 0x20;
const HAS_ANNOTATIONS: u64 = 0x780;

/// For each parameter, the constant with its name or zero, and its flags.
pub type Parameters = Vec<[u16; 2]>;

impl Env {
    /// For each method that has the attribute. Only for a JDK before 20, and `None` if they cannot be read.
    pub fn method_parameters(&self, class: &Class) -> Option<Vec<(MethodId, Parameters)>> {
        let (memory, address, mut found) = (Memory::open()?, self.class_address(class)?, Vec::new());
        let short = |address: u64| Some(memory.words(address, 1).pop()? as u16);
        for id in self.method_ids(class).ok()? {
            let constants = memory.field(memory.find_method(address, id)?, c"Method", c"_constMethod")?;
            let flags = memory.field(constants, c"ConstMethod", c"_flags")?;
            if flags & HAS_PARAMETERS != 0 {
                let words = memory.field(constants, c"ConstMethod", c"_constMethod_size")? as u32;
                let end = constants + 8 * u64::from(words.checked_sub((flags & HAS_ANNOTATIONS).count_ones())?);
                let length_at = end - if flags & HAS_GENERIC_SIGNATURE == 0 { 2 } else { 4 };
                let count = u64::from(u8::try_from(short(length_at)?).ok()?);
                let places = (0..count).map(|index| length_at - 4 * (count - index));
                found.push((id, places.map(|at| Some([short(at)?, short(at + 2)?])).collect::<Option<_>>()?));
            }
        }
        Some(found)
    }
}
