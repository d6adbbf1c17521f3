//! The sizes of bytecode at which HotSpot treats a method differently.

use crate::Skip;

/// `MaxInlineSize` and `C1MaxInlineSize`: a larger method is inlined only by C2, and only where the call is hot.
pub(crate) const COLD_INLINE_LIMIT: u32 = 35;

/// `FreqInlineSize`: no larger method is inlined.
pub(crate) const INLINE_LIMIT: u32 = 325;

/// `HugeMethodLimit`: no larger method is compiled.
pub const COMPILE_LIMIT: u32 = 8000;

/// In a method of this size, every branch fits its 16 bits.
const BRANCH_LIMIT: u32 = i16::MAX as u32;

/// The size that a method must never outgrow, and the reason to give for a hook that would make it.
pub(crate) fn size_limit(size: u32) -> (u32, Skip) {
    if size <= COMPILE_LIMIT {
        (COMPILE_LIMIT, Skip::CompileLimit { size, limit: COMPILE_LIMIT })
    } else {
        (BRANCH_LIMIT, Skip::FormatLimit)
    }
}

pub(crate) fn costs_inlining(size: u32, grown: u32) -> bool {
    [COLD_INLINE_LIMIT, INLINE_LIMIT].iter().any(|limit| (size..grown).contains(limit))
}
