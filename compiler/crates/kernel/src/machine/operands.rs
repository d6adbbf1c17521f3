//! Registers, addresses and conditions, as every target has them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    General,
    Mask,
    Vector,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Mask, Class::Vector];
}

/// A virtual register, seen at some width. What lies beyond the width that defined it is arbitrary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub id: u32,
    pub class: Class,
    pub bytes: u32,
}

impl Reg {
    pub fn view(self, bytes: u32) -> Reg {
        Reg { bytes, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Reg(Reg),
    /// The kernel's constants.
    Pool,
    /// The kernel's own stack space.
    Scratch,
    /// The arguments that came on the stack.
    Incoming,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    pub base: Base,
    /// With its scale.
    pub index: Option<(Reg, u32)>,
    pub displacement: i32,
    /// Needed only where the other operands do not imply it.
    pub bytes: Option<u32>,
}

impl Mem {
    pub fn new(base: Base, displacement: i32) -> Mem {
        Mem { base, index: None, displacement, bytes: None }
    }

    pub fn at(base: Reg) -> Mem {
        Mem::new(Base::Reg(base), 0)
    }

    pub fn plus(self, bytes: impl Into<i64>) -> Mem {
        Mem { displacement: self.displacement + bytes.into() as i32, ..self }
    }

    pub fn indexed(self, index: Reg, scale: u32) -> Mem {
        Mem { index: Some((index, scale)), ..self }
    }

    pub fn sized(self, bytes: u32) -> Mem {
        Mem { bytes: Some(bytes), ..self }
    }
}

/// A block of code. It takes its values as parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

#[derive(Clone, Copy)]
pub enum Source {
    Reg(Reg),
    Constant(i64),
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Source {
        Source::Reg(reg)
    }
}

/// An outcome of the last comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    NotEqual,
    Less,
    NotLess,
    Greater,
    NotGreater,
    /// Without a sign.
    Below,
    NotBelow,
}

impl std::ops::Not for Test {
    type Output = Test;

    fn not(self) -> Test {
        use Test::*;
        [NotEqual, Equal, NotLess, Less, NotGreater, Greater, NotBelow, Below][self as usize]
    }
}

/// On the bits of two masks.
#[derive(Clone, Copy)]
pub enum Logic {
    And,
    /// `!x & y`.
    AndNot,
    Or,
    Xor,
}

/// For one byte of a result, a source and a byte of it, or `None` if any value will do.
pub type BytePick = Option<(usize, u32)>;

/// A negation is only noted, since most users can absorb it.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub reg: Reg,
    pub is_inverted: bool,
}

impl Mask {
    pub fn holding(reg: Reg) -> Mask {
        Mask { reg, is_inverted: false }
    }
}

impl std::ops::Not for Mask {
    type Output = Mask;

    fn not(self) -> Mask {
        Mask { is_inverted: !self.is_inverted, ..self }
    }
}

/// `count` lanes of `bits` each, in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub bits: u32,
    pub count: u32,
}

impl Shape {
    pub fn used_bytes(self) -> u32 {
        self.bits / 8 * self.count
    }

    pub fn register_bytes(self) -> u32 {
        self.used_bytes().max(16)
    }

    pub fn is_full(self) -> bool {
        self.used_bytes() >= 16
    }
}

pub fn lane_bytes(bits: u32, values: impl IntoIterator<Item = i64>) -> Vec<u8> {
    values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(bits as usize / 8)).collect()
}

/// Picks from the forms for 8, 16, 32 and 64 bits.
pub fn by_width<T: Copy>(bits: u32, forms: [T; 4]) -> T {
    forms[bits.ilog2() as usize - 3]
}

/// From 1 to 64 of them.
pub fn low_bits(count: u32) -> i64 {
    (u64::MAX >> (64 - count)) as i64
}
