//! What one value of a [`LaneProgram`](crate::LaneProgram) computes.

use hotstub_ir::{BinaryOp, Condition, Elem, MathFunction, Node, Stamp, Ty, UnaryOp};

use crate::Stream;

/// A value in every lane. Operands have lower numbers than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lane(pub(crate) u32);

impl Lane {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A scalar, from the program's graph.
    Shared(Node),
    Lanes(Lane),
}

impl Operand {
    pub fn shared(self) -> Option<Node> {
        if let Operand::Shared(node) = self { Some(node) } else { None }
    }

    pub fn lanes(self) -> Option<Lane> {
        if let Operand::Lanes(lane) = self { Some(lane) } else { None }
    }
}

/// The first elements of an array, which each call reads once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub pointer: Node,
    pub entries: u32,
    pub elem: Elem,
}

/// How the bits of a lane compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Signed,
    Unsigned,
    Float,
}

/// Operands are as wide as the result, unless it says otherwise. Integers wrap around at that width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneOp {
    /// An `int` is extended by its sign.
    Splat(Node),
    /// The number of the lane's iteration.
    Iteration,
    Stream(Stream),
    /// Each lane adds its own address, which is one of the head's exports. The element is extended to its type.
    Rows {
        export: usize,
        stream: Stream,
    },
    /// One of the head's exports.
    Exported(usize),
    /// A phi or a result of an inner loop.
    Variable(Node),
    /// Its lanes are not iterations, but the entries of a table. So are those of all that is computed from it.
    Entries(Table),
    /// The lane of `contents`, which is over the table's entries, that `index` names. The index may be a byte.
    LookUp {
        table: Table,
        contents: Lane,
        index: Lane,
    },
    /// The element `index * scale` bytes into a region, extended to its type. An index outside gives anything.
    /// `last` is the greatest at which as many bytes as a lane has are inside, or for a narrow element the greatest
    /// such offset. It and the index are 32 bits wide.
    Gather {
        pointer: Node,
        last: Lane,
        index: Lane,
        scale: u32,
        elem: Elem,
    },
    /// The lanes for which `when` holds take the stream's next elements, extended to their type. Others get any of them, or 0.
    Expand {
        stream: Stream,
        when: Lane,
    },
    /// The entry for a byte, of one of the program's tabulations.
    Tabulated(usize, Lane),
    /// One of the program's states, before the lane's iteration.
    Before(usize),
    /// A scan's state after it.
    After(usize),
    /// From narrower lanes.
    Extend {
        from: Lane,
        is_signed: bool,
    },
    /// From lanes twice as wide. `range` holds the value whose low bits they are.
    Truncate {
        from: Lane,
        range: Stamp,
    },
    /// Java's cast, between types that are not both integers, and not from `float` to `long`.
    Convert {
        from: Lane,
        types: [Ty; 2],
    },
    Unary(UnaryOp, Order, Lane),
    /// A shift's counts are less than the width. Of integers only `long`s are divided, and by zero give zero.
    Binary(BinaryOp, Order, Lane, Lane),
    Fma(Lane, Lane, Lane),
    Math(MathFunction, Lane, Option<Lane>),
    /// A count past the width shifts everything out.
    Shift(BinaryOp, Lane, u32),
    /// To the left, by less than the width, which is 32 or 64 bits.
    Rotate(Lane, u32),
    /// A widening product: both factors lie in this range, which half of the width holds. Of lanes of 64 bits, only the
    /// low halves count.
    NarrowProduct(Stamp, Lane, Lane),
    /// A sum or difference that stops at the ends of the lane's range.
    Saturating(BinaryOp, Order, Lane, Lane),
    /// One byte of each lane, without a sign.
    Byte(Lane, u32),
    /// The sum of two such bytes, each times its weight.
    WeightedBytes(Lane, [(u32, i16); 2]),
    Select(Lane, Lane, Lane),
    /// The value where the mask holds, and zero elsewhere.
    Keep(Lane, Lane),

    // Masks. One is laid out for lanes of its width.
    /// From 0 or 1.
    Uniform(Node),
    MaskVariable(Node),
    Compare(Condition, Order, Lane, Lane),
    /// For bytes: bit `first + k` of a region of at least 8 bytes.
    Bit {
        pointer: Node,
        region_bytes: Node,
        first: Node,
    },
    Not(Lane),
    Logic(BinaryOp, Lane, Lane),
    /// From any narrower mask, or from one twice as wide.
    Resize(Lane),
    /// As [`LaneOp::LookUp`], for a mask.
    TestTable {
        table: Table,
        outcomes: Lane,
        index: Lane,
    },
}

impl LaneOp {
    pub fn is_mask(self) -> bool {
        use LaneOp::*;
        matches!(
            self,
            Uniform(_) | MaskVariable(_) | Bit { .. } | Compare(..) | Not(_) | Logic(..) | Resize(_) | TestTable { .. }
        )
    }

    pub fn is_shared(self) -> bool {
        matches!(self, LaneOp::Splat(_) | LaneOp::Uniform(_))
    }

    pub fn scalars(self) -> Vec<Node> {
        use LaneOp::*;
        match self {
            Splat(node) | Uniform(node) | Gather { pointer: node, .. } | Entries(Table { pointer: node, .. }) => {
                vec![node]
            }
            Stream(stream) | Rows { stream, .. } | Expand { stream, .. } => vec![stream.base, stream.index],
            Bit { pointer, region_bytes, first } => vec![pointer, region_bytes, first],
            _ => Vec::new(),
        }
    }

    pub fn operands(self) -> Vec<Lane> {
        use LaneOp::*;
        match self {
            Splat(_) | Iteration | Stream(_) | Entries(_) | Before(_) | After(_) | Uniform(_) | Bit { .. } => {
                Vec::new()
            }
            Rows { .. } | Exported(_) | Variable(_) | MaskVariable(_) => Vec::new(),
            Expand { when: x, .. } | Tabulated(_, x) => vec![x],
            Extend { from: x, .. } | Truncate { from: x, .. } | Convert { from: x, .. } => vec![x],
            Unary(.., x) | Shift(_, x, _) | Rotate(x, _) | Byte(x, _) | WeightedBytes(x, _) | Not(x) | Resize(x) => {
                vec![x]
            }
            LookUp { contents: x, index: y, .. } | TestTable { outcomes: x, index: y, .. } => vec![x, y],
            Gather { last: x, index: y, .. } | Binary(.., x, y) | NarrowProduct(_, x, y) => vec![x, y],
            Saturating(.., x, y) | Keep(x, y) | Compare(.., x, y) | Logic(_, x, y) => vec![x, y],
            Math(_, x, y) => [x].into_iter().chain(y).collect(),
            Fma(x, y, z) | Select(x, y, z) => vec![x, y, z],
        }
    }
}
