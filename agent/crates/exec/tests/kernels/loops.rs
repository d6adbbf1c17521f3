//! Random loops, written straight in the IR so that operators meet in ways that Java programs seldom show.

use fastrand::Rng;
use hotstub_ir::BinaryOp::{self, *};
use hotstub_ir::{
    Address, Bits, Condition, Elem, ElementAccess, Graph, Home, Loop, Node, Op, Phi, Statement, Ty, UnaryOp, semantics,
};

use crate::heap::GuardedHeap;

const NUMBERS: [Ty; 6] = [Ty::I32, Ty::I32, Ty::I32, Ty::I64, Ty::F32, Ty::F64];

#[derive(Clone, Copy)]
enum Input {
    Array(Elem),
    Table(Elem, usize),
    First,
    Limit,
    /// An index a little past the start of an array.
    Offset,
    Number(Ty),
}

pub struct RandomLoop {
    pub body: Loop,
    inputs: Vec<Input>,
    step: i64,
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn number(rng: &mut Rng, ty: Ty) -> Bits {
    if ty.is_float() {
        let special = [0.0, -0.0, 1.0, -2.5, 0.5, 3e9, -3e9, 1e19, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        return semantics::from_f64(ty, if rng.u8(..8) == 0 { pick(rng, &special) } else { (rng.f64() - 0.5) * 600.0 });
    }
    let edge = (1i64 << pick(rng, &[0, 7, 8, 15, 16, 31, 32, 63])).wrapping_mul(pick(rng, &[1, -1]));
    let choices = [rng.i64(-4..40), rng.i64(-300..300), edge.wrapping_add(rng.i64(-1..2)), rng.i64(..)];
    ty.wrap(pick(rng, &choices))
}

impl RandomLoop {
    pub fn new(rng: &mut Rng) -> RandomLoop {
        let step = pick(rng, &[1, 1, 1, 1, 1, -1, -1, 2, 3, 4]);
        let mut writer = Writer {
            rng,
            random: RandomLoop { body: Loop::default(), inputs: Vec::new(), step },
            arrays: Vec::new(),
            values: Vec::new(),
        };
        writer.write();
        writer.random
    }

    /// Mostly in bounds. Arrays of one type are sometimes the same array.
    pub fn arguments(&self, rng: &mut Rng) -> (GuardedHeap, Vec<Bits>) {
        let longest = pick(rng, &[10, 80, 600, 600, 4500]);
        let (from, trips) = (rng.i64(0..70), rng.i64(0..longest));
        let to = from + trips * self.step.abs();
        let (mut heap, mut arrays) = (GuardedHeap::default(), Vec::new());
        let mut array = |rng: &mut Rng, elem: Elem, length: usize| {
            let (common, variety) = (number(rng, elem.ty()), pick(rng, &[1, 1, 3, 200]));
            let values: Vec<Bits> =
                (0..length).map(|_| if rng.u32(..variety) == 0 { number(rng, elem.ty()) } else { common }).collect();
            heap.add(elem, &values, rng)
        };
        let inputs = self.inputs.iter().map(|&input| match input {
            Input::Array(elem) => match arrays.iter().find(|&&(other, _)| other == elem) {
                Some(&(_, same)) if rng.u8(..4) == 0 => same,
                _ => {
                    let length = (to * pick(rng, &[1, 1, 4]) + rng.i64(-2..8)).max(0);
                    arrays.push((elem, array(rng, elem, length as usize)));
                    arrays[arrays.len() - 1].1
                }
            },
            Input::Table(elem, length) => array(rng, elem, length),
            Input::First => {
                if self.step > 0 {
                    from
                } else {
                    to
                }
            }
            Input::Limit => {
                if self.step > 0 {
                    to
                } else {
                    from
                }
            }
            Input::Offset => pick(rng, &[0, 0, 1, 2, 5, 70, 300]),
            Input::Number(ty) => number(rng, ty),
        });
        let inputs = inputs.collect();
        (heap, inputs)
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    random: RandomLoop,
    arrays: Vec<(Node, Elem)>,
    /// What expressions may use. The first is the loop's counter.
    values: Vec<Node>,
}

impl Writer<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.random.body.graph
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    fn input(&mut self, input: Input) -> Node {
        let ty = match input {
            Input::Array(_) | Input::Table(..) => Ty::Ref,
            Input::Number(ty) => ty,
            _ => Ty::I32,
        };
        self.random.inputs.push(input);
        self.random.body.inputs.push(ty);
        let position = self.random.inputs.len() as u16 - 1;
        self.graph().make(ty, Op::Input(position))
    }

    fn phi(&mut self, first: Node, next: impl FnOnce(&mut Self, Node) -> Node) -> (Node, Node) {
        let (position, ty) = (self.random.body.phis.len(), self.graph().ty(first));
        let node = self.graph().make(ty, Op::Phi(position as u16));
        self.random.body.phis.push(Phi { node, first, next: node, home: Home::Local, name: format!("phi{position}") });
        self.random.body.outputs.push(node);
        self.random.body.phis[position].next = next(self, node);
        (node, self.random.body.phis[position].next)
    }

    fn exit(&mut self, condition: Node) {
        self.random.body.statements.push(Statement::exit_if(condition));
    }

    fn write(&mut self) {
        let (first, limit, step) = (self.input(Input::First), self.input(Input::Limit), self.random.step);
        let (counter, _) = self.phi(first, |writer, counter| writer.graph().binary_with(Add, counter, step));
        let (low, high) = if step > 0 { (counter, limit) } else { (limit, counter) };
        let goes_on = self.graph().compare(Condition::Less, low, high);
        let ends = self.graph().not(goes_on);
        self.exit(ends);
        self.values.push(counter);
        for _ in 0..self.rng.u32(1..4) {
            let address = self.stream();
            self.load(address);
        }
        if self.chance(3) {
            self.look_up();
        }
        for _ in 0..self.rng.u32(0..3) {
            self.carry();
        }
        if self.chance(3) {
            let (x, y) = (self.expression(Ty::I32, 2), self.expression(Ty::I32, 1));
            let (is_equal, also) = (self.graph().compare(Condition::Equal, x, y), self.condition(1));
            let condition = self.graph().and(is_equal, also);
            self.exit(condition);
        }
        for _ in 0..self.rng.u32(0..3) {
            self.store();
        }
    }

    fn some_array(&mut self) -> (Node, Elem) {
        if self.arrays.is_empty() || !self.chance(4) {
            let elem = if self.chance(3) { Elem::Byte } else { pick(self.rng, &Elem::ALL[1..]) };
            let array = self.input(Input::Array(elem));
            self.arrays.push((array, elem));
            return (array, elem);
        }
        pick(self.rng, &self.arrays)
    }

    fn stream(&mut self) -> Address {
        let ((array, elem), counter) = (self.some_array(), self.values[0]);
        let mut address = self.graph().element_address(array, counter, elem);
        let length = address.region.length;
        let (constant, factor) = (self.rng.i64(-2..3), self.rng.i64(2..5));
        address.index = match self.rng.u32(..12) {
            0 | 1 => self.graph().binary_with(Add, counter, constant),
            2 => self.graph().binary_with(Mul, counter, factor),
            3 => {
                let offset = self.input(Input::Offset);
                self.graph().binary(Add, counter, offset)
            }
            4 => {
                let last = self.graph().binary_with(Sub, length, 1);
                self.graph().binary(Sub, last, counter)
            }
            _ => counter,
        };
        if elem == Elem::Byte && self.chance(8) {
            address.elem = pick(self.rng, &[Elem::Char, Elem::Short, Elem::Int, Elem::Long]);
        }
        address
    }

    fn load(&mut self, address: Address) {
        let when = self.graph().boolean(true);
        self.random.body.statements.push(Statement::Access(ElementAccess { address, when, stored: None }));
        let value = self.graph().make(address.elem.ty(), Op::Load(address));
        let is_unsigned = address.elem == Elem::Byte && self.chance(2);
        let value = if is_unsigned { self.graph().binary_with(And, value, 0xff) } else { value };
        self.values.extend([value; 3]);
    }

    fn look_up(&mut self) {
        let (elem, length) =
            (pick(self.rng, &Elem::ALL[1..]), pick(self.rng, &[1, 4, 10, 16, 32, 64, 100, 128, 256, 256, 1024]));
        let (table, index) = (self.input(Input::Table(elem, length)), self.expression(Ty::I32, 1));
        let index = self.graph().binary_with(And, index, (1 << length.ilog2()) - 1 + i64::from(length == 100) * 64);
        let address = self.graph().element_address(table, index, elem);
        self.load(address);
    }

    fn store(&mut self) {
        let (always, condition) = (self.graph().boolean(true), self.condition(1));
        let mut address = self.stream();
        let (when, ways) = match self.rng.u32(..6) {
            0 => (condition, 1),
            1 => {
                let first = self.input(Input::Offset);
                (address.index, _) = self.phi(first, |writer, cursor| {
                    let advanced = writer.graph().binary_with(Add, cursor, 1);
                    writer.graph().select(condition, advanced, cursor)
                });
                (condition, 1)
            }
            2 => (always, self.rng.i64(2..5)),
            _ => (always, 1),
        };
        let (spread, step) = (self.graph().binary_with(Mul, address.index, ways), self.random.step.abs());
        for slot in 0..if when == always { ways * step } else { 1 } {
            let (index, value) = (self.graph().binary_with(Add, spread, slot), self.expression(address.elem.ty(), 2));
            let access = ElementAccess { address: Address { index, ..address }, when, stored: Some(value) };
            self.random.body.statements.push(Statement::Access(access));
        }
    }

    fn carry(&mut self) {
        let ty = pick(self.rng, &NUMBERS);
        let depth = self.rng.u32(0..3);
        let (first, term, condition) = (self.input(Input::Number(ty)), self.expression(ty, depth), self.condition(1));
        let op = if ty.is_float() {
            pick(self.rng, &[Min, Max])
        } else {
            pick(self.rng, &[Add, Add, Add, Sub, Min, Max, And, Or, Xor, Mul])
        };
        let (kind, factor) = (self.rng.u32(..10), number(self.rng, Ty::I32));
        let (phi, next) = self.phi(first, |writer, phi| {
            let combined = writer.graph().binary(op, phi, term);
            match kind {
                0 => writer.graph().select(condition, combined, phi),
                1 => writer.graph().select(condition, term, phi),
                2 => term,
                3 => writer.best(phi, term),
                4 if ty.is_integer() => {
                    let scaled = writer.graph().binary_with(Mul, phi, factor);
                    writer.graph().binary(Add, scaled, term)
                }
                5 if ty == Ty::I32 => writer.narrowed(combined),
                _ => combined,
            }
        });
        if kind == 6 && ty.is_integer() {
            let first = self.input(Input::Number(ty));
            self.phi(first, |writer, sum| writer.graph().binary(Add, sum, next));
        } else if !matches!(kind, 1 | 3 | 4) && self.chance(3) {
            self.values.extend([phi, next, next]);
        }
    }

    /// An arg-max or arg-min. Returns the key's next value.
    fn best(&mut self, key: Node, candidate: Node) -> Node {
        let (x, y) = if self.chance(2) { (key, candidate) } else { (candidate, key) };
        let (strictness, also) = (pick(self.rng, &[Condition::Less, Condition::LessOrEqual]), self.condition(0));
        let beats = self.graph().compare(strictness, x, y);
        let beats = if self.chance(3) { self.graph().and(beats, also) } else { beats };
        let ty = pick(self.rng, &NUMBERS);
        let (first, payload) = (self.input(Input::Number(ty)), self.expression(ty, 1));
        self.phi(first, |writer, phi| writer.graph().select(beats, payload, phi));
        self.graph().select(beats, candidate, key)
    }

    fn narrowed(&mut self, x: Node) -> Node {
        let elem = pick(self.rng, &[Elem::Byte, Elem::Char, Elem::Short]);
        self.graph().narrow(elem, x)
    }

    fn invariant(&mut self, ty: Ty) -> Node {
        let value = number(self.rng, ty);
        if self.chance(4) { self.input(Input::Number(ty)) } else { self.graph().constant(ty, value) }
    }

    fn condition(&mut self, depth: u32) -> Node {
        if depth > 0 && self.chance(2) {
            let (op, x, y) = (pick(self.rng, &[And, Or, Xor]), self.condition(depth - 1), self.condition(depth - 1));
            return self.graph().binary(op, x, y);
        }
        let example = pick(self.rng, &self.values);
        let ty = self.graph().ty(example);
        let x = if self.chance(10) { self.invariant(ty) } else { self.expression(ty, depth) };
        let y = if self.chance(3) { self.expression(ty, depth) } else { self.invariant(ty) };
        let unsigned = if ty.is_float() { Condition::Less } else { Condition::Below };
        let condition = pick(self.rng, &[Condition::Equal, Condition::Less, Condition::LessOrEqual, unsigned]);
        let (x, y) = if self.chance(2) { (x, y) } else { (y, x) };
        let test = self.graph().compare(condition, x, y);
        if self.chance(2) { test } else { self.graph().not(test) }
    }

    fn expression(&mut self, ty: Ty, depth: u32) -> Node {
        if depth == 0 || self.chance(5) {
            let mut value = pick(self.rng, &self.values);
            for _ in 0..3 {
                value = if self.graph().ty(value) == ty { value } else { pick(self.rng, &self.values) };
            }
            return self.graph().convert(ty, value);
        }
        let x = self.expression(ty, depth - 1);
        let y = if self.chance(2) { self.invariant(ty) } else { self.expression(ty, depth - 1) };
        if self.chance(7) {
            let condition = self.condition(depth - 1);
            return self.graph().select(condition, x, y);
        }
        if ty.is_float() {
            let unary = pick(
                self.rng,
                &[UnaryOp::Negate, UnaryOp::Abs, UnaryOp::Sqrt, UnaryOp::Floor, UnaryOp::Ceil, UnaryOp::Rint],
            );
            let binary = pick(self.rng, &[Add, Sub, Mul, Div, Min, Max]);
            return if self.chance(3) { self.graph().unary(unary, x) } else { self.graph().binary(binary, x, y) };
        }
        let op = pick(self.rng, &[Add, Add, Sub, Sub, Mul, Mul, And, And, Or, Xor, Min, Max, Shl, Shr, Ushr, Div, Rem]);
        let result = self.integer_operation(op, x, y);
        match self.rng.u32(..12) {
            0 if ty == Ty::I32 => self.narrowed(result),
            1 | 2 => {
                let op = pick(
                    self.rng,
                    &[UnaryOp::Abs, UnaryOp::Abs, UnaryOp::BitCount, UnaryOp::LeadingZeros, UnaryOp::ReverseBytes],
                );
                self.graph().unary(op, result)
            }
            3 => {
                let (low, high) = pick(self.rng, &[(0, 255), (-128, 127), (0, 65535), (-32768, 32767)]);
                let raised = self.graph().binary_with(Max, result, low);
                self.graph().binary_with(Min, raised, high)
            }
            4 => {
                let fields = [self.weighted_byte(x), self.weighted_byte(x)];
                self.graph().binary(Add, fields[0], fields[1])
            }
            _ => result,
        }
    }

    fn weighted_byte(&mut self, x: Node) -> Node {
        let (shift, weight) = (8 * self.rng.i64(0..4), number(self.rng, Ty::I32));
        let shifted = self.graph().binary_with(Shr, x, shift);
        let byte = self.graph().binary_with(And, shifted, 0xff);
        self.graph().binary_with(Mul, byte, weight)
    }

    fn integer_operation(&mut self, op: BinaryOp, x: Node, y: Node) -> Node {
        let y = if op.is_shift() { self.graph().convert(Ty::I32, y) } else { y };
        if matches!(op, Div | Rem) {
            let is_zero = self.graph().compare_with(Condition::Equal, y, 0);
            self.exit(is_zero);
        }
        self.graph().binary(op, x, y)
    }
}
