//! Bytecode instructions without the variety of their encodings.

use crate::descriptor::method_slots;
use crate::{Element, Error, Kind, Literal, Pool, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

/// In opcode order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// What a comparison pushes when an operand is NaN: -1 (`fcmpl`, and nominally `lcmp`) or 1 (`fcmpg`).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unordered {
    Less,
    Greater,
}

/// In opcode order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

/// In opcode order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Constant {
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Switch {
    pub default: u32,
    /// Each key with its target, in the order of the class file.
    pub cases: Vec<(i32, u32)>,
}

/// Branch targets are absolute, and each `index` is a constant-pool index.
#[derive(Debug, Clone, PartialEq)]
#[rustfmt::skip]
pub enum Instruction {
    Nop,
    Const(Constant),
    Ldc(u16),
    Load { kind: Kind, slot: u16 },
    Store { kind: Kind, slot: u16 },
    Increment { slot: u16, by: i16 },
    ArrayLoad(Element),
    ArrayStore(Element),
    ArrayLength,
    Stack(StackOp),
    Arithmetic { kind: Kind, op: Operator },
    Negate(Kind),
    /// `to` is `Byte`, `Char` or `Short` for the narrowing of an `int`.
    Convert { from: Kind, to: Element },
    Compare { kind: Kind, unordered: Unordered },
    /// Compares an `int` with zero.
    If { cond: Condition, target: u32 },
    /// Compares two `int`s.
    IfCompare { cond: Condition, target: u32 },
    /// Compares two references, and branches if their being the same object is as `same` says.
    IfSame { same: bool, target: u32 },
    /// Branches if a reference's being null is as `null` says.
    IfNull { null: bool, target: u32 },
    Goto(u32),
    Switch(Box<Switch>),
    Jsr(u32),
    Ret(u16),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke { kind: InvokeKind, index: u16 },
    InvokeDynamic(u16),
    New(u16),
    /// A primitive array, by the JVM's `atype` code.
    NewArray(u8),
    NewReferenceArray(u16),
    NewMultiArray { index: u16, dimensions: u8 },
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }
}

impl Constant {
    pub fn kind(self) -> Kind {
        match self {
            Self::Null => Kind::Reference,
            Self::Int(_) => Kind::Int,
            Self::Long(_) => Kind::Long,
            Self::Float(_) => Kind::Float,
            Self::Double(_) => Kind::Double,
        }
    }
}

impl StackOp {
    /// How many slots it pops, and which of them (0 is the deepest) it then pushes.
    pub fn shuffle(self) -> (usize, &'static [usize]) {
        match self {
            Self::Pop => (1, &[]),
            Self::Pop2 => (2, &[]),
            Self::Dup => (1, &[0, 0]),
            Self::DupX1 => (2, &[1, 0, 1]),
            Self::DupX2 => (3, &[2, 0, 1, 2]),
            Self::Dup2 => (2, &[0, 1, 0, 1]),
            Self::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            Self::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            Self::Swap => (2, &[1, 0]),
        }
    }
}

impl Instruction {
    /// Whether the next instruction can follow this one.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Switch(_) | Self::Ret(_) | Self::Return(_) | Self::Throw)
    }

    /// Where it can branch to, with repeats.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = u32> + '_ {
        let (first, cases) = match self {
            Self::If { target, .. }
            | Self::IfCompare { target, .. }
            | Self::IfSame { target, .. }
            | Self::IfNull { target, .. }
            | Self::Goto(target)
            | Self::Jsr(target) => (Some(*target), &[][..]),
            Self::Switch(switch) => (Some(switch.default), &switch.cases[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(cases.iter().map(|&(_, target)| target))
    }

    /// The stack slots that it pops and then pushes.
    pub fn stack_effect(&self, pool: &Pool<impl AsRef<[u8]>>) -> Result<(usize, usize)> {
        let slots = |kind: Kind| usize::from(kind.slots());
        let value = |index| Ok::<_, Error>(slots(Kind::of_descriptor(pool.raw_descriptor(index)?)));
        let call = |index, receiver| {
            let (parameters, result) = method_slots(pool.raw_descriptor(index)?)?;
            Ok::<_, Error>((receiver + parameters, result))
        };
        Ok(match *self {
            Self::Nop | Self::Increment { .. } | Self::Goto(_) | Self::Ret(_) | Self::Return(None) => (0, 0),
            Self::Const(constant) => (0, slots(constant.kind())),
            Self::Ldc(index) => match pool.literal(index)? {
                Literal::Long(_) | Literal::Double(_) => (0, 2),
                Literal::Linked if pool.raw_descriptor(index).is_ok() => (0, value(index)?),
                _ => (0, 1),
            },
            Self::Load { kind, .. } => (0, slots(kind)),
            Self::Store { kind, .. } | Self::Return(Some(kind)) => (slots(kind), 0),
            Self::ArrayLoad(element) => (2, slots(element.kind())),
            Self::ArrayStore(element) => (2 + slots(element.kind()), 0),
            Self::Stack(op) => (op.shuffle().0, op.shuffle().1.len()),
            Self::Arithmetic { kind, op: Operator::Shl | Operator::Shr | Operator::Ushr } => {
                (slots(kind) + 1, slots(kind))
            }
            Self::Arithmetic { kind, .. } => (2 * slots(kind), slots(kind)),
            Self::Negate(kind) => (slots(kind), slots(kind)),
            Self::Convert { from, to } => (slots(from), slots(to.kind())),
            Self::Compare { kind, .. } => (2 * slots(kind), 1),
            Self::If { .. } | Self::IfNull { .. } | Self::Switch(_) => (1, 0),
            Self::Throw | Self::MonitorEnter | Self::MonitorExit => (1, 0),
            Self::IfCompare { .. } | Self::IfSame { .. } => (2, 0),
            Self::Jsr(_) | Self::New(_) => (0, 1),
            Self::GetStatic(index) => (0, value(index)?),
            Self::PutStatic(index) => (value(index)?, 0),
            Self::GetField(index) => (1, value(index)?),
            Self::PutField(index) => (1 + value(index)?, 0),
            Self::Invoke { kind, index } => call(index, usize::from(kind != InvokeKind::Static))?,
            Self::InvokeDynamic(index) => call(index, 0)?,
            Self::ArrayLength | Self::NewArray(_) | Self::NewReferenceArray(_) => (1, 1),
            Self::CheckCast(_) | Self::InstanceOf(_) => (1, 1),
            Self::NewMultiArray { dimensions, .. } => (dimensions.into(), 1),
        })
    }
}
