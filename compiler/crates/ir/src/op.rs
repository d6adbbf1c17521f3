//! What a node computes. [`crate::semantics`] gives the arithmetic its meaning.

use crate::{Bits, ClassId, Elem};

/// A value in a [`Graph`](crate::Graph). Operands always have lower numbers than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(crate) u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TabulationId(pub(crate) u32);

/// Memory that the loop indexes. Its nodes are loop-invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// The array, or a direct buffer's address.
    pub base: Node,
    /// In array elements, or in bytes for a direct buffer.
    pub length: Node,
    /// `None` off the heap.
    pub array: Option<Elem>,
    /// Whether some of it may not be there: a mapped file, or memory that is known only by its address.
    pub may_fault: bool,
}

impl Region {
    /// The bytes in one unit of `length`.
    pub fn unit(&self) -> u32 {
        self.array.map_or(1, Elem::size)
    }
}

/// An `elem` that starts `index * scale` bytes into a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub region: RegionId,
    pub index: Node,
    pub scale: u32,
    pub elem: Elem,
}

/// The result has the operand's type unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of a condition.
    Not,
    /// Of a float; an integer is subtracted from zero instead.
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    BitCount,
    LeadingZeros,
    ReverseBytes,
    /// `(byte) x`, of an `int`.
    SignExtend8,
    /// `(short) x`, of an `int`.
    SignExtend16,
    /// Java's cast to the node's numeric type.
    Convert,
    /// The same bits in the node's type.
    Reinterpret,
    /// x86's float to integer: `MIN_VALUE` when out of range. Kernels only.
    Truncate,
}

/// Shift counts are `int`s, and are masked as in Java. `And`, `Or` and `Xor` also take conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    /// `Math.min`, for floats too.
    Min,
    Max,
    /// The upper half of the unsigned product of two `int`s. Kernels only.
    MulHigh,
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | Min | Max | MulHigh)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr)
    }
}

/// All are false for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Also for references.
    Equal,
    Less,
    /// Floats only: for integers it is the negation of `Less`.
    LessOrEqual,
    /// Unsigned `Less`.
    Below,
}

/// Some invariant nodes are *partial*: `Field`, `Length`, `Element`, `Call` and integer `Div` and `Rem`
/// have no value where Java would throw or the object is of another class. The stub then makes no progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Bits),
    /// The hook's argument at this position.
    Input(u16),
    /// A loop-carried value at the start of an iteration.
    Phi(u16),
    /// The `int` number of iterations completed since the kernel was entered.
    Iteration,
    /// One of the kernel's results, once it has returned.
    Result(u16),
    Unary(UnaryOp, Node),
    Binary(BinaryOp, Node, Node),
    Compare(Condition, Node, Node),
    Select(Node, Node, Node),
    /// `x * y + z`, rounded once.
    Fma(Node, Node, Node),
    /// The `int` entry for an `int`'s low byte. Kernels only.
    Tabulated(TabulationId, Node),
    /// A field's value when the stub is entered. No object means a static field.
    Field(Option<Node>, FieldId),
    /// The length of an array of this element type (`None` for references).
    Length(Node, Option<Elem>),
    /// An array's element when the stub is entered. Only in a nest, and for a reference, may the index vary.
    Element(Node, Node, Option<Elem>),
    /// Whether the object is not null and has exactly this class.
    IsExactly(Node, ClassId),
    /// Java's `instanceof`.
    IsInstance(Node, ClassId),
    /// Whether the object is a direct `ByteBuffer` over memory from `allocateDirect`: no mapped file,
    /// memory segment or foreign address, any of which could fault under a kernel.
    IsPlainDirect(Node),
    IsCurrentThread(Node),
    /// What a method without side effects returns for these arguments, with the receiver first. It has no value if the
    /// method throws. A guard that comes before its first use shows that Java would make the same call.
    Call(MethodId, [Option<Node>; 3]),
    /// Memory as it is at the start of the iteration.
    Load(Address),
    /// In a nest, an element of an array as it is at the start of the iteration. Inner loops that store see their own
    /// and earlier loops' stores.
    Read(Node, Node, Elem),
    /// In a nest, an object that varies. It has no value unless it has exactly this class. Only such a node, or an
    /// invariant, is ever dereferenced.
    Checked(Node, ClassId),
}

impl Op {
    pub fn map_operands(self, mut map: impl FnMut(Node) -> Node) -> Op {
        match self {
            Op::Const(_) | Op::Input(_) | Op::Phi(_) | Op::Iteration | Op::Result(_) => self,
            Op::Unary(op, x) => Op::Unary(op, map(x)),
            Op::Binary(op, x, y) => Op::Binary(op, map(x), map(y)),
            Op::Compare(condition, x, y) => Op::Compare(condition, map(x), map(y)),
            Op::Select(condition, x, y) => Op::Select(map(condition), map(x), map(y)),
            Op::Fma(x, y, z) => Op::Fma(map(x), map(y), map(z)),
            Op::Tabulated(table, x) => Op::Tabulated(table, map(x)),
            Op::Read(array, index, elem) => Op::Read(map(array), map(index), elem),
            Op::Checked(object, class) => Op::Checked(map(object), class),
            Op::Field(object, field) => Op::Field(object.map(map), field),
            Op::Length(array, elem) => Op::Length(map(array), elem),
            Op::Element(array, index, elem) => Op::Element(map(array), map(index), elem),
            Op::IsExactly(object, class) => Op::IsExactly(map(object), class),
            Op::IsInstance(object, class) => Op::IsInstance(map(object), class),
            Op::IsPlainDirect(object) => Op::IsPlainDirect(map(object)),
            Op::IsCurrentThread(object) => Op::IsCurrentThread(map(object)),
            Op::Call(method, arguments) => Op::Call(method, arguments.map(|argument| argument.map(&mut map))),
            Op::Load(address) => Op::Load(Address { index: map(address.index), ..address }),
        }
    }

    pub fn operands(self) -> impl Iterator<Item = Node> {
        let (mut operands, mut count) = ([Node(0); 3], 0);
        self.map_operands(|operand| {
            operands[count] = operand;
            count += 1;
            operand
        });
        operands.into_iter().take(count)
    }
}
