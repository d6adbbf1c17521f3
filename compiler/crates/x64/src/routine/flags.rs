//! What a routine's branches test.

use hotstub_ir::BinaryOp::Xor;
use iced_x86::ConditionCode;

use super::word::{Values, Word, Words};

/// What the last instruction that set them has found. Integers have nothing above their bits.
#[derive(Clone, Copy)]
pub enum Flags {
    Unknown,
    Integers { x: Word, y: Word, bits: u32 },
    Doubles(Word, Word),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// Of whole words, with a sign.
    Less,
    /// Of `double`s, neither of which is a NaN.
    Differ,
    Ordered,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub relation: Relation,
    pub operands: [Word; 2],
    pub is_negated: bool,
}

impl std::ops::Not for Outcome {
    type Output = Outcome;

    fn not(self) -> Outcome {
        Outcome { is_negated: !self.is_negated, ..self }
    }
}

impl Outcome {
    pub fn new(relation: Relation, x: Word, y: Word) -> Outcome {
        Outcome { relation, operands: [x, y], is_negated: false }
    }

    pub fn holds(self, words: &Words<'_>, values: &mut Values) -> Option<bool> {
        let (x, y) = (values.of(words, self.operands[0])?, values.of(words, self.operands[1])?);
        let order = f64::from_bits(x).partial_cmp(&f64::from_bits(y));
        let holds = match self.relation {
            Relation::Equal => x == y,
            Relation::Less => (x as i64) < y as i64,
            Relation::Differ => order.is_some_and(|order| order.is_ne()),
            Relation::Ordered => order.is_some(),
        };
        Some(holds != self.is_negated)
    }
}

impl Flags {
    /// That on which the branch jumps.
    pub fn outcome(self, words: &mut Words<'_>, condition: ConditionCode) -> Option<Outcome> {
        use ConditionCode::*;
        let (x, y, bits) = match (self, condition) {
            (Flags::Integers { x, y, bits }, _) => (x, y, bits),
            (Flags::Doubles(x, y), ne) => return Some(Outcome::new(Relation::Differ, x, y)),
            (Flags::Doubles(x, y), e) => return Some(!Outcome::new(Relation::Differ, x, y)),
            (Flags::Doubles(x, y), np) => return Some(Outcome::new(Relation::Ordered, x, y)),
            (Flags::Doubles(x, y), p) => return Some(!Outcome::new(Relation::Ordered, x, y)),
            _ => return Option::None,
        };
        // Flipping the top bit turns an order with a sign into one without, and back.
        let mut less = |is_signed: bool, x, y| {
            let flipped = if is_signed == (bits == 64) { 0 } else { 1 << (bits - 1) };
            Outcome::new(Relation::Less, words.with(Xor, x, flipped), words.with(Xor, y, flipped))
        };
        let is_signed = matches!(condition, l | ge | g | le);
        Some(match condition {
            e => Outcome::new(Relation::Equal, x, y),
            ne => !Outcome::new(Relation::Equal, x, y),
            l | b => less(is_signed, x, y),
            ge | ae => !less(is_signed, x, y),
            g | a => less(is_signed, y, x),
            le | be => !less(is_signed, y, x),
            _ => return Option::None,
        })
    }
}
