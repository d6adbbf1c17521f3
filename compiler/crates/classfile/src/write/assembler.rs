use super::encode::encode;
use super::frame::stack_map_table;
use super::{Frame, FrameType, PoolBuilder, Put};
use crate::descriptor::method_slots;
use crate::opcode::*;
use crate::{Condition, Constant, ConstantPool, Error, Instruction, InvokeKind, Kind, Result, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label(usize);

/// Assembles one method's code, and works out its stack and local sizes.
/// The first mistake is remembered, and reported by [`Assembler::finish`].
#[derive(Debug)]
pub struct Assembler<'p> {
    pool: &'p mut PoolBuilder,
    bytes: Vec<u8>,
    depth: usize,
    max_stack: usize,
    max_locals: usize,
    labels: Vec<Option<usize>>,
    branches: Vec<(usize, Label)>,
    handlers: Vec<([Label; 3], u16)>,
    frames: Vec<(usize, Frame)>,
    error: Option<Error>,
}

#[derive(Debug, Clone)]
pub struct Assembled {
    pub bytes: Vec<u8>,
    pub max_stack: usize,
    pub max_locals: usize,
    /// Start, end, target and caught class of each handler.
    pub(super) handlers: Vec<[usize; 4]>,
    pub(super) stack_map: Option<Vec<u8>>,
}

impl<'p> Assembler<'p> {
    pub fn new(pool: &'p mut PoolBuilder) -> Self {
        Self {
            pool,
            bytes: Vec::new(),
            depth: 0,
            max_stack: 0,
            max_locals: 0,
            labels: Vec::new(),
            branches: Vec::new(),
            handlers: Vec::new(),
            frames: Vec::new(),
            error: None,
        }
    }

    pub fn position(&self) -> usize {
        self.bytes.len()
    }

    /// Says how many slots are on the stack here, for code that the previous instruction does not lead to.
    pub fn assume_stack(&mut self, slots: usize) -> &mut Self {
        self.adjust(self.depth, slots)
    }

    /// Any instruction that has no branch target and no constant-pool index.
    pub fn emit(&mut self, instruction: Instruction) -> &mut Self {
        if let Instruction::Const(constant) = instruction {
            return self.constant(constant);
        }
        if let Instruction::Load { kind, slot } | Instruction::Store { kind, slot } = instruction {
            self.max_locals = self.max_locals.max(usize::from(slot) + usize::from(kind.slots()));
        }
        match (encode(&instruction, &mut self.bytes), instruction.stack_effect(&ConstantPool::default())) {
            (Some(()), Ok((pops, pushes))) => self.adjust(pops, pushes),
            _ => self.fail(Error::BadInstruction(self.position() as u32)),
        }
    }

    pub fn load(&mut self, kind: Kind, slot: u16) -> &mut Self {
        self.emit(Instruction::Load { kind, slot })
    }

    pub fn store(&mut self, kind: Kind, slot: u16) -> &mut Self {
        self.emit(Instruction::Store { kind, slot })
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        self.constant(Constant::Int(value))
    }

    pub fn long(&mut self, value: i64) -> &mut Self {
        self.constant(Constant::Long(value))
    }

    pub fn constant(&mut self, constant: Constant) -> &mut Self {
        let index = match constant {
            Constant::Null => return self.raw(&[ACONST_NULL], 0, 1),
            Constant::Int(value @ -1..=5) => return self.raw(&[(i32::from(ICONST_0) + value) as u8], 0, 1),
            Constant::Int(value @ -128..=127) => return self.raw(&[BIPUSH, value as u8], 0, 1),
            Constant::Int(value @ -32768..=32767) => return self.indexed(SIPUSH, value as u16, 0, 1),
            Constant::Long(value @ 0..=1) => return self.raw(&[LCONST_0 + value as u8], 0, 2),
            Constant::Int(value) => self.pool.int(value),
            Constant::Long(value) => self.pool.long(value),
            Constant::Float(value) => self.pool.float(value),
            Constant::Double(value) => self.pool.double(value),
        };
        if constant.kind().slots() == 2 { self.indexed(LDC2_W, index, 0, 2) } else { self.ldc(index) }
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        let index = self.pool.string(text);
        self.ldc(index)
    }

    fn ldc(&mut self, index: u16) -> &mut Self {
        match u8::try_from(index) {
            Ok(index) => self.raw(&[LDC, index], 0, 1),
            Err(_) => self.indexed(LDC_W, index, 0, 1),
        }
    }

    pub fn get_static(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.field(GETSTATIC, class, name, descriptor)
    }

    pub fn put_static(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.field(PUTSTATIC, class, name, descriptor)
    }

    pub fn get_field(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.field(GETFIELD, class, name, descriptor)
    }

    pub fn put_field(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.field(PUTFIELD, class, name, descriptor)
    }

    fn field(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) -> &mut Self {
        let value = match Type::parse(descriptor) {
            Ok(declared) => usize::from(declared.kind().slots()),
            Err(error) => return self.fail(error),
        };
        let object = usize::from(matches!(opcode, GETFIELD | PUTFIELD));
        let (pops, pushes) = if matches!(opcode, GETSTATIC | GETFIELD) { (object, value) } else { (object + value, 0) };
        let index = self.pool.field(class, name, descriptor);
        self.indexed(opcode, index, pops, pushes)
    }

    /// Calls a method of a class, or with `InvokeKind::Interface` an instance method of an interface.
    pub fn invoke(&mut self, kind: InvokeKind, class: &str, name: &str, descriptor: &str) -> &mut Self {
        let index = match kind {
            InvokeKind::Interface => self.pool.interface_method(class, name, descriptor),
            _ => self.pool.method(class, name, descriptor),
        };
        self.call(kind, index, descriptor)
    }

    pub fn invoke_static(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(InvokeKind::Static, class, name, descriptor)
    }

    pub fn invoke_virtual(&mut self, class: &str, name: &str, descriptor: &str) -> &mut Self {
        self.invoke(InvokeKind::Virtual, class, name, descriptor)
    }

    /// `MethodHandle.invokeExact`, through a constant of its own: HotSpot keeps the linkage in the constant,
    /// and C2 treats a call that shares a linked one as live.
    pub fn invoke_exact(&mut self, descriptor: &str) -> &mut Self {
        let index = self.pool.unshared_method("java/lang/invoke/MethodHandle", "invokeExact", descriptor);
        self.call(InvokeKind::Virtual, index, descriptor)
    }

    fn call(&mut self, kind: InvokeKind, index: u16, descriptor: &str) -> &mut Self {
        let (parameters, result) = match method_slots(descriptor.as_bytes()) {
            Ok(slots) => slots,
            Err(error) => return self.fail(error),
        };
        let arguments = parameters + usize::from(kind != InvokeKind::Static);
        self.indexed(INVOKEVIRTUAL + kind as u8, index, arguments, result);
        if kind == InvokeKind::Interface {
            self.bytes.extend([arguments as u8, 0]);
        }
        self
    }

    pub fn new_reference_array(&mut self, element: &str) -> &mut Self {
        self.with_class(ANEWARRAY, element, 1)
    }

    pub fn check_cast(&mut self, class: &str) -> &mut Self {
        self.with_class(CHECKCAST, class, 1)
    }

    pub fn instance_of(&mut self, class: &str) -> &mut Self {
        self.with_class(INSTANCEOF, class, 1)
    }

    fn with_class(&mut self, opcode: u8, class: &str, pops: usize) -> &mut Self {
        let index = self.pool.class(class);
        self.indexed(opcode, index, pops, 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    /// Puts `label` here, with no frame: for the ends of a handler's range, or when the caller writes the frames.
    pub fn mark(&mut self, label: Label) -> &mut Self {
        self.labels[label.0] = Some(self.position());
        self
    }

    /// Puts a branch target or handler here. Of several frames at one position, the last counts.
    pub fn bind(&mut self, label: Label, frame: Frame) -> &mut Self {
        let slots = |types: &[FrameType]| types.iter().map(FrameType::slots).sum::<usize>();
        self.max_locals = self.max_locals.max(slots(&frame.locals));
        self.adjust(self.depth, slots(&frame.stack));
        let position = self.position();
        self.frames.pop_if(|(offset, _)| *offset == position);
        self.frames.push((position, frame));
        self.mark(label)
    }

    /// Sends exceptions of class `caught` (all, if `None`) from `start..end` to `target`.
    pub fn handler(&mut self, start: Label, end: Label, target: Label, caught: Option<&str>) -> &mut Self {
        let caught = caught.map_or(0, |class| self.pool.class(class));
        self.handlers.push(([start, end, target], caught));
        self
    }

    pub fn goto(&mut self, target: Label) -> &mut Self {
        self.branch(GOTO, 0, target)
    }

    /// Compares an `int` with zero.
    pub fn if_zero(&mut self, condition: Condition, target: Label) -> &mut Self {
        self.branch(IFEQ + condition as u8, 1, target)
    }

    pub fn if_compare(&mut self, condition: Condition, target: Label) -> &mut Self {
        self.branch(IF_ICMPEQ + condition as u8, 2, target)
    }

    pub fn if_null(&mut self, null: bool, target: Label) -> &mut Self {
        self.branch(if null { IFNULL } else { IFNONNULL }, 1, target)
    }

    fn branch(&mut self, opcode: u8, pops: usize, target: Label) -> &mut Self {
        self.branches.push((self.position(), target));
        self.indexed(opcode, 0, pops, 0)
    }

    fn indexed(&mut self, opcode: u8, operand: u16, pops: usize, pushes: usize) -> &mut Self {
        self.bytes.push(opcode);
        self.bytes.put_u16(operand);
        self.adjust(pops, pushes)
    }

    fn raw(&mut self, bytes: &[u8], pops: usize, pushes: usize) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self.adjust(pops, pushes)
    }

    fn adjust(&mut self, pops: usize, pushes: usize) -> &mut Self {
        let Some(rest) = self.depth.checked_sub(pops) else { return self.fail(Error::Malformed("operand stack")) };
        self.depth = rest + pushes;
        self.max_stack = self.max_stack.max(self.depth);
        self
    }

    fn fail(&mut self, error: Error) -> &mut Self {
        self.error.get_or_insert(error);
        self
    }

    pub fn finish(mut self) -> Result<Assembled> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let resolve = |label: Label| self.labels[label.0].ok_or(Error::Malformed("code: a label was never bound"));
        for &(at, label) in &self.branches {
            let offset =
                i16::try_from(resolve(label)? as isize - at as isize).map_err(|_| Error::TooLarge("a branch"))?;
            self.bytes[at + 1..at + 3].copy_from_slice(&offset.to_be_bytes());
        }
        let handlers = self.handlers.iter().map(|&([start, end, target], caught)| {
            Ok([resolve(start)?, resolve(end)?, resolve(target)?, caught.into()])
        });
        Ok(Assembled {
            handlers: handlers.collect::<Result<_>>()?,
            stack_map: (!self.frames.is_empty()).then(|| stack_map_table(&self.frames, self.pool)).transpose()?,
            bytes: self.bytes,
            max_stack: self.max_stack,
            max_locals: self.max_locals,
        })
    }
}
