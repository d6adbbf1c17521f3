//! An opcode is a line of assembly whose operands are open.

use std::hash::{Hash, Hasher};

use dynasmrt::VecAssembler;
use dynasmrt::aarch64::Aarch64Relocation;

pub type Assembler = VecAssembler<Aarch64Relocation>;

/// A register's number or an immediate. An address is a base and an offset, or a base, an index and its scale.
#[derive(Clone, Copy, Debug)]
pub struct Operand(pub i64);

impl From<Operand> for u8 {
    fn from(register: Operand) -> u8 {
        register.0 as u8
    }
}

impl Operand {
    pub fn small(self) -> u32 {
        self.0 as u32
    }
}

pub type Write = fn(&mut Assembler, &[Operand]);

#[derive(Clone, Copy)]
pub struct Opcode {
    /// Tells it from others.
    pub text: &'static str,
    pub write: Write,
    pub role: Role,
    /// Its share of a loop's time, if that is not the usual one.
    pub cycles: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Role {
    Other,
    Call,
    /// Of lanes of so many bits.
    Add(u32),
    /// It gives lanes of so many bits, and has a twin that adds them to its first operand.
    Term(u32, Write),
    /// Its first operand is the mask, and is overwritten.
    Select,
}

impl Opcode {
    pub const fn new(text: &'static str, write: Write) -> Opcode {
        Opcode { text, write, role: Role::Other, cycles: None }
    }

    pub const fn in_role(self, role: Role) -> Opcode {
        Opcode { role, ..self }
    }

    pub const fn with_twin(self, bits: u32, twin: Opcode) -> Opcode {
        self.in_role(Role::Term(bits, twin.write))
    }

    pub const fn taking(self, cycles: f64) -> Opcode {
        Opcode { cycles: Some(cycles), ..self }
    }
}

impl PartialEq for Opcode {
    fn eq(&self, other: &Opcode) -> bool {
        self.text == other.text
    }
}

impl Eq for Opcode {}

impl Hash for Opcode {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

macro_rules! write_to {
    ($code:expr; $($assembly:tt)+) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($code; .arch aarch64; $($assembly)+)
    }};
}

/// The names of the operands, and then the assembly.
macro_rules! opcode {
    ([$($operand:ident),*] $($assembly:tt)+) => {
        $crate::machine::Opcode::new(stringify!($($assembly)+), |code, operands| {
            let &[$($operand),*] = operands else { unreachable!("{operands:?} for {}", stringify!($($assembly)+)) };
            write_to!(code; $($assembly)+)
        })
    };
}

/// For vectors that are arranged as given, or with `#` an immediate after them.
macro_rules! arranged {
    ($name:ident $d:ident $n:ident) => { opcode!([d, n] $name V(d).$d, V(n).$n) };
    ($name:ident $d:ident $n:ident #) => { opcode!([d, n, i] $name V(d).$d, V(n).$n, i.small()) };
    ($name:ident $d:ident $n:ident $m:ident) => { opcode!([d, n, m] $name V(d).$d, V(n).$n, V(m).$m) };
}

/// Picks from the arrangements that an instruction has, by the width of their lanes. It has 1 or 2 sources, or with `#` one
/// and an immediate.
macro_rules! of_width {
    ($bits:expr, $name:ident $sources:tt) => { of_width!($bits, $name $sources, B16 H8 S4 D2) };
    ($bits:expr, $name:ident $sources:tt, $($lanes:ident)+) => {
        match $bits {
            $(of_width!(@bits $lanes) => of_width!(@form $name $sources $lanes),)+
            bits => unreachable!("{} has no lanes of {bits} bits", stringify!($name)),
        }
    };
    (@bits B16) => { 8 };
    (@bits H8) => { 16 };
    (@bits S4) => { 32 };
    (@bits D2) => { 64 };
    (@form $name:ident 1 $lanes:ident) => { arranged!($name $lanes $lanes) };
    (@form $name:ident 2 $lanes:ident) => { arranged!($name $lanes $lanes $lanes) };
    (@form $name:ident # $lanes:ident) => { arranged!($name $lanes $lanes #) };
}

/// On general registers of 8 bytes or of 4, or with `#` on one and an immediate.
macro_rules! of_size {
    ($bytes:expr, $name:ident) => {
        if $bytes == 8 { opcode!([d, n, m] $name X(d), X(n), X(m)) } else { opcode!([d, n, m] $name W(d), W(n), W(m)) }
    };
    ($bytes:expr, $name:ident #) => {
        if $bytes == 8 { opcode!([d, n, i] $name X(d), X(n), i.small()) } else { opcode!([d, n, i] $name W(d), W(n), i.small()) }
    };
}
