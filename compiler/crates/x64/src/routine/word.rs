//! A *word* is 64 bits that a routine computes: a general register, or half of an SSE register. It becomes a lane.

use hotstub_ir::BinaryOp::{Add, And, Or, Shl, Shr, Sub, Ushr, Xor};
use hotstub_ir::{BinaryOp, Ty, semantics};
use rustc_hash::FxHashMap as HashMap;

use super::ReadMemory;

pub const LOW_HALF: u64 = u32::MAX as u64;

/// No routine has a larger table, so an index that could go further has lost its bound.
const MAX_TABLE_BYTES: u64 = 1 << 16;

/// Operands have lower numbers than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(usize);

/// Each is what one vector instruction does to 64 bits. One with a single operand has it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// On each piece of so many bits. A shift by the width or more shifts everything out.
    Integer(BinaryOp, u32),
    Float(BinaryOp, u32),
    /// Of the low halves, without a sign.
    WideProduct,
    Root,
    /// `rcpps`, whose bits each processor chooses for itself.
    Reciprocals,
    /// From a `double` to an `int` in the low half. One that does not fit gives `MIN_VALUE`.
    Truncate,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Constant(u64),
    Argument(usize),
    /// What a register held before the call.
    Unknown,
    Apply(Operator, Word, Word),
    /// At an address plus a word. That is mapped whatever the arguments are, and so are the 8 bytes after it.
    Load(u64, Word),
}

impl Definition {
    fn operands(self) -> Vec<Word> {
        match self {
            Definition::Apply(_, x, y) => vec![x, y],
            Definition::Load(_, offset) => vec![offset],
            _ => Vec::new(),
        }
    }
}

pub struct Words<'a> {
    /// Each with the bits that can be set in it.
    definitions: Vec<(Definition, u64)>,
    numbering: HashMap<Definition, Word>,
    pub memory: ReadMemory<'a>,
}

fn by_piece(bits: u32, x: u64, y: u64, apply: impl Fn(u64, u64) -> u64) -> u64 {
    let mask = u64::MAX >> (64 - bits);
    (0..64).step_by(bits as usize).fold(0, |all, at| all | (apply(x >> at & mask, y >> at & mask) & mask) << at)
}

impl Operator {
    /// Exact but for `Reciprocals`, which only ever steers the search for paths.
    fn apply(self, x: u64, y: u64) -> u64 {
        let as_int =
            |whole: f64| u64::from(if whole.abs() <= i32::MAX.into() { whole as i32 } else { i32::MIN } as u32);
        match self {
            Operator::Integer(op, bits) => by_piece(bits, x, y, |x, y| match op {
                Shl | Ushr if y >= bits.into() => 0,
                Shr => ((x << (64 - bits)) as i64 >> (64 - bits) >> y.min(63)) as u64,
                _ => semantics::binary(op, Ty::I64, x as i64, y as i64).unwrap_or_default() as u64,
            }),
            Operator::Float(op, bits) => by_piece(bits, x, y, |x, y| {
                let ty = if bits == 32 { Ty::F32 } else { Ty::F64 };
                semantics::binary(op, ty, x as i64, y as i64).unwrap_or_default() as u64
            }),
            Operator::WideProduct => (x & LOW_HALF) * (y & LOW_HALF),
            Operator::Root => f64::from_bits(x).sqrt().to_bits(),
            Operator::Reciprocals => by_piece(32, x, x, |x, _| f32::from_bits(x as u32).recip().to_bits().into()),
            Operator::Truncate => as_int(f64::from_bits(x).trunc()),
            Operator::Round => as_int(f64::from_bits(x).round_ties_even()),
        }
    }
}

impl<'a> Words<'a> {
    pub fn new(memory: ReadMemory<'a>) -> Self {
        Words { definitions: Vec::new(), numbering: HashMap::default(), memory }
    }

    pub fn definition(&self, word: Word) -> Definition {
        self.definitions[word.0].0
    }

    fn possible_bits(&self, word: Word) -> u64 {
        self.definitions[word.0].1
    }

    pub fn as_constant(&self, word: Word) -> Option<u64> {
        if let Definition::Constant(value) = self.definition(word) { Some(value) } else { None }
    }

    /// The operand and the constant of such an operation on whole words.
    pub fn as_with(&self, op: BinaryOp, word: Word) -> Option<(Word, u64)> {
        match self.definition(word) {
            Definition::Apply(found, x, y) if found == Operator::Integer(op, 64) => Some((x, self.as_constant(y)?)),
            _ => None,
        }
    }

    pub fn define(&mut self, definition: Definition) -> Word {
        let possible = match definition {
            Definition::Constant(value) => value,
            Definition::Apply(operator, x, y) => self.bits_of(operator, x, y),
            _ => u64::MAX,
        };
        let definition = if possible == 0 { Definition::Constant(0) } else { definition };
        *self.numbering.entry(definition).or_insert_with(|| {
            self.definitions.push((definition, possible));
            Word(self.definitions.len() - 1)
        })
    }

    fn bits_of(&self, operator: Operator, x: Word, y: Word) -> u64 {
        let (left, right) = (self.possible_bits(x), self.possible_bits(y));
        let up_to = |most: u64| u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        match operator {
            Operator::Integer(And, _) => left & right,
            Operator::Integer(Or | Xor, _) => left | right,
            Operator::Integer(op, _) if op.is_shift() && self.as_constant(y).is_some() => operator.apply(left, right),
            Operator::Integer(Add, bits) => by_piece(bits, left, right, |x, y| up_to(x.saturating_add(y))),
            Operator::Integer(Sub, bits) => by_piece(bits, left, right, |x, y| if y == 0 { x } else { u64::MAX }),
            Operator::Integer(op, bits) if op.is_shift() => {
                by_piece(bits, left, right, |x, _| if x == 0 { 0 } else { u64::MAX })
            }
            Operator::WideProduct => up_to(operator.apply(left, right)),
            Operator::Truncate | Operator::Round => LOW_HALF,
            _ => u64::MAX,
        }
    }

    pub fn constant(&mut self, value: u64) -> Word {
        self.define(Definition::Constant(value))
    }

    pub fn integer(&mut self, op: BinaryOp, bits: u32, x: Word, y: Word) -> Word {
        self.apply(Operator::Integer(op, if matches!(op, And | Or | Xor) { 64 } else { bits }), x, y)
    }

    /// Of whole words.
    pub fn with(&mut self, op: BinaryOp, x: Word, constant: u64) -> Word {
        let y = self.constant(constant);
        self.integer(op, 64, x, y)
    }

    /// So many bits from `start` on.
    pub fn field(&mut self, x: Word, start: u32, bits: u32) -> Word {
        let lowered = self.with(Ushr, x, start.into());
        self.with(And, lowered, u64::MAX >> (64 - bits))
    }

    pub fn with_field(&mut self, x: Word, start: u32, bits: u32, value: Word) -> Word {
        let (rest, value) = (self.with(And, x, !(u64::MAX >> (64 - bits) << start)), self.field(value, 0, bits));
        let raised = self.with(Shl, value, start.into());
        self.integer(Or, 64, rest, raised)
    }

    pub fn apply(&mut self, operator: Operator, x: Word, y: Word) -> Word {
        match (operator, self.as_constant(x), self.as_constant(y)) {
            (Operator::Integer(..), Some(x), Some(y)) => self.constant(operator.apply(x, y)),
            (Operator::Integer(op, _) | Operator::Float(op, _), Some(_), None) if op.is_commutative() => {
                self.apply(operator, y, x)
            }
            (Operator::Integer(Xor | Sub, _), ..) if x == y && self.definition(x) != Definition::Unknown => {
                self.constant(0)
            }
            (Operator::Integer(op, _), _, Some(0)) if op != And => x,
            (Operator::Integer(op, 64), _, Some(constant)) => {
                self.simplified(op, x, constant).unwrap_or_else(|| self.define(Definition::Apply(operator, x, y)))
            }
            _ => self.define(Definition::Apply(operator, x, y)),
        }
    }

    /// Takes fields out of the words that they were put in, and keeps an address's constants together.
    fn simplified(&mut self, op: BinaryOp, x: Word, constant: u64) -> Option<Word> {
        let operator = Operator::Integer(op, 64);
        if op == And && self.possible_bits(x) & !constant == 0 {
            return Some(x);
        } else if let (Add | And, Some((inner, first))) = (op, self.as_with(op, x)) {
            return Some(self.with(op, inner, operator.apply(first, constant)));
        }
        let (And | Ushr, Definition::Apply(Operator::Integer(Or, _), a, b)) = (op, self.definition(x)) else {
            return None;
        };
        let vanishes = |part| operator.apply(self.possible_bits(part), constant) == 0;
        let kept = if vanishes(a) { b } else { vanishes(b).then_some(a)? };
        Some(self.with(op, kept, constant))
    }

    /// `None` unless the address is a constant, or lies in a table that is mapped wherever its index could lead.
    pub fn load(&mut self, address: Word, bytes: u64) -> Option<Word> {
        if let Some(address) = self.as_constant(address) {
            return Some(self.constant(self.read(address, bytes)?));
        }
        let (offset, table) = self.as_with(Add, address)?;
        let reach = Some(self.possible_bits(offset)).filter(|&reach| reach < MAX_TABLE_BYTES)?;
        (self.memory)(table..table.checked_add(reach + 16)?)?;
        let whole = self.define(Definition::Load(table, offset));
        Some(self.field(whole, 0, 8 * bytes as u32))
    }

    fn read(&self, address: u64, bytes: u64) -> Option<u64> {
        let bytes = (self.memory)(address..address.checked_add(bytes)?)?;
        Some(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// The roots and all that they are computed from, operands first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Word>) -> Vec<Word> {
        let mut is_needed = vec![false; self.definitions.len()];
        roots.into_iter().for_each(|root| is_needed[root.0] = true);
        for (number, (definition, _)) in self.definitions.iter().enumerate().rev() {
            if is_needed[number] {
                definition.operands().into_iter().for_each(|operand| is_needed[operand.0] = true);
            }
        }
        (0..is_needed.len()).filter(|&number| is_needed[number]).map(Word).collect()
    }
}

/// The words for some arguments.
pub struct Values {
    arguments: [f64; 2],
    known: HashMap<Word, u64>,
}

impl Values {
    pub fn new(arguments: [f64; 2]) -> Values {
        Values { arguments, known: HashMap::default() }
    }

    /// `None` if it needs what is unknown.
    pub fn of(&mut self, words: &Words<'_>, word: Word) -> Option<u64> {
        let value = match words.definition(word) {
            _ if self.known.contains_key(&word) => self.known[&word],
            Definition::Constant(value) => value,
            Definition::Argument(position) => self.arguments[position].to_bits(),
            Definition::Unknown => return None,
            Definition::Apply(operator, x, y) => operator.apply(self.of(words, x)?, self.of(words, y)?),
            Definition::Load(table, offset) => words.read(table + self.of(words, offset)?, 8)?,
        };
        self.known.insert(word, value);
        Some(value)
    }
}
