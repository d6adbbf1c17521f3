//! The types that instructions tell apart.

/// The type of a local or a stack value. The order is that of the typed opcodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

/// The element type of an array access, in opcode order. `Byte` also serves `boolean[]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Element {
    Int,
    Long,
    Float,
    Double,
    Reference,
    Byte,
    Char,
    Short,
}

impl Kind {
    /// The kind of the first type in `descriptor`, which is not checked.
    #[inline]
    pub fn of_descriptor(descriptor: &[u8]) -> Self {
        match descriptor.first() {
            Some(b'J') => Self::Long,
            Some(b'F') => Self::Float,
            Some(b'D') => Self::Double,
            Some(b'L' | b'[') => Self::Reference,
            _ => Self::Int,
        }
    }

    /// The local or stack slots that a value takes.
    pub fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

impl Element {
    pub fn kind(self) -> Kind {
        match self {
            Self::Int | Self::Byte | Self::Char | Self::Short => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
        }
    }
}
