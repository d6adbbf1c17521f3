//! Decides which loops of a class get a hook.

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::opcode::{LOOKUPSWITCH, TABLESWITCH};
use hotstub_classfile::write::PoolBuilder;
use hotstub_classfile::{Result, instruction_length};

use crate::find::{Candidate, Latch, Loop, may_be_block, may_loop, method_loops};
use crate::hook_code::{EXIT_LENGTH, HookCode, RESUME_LENGTH};
use crate::limits::{COLD_INLINE_LIMIT, COMPILE_LIMIT, INLINE_LIMIT, size_limit};
use crate::recursion::CallGraph;
use crate::splice::BRANCH_LENGTH;
use crate::{Hooked, Site, Skip, code_hash};

/// More than the constants that all hooks share, plus those of one hook.
const SHARED_CONSTANTS: usize = 56;
/// A hook's number, descriptor, name-and-type and method reference.
const CONSTANTS_PER_HOOK: usize = 4;

/// With hooks on more loops than this in one method, C2 makes worse code of them.
const MANY_LOOPS: usize = 6;
/// A class with a `main` can seldom be hooked later, so such a method there gets hooks on up to so many outer loops.
const MANY_NESTS: usize = 10;

/// Which loops to hook, of those that can be.
#[derive(Clone, Copy)]
pub enum Choice<'c> {
    Every,
    /// Those that look numeric.
    Numeric,
    /// Of those, the ones where a hook that is off does little harm: it takes its method past none of HotSpot's size
    /// limits, and the method is compiled, not recursive, and has few loops unless it is `main`.
    Harmless {
        /// Whether a class that has a `main` may lose the inlining of calls that are not hot. It can seldom be hooked later.
        has_c2: bool,
        /// Whether other classes get hooks only in methods with a nest, whose calls may last.
        only_nests: bool,
    },
    Only(&'c [LoopName]),
}

/// Names a loop in every version of its class that has the same code for its method.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoopName {
    pub method: String,
    pub descriptor: String,
    /// The [`code_hash`] of the method, and the loop's header, both without hooks.
    pub code_hash: u64,
    pub header: u32,
}

/// Loops of a class, each with its site or the reason why it can have no hook.
#[derive(Debug)]
pub struct HookPlan<'a> {
    class: ClassLayout<'a>,
    loops: Vec<Loop>,
    /// Of those that are chosen.
    names: Vec<LoopName>,
    refused: Vec<(LoopName, Skip)>,
}

impl<'a> HookPlan<'a> {
    pub fn of(class_file: &'a [u8]) -> Result<Self> {
        Self::choosing(class_file, Choice::Every)
    }

    pub fn choosing(class_file: &'a [u8], choice: Choice<'_>) -> Result<Self> {
        let class = ClassLayout::parse(class_file)?;
        let (mut loops, mut names, mut refused, mut calls) = (Vec::new(), Vec::new(), Vec::new(), None);
        let mut pool_room = PoolBuilder::after(class.pool.count()).room().saturating_sub(SHARED_CONSTANTS);
        for (index, method) in class.methods.iter().enumerate() {
            let Some(code) = class.code(method)? else { continue };
            let is_wanted = match choice {
                Choice::Only(names) => {
                    names.iter().any(|it| class.pool.utf8(method.name).is_ok_and(|own| own == it.method))
                }
                Choice::Harmless { .. } => code.bytes.len() as u32 <= COMPILE_LIMIT,
                Choice::Every | Choice::Numeric => true,
            };
            let only_numeric = matches!(choice, Choice::Numeric | Choice::Harmless { .. });
            if !is_wanted || !(may_loop(code.bytes)? || !only_numeric && may_be_block(code.bytes)) {
                continue;
            }
            let mut found = method_loops(&class, index, &code, only_numeric)?;
            if !found.is_empty() {
                let (size, code_hash) = (code.bytes.len() as u32, code_hash(code.bytes, &class.pool)?);
                let (own, descriptor) = (class.pool.utf8(method.name)?, class.pool.utf8(method.descriptor)?);
                let name = |header| LoopName {
                    method: own.to_string(),
                    descriptor: descriptor.to_string(),
                    code_hash,
                    header,
                };
                let is_crowded = matches!(choice, Choice::Harmless { .. }) && found.len() > MANY_LOOPS && own != "main";
                let outer = outer_loops(&found, has_main(&class));
                let harmless_size = match choice {
                    _ if is_crowded && outer.len() > if has_main(&class) { MANY_NESTS } else { MANY_LOOPS } => 0,
                    Choice::Harmless { only_nests: true, .. } if nests(&found) == 0 && !has_main(&class) => 0,
                    Choice::Harmless { .. }
                        if calls.get_or_insert_with(|| CallGraph::of(&class)).is_recursive(index) =>
                    {
                        0
                    }
                    // Its code is too large for C2 to inline anyway.
                    Choice::Harmless { .. } if nests(&found) > 1 && has_main(&class) => u32::MAX,
                    Choice::Harmless { has_c2, .. } if size <= COLD_INLINE_LIMIT && !(has_c2 && has_main(&class)) => {
                        COLD_INLINE_LIMIT
                    }
                    Choice::Harmless { .. } if size <= INLINE_LIMIT => INLINE_LIMIT,
                    _ => u32::MAX,
                };
                let is_wanted = |site: &Site| match choice {
                    Choice::Only(names) => names.contains(&name(site.header)),
                    _ => (site.looks_numeric || !only_numeric) && (!is_crowded || outer.contains(&site.header)),
                };
                choose(&mut found, is_wanted, &code, harmless_size, &mut pool_room)?;
                names.extend(found.iter().filter_map(Loop::chosen).map(|candidate| name(candidate.site.header)));
                if let Choice::Only(asked) = choice {
                    let skips = found.iter().filter_map(|it| Some((name(it.header), it.site().err()?.clone())));
                    refused.extend(skips.filter(|(name, _)| asked.contains(name)));
                }
            }
            loops.append(&mut found);
        }
        Ok(Self { class, loops, names, refused })
    }

    pub fn class(&self) -> &ClassLayout<'a> {
        &self.class
    }

    /// In order of method, and then of header. Methods in which nothing could be chosen may be left out.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// Of the loops that are chosen.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.loops.iter().filter_map(|found| Some(&found.chosen()?.site))
    }

    /// For each of [`HookPlan::sites`].
    pub fn names(&self) -> &[LoopName] {
        &self.names
    }

    /// The loops that were asked for by name, and can have no hook.
    pub fn refused(&self) -> &[(LoopName, Skip)] {
        &self.refused
    }

    /// The class with a hook for each of [`HookPlan::sites`], which take their numbers in order.
    pub fn splice(&self, numbers: impl Iterator<Item = i32>) -> Result<Hooked> {
        Hooked::splice(&self.class, &self.loops, numbers)
    }
}

fn nests(loops: &[Loop]) -> usize {
    loops.iter().filter(|found| found.site().is_ok_and(|site| site.has_inner_loop && site.looks_numeric)).count()
}

/// The headers of the nests that get a hook in a method with many loops. Outside a class with a `main`, they must be part of
/// one with three levels, whose call may last too long for its class to be hooked later.
fn outer_loops(loops: &[Loop], has_main: bool) -> Vec<u32> {
    let nests =
        || loops.iter().filter_map(|found| found.site().ok()).filter(|it| it.has_inner_loop && it.looks_numeric);
    let is_deep = |site: &Site| nests().any(|it| it.has_inner_nest && it.contains(site.header));
    nests().filter(|site| has_main || is_deep(site)).map(|site| site.header).collect()
}

fn has_main(class: &ClassLayout<'_>) -> bool {
    class.methods.iter().any(|method| class.pool.raw_utf8(method.name) == Ok(b"main"))
}

/// A hook that would take its method past `harmless_size` is left for later. One that would push it over a limit that
/// it must stay under is ruled out.
fn choose(
    loops: &mut [Loop],
    is_wanted: impl Fn(&Site) -> bool,
    code: &CodeLayout<'_>,
    harmless_size: u32,
    pool_room: &mut usize,
) -> Result<()> {
    let size = code.bytes.len() as u32;
    let (limit, skip) = size_limit(size);
    let mut grown = size + padding_growth(code.bytes)?;
    // If not all fit, inner loops come before the loops around them.
    for found in loops.iter_mut().rev() {
        let Some(candidate) = found.verdict.as_ref().ok().filter(|it| is_wanted(&it.site)) else { continue };
        let length = growth(candidate);
        if grown + length > harmless_size {
            continue;
        }
        if grown + length > limit {
            found.verdict = Err(skip.clone());
        } else if *pool_room < CONSTANTS_PER_HOOK {
            found.verdict = Err(Skip::FormatLimit);
        } else {
            grown += length;
            *pool_room -= CONSTANTS_PER_HOOK;
            found.is_chosen = true;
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
