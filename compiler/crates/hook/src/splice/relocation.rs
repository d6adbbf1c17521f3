//! Where each instruction lands once code has been put around some of them.
//!
//! ```text
//! boundary:     goto entry          only if the code that falls in is to skip the next part
//! landing:      test; ifeq instruction    for the branches that bypass `before`, if they need a test
//! entry:        before              where other branches lead
//!               test; ifne entry of another instruction
//! instruction:  the original
//!               after
//! ```

use hotstub_classfile::opcode::{LOOKUPSWITCH, TABLESWITCH};
use hotstub_classfile::stack_map::VerificationType;
use hotstub_classfile::{Error, Result, instruction_length};

pub(crate) const BRANCH_LENGTH: u32 = 3;

/// Code to put around one instruction. It changes the type of no local that the method has.
#[derive(Default)]
pub(crate) struct Insertion {
    pub at: u32,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// If set, `before` ends with a test, which leads to the entry of this other instruction if it is true.
    pub diverts_to: Option<u32>,
    /// A test for the branches that bypass `before`. If it is true they run `before` after all.
    pub landing: Vec<u8>,
    /// Whether falling in from the previous instruction skips `landing`.
    pub skips_landing: bool,
    pub bypass: Bypass,
    /// The branch targets within `before` or at its end, each with what is on the stack there.
    pub frames: Vec<(u32, Option<VerificationType>)>,
    pub max_stack: usize,
    pub max_locals: usize,
}

/// Which branches to the instruction skip the code before it.
#[derive(Default, PartialEq, Eq)]
pub(crate) enum Bypass {
    #[default]
    None,
    /// Those from these instructions, each with whether it takes the landing.
    From(Vec<(u32, bool)>),
    All,
}

pub(crate) struct Relocation {
    /// In the order of their instructions.
    insertions: Vec<Insertion>,
    /// By old index, the new one of each instruction and of the code's end.
    moved: Vec<Option<u32>>,
}

impl Insertion {
    pub fn before_length(&self) -> u32 {
        self.before.len() as u32 + if self.diverts_to.is_some() { BRANCH_LENGTH } else { 0 }
    }

    /// From the landing to the instruction.
    fn landing_length(&self) -> u32 {
        self.before_length() + if self.landing.is_empty() { 0 } else { self.landing.len() as u32 + BRANCH_LENGTH }
    }

    fn lead(&self) -> u32 {
        self.landing_length() + if self.skips_landing { BRANCH_LENGTH } else { 0 }
    }
}

/// The bytes between the opcode of a switch at `bci` and its aligned operands.
pub(super) fn switch_padding(bci: u32) -> u32 {
    3 - bci % 4
}

impl Relocation {
    pub fn new(code: &[u8], insertions: Vec<Insertion>) -> Result<Self> {
        let is_placeable = insertions.is_sorted_by(|a, b| a.at < b.at)
            && insertions.last().is_none_or(|last| (last.at as usize) < code.len());
        if !is_placeable {
            return Err(Error::Malformed("code"));
        }
        let mut relocation = Self { insertions, moved: vec![None; code.len() + 1] };
        let (mut old, mut new) = (0, 0);
        while let Some(&opcode) = code.get(old as usize) {
            let (lead, trail) = relocation.insertion(old).map_or((0, 0), |it| (it.lead(), it.after.len() as u32));
            new += lead;
            relocation.moved[old as usize] = Some(new);
            let length = instruction_length(code, old)?;
            new += match opcode {
                TABLESWITCH | LOOKUPSWITCH => length - switch_padding(old) + switch_padding(new),
                _ => length,
            };
            new += trail;
            old += length;
        }
        relocation.moved[code.len()] = Some(new);
        Ok(relocation)
    }

    pub fn insertions(&self) -> &[Insertion] {
        &self.insertions
    }

    /// What goes around the instruction at `old`.
    pub fn insertion(&self, old: u32) -> Option<&Insertion> {
        let found = self.insertions.binary_search_by_key(&old, |insertion| insertion.at);
        found.ok().map(|position| &self.insertions[position])
    }

    /// The new index of the instruction itself.
    pub fn instruction(&self, old: u32) -> Result<u32> {
        self.moved.get(old as usize).copied().flatten().ok_or(Error::BadInstruction(old))
    }

    /// Where branches and handlers enter the instruction, unless they are among the few that bypass its code.
    pub fn entry(&self, old: u32) -> Result<u32> {
        let entered = self.insertion(old).filter(|insertion| insertion.bypass != Bypass::All);
        Ok(self.instruction(old)? - entered.map_or(0, Insertion::before_length))
    }

    /// The first place in the instruction's code that a branch leads to.
    pub fn landing(&self, old: u32) -> Result<u32> {
        let entered = self.insertion(old).filter(|insertion| insertion.bypass != Bypass::All);
        Ok(self.instruction(old)? - entered.map_or(0, Insertion::landing_length))
    }

    /// Where a range starts or ends. Inserted code has the line, the variables and the handlers of its instruction;
    /// HotSpot compiles no method in which a call could throw out of a `synchronized` block's handler.
    pub fn boundary(&self, old: u32) -> Result<u32> {
        Ok(self.instruction(old)? - self.insertion(old).map_or(0, Insertion::lead))
    }

    /// The new start and length of a range.
    pub fn span(&self, start: u16, length: u16) -> Result<[u32; 2]> {
        let new_start = self.boundary(start.into())?;
        Ok([new_start, self.boundary(u32::from(start) + u32::from(length))? - new_start])
    }

    /// The new target of a branch from `source` to `target`.
    pub fn branch(&self, source: u32, target: u32) -> Result<u32> {
        match self.insertion(target).map(|insertion| &insertion.bypass) {
            Some(Bypass::From(sources)) if sources.contains(&(source, true)) => self.landing(target),
            Some(Bypass::From(sources)) if sources.contains(&(source, false)) => self.instruction(target),
            _ => self.entry(target),
        }
    }
}

#[cfg(test)]
mod tests {
    use hotstub_classfile::opcode::NOP;

    use super::*;

    #[test]
    fn each_insertion_needs_an_instruction_of_its_own() {
        let fits = |code: &[u8], places: &[u32]| {
            Relocation::new(code, places.iter().map(|&at| Insertion { at, ..Insertion::default() }).collect()).is_ok()
        };
        assert!(fits(&[NOP, NOP], &[0, 1]));
        assert!(!fits(&[], &[0]) && !fits(&[NOP, NOP], &[0, 0]) && !fits(&[NOP, NOP], &[1, 0]));
    }
}
