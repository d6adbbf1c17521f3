//! What a class file says of the stack and the locals at a loop's header.

use std::iter::repeat_n;

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::stack_map::{self, FrameLocals, StackMapFrame, VerificationType};
use hotstub_classfile::{Kind, MethodType, Type};

use crate::{Skip, Variable};
use hotstub_classfile::{BlockId, ControlFlow};

pub(super) struct Declarations<'m, 'a> {
    class: &'m ClassLayout<'a>,
    graph: &'m ControlFlow,
    /// The receiver and the parameters.
    arguments: Vec<Entry>,
    frames: Option<Vec<StackMapFrame>>,
}

pub(super) struct AtHeader {
    locals: Vec<Entry>,
}

/// A local in a frame.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Entry {
    OneSlot,
    TwoSlots,
    Uninitialized,
}

impl<'m, 'a> Declarations<'m, 'a> {
    pub fn read(
        class: &'m ClassLayout<'a>,
        method_index: usize,
        code: &CodeLayout<'a>,
        graph: &'m ControlFlow,
    ) -> Result<Self, Skip> {
        let method = &class.methods[method_index];
        let frames = stack_map::read(class, code)?;
        let receiver = if frames.is_some() && class.pool.raw_utf8(method.name)? == b"<init>" {
            Entry::Uninitialized
        } else {
            Entry::OneSlot
        };
        let parameters = MethodType::parse(&class.pool.utf8(method.descriptor)?)?.parameters;
        let receiver = (!method.access.is_static()).then_some(receiver);
        let entry = |it: &Type| if it.kind().slots() == 2 { Entry::TwoSlots } else { Entry::OneSlot };
        let arguments = receiver.into_iter().chain(parameters.iter().map(entry)).collect();
        Ok(Self { class, graph, arguments, frames })
    }

    /// Fails unless the operand stack is empty there.
    pub fn at_header(&self, header: BlockId) -> Result<AtHeader, Skip> {
        let bci = self.graph.start(header);
        let (locals, depth) = match &self.frames {
            Some(frames) => self.frame_at(frames, bci)?,
            // The verifier of code without frames allows no uninitialised object at a loop's header.
            None => (self.arguments.clone(), self.stack_depth(header)?),
        };
        if depth == 0 { Ok(AtHeader { locals }) } else { Err(Skip::InsideExpression) }
    }

    fn frame_at(&self, frames: &[StackMapFrame], bci: u32) -> Result<(Vec<Entry>, usize), Skip> {
        let last = frames.binary_search_by_key(&bci, |frame| frame.bci).map_err(|_| Skip::Unverifiable)?;
        let mut locals = self.arguments.clone();
        let first = frames[..=last].iter().rposition(|frame| matches!(frame.locals, FrameLocals::Full(_)));
        for frame in &frames[first.unwrap_or(0)..=last] {
            let (kept, added) = match &frame.locals {
                FrameLocals::Chop(count) => (locals.len().saturating_sub((*count).into()), &[][..]),
                FrameLocals::Same => (locals.len(), &[][..]),
                FrameLocals::Append(added) => (locals.len(), &added[..]),
                FrameLocals::Full(all) => (0, &all[..]),
            };
            locals.truncate(kept);
            locals.extend(added.iter().map(|declared| match declared {
                VerificationType::Long | VerificationType::Double => Entry::TwoSlots,
                VerificationType::UninitializedThis | VerificationType::Uninitialized(_) => Entry::Uninitialized,
                _ => Entry::OneSlot,
            }));
        }
        Ok((locals, frames[last].stack.len()))
    }

    fn stack_depth(&self, wanted: BlockId) -> Result<usize, Skip> {
        let mut seen = vec![false; self.graph.len()];
        let mut pending = vec![(0, 0)];
        while let Some((block, mut depth)) = pending.pop() {
            if block == wanted {
                return Ok(depth);
            }
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            for instruction in self.graph.instructions(block) {
                let (pops, pushes) = instruction.stack_effect(&self.class.pool)?;
                depth = usize::checked_sub(depth, pops).ok_or(Skip::Unverifiable)? + pushes;
            }
            pending.extend(self.graph.handlers(block).iter().map(|&handler| (handler, 1)));
            pending.extend(self.graph.successors(block).iter().map(|&next| (next, depth)));
        }
        Err(Skip::Unverifiable)
    }
}

impl AtHeader {
    /// Fails if a hook could not pass the variable to its handle.
    pub fn check(&self, Variable { slot, kind }: Variable) -> Result<(), Skip> {
        let mut slots =
            self.locals.iter().flat_map(|&entry| repeat_n(entry, 1 + usize::from(entry == Entry::TwoSlots)));
        if kind == Kind::Reference && slots.nth(slot.into()) == Some(Entry::Uninitialized) {
            return Err(Skip::Uninitialized);
        }
        Ok(())
    }
}
