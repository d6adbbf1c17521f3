//! Draws the variables and the data of one call.

use fastrand::Rng;

use crate::generator::{numbers, one_in, pick, weighted};
use crate::inputs::{Inputs, Memory, Window};
use crate::language::{Holder, Loop, Role, Sequence, Size, Type, Value};
use crate::oracle;

/// Around a buffer in its memory, so that two buffers can overlap at any distance.
const BUFFER_MARGIN: usize = 40;

/// Of an inner loop, and of a nest's outer one.
const MAX_PASSES: usize = 23;
const MAX_NEST_TRIPS: usize = 150;

/// In an array of arrays. Further ones repeat these.
const MAX_ROWS: usize = 96;

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// Nothing is unusual. The compiler sees such a call.
    Ordinary,
    Any,
    /// Enough data for a call of this many iterations, and nothing else in the way.
    Long(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Wild,
    /// Printable ASCII.
    Quiet,
    /// One quiet value, in every sequence.
    Same,
    Edges,
    /// One value at the end of a range, which overflows sums soonest.
    OneEdge,
    /// A few values around zero, so there are many ties.
    Small,
    Slope,
    /// Well-formed UTF-8 in bytes and UTF-16 in chars, and words with few bits in wider elements.
    Encoded,
}

struct Drawer<'a> {
    random: &'a mut Rng,
    is_unusual: bool,
    pattern: Pattern,
    quiet: i32,
    first: usize,
    end: usize,
    inputs: Inputs,
}

fn encoded(random: &mut Rng, ty: Type) -> Vec<i64> {
    let last = pick(random, &['~', '~', '\u{7ff}', '\u{ffff}', char::MAX]);
    let character = random.char(' '..=last).to_string();
    match ty {
        Type::Byte => character.bytes().map(i64::from).collect(),
        Type::Char => character.encode_utf16().map(i64::from).collect(),
        _ => vec![random.i64(..) & random.i64(..) & random.i64(..)],
    }
}

/// A length that is mostly near a multiple of a vector block.
fn trips(random: &mut Rng) -> usize {
    match random.u32(..32) {
        0..8 => random.usize(1..40),
        8..22 => (4 << random.u32(..6)) * random.usize(1..4) + random.usize(..3) - 1,
        22..31 => random.usize(..600),
        _ => random.usize(..5000),
    }
}

impl Inputs {
    /// Calls with one `habit` mostly agree in what a stub may be specialised for.
    pub fn draw(source: &Loop, occasion: Occasion, habit: u64, random: &mut Rng) -> Self {
        use Pattern::*;
        let (trips, pattern) = match occasion {
            Occasion::Ordinary => (random.usize(34..70), pick(random, &[Quiet, Same])),
            Occasion::Any => (
                trips(random),
                weighted(
                    random,
                    &[(4, Wild), (2, Quiet), (1, Same), (3, Edges), (2, OneEdge), (2, Small), (1, Slope), (2, Encoded)],
                ),
            ),
            Occasion::Long(trips) => (trips + random.usize(..100), pick(random, &[Wild, OneEdge, OneEdge])),
        };
        let is_unusual = occasion == Occasion::Any;
        let first = if is_unusual && one_in(random, 4) { random.usize(..3) } else { random.usize(3..70) };
        let (trips, first, pattern) = match occasion {
            Occasion::Any if source.is_nest() => (trips % MAX_NEST_TRIPS, first % 12, pattern),
            _ if source.is_nest() => (trips, first % 12, Quiet),
            _ => (trips, first, pattern),
        };
        let inputs = Inputs::default();
        let quiet = random.i32(35..127);
        let mut drawer = Drawer { random, is_unusual, pattern, quiet, first, end: first + trips, inputs };
        let habits = &mut Rng::with_seed(habit);
        drawer.variables(source, habits);
        for &sequence in &source.sequences {
            let (habit, is_null) = (&mut drawer.habit(habits, 16), drawer.rarely(100));
            let window = (!is_null).then(|| drawer.window(sequence, habit));
            drawer.inputs.windows.push(window);
            let matrix = (sequence.holder == Holder::Row && !is_null).then(|| drawer.matrix(sequence, habit));
            drawer.inputs.matrix_of.push(matrix);
        }
        if source.is_nest() && drawer.rarely(2) {
            let reached = oracle::reach(source, drawer.inputs.clone());
            drawer.cut_to(&reached);
        }
        drawer.inputs
    }
}

impl Drawer<'_> {
    fn rarely(&mut self, one_time_in: u32) -> bool {
        self.is_unusual && one_in(self.random, one_time_in)
    }

    /// The next of `habits`, or now and then another.
    fn habit(&mut self, habits: &mut Rng, one_time_in: u32) -> Rng {
        let usual = habits.fork();
        if self.rarely(one_time_in) { self.random.fork() } else { usual }
    }

    fn variables(&mut self, source: &Loop, habits: &mut Rng) {
        let (first, end) = (self.first as i64, self.end as i64);
        let mut bias = 0;
        if source.variables.iter().any(|variable| variable.role == Role::Bias) {
            // The counter just reaches or just passes a limit, or zero.
            let limit = pick(self.random, &[i32::MAX.into(), i32::MAX.into(), i32::MIN.into(), i32::MIN.into(), 0]);
            let index = pick(self.random, &[first, end, (first + end) / 2]) + self.random.i64(-2..3);
            bias = if self.is_unusual { limit - index } else { self.random.i64(..).rem_euclid(1000) };
        }
        for variable in &source.variables {
            let habit = &mut self.habit(habits, if variable.role == Role::Offset { 2 } else { 3 });
            let integer = match variable.role {
                Role::Number | Role::Temporary => None,
                _ if self.rarely(30) => None,
                Role::First => Some(first + bias),
                Role::Last => Some(end - 1 + bias),
                Role::End => Some(end + bias),
                Role::Bias => Some(bias),
                Role::Trips => Some(end - first),
                Role::Offset => Some(pick(habit, &[0, 0, 1, 1, 2, 3, 3, 7, 8, 31, 33, 64])),
                Role::Step => Some(pick(habit, &[1, 2, 2, 4])),
                Role::Flag => Some(habit.i64(0..2)),
                Role::Passes => Some(habit.usize(if self.is_unusual { 0 } else { 1 }..=MAX_PASSES) as i64),
                Role::Pitch if self.rarely(4) => Some(self.random.i64(-1..8)),
                Role::Pitch => Some(MAX_PASSES as i64 + habit.i64(0..3)),
            };
            let value =
                integer.map_or_else(|| numbers::any(habit, variable.ty), |it| Value::long(it).cast(variable.ty));
            self.inputs.variables.push(value);
        }
    }

    fn matrix(&mut self, sequence: Sequence, habit: &mut Rng) -> usize {
        let is_alike = |rows: &Vec<Option<Window>>| rows.iter().flatten().any(|row| row.element == sequence.element);
        if let Some(earlier) = self.inputs.matrices.iter().position(is_alike).filter(|_| one_in(habit, 3)) {
            return earlier;
        }
        let (count, is_ragged, has_flaws) = (self.end + MAX_PASSES + 3, self.rarely(3), self.rarely(2));
        let length = if habit.bool() { count.min(MAX_ROWS + MAX_PASSES) } else { MAX_PASSES + 3 };
        let mut rows: Vec<Option<Window>> = Vec::new();
        for number in 0..count {
            let length = if is_ragged { length + self.random.usize(..5) } else { length };
            let plain = Sequence { holder: Holder::Array, size: Size::Table(length), ..sequence };
            let was_unusual = self.is_unusual;
            self.is_unusual = has_flaws && one_in(self.random, 12);
            rows.push(match self.random.usize(..4) {
                _ if number >= MAX_ROWS => rows[number % MAX_ROWS],
                0 if self.is_unusual => None,
                1 if self.is_unusual && number > 0 => rows[number - 1 - self.random.usize(..number.min(9))],
                2 if self.is_unusual => {
                    self.inputs.windows.iter().flatten().copied().find(|it| self.is_array_of(*it, sequence.element))
                }
                _ => Some(self.window(plain, habit)),
            });
            self.is_unusual = was_unusual;
        }
        self.inputs.matrices.push(rows);
        self.inputs.matrices.len() - 1
    }

    fn is_array_of(&self, window: Window, element: Type) -> bool {
        let memory = &self.inputs.memories[window.memory];
        window.element == element && memory.element == Some(element) && window.length == memory.bytes.len()
    }

    /// Ends each array where the loop stops needing it, or one element sooner.
    fn cut_to(&mut self, reached: &[usize]) {
        let short = self.rarely(3).then(|| self.random.usize(..reached.len().max(1)));
        let Inputs { memories, windows, matrices, .. } = &mut self.inputs;
        for (number, memory) in memories.iter_mut().enumerate().filter(|(number, _)| reached[*number] > 0) {
            let missing = if short == Some(number) { memory.element.map_or(1, Type::size) } else { 0 };
            memory.bytes.truncate(reached[number] - missing as usize);
        }
        for window in windows.iter_mut().chain(matrices.iter_mut().flatten()).flatten() {
            let bytes = memories[window.memory].bytes.len();
            window.start = window.start.min(bytes);
            window.length = bytes - window.start;
        }
    }

    fn window(&mut self, sequence: Sequence, habit: &mut Rng) -> Window {
        let Sequence { element, holder, size } = sequence;
        let (is_text, is_buffer) =
            (matches!(holder, Holder::String | Holder::StringBuilder), matches!(holder, Holder::Buffer { .. }));
        let mut count = match size {
            Size::PerIndex(scale) => scale * (self.end + pick(self.random, &[0, 0, 0, 1, 2, 3, 70])),
            Size::Table(length) => length,
            Size::Ample => (MAX_PASSES + 3) * (self.end + MAX_PASSES + 3),
        };
        if self.rarely(20) {
            count = if self.random.bool() { count.saturating_sub(1) } else { self.random.usize(..=count) };
        }
        let mut window = Window {
            memory: self.inputs.memories.len(),
            start: if is_buffer { self.random.usize(..BUFFER_MARGIN) } else { 0 },
            length: 0,
            element,
            is_latin1: is_text && habit.bool(),
            is_big_endian: (is_buffer || holder == Holder::View) && habit.bool(),
            is_read_only: is_buffer && one_in(habit, 12),
            is_mapped: is_buffer && one_in(habit, 4),
        };
        window.length = count * window.width();
        let array = match holder {
            Holder::Array | Holder::Row | Holder::Unsafe => Some(element),
            _ => (!is_buffer || habit.bool()).then_some(Type::Byte),
        };
        let earlier = self.inputs.memories.iter().rposition(|memory| memory.element == array);
        let is_aliased = self.rarely(3) || size == Size::Ample && one_in(habit, 8);
        if let Some(memory) = earlier.filter(|_| !is_text && is_aliased) {
            let bytes = self.inputs.memories[memory].bytes.len();
            let start = window.start.min(bytes);
            let length = if is_buffer { window.length.min(bytes - start) } else { bytes };
            return Window { memory, start, length, ..window };
        }
        let spare =
            if is_buffer || holder == Holder::StringBuilder { pick(self.random, &[0, BUFFER_MARGIN]) } else { 0 };
        let mut bytes = vec![0; window.start + window.length + spare];
        self.fill(window, &mut bytes[window.start..][..window.length], size);
        self.inputs.memories.push(Memory { element: array, bytes });
        window
    }

    fn fill(&mut self, window: Window, bytes: &mut [u8], size: Size) {
        let (ty, width, random) = (window.element, window.width(), &mut *self.random);
        let pattern = match size {
            Size::Table(_) => pick(random, &[Pattern::Wild, Pattern::Wild, Pattern::Small, Pattern::OneEdge]),
            Size::PerIndex(_) | Size::Ample => self.pattern,
        };
        let (edge, slope) = (numbers::edge(random, ty), random.i32(-4..5));
        let mut units = Vec::new();
        for (index, place) in bytes.chunks_exact_mut(width).enumerate() {
            let value = match pattern {
                Pattern::Wild => numbers::wild(random, ty),
                Pattern::Quiet => Value::int(random.i32(35..127)).cast(ty),
                Pattern::Same => Value::int(self.quiet).cast(ty),
                Pattern::Edges => numbers::edge(random, ty),
                Pattern::OneEdge => edge,
                Pattern::Small => Value::int(random.i32(-2..4)).cast(ty),
                Pattern::Slope => Value::int(self.quiet + slope * index as i32 / 3).cast(ty),
                Pattern::Encoded => {
                    if units.is_empty() {
                        units = encoded(random, ty);
                    }
                    Value::long(units.remove(0)).cast(ty)
                }
            };
            window.write(place, value);
        }
        // What exits and rare branches look for: near either end, or anywhere.
        let count = bytes.len() / width;
        for _ in 0..if self.is_unusual && count > 0 { pick(random, &[0, 0, 1, 1, 4]) } else { 0 } {
            let places =
                [self.first + random.usize(..3), self.end.saturating_sub(random.usize(..3)), random.usize(..count)];
            let index = places[random.usize(..5).min(2)].min(count - 1);
            let sought = pick(random, &self.inputs.variables).cast(ty);
            window
                .write(&mut bytes[index * width..], if one_in(random, 3) { sought } else { numbers::any(random, ty) });
        }
    }
}
