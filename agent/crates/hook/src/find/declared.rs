//! What a class file says of the stack and the locals at a loop's header.

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::stack_map::{self, FrameLocals, StackMapFrame, VerificationType};
use hotstub_classfile::{Code, Kind, MethodType, Type};

use super::Local;
use super::graph::{BlockId, Graph};
use crate::{Skip, Variable};

pub(super) struct Declarations<'m, 'a> {
    class: &'m ClassLayout<'a>,
    graph: &'m Graph,
    tables: Code,
    /// The receiver and the parameters.
    arguments: Vec<Entry>,
    frames: Option<Vec<StackMapFrame>>,
}

pub(super) struct AtHeader<'d> {
    tables: &'d Code,
    bci: u32,
    locals: Vec<Entry>,
}

/// A local in a frame.
#[derive(Debug, Clone)]
enum Entry {
    Typed(Type),
    Untyped,
    Uninitialized,
}

impl<'m, 'a> Declarations<'m, 'a> {
    pub fn read(
        class: &'m ClassLayout<'a>,
        method_index: usize,
        code: &CodeLayout<'a>,
        graph: &'m Graph,
    ) -> Result<Self, Skip> {
        let method = &class.methods[method_index];
        let frames = stack_map::read(class, code)?;
        let receiver = if frames.is_some() && class.pool.raw_utf8(method.name)? == b"<init>" {
            Entry::Uninitialized
        } else {
            Entry::Typed(Type::Object(class.pool.class_name(class.this_class)?.into()))
        };
        let parameters = MethodType::parse(&class.pool.utf8(method.descriptor)?)?.parameters;
        let receiver = (!method.access.is_static()).then_some(receiver);
        let arguments = receiver.into_iter().chain(parameters.into_iter().map(Entry::Typed)).collect();
        Ok(Self { class, graph, tables: Code::read(class, code)?, arguments, frames })
    }

    pub fn line_at(&self, bci: u32) -> Option<u32> {
        self.tables.line_at(bci)
    }

    /// Fails unless the operand stack is empty there.
    pub fn at_header(&self, header: BlockId) -> Result<AtHeader<'_>, Skip> {
        let bci = self.graph.start(header);
        let (locals, depth) = match &self.frames {
            Some(frames) => self.frame_at(frames, bci)?,
            // The verifier of code without frames allows no uninitialised object at a loop's header.
            None => (self.arguments.clone(), self.stack_depth(header)?),
        };
        if depth == 0 { Ok(AtHeader { tables: &self.tables, bci, locals }) } else { Err(Skip::InsideExpression) }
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
            for &declared in added {
                locals.push(self.entry(declared)?);
            }
        }
        Ok((locals, frames[last].stack.len()))
    }

    fn entry(&self, declared: VerificationType) -> Result<Entry, Skip> {
        Ok(match declared {
            VerificationType::Top | VerificationType::Null => Entry::Untyped,
            VerificationType::Int => Entry::Typed(Type::Int),
            VerificationType::Float => Entry::Typed(Type::Float),
            VerificationType::Long => Entry::Typed(Type::Long),
            VerificationType::Double => Entry::Typed(Type::Double),
            VerificationType::UninitializedThis | VerificationType::Uninitialized(_) => Entry::Uninitialized,
            VerificationType::Object(index) => match self.class.pool.class_name(index)? {
                array if array.starts_with('[') => Entry::Typed(Type::parse(&array)?),
                name => Entry::Typed(Type::Object(name.into())),
            },
        })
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

impl AtHeader<'_> {
    /// Fails if a hook could not pass `local` to its handle.
    pub fn variable(&self, local: Local) -> Result<Variable, Skip> {
        let in_frame = match self.entry(local.slot) {
            Some(Entry::Uninitialized) if local.kind == Kind::Reference => return Err(Skip::Uninitialized),
            Some(Entry::Typed(declared)) => Some(declared.clone()),
            _ => None,
        };
        let in_table = self.tables.local(local.slot, self.bci);
        let declared = in_table.and_then(|variable| Type::parse(&variable.descriptor).ok()).or(in_frame);
        Ok(Variable {
            slot: local.slot,
            kind: local.kind,
            name: in_table.map(|variable| variable.name.clone()),
            declared: declared.filter(|declared| declared.kind() == local.kind),
        })
    }

    fn entry(&self, wanted: u16) -> Option<&Entry> {
        let mut slot = 0;
        self.locals.iter().find(|entry| {
            let found = slot == usize::from(wanted);
            slot += if let Entry::Typed(declared) = entry { declared.kind().slots().into() } else { 1 };
            found
        })
    }
}
