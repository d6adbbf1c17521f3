//! A method's loops as they were written, and what may be said of one that left no loop in the compiled code.

use hotstub_classfile::{Code, Instruction, instructions};
use hotstub_hook::LoopTree;
use hotstub_report::experiment::Fate;

/// The bytecode indices of a method's branches in one compilation.
pub struct Parsed {
    pub branches: Vec<u32>,
    /// Those of which C2 compiled only one side.
    pub pruned: Vec<u32>,
}

pub struct Source<'a> {
    pub code: &'a Code,
    pub tree: LoopTree,
    parsed: &'a Parsed,
}

impl<'a> Source<'a> {
    /// `None` if it shows no loop, as when the only one is in a `catch` block.
    pub fn of(code: &'a Code, parsed: &'a Parsed) -> Option<Self> {
        let tree = LoopTree::of(&code.bytes).ok().filter(|tree| tree.headers().next().is_some())?;
        Some(Self { code, tree, parsed })
    }

    pub fn contains(&self, header: u32, bci: u32) -> bool {
        self.tree.headers_around(bci).any(|around| around == header)
    }

    /// Of the loops around these instructions, the one around most of them, counting each for its innermost loop.
    pub fn loop_of(&self, bcis: &[u32]) -> Option<u32> {
        let headers = Vec::from_iter(bcis.iter().filter_map(|&bci| self.tree.headers_around(bci).next()));
        let is_outermost = |&header: &u32| !self.tree.headers_around(header).skip(1).any(|it| headers.contains(&it));
        let votes = |header: &u32| headers.iter().filter(|&it| it == header).count();
        headers.iter().copied().filter(is_outermost).max_by_key(votes)
    }

    /// `calls_routine` is whether the compiled code calls one of HotSpot's own routines anywhere.
    pub fn fate_without_a_loop(&self, header: u32, calls_routine: bool) -> Fate {
        let any_inside = |bcis: &[u32]| bcis.iter().any(|&bci| self.contains(header, bci));
        let body = instructions(&self.code.bytes).flatten().filter(|&(bci, _)| self.contains(header, bci));
        let effects = Vec::from_iter(body.map(|(_, instruction)| instruction).filter(may_have_effect));
        let stores_to_array = effects.iter().any(|effect| matches!(effect, Instruction::ArrayStore(_)));
        if !any_inside(&self.parsed.branches) {
            if self.tree.branches(header).is_empty() { Fate::CannotTell } else { Fate::NotCompiled }
        } else if any_inside(&self.parsed.pruned) {
            Fate::CannotTell
        } else if stores_to_array && effects.len() == 1 && calls_routine {
            Fate::Replaced
        } else if stores_to_array && calls_routine {
            Fate::CannotTell
        } else {
            Fate::Removed
        }
    }
}

fn may_have_effect(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, ArrayStore(_) | PutField(_) | PutStatic(_) | Invoke { .. } | New(_) | NewArray(_))
}
