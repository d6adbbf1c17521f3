//! HotSpot's own counts of a method's branches, from its `MethodData`.

use crate::memory::Memory;
use crate::{Env, MethodId, Object};

/// `DataLayout::branch_data_tag`.
const BRANCH_TAG: u8 = 7;
const LARGEST_PROFILE: u32 = 1 << 20;

/// More than a profile has before its records, and for each byte of bytecode.
const HEADER_WORDS: usize = 128;
const WORDS_PER_BYTECODE: usize = 8;

pub struct BranchProfile(Vec<u64>);

pub struct BranchCounts {
    pub taken: u64,
    pub not_taken: u64,
}

impl Env {
    /// `None` if HotSpot has not profiled the method, which is one of `class` with that many bytes of bytecode.
    pub fn branch_profile(&self, class: &Object, method: MethodId, code_length: usize) -> Option<BranchProfile> {
        let memory = Memory::open()?;
        let method = memory.find_method(self.class_address(class)?, method)?;
        let data = memory.field(method, c"Method", c"_method_data").filter(|&data| data != 0)?;
        // Later releases do not tell its size, so this reads enough, and the first match counts.
        Some(BranchProfile(memory.words(data, HEADER_WORDS + WORDS_PER_BYTECODE * code_length)))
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
