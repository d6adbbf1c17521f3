//! Puts the planned hooks into their class, and says where the loops are afterwards.

use std::collections::BTreeMap;

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::write::PoolBuilder;
use hotstub_classfile::{Error, Result};

use crate::find::{Candidate, Latch};
use crate::hook_code::{HookCode, exit_notice, resume_test};
use crate::splice::{Bypass, Insertion, Relocation, Splicer};
use crate::{Site, code_hash};

/// A class file with hooks.
#[derive(Debug, Clone)]
pub struct Hooked {
    pub bytes: Vec<u8>,
    /// In the order of their numbers, with the bytecode indices of `bytes`.
    pub sites: Vec<Site>,
}

impl Hooked {
    pub(crate) fn splice(
        class: &ClassLayout<'_>,
        candidates: &[&Candidate],
        mut numbers: impl Iterator<Item = i32>,
    ) -> Result<Self> {
        let mut splicer = Splicer::new(class);
        let mut sites = Vec::with_capacity(candidates.len());
        for of_method in candidates.chunk_by(|a, b| a.site.method_index == b.site.method_index) {
            let code = splicer.code(of_method[0].site.method_index)?;
            let numbered: Vec<_> = of_method.iter().copied().zip(&mut numbers).collect();
            if numbered.len() < of_method.len() {
                return Err(Error::TooLarge("the number of hooks"));
            }
            let relocation = Relocation::new(code.bytes, insertions(&numbered, &code, &mut splicer.pool)?)?;
            splicer.rewrite(&code, &relocation)?;
            for candidate in of_method {
                sites.push(moved_site(&candidate.site, &relocation)?);
            }
        }
        let bytes = splicer.finish()?;
        let hooked = ClassLayout::parse(&bytes)?;
        for of_method in sites.chunk_by_mut(|a, b| a.method_index == b.method_index) {
            let code = hooked.code(&hooked.methods[of_method[0].method_index])?.ok_or(Error::Malformed("method"))?;
            let hash = code_hash(code.bytes, &hooked.pool)?;
            of_method.iter_mut().for_each(|site| site.code_hash = hash);
        }
        Ok(Self { bytes, sites })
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
        insertion.bypass = Bypass::From(latches.iter().map(|&(at, latch)| (at, latch == Latch::Lands)).collect());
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
