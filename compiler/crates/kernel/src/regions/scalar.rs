//! Scalars. An integer, a condition (0 or 1) or an address is in a general register, where the upper half of an `int` holds
//! anything. A float is in the first lane of a vector, and so is what general registers are not good at.

use hotstub_ir::BinaryOp::{And, Div, Mul, MulHigh, Rem, Ushr, Xor};
use hotstub_ir::{Condition, Elem, Node, Op, Ty, UnaryOp};
use hotstub_lanes::{Order, Stream};

use crate::writer::Writer;
use crate::{Class, Label, Mask, Mem, Reg, Shape, Source, Test};

impl Writer<'_> {
    pub fn scalar(&mut self, node: Node) -> Reg {
        // A constant is cheaper to make again than to keep.
        match (self.program.graph.op(node), self.program.graph.ty(node)) {
            (Op::Const(bits), ty) if ty.is_float() => return self.machine.splat(ty.bits(), bits, 16),
            (Op::Const(bits), _) => return self.machine.immediate(bits),
            _ => {}
        }
        let scope = self.scope_of_scalar(node);
        self.in_scope(scope, |it| {
            let reg = it.emitted.scalars.get(&node).copied().unwrap_or_else(|| it.compute_scalar(node));
            *it.emitted.scalars.entry(node).or_insert(reg.view(if reg.class == Class::General { 8 } else { 16 }))
        })
    }

    pub fn source(&mut self, node: Node) -> Source {
        let lanes = (node == self.program.frame.lanes).then_some(self.block.lanes.into());
        self.program.graph.as_constant(node).or(lanes).map_or_else(|| self.scalar(node).into(), Source::Constant)
    }

    fn sized(&mut self, node: Node) -> Reg {
        self.scalar(node).view(self.program.graph.ty(node).bits() / 8)
    }

    pub(super) fn in_first_lane(&mut self, node: Node) -> Reg {
        let reg = self.sized(node);
        if reg.class == Class::General { self.machine.in_first_lane(reg) } else { reg.view(16) }
    }

    fn compute_scalar(&mut self, node: Node) -> Reg {
        let graph = &self.program.graph;
        let (op, ty) = (graph.op(node), graph.ty(node));
        let is_general = op.operands().chain([node]).all(|it| !graph.ty(it).is_float());
        match op {
            Op::Compare(..) => {
                let (holds, zero, one) = (self.test(node), self.machine.immediate(0), self.machine.immediate(1));
                self.machine.choose(holds, one, zero)
            }
            Op::Select(condition, x, y) if ty.is_float() => {
                let (x, y, mask) = (self.scalar(x), self.scalar(y), self.scalar_mask(condition, ty.bits()));
                self.machine.select(ty.bits(), mask, x, y)
            }
            Op::Select(condition, x, y) => {
                let (x, y, holds) = (self.scalar(x), self.scalar(y), self.test(condition));
                self.machine.choose(holds, x, y)
            }
            Op::Unary(UnaryOp::Convert, x) if x == self.program.frame.iteration && ty == Ty::I64 => self.scalar(x),
            Op::Binary(And, x, y) if ty == Ty::I64 && graph.as_constant(y) == Some(u32::MAX.into()) => {
                let x = match graph.op(x) {
                    Op::Unary(UnaryOp::Convert, narrow) if graph.ty(narrow) == Ty::I32 => self.scalar(narrow),
                    _ => self.scalar(x),
                };
                self.machine.widen(x.view(4), false)
            }
            Op::Unary(UnaryOp::Not, x) => {
                let x = self.sized(x);
                self.machine.scalar_with(Xor, x, 1)
            }
            Op::Unary(
                op @ (UnaryOp::Convert | UnaryOp::Reinterpret | UnaryOp::SignExtend8 | UnaryOp::SignExtend16),
                x,
            ) if is_general => match (op, self.sized(x)) {
                (UnaryOp::SignExtend8, x) => self.machine.widen(x.view(1), true),
                (UnaryOp::SignExtend16, x) => self.machine.widen(x.view(2), true),
                (_, x) if x.bytes == 4 => self.machine.widen(x, true),
                (_, x) => x,
            },
            Op::Binary(MulHigh, x, y) => {
                let [x, y] = [x, y].map(|it| self.sized(it)).map(|it| self.machine.widen(it, false));
                let product = self.machine.scalar(Mul, x, y.into());
                self.machine.scalar_with(Ushr, product, 32)
            }
            Op::Binary(op @ (Div | Rem), x, y) if is_general => {
                let (x, y) = (self.sized(x), self.sized(y));
                self.machine.divide(op, x, y)
            }
            Op::Binary(op, x, y) if is_general => {
                let (x, y) = (self.sized(x), self.source(y));
                self.machine.scalar(op, x, y)
            }
            Op::Math(function, ..) => {
                let arguments = Vec::from_iter(op.operands().map(|it| self.scalar(it)));
                self.call_scalar_routine(function, &arguments)
            }
            _ => self.compute_in_a_vector(op, ty),
        }
    }

    fn compute_in_a_vector(&mut self, op: Op, ty: Ty) -> Reg {
        let (graph, operands) = (&self.program.graph, Vec::from_iter(op.operands().map(|it| self.in_first_lane(it))));
        let (machine, x, order) =
            (&mut *self.machine, operands[0], if ty.is_float() { Order::Float } else { Order::Signed });
        let result = match op {
            Op::Fma(..) => machine.fma(ty.bits(), x, operands[1], operands[2]),
            Op::Binary(op, ..) => machine.binary(op, order, ty.bits(), x, operands[1]),
            Op::Unary(UnaryOp::Convert, from) if (graph.ty(from), ty) == (Ty::F32, Ty::I64) => {
                let wide = machine.convert([Ty::F32, Ty::F64], 1, x);
                machine.convert([Ty::F64, ty], 1, wide)
            }
            Op::Unary(UnaryOp::Convert, from) => machine.convert([graph.ty(from), ty], 1, x),
            Op::Unary(UnaryOp::Reinterpret, _) => x,
            Op::Unary(op, _) => machine.unary(op, order, ty.bits(), x),
            Op::Tabulated(table, _) => {
                let entry = machine.tabulated(graph.tabulation(table), x);
                let entry = machine.first_lane(entry);
                return machine.widen(entry.view(1), graph.tabulation(table).range.low < 0);
            }
            op => unreachable!("the verifier sees that {op:?} has a value"),
        };
        if ty.is_float() { result } else { machine.first_lane(result) }
    }

    /// The condition's own operator, unless it has a value already.
    fn test_of(&mut self, condition: Node) -> Option<Op> {
        let (scope, op) = (self.scope_of_scalar(condition), self.program.graph.op(condition));
        self.in_scope(scope, |it| !it.emitted.scalars.contains_key(&condition)).then_some(op)
    }

    /// For the first lane.
    fn scalar_mask(&mut self, condition: Node, bits: u32) -> Mask {
        match self.test_of(condition) {
            Some(Op::Compare(test, x, y))
                if self.program.graph.ty(x).is_float() && self.program.graph.ty(x).bits() == bits =>
            {
                let operands = [x, y].map(|it| self.scalar(it));
                self.machine.compare_lanes((test, Order::Float), bits, operands, false)
            }
            _ => {
                let flag = self.scalar(condition);
                self.machine.uniform_mask(flag)
            }
        }
    }

    /// Compares so that the returned test says whether the node holds.
    pub fn test(&mut self, condition: Node) -> Test {
        let (x, y, test) = match self.test_of(condition) {
            Some(Op::Compare(_, x, _)) if self.program.graph.ty(x).is_float() => {
                let bits = self.program.graph.ty(x).bits();
                let mask = self.scalar_mask(condition, bits);
                return self.machine.test_any(mask, Shape { bits, count: 1 });
            }
            Some(Op::Unary(UnaryOp::Not, inner)) => return !self.test(inner),
            Some(Op::Compare(Condition::Equal, x, y)) => (self.sized(x), self.source(y), Test::Equal),
            Some(Op::Compare(Condition::Below, x, y)) => (self.sized(x), self.source(y), Test::Below),
            Some(Op::Compare(_, x, y)) => (self.sized(x), self.source(y), Test::Less),
            _ => (self.sized(condition), Source::Constant(0), Test::NotEqual),
        };
        self.machine.compare(x, y);
        test
    }

    pub fn jump_when(&mut self, condition: Node, label: Label) {
        let Some(Op::Binary(And, x, y)) = self.test_of(condition) else {
            let holds = self.test(condition);
            return self.machine.jump_if(holds, label, &[]);
        };
        let (holds, skip) = (self.test(x), self.machine.label(&[]));
        self.machine.jump_if(!holds, skip, &[]);
        self.on_side_path(|it| it.jump_when(y, label));
        self.machine.fall_into(skip, &[]);
    }

    /// Of the element that a stream has at index 0.
    pub fn start_of(&mut self, stream: Stream) -> Mem {
        Mem::at(self.scalar(stream.base)).plus(stream.displacement)
    }

    /// Of lane 0.
    pub fn address(&mut self, stream: Stream) -> Mem {
        let start = self.start_of(stream);
        self.moved(start, stream)
    }

    /// Adds the stream's index.
    pub fn moved(&mut self, start: Mem, Stream { index, scale, .. }: Stream) -> Mem {
        let is_plain = matches!(scale, 1 | 2 | 4 | 8);
        match self.turn.filter(|turn| turn.position == index && is_plain) {
            _ if self.program.graph.as_constant(index) == Some(0) => start,
            Some(turn) => start.indexed(turn.first, scale as u32).plus(turn.pass as i32 * scale),
            None if is_plain => start.indexed(self.scalar(index), scale as u32),
            None => {
                let scope = self.scope_of_scalar(index);
                let offset = self.in_scope(scope, |it| {
                    let known = it.emitted.offsets.get(&(index, scale)).copied();
                    let (index, key) = (it.scalar(index), (index, scale));
                    let offset = known.unwrap_or_else(|| it.machine.scalar_with(Mul, index, scale));
                    *it.emitted.offsets.entry(key).or_insert(offset)
                });
                start.indexed(offset, 1)
            }
        }
    }

    pub fn load_element(&mut self, from: Mem, elem: Elem) -> Reg {
        match elem.ty().is_float() {
            true => self.machine.load(from, elem.size()),
            false => self.machine.load_scalar(from, elem.size(), elem != Elem::Char && elem != Elem::Int),
        }
    }

    pub fn first_element(&mut self, lanes: Reg, elem: Elem) -> Reg {
        if elem.ty().is_float() {
            return lanes.view(16);
        }
        let bits = self.machine.first_lane(lanes);
        self.machine.widen(bits.view(elem.size()), elem != Elem::Char)
    }

    pub fn store_low_bytes(&mut self, to: Mem, value: Reg, bytes: u32) {
        if value.class == Class::General {
            self.machine.store_scalar(to, value.view(bytes))
        } else {
            self.machine.store(to, value, bytes)
        }
    }
}
