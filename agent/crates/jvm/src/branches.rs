//! HotSpot's own counts of a method's branches, from its `MethodData`.

use crate::memory::Memory;
use crate::{Env, MethodId, Object};

/// `DataLayout::branch_data_tag` and `multi_branch_data_tag`.
const BRANCH_TAG: u8 = 7;
const SWITCH_TAG: u8 = 8;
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
    /// followed by so many cells and then an aligned displacement.
    fn record(&self, tag: u8, bci: u32, skipped: usize) -> Option<&[u64]> {
        let start = self.0.windows(skipped + 2).position(|cells| {
            let displacement = cells[skipped + 1];
            let is_header = cells[0] as u8 == tag && u32::from((cells[0] >> 16) as u16) == bci;
            is_header && displacement % 8 == 0 && (displacement as i32).unsigned_abs() <= LARGEST_PROFILE
        })?;
        Some(&self.0[start + 1..])
    }

    pub fn at(&self, bci: u32) -> Option<BranchCounts> {
        let &[taken, _, not_taken] = self.record(BRANCH_TAG, bci, 1)?.first_chunk()?;
        Some(BranchCounts { taken: count(taken), not_taken: count(not_taken) })
    }

    /// Of the default, and then of each case.
    pub fn of_switch(&self, bci: u32) -> Option<Vec<u64>> {
        let (&length, pairs) = self.record(SWITCH_TAG, bci, 2)?.split_first()?;
        Some(pairs.get(..length as u32 as usize)?.iter().step_by(2).map(|&cell| count(cell)).collect())
    }
}

fn count(cell: u64) -> u64 {
    (cell as u32).into()
}
