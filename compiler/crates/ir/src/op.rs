//! What a node computes. [`crate::semantics`] gives the arithmetic its meaning.

use crate::{Bits, ClassId, Elem, MathFunction};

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
pub struct MethodId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TabulationId(pub(crate) u32);

/// Memory that the loop indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// The array or object, or an address off the heap.
    pub base: Node,
    /// In elements, or in bytes off the heap.
    pub length: Node,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// One array for all iterations.
    Array(Elem),
    /// An array that is an [`Op::Checked`].
    Row(Elem),
    /// A field of an [`Op::Checked`], as a region of one element.
    Field(FieldId, Elem),
    /// From `ByteBuffer.allocateDirect`.
    Direct,
    /// A mapped file, or memory that is known only by its address. Some of it may not be there.
    Foreign,
}

impl Region {
    /// The type of its elements. `None` off the heap.
    pub fn elem(self) -> Option<Elem> {
        match self.storage {
            Storage::Array(elem) | Storage::Row(elem) | Storage::Field(_, elem) => Some(elem),
            Storage::Direct | Storage::Foreign => None,
        }
    }

    /// The bytes in one unit of `length`.
    pub fn unit(self) -> u32 {
        self.elem().map_or(1, Elem::size)
    }

    pub fn varies(self) -> bool {
        matches!(self.storage, Storage::Row(_) | Storage::Field(..))
    }

    pub fn may_fault(self) -> bool {
        self.storage == Storage::Foreign
    }

    /// Whether their types allow the two to be the same memory.
    pub fn may_overlap(self, other: Region) -> bool {
        match (self.storage, other.storage) {
            (Storage::Field(..), _) | (_, Storage::Field(..)) => self.storage == other.storage,
            _ => self.elem() == other.elem(),
        }
    }
}

/// An `elem` that starts `index * scale` bytes into a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub region: Region,
    pub index: Node,
    pub scale: u32,
    pub elem: Elem,
}

impl Address {
    /// Whether it is an element as its array has it, and not a view of other elements.
    pub fn is_whole_element(self) -> bool {
        self.region.elem() == Some(self.elem) && self.scale == self.elem.size()
    }

    /// Replaces the index, and the region's nodes if they vary.
    pub fn map_nodes(self, mut map: impl FnMut(Node) -> Node) -> Address {
        let (index, mut region) = (map(self.index), self.region);
        if region.varies() {
            (region.base, region.length) = (map(region.base), map(region.length));
        }
        Address { region, index, ..self }
    }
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
    /// The same bits in the node's type. In a kernel, also the address of an object.
    Reinterpret,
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
    /// A variable: what a loop carries, as it is at the start of an iteration, or an inner loop's counter or result.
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
    /// Of `double`s, as the graph's [`Routine`](crate::Routine) for it computes it.
    Math(MathFunction, Node, Option<Node>),
    /// The `int` entry for an `int`'s low byte. Kernels only.
    Tabulated(TabulationId, Node),
    /// A field's value when the stub is entered. No object means a static field.
    Field(Option<Node>, FieldId),
    /// The length of an array of this element type (`None` for references).
    Length(Node, Option<Elem>),
    /// An array's element when the stub is entered. Only for a reference may the array or the index vary.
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
    /// Memory as it is at the start of the iteration. Inner loops that store also see their own and earlier loops' stores.
    Load(Address),
    /// An object that varies. It has no value unless it has exactly this class. Only such a node, or an invariant, is
    /// ever dereferenced.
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
            Op::Math(function, x, y) => Op::Math(function, map(x), y.map(map)),
            Op::Tabulated(table, x) => Op::Tabulated(table, map(x)),
            Op::Checked(object, class) => Op::Checked(map(object), class),
            Op::Field(object, field) => Op::Field(object.map(map), field),
            Op::Length(array, elem) => Op::Length(map(array), elem),
            Op::Element(array, index, elem) => Op::Element(map(array), map(index), elem),
            Op::IsExactly(object, class) => Op::IsExactly(map(object), class),
            Op::IsInstance(object, class) => Op::IsInstance(map(object), class),
            Op::IsPlainDirect(object) => Op::IsPlainDirect(map(object)),
            Op::IsCurrentThread(object) => Op::IsCurrentThread(map(object)),
            Op::Call(method, arguments) => Op::Call(method, arguments.map(|argument| argument.map(&mut map))),
            Op::Load(address) => Op::Load(address.map_nodes(map)),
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
