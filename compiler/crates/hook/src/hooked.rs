//! Puts the planned hooks into their class, and says where the loops are afterwards.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::write::PoolBuilder;
use hotstub_classfile::{Error, Result};

use crate::find::{Candidate, Latch, Loop};
use crate::hook_code::{HookCode, exit_notice, resume_test};
use crate::limits::costs_inlining;
use crate::splice::{Bypass, Insertion, Relocation, Splicer};
use crate::{Site, Skip, code_hash};

/// A class file with hooks.
#[derive(Debug, Clone)]
pub struct Hooked {
    pub bytes: Vec<u8>,
    pub methods: Vec<HookedMethod>,
}

#[derive(Debug, Clone)]
pub struct HookedMethod {
    pub name: String,
    pub descriptor: String,
    /// Its [`code_hash`] without hooks, and with them.
    pub plain_hash: u64,
    pub code_hash: u64,
    /// Whether the hooks take it past a size up to which HotSpot inlines.
    pub costs_inlining: bool,
    /// All of them, with a hook or without.
    pub loops: Vec<MovedLoop>,
}

#[derive(Debug, Clone)]
pub struct MovedLoop {
    pub plain_header: u32,
    /// From the code in front of its header to the header.
    pub entry: RangeInclusive<u32>,
    /// With the bytecode indices of the hooked method.
    pub site: std::result::Result<Site, Skip>,
    /// Of its hook.
    pub number: Option<i32>,
}

impl Hooked {
    /// Of the loops with hooks, in the order of their numbers.
    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        let loops = self.methods.iter().flat_map(|method| &method.loops);
        loops.filter_map(|moved| moved.number.and(moved.site.as_ref().ok()))
    }

    pub(crate) fn splice(
        class: &ClassLayout<'_>,
        loops: &[Loop],
        mut numbers: impl Iterator<Item = i32>,
    ) -> Result<Self> {
        let (mut splicer, mut methods) = (Splicer::new(class), Vec::new());
        for of_method in loops.chunk_by(|a, b| a.method_index == b.method_index) {
            let number = |chosen| Ok((chosen, numbers.next().ok_or(Error::TooLarge("the number of hooks"))?));
            let numbered = of_method.iter().filter_map(Loop::chosen).map(number).collect::<Result<Vec<_>>>()?;
            let Some((Candidate { site, .. }, _)) = numbered.first() else { continue };
            let code = splicer.code(site.method_index)?;
            let relocation = Relocation::new(code.bytes, insertions(&numbered, &code, &mut splicer.pool)?)?;
            splicer.rewrite(&code, &relocation)?;
            let moved = of_method.iter().map(|found| {
                Ok(MovedLoop {
                    plain_header: found.header,
                    entry: relocation.landing(found.header)?..=relocation.instruction(found.header)?,
                    site: match found.site() {
                        Ok(site) => Ok(moved_site(site, &relocation)?),
                        Err(skip) => Err(skip.clone()),
                    },
                    number: numbered.iter().find(|(it, _)| it.site.header == found.header).map(|&(_, number)| number),
                })
            });
            let size = code.bytes.len() as u32;
            let method = HookedMethod {
                name: site.method.clone(),
                descriptor: site.descriptor.clone(),
                plain_hash: code_hash(code.bytes, &class.pool)?,
                code_hash: 0,
                costs_inlining: costs_inlining(size, relocation.instruction(size)?),
                loops: moved.collect::<Result<_>>()?,
            };
            methods.push((site.method_index, method));
        }
        let bytes = splicer.finish()?;
        let hooked = ClassLayout::parse(&bytes)?;
        let with_hash = |(index, method): (usize, HookedMethod)| {
            let code = hooked.code(&hooked.methods[index])?.ok_or(Error::Malformed("method"))?;
            Ok(HookedMethod { code_hash: code_hash(code.bytes, &hooked.pool)?, ..method })
        };
        Ok(Self { methods: methods.into_iter().map(with_hash).collect::<Result<_>>()?, bytes })
    }
}

/// An instruction that follows one loop may be the header of the next, so notices come first.
fn insertions(loops: &[(&Candidate, i32)], code: &CodeLayout<'_>, pool: &mut PoolBuilder) -> Result<Vec<Insertion>> {
    let mut all = BTreeMap::new();
    let max_stack = usize::from(code.max_stack) + 1;
    let new = |at| Insertion { at, max_stack, ..Insertion::default() };
    for &(candidate, number) in loops {
        for &at in &candidate.exits {
            all.entry(at).or_insert(new(at)).before.extend(exit_notice(number, pool)?);
        }
    }
    for &(Candidate { site, latches, is_fallen_into, .. }, number) in loops {
        let test = resume_test(number, pool)?;
        for &(at, _) in latches.iter().filter(|(_, latch)| *latch == Latch::Tests) {
            let insertion = all.entry(at).or_insert(new(at));
            insertion.before.extend(&test);
            insertion.diverts_to = Some(site.header);
        }
        let (hook, insertion) =
            (HookCode::new(site, number, pool)?, all.entry(site.header).or_insert(new(site.header)));
        if latches.iter().any(|(_, latch)| *latch == Latch::Lands) {
            let ends_here = |inner: &Candidate| site.contains(inner.site.header) && inner.exits.contains(&site.header);
            for &(_, inner) in loops.iter().filter(|(inner, _)| ends_here(inner)) {
                insertion.landing.extend(exit_notice(inner, pool)?);
            }
            insertion.landing.extend(test);
            insertion.skips_landing = *is_fallen_into;
            insertion.frames.push((0, None));
        }
        let start = insertion.before.len() as u32;
        insertion.frames.extend(hook.frames.into_iter().map(|(offset, top)| (start + offset, top)));
        insertion.before.extend(hook.bytes);
        let from_latches = latches.iter().map(|&(at, latch)| (at, latch == Latch::Lands));
        insertion.bypass = if site.is_method { Bypass::All } else { Bypass::From(from_latches.collect()) };
        insertion.max_stack = max_stack.max(hook.max_stack);
    }
    Ok(all.into_values().collect())
}

fn moved_site(site: &Site, relocation: &Relocation) -> Result<Site> {
    let (hook, header) = (relocation.landing(site.header)?, relocation.instruction(site.header)?);
    let mut body = Vec::with_capacity(site.body.len() + 1);
    for range in &site.body {
        let start = if range.start == site.header { header } else { relocation.landing(range.start)? };
        let end = relocation.boundary(range.end)?;
        if start < hook && hook < end {
            body.extend([start..hook, header..end]);
        } else {
            body.push(start..end);
        }
    }
    Ok(Site { header, hook, body, ..site.clone() })
}
