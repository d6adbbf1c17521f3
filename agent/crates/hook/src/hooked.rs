//! Puts the planned hooks into their class, and says where the loops are afterwards.

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::write::PoolBuilder;
use hotstub_classfile::{Error, Result};

use crate::find::Candidate;
use crate::hook_code::HookCode;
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
    pub(crate) fn splice(class: &ClassLayout<'_>, candidates: &[&Candidate], first_number: i32) -> Result<Self> {
        let mut splicer = Splicer::new(class);
        let mut numbers = first_number..=i32::MAX;
        let mut sites = Vec::with_capacity(candidates.len());
        for of_method in candidates.chunk_by(|a, b| a.site.method_index == b.site.method_index) {
            let code = splicer.code(of_method[0].site.method_index)?;
            let insertions = of_method.iter().map(|candidate| {
                let number = numbers.next().ok_or(Error::TooLarge("the number of hooks"))?;
                hook(candidate, number, &mut splicer.pool)
            });
            let relocation = Relocation::new(code.bytes, insertions.collect::<Result<_>>()?)?;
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

fn hook(candidate: &Candidate, number: i32, pool: &mut PoolBuilder) -> Result<Insertion> {
    let HookCode { bytes, max_stack, frames } = HookCode::new(&candidate.site, number, pool)?;
    Ok(Insertion {
        at: candidate.site.header,
        before: bytes,
        is_jumped_over: candidate.body_falls_into_header,
        bypass: Bypass::From(candidate.skipping_latches.clone()),
        frames,
        max_stack,
        ..Insertion::default()
    })
}

fn moved_site(site: &Site, relocation: &Relocation) -> Result<Site> {
    let (hook, header) = (relocation.entry(site.header)?, relocation.instruction(site.header)?);
    let mut body = Vec::with_capacity(site.body.len() + 1);
    for range in &site.body {
        let start = relocation.instruction(range.start)?;
        let end = if range.end == site.header { hook } else { relocation.boundary(range.end)? };
        if start < hook && hook < end {
            body.extend([start..hook, header..end]);
        } else {
            body.push(start..end);
        }
    }
    Ok(Site { header, hook, body, ..site.clone() })
}
