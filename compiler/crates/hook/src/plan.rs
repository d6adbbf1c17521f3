//! Decides which loops of a class get a hook.

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::opcode::{LOOKUPSWITCH, TABLESWITCH};
use hotstub_classfile::write::PoolBuilder;
use hotstub_classfile::{Result, instruction_length};

use crate::find::{Candidate, Latch, Loop, may_loop, method_loops};
use crate::hook_code::{EXIT_LENGTH, HookCode, RESUME_LENGTH};
use crate::splice::BRANCH_LENGTH;
use crate::{Hooked, Site, Skip};

/// HotSpot's `HugeMethodLimit`: no larger method is compiled.
const COMPILE_LIMIT: u32 = 8000;
/// In a method of this size, every branch fits its 16 bits.
const BRANCH_LIMIT: u32 = i16::MAX as u32;
/// More than the constants that all hooks share, plus those of one hook.
const SHARED_CONSTANTS: usize = 56;
/// A hook's number, descriptor, name-and-type and method reference.
const CONSTANTS_PER_HOOK: usize = 4;

/// Every loop of a class, with its hook or the reason why it gets none.
#[derive(Debug)]
pub struct HookPlan<'a> {
    class: ClassLayout<'a>,
    loops: Vec<Loop>,
}

impl<'a> HookPlan<'a> {
    pub fn of(class_file: &'a [u8]) -> Result<Self> {
        let class = ClassLayout::parse(class_file)?;
        let mut loops = Vec::new();
        let mut pool_room = PoolBuilder::after(class.pool.count()).room().saturating_sub(SHARED_CONSTANTS);
        for (index, method) in class.methods.iter().enumerate() {
            let Some(code) = class.code(method)? else { continue };
            if may_loop(code.bytes)? {
                let mut found = method_loops(&class, index, &code)?;
                keep_within_limits(&mut found, &code, &mut pool_room)?;
                loops.append(&mut found);
            }
        }
        Ok(Self { class, loops })
    }

    pub fn class(&self) -> &ClassLayout<'a> {
        &self.class
    }

    /// In order of method, and then of header.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.loops.iter().filter_map(|found| found.site().ok())
    }

    /// The class with a hook for each of [`HookPlan::sites`], which take their numbers in order.
    pub fn splice(&self, numbers: impl Iterator<Item = i32>) -> Result<Hooked> {
        let candidates: Vec<_> = self.loops.iter().filter_map(|found| found.verdict.as_ref().ok()).collect();
        Hooked::splice(&self.class, &candidates, numbers)
    }
}

/// Withdraws the hooks that would push their method over a limit that it is under.
fn keep_within_limits(loops: &mut [Loop], code: &CodeLayout<'_>, pool_room: &mut usize) -> Result<()> {
    if loops.iter().all(|found| found.verdict.is_err()) {
        return Ok(());
    }
    let size = code.bytes.len() as u32;
    let (limit, skip) = size_limit(size);
    let mut grown = size + padding_growth(code.bytes)?;
    for found in loops {
        let Ok(candidate) = &found.verdict else { continue };
        let length = growth(candidate);
        if grown + length > limit {
            found.verdict = Err(skip.clone());
        } else if *pool_room < CONSTANTS_PER_HOOK {
            found.verdict = Err(Skip::FormatLimit);
        } else {
            grown += length;
            *pool_room -= CONSTANTS_PER_HOOK;
        }
    }
    Ok(())
}

fn growth(Candidate { site, latches, exits, is_fallen_into }: &Candidate) -> u32 {
    let count = |kind| latches.iter().filter(|(_, latch)| *latch == kind).count() as u32;
    let landing = count(Latch::Lands).min(1) * (RESUME_LENGTH + BRANCH_LENGTH * u32::from(*is_fallen_into));
    // A landing repeats the notices of the inner loops that end there.
    let notices = exits.len() as u32 + if site.has_inner_loop { 2 * count(Latch::Lands) } else { 0 };
    HookCode::length(site) + landing + RESUME_LENGTH * count(Latch::Tests) + EXIT_LENGTH * notices
}

/// The size that a method must not outgrow, and the reason to give for a hook that would make it. A hook may cost a
/// method its inlining, which is worth little to one that is near 325 bytes and has a loop.
pub(crate) fn size_limit(size: u32) -> (u32, Skip) {
    if size <= COMPILE_LIMIT {
        (COMPILE_LIMIT, Skip::CompileLimit { size, limit: COMPILE_LIMIT })
    } else {
        (BRANCH_LIMIT, Skip::FormatLimit)
    }
}

/// The most that the padding of the switches can grow when they move.
fn padding_growth(code: &[u8]) -> Result<u32> {
    let (mut bci, mut growth) = (0, 0);
    while let Some(&opcode) = code.get(bci as usize) {
        if matches!(opcode, TABLESWITCH | LOOKUPSWITCH) {
            growth += bci % 4;
        }
        bci += instruction_length(code, bci)?;
    }
    Ok(growth)
}
