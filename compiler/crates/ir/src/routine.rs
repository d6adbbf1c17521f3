//! The functions of `Math` whose last bit only the JVM's own code decides.

use crate::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathFunction {
    Exp,
    Log,
    Log10,
    Pow,
    Sin,
    Cos,
    Tan,
    Sinh,
    Tanh,
    Cbrt,
}

impl MathFunction {
    pub const ALL: [MathFunction; 10] = {
        use MathFunction::*;
        [Exp, Log, Log10, Pow, Sin, Cos, Tan, Sinh, Tanh, Cbrt]
    };

    pub fn name(self) -> &'static str {
        ["exp", "log", "log10", "pow", "sin", "cos", "tan", "sinh", "tanh", "cbrt"][self as usize]
    }

    pub fn named(name: &str) -> Option<MathFunction> {
        MathFunction::ALL.into_iter().find(|function| function.name() == name)
    }

    pub fn arity(self) -> usize {
        if self == MathFunction::Pow { 2 } else { 1 }
    }

    pub fn descriptor(self) -> String {
        format!("({})D", "D".repeat(self.arity()))
    }
}

/// The code that a JVM runs for such a function. One that has a single argument ignores the second.
pub type ScalarRoutine = extern "C" fn(f64, f64) -> f64;

#[derive(Clone, Copy, Debug)]
pub struct Routine {
    pub function: MathFunction,
    pub scalar: ScalarRoutine,
    /// The address of a C function that does the same for a [`Batch`], given that and a count.
    pub batched: usize,
    /// The count is a multiple of this, and not zero.
    pub batch_step: u32,
    /// Estimated, for one result of each.
    pub scalar_cycles: f64,
    pub batched_cycles: f64,
}

#[repr(C, align(64))]
pub struct Batch {
    pub arguments: [[f64; Batch::LANES as usize]; 2],
    pub results: [f64; Batch::LANES as usize],
}

impl Batch {
    pub const LANES: u32 = 64;
    pub const RESULTS_OFFSET: u32 = Batch::argument_offset(2);

    /// Each routine takes its usual path for these, so they fill the lanes that have no arguments of their own.
    pub const HARMLESS: [f64; 2] = [0.7, 1.3];

    pub const fn argument_offset(position: usize) -> u32 {
        8 * Batch::LANES * position as u32
    }
}

impl Routine {
    pub fn apply(&self, x: Bits, y: Option<Bits>) -> Bits {
        let [x, y] = [x, y.unwrap_or_default()].map(|bits| f64::from_bits(bits as u64));
        (self.scalar)(x, y).to_bits() as Bits
    }
}
