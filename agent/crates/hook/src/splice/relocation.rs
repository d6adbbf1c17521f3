//! Where each instruction lands once the hooks are in.
//!
//! ```text
//! boundary:  goto header     only if the body falls into the header, as in a bottom-tested loop
//! hook:      ...             where entries and re-entering back edges lead
//! header:    ...             the original instruction, where other back edges lead
//! ```

use hotstub_classfile::opcode::{LOOKUPSWITCH, TABLESWITCH};
use hotstub_classfile::{Error, Result, instruction_length};

use crate::Site;
use crate::find::Candidate;
use crate::hook_code::HookCode;

pub(crate) const GOTO_LENGTH: u32 = 3;

pub(super) struct Insertion<'c> {
    pub candidate: &'c Candidate,
    pub hook: HookCode,
}

pub(super) struct Relocation<'c> {
    /// In the order of their headers.
    insertions: Vec<Insertion<'c>>,
    /// By old index, the new one of each instruction and of the code's end.
    moved: Vec<Option<u32>>,
}

impl Insertion<'_> {
    pub fn hook_length(&self) -> u32 {
        self.hook.bytes.len() as u32
    }

    fn length(&self) -> u32 {
        self.hook_length() + if self.candidate.body_falls_into_header { GOTO_LENGTH } else { 0 }
    }
}

/// The bytes between the opcode of a switch at `bci` and its aligned operands.
pub(super) fn switch_padding(bci: u32) -> u32 {
    3 - bci % 4
}

impl<'c> Relocation<'c> {
    pub fn new(code: &[u8], insertions: Vec<Insertion<'c>>) -> Result<Self> {
        let mut relocation = Self { insertions, moved: vec![None; code.len() + 1] };
        let (mut old, mut new) = (0, 0);
        while let Some(&opcode) = code.get(old as usize) {
            new += relocation.insertion(old).map_or(0, Insertion::length);
            relocation.moved[old as usize] = Some(new);
            let length = instruction_length(code, old)?;
            new += match opcode {
                TABLESWITCH | LOOKUPSWITCH => length - switch_padding(old) + switch_padding(new),
                _ => length,
            };
            old += length;
        }
        relocation.moved[code.len()] = Some(new);
        Ok(relocation)
    }

    pub fn insertions(&self) -> &[Insertion<'c>] {
        &self.insertions
    }

    /// What goes in before the instruction at `old`.
    pub fn insertion(&self, old: u32) -> Option<&Insertion<'c>> {
        let found = self.insertions.binary_search_by_key(&old, |insertion| insertion.candidate.site.header);
        found.ok().map(|position| &self.insertions[position])
    }

    /// The new index of the instruction itself.
    pub fn instruction(&self, old: u32) -> Result<u32> {
        self.moved.get(old as usize).copied().flatten().ok_or(Error::BadInstruction(old))
    }

    /// Where control enters the instruction: at its hook, if it has one.
    pub fn entry(&self, old: u32) -> Result<u32> {
        Ok(self.instruction(old)? - self.insertion(old).map_or(0, Insertion::hook_length))
    }

    /// Where a range starts or ends. Inserted code has the line, the variables and the handlers of its header;
    /// HotSpot compiles no method in which a call could throw out of a `synchronized` block's handler.
    pub fn boundary(&self, old: u32) -> Result<u32> {
        Ok(self.instruction(old)? - self.insertion(old).map_or(0, Insertion::length))
    }

    /// The new start and length of a range.
    pub fn span(&self, start: u16, length: u16) -> Result<[u32; 2]> {
        let new_start = self.boundary(start.into())?;
        Ok([new_start, self.boundary(u32::from(start) + u32::from(length))? - new_start])
    }

    /// The new target of a branch from `source` to `target`.
    pub fn branch(&self, source: u32, target: u32) -> Result<u32> {
        match self.insertion(target) {
            Some(insertion) if insertion.candidate.skipping_latches.binary_search(&source).is_ok() => {
                self.instruction(target)
            }
            _ => self.entry(target),
        }
    }

    pub fn site(&self, candidate: &Candidate, code_hash: u64) -> Result<Site> {
        let site = &candidate.site;
        let (hook, header) = (self.entry(site.header)?, self.instruction(site.header)?);
        let mut body = Vec::with_capacity(site.body.len() + 1);
        for range in &site.body {
            let start = self.instruction(range.start)?;
            let end = if range.end == site.header { hook } else { self.boundary(range.end)? };
            if start < hook && hook < end {
                body.extend([start..hook, header..end]);
            } else {
                body.push(start..end);
            }
        }
        Ok(Site { header, hook, body, code_hash, ..site.clone() })
    }
}
