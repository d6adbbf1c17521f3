//! HotSpot's own counts of a method's branches, from its `MethodData`.
//!
//! The JVM may free that at any time, so it is read as a file: a stale address gives an error or nonsense, never a fault.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::flags::field_offset;
use crate::{Env, MethodId};

/// `DataLayout::branch_data_tag`.
const BRANCH_TAG: u8 = 7;
const LARGEST_PROFILE: u32 = 1 << 20;

pub struct BranchProfile(Vec<u64>);

pub struct BranchCounts {
    pub taken: u64,
    pub not_taken: u64,
}

impl Env {
    /// `None` if HotSpot has not profiled the method.
    pub fn branch_profile(&self, method: MethodId) -> Option<BranchProfile> {
        let memory = File::open("/proc/self/mem").ok()?;
        let word = |address: u64| {
            let mut bytes = [0; 8];
            memory.read_exact_at(&mut bytes, address).ok().map(|()| u64::from_ne_bytes(bytes))
        };
        let field = |object: u64, class, name| object.checked_add(field_offset(class, name)?);
        let data = word(field(word(method.raw() as u64)?, c"Method", c"_method_data")?)?;
        let size = word(field(data, c"MethodData", c"_data_size")?)? as u32;
        let mut bytes = vec![0; size.min(LARGEST_PROFILE) as usize];
        memory.read_exact_at(&mut bytes, field(data, c"MethodData", c"_data[0]")?).ok()?;
        Some(BranchProfile(bytes.as_chunks().0.iter().map(|&cell| u64::from_ne_bytes(cell)).collect()))
    }
}

impl BranchProfile {
    /// The sizes of other records differ between releases, so this looks for a header with the tag and the index,
    /// followed by a count, an aligned displacement and a count.
    pub fn at(&self, bci: u32) -> Option<BranchCounts> {
        self.0.windows(4).find_map(|cells| {
            let is_header = cells[0] as u8 == BRANCH_TAG && u32::from((cells[0] >> 16) as u16) == bci;
            let is_displacement = cells[2] % 8 == 0 && (cells[2] as i32).unsigned_abs() <= LARGEST_PROFILE;
            let count = |cell: u64| u64::from(cell as u32);
            (is_header && is_displacement).then(|| BranchCounts { taken: count(cells[1]), not_taken: count(cells[3]) })
        })
    }
}
