//! Values that all lanes share. What general registers are not good at is done in a vector's first lane.

use hotstub_ir::{BinaryOp, Condition, Node, Op, Ty, UnaryOp};
use iced_x86::ConditionCode;
use iced_x86::Mnemonic::{self, *};

use super::Emitter;
use crate::machine::{Arg, Class, Label, Mem, Reg};
use crate::simd::{Mask, Shape};

pub fn opposite(condition: ConditionCode) -> ConditionCode {
    use ConditionCode::*;
    let pairs = [(e, ne), (l, ge), (le, g), (b, ae)];
    let other =
        pairs.into_iter().find_map(|(x, y)| if condition == x { Some(y) } else { (condition == y).then_some(x) });
    other.expect("kernels use no other condition")
}

fn conditional_move(condition: ConditionCode) -> Mnemonic {
    use ConditionCode::*;
    let moves = [(e, Cmove), (ne, Cmovne), (l, Cmovl), (ge, Cmovge), (b, Cmovb), (ae, Cmovae)];
    moves.into_iter().find(|&(known, _)| known == condition).expect("tests give no other condition").1
}

impl Emitter<'_> {
    pub(super) fn scalar(&mut self, node: Node) -> Reg {
        if let Some(&known) = self.known.scalars.get(&node) {
            return known;
        }
        let reg = self.compute_scalar(node);
        let reg = reg.view(if reg.class == Class::General { 8 } else { 16 });
        // A constant is cheaper to make again than to keep.
        if self.graph.as_constant(node).is_none() {
            self.known.scalars.insert(node, reg);
        }
        reg
    }

    /// An integer as an instruction's last operand.
    pub(super) fn operand(&mut self, node: Node) -> Arg {
        match self.graph.as_constant(node).filter(|&value| i32::try_from(value).is_ok()) {
            Some(value) => Arg::Imm(value),
            None => self.sized(node).into(),
        }
    }

    fn sized(&mut self, node: Node) -> Reg {
        self.scalar(node).view(self.size(node))
    }

    fn compute_scalar(&mut self, node: Node) -> Reg {
        let (op, ty) = (self.graph.op(node), self.graph.ty(node));
        if let Some(&position) = self.plan.scalars.get(&node) {
            let bits = self.argument(self.count_position() + 1 + position);
            return if ty.is_float() { self.in_vector(bits, ty) } else { bits };
        }
        if let Some(&table) = self.code.imports.get(&node) {
            let lane = self.lane.expect("only a tail reads one entry");
            return self.load_scalar(self.tables[table].indexed(lane, self.size(node)), ty);
        }
        match op {
            Op::Const(bits) if ty.is_float() => self.simd.splat(ty.bits(), bits, 16),
            Op::Const(bits) => self.simd.code.immediate(bits),
            _ if ty == Ty::Ref => self.object(node),
            Op::Read(..) | Op::Field(..) | Op::Length(..) => self.read_scalar(node),
            Op::Compare(..) => {
                let (zero, one) = (self.simd.code.immediate(0), self.simd.code.immediate(1));
                self.choose(node, one, zero)
            }
            Op::Unary(UnaryOp::Not, x) => {
                let x = self.sized(x);
                self.simd.code.update(Xor, x, &[Arg::Imm(1)])
            }
            Op::Select(condition, x, y) if ty.is_float() => {
                let (x, y, mask) = (self.scalar(x), self.scalar(y), self.scalar_mask(condition, ty.bits()));
                self.simd.select(ty.bits(), mask, x, y)
            }
            Op::Select(condition, x, y) => {
                let (x, y) = (self.scalar(x), self.scalar(y));
                self.choose(condition, x, y)
            }
            Op::Unary(UnaryOp::Convert, x) if ty.is_integer() && self.graph.ty(x).is_integer() => {
                match self.scalar(x) {
                    wide if ty == Ty::I32 => wide,
                    narrow => self.simd.code.general(Movsxd, &[narrow.view(4).into()]),
                }
            }
            Op::Binary(op, x, y) if !ty.is_float() && op != BinaryOp::MulHigh => self.integer_operation(op, x, y),
            _ => {
                let operands = op.operands().map(|operand| match self.scalar(operand) {
                    bits if bits.class == Class::General => self.in_vector(bits, self.graph.ty(operand)),
                    float => float,
                });
                let operands = Vec::from_iter(operands);
                let result = self.operate(node, &operands, 1);
                if ty.is_float() { result } else { self.simd.code.general(Vmovq, &[result.view(16).into()]) }
            }
        }
    }

    /// The other lanes are zero, so that none can be a subnormal number, which some processors are slow with.
    fn in_vector(&mut self, bits: Reg, ty: Ty) -> Reg {
        self.simd.vector(if ty.bits() == 32 { Vmovd } else { Vmovq }, 16, &[bits.view(ty.bits() / 8).into()])
    }

    fn choose(&mut self, condition: Node, if_true: Reg, if_false: Reg) -> Reg {
        let holds = self.test(condition);
        self.simd.code.update(conditional_move(holds), if_false, &[if_true.into()])
    }

    fn integer_operation(&mut self, op: BinaryOp, x: Node, y: Node) -> Reg {
        let (left, right) = (self.sized(x), self.operand(y));
        let bytes = left.bytes;
        let mnemonic = match (op, right) {
            (BinaryOp::Add, _) => {
                let sum = match right {
                    Arg::Imm(value) => Mem::at(left.view(8)).plus(value),
                    _ => Mem::at(left.view(8)).indexed(self.scalar(y), 1),
                };
                return self.simd.code.define(Lea, Class::General, bytes, &[sum.into()]);
            }
            (BinaryOp::Mul, Arg::Imm(_)) => {
                return self.simd.code.define(Imul, Class::General, bytes, &[left.into(), right]);
            }
            (BinaryOp::Min | BinaryOp::Max, _) => {
                let right = self.sized(y);
                self.simd.code.effect(Cmp, &[left.into(), right.into()]);
                return self.simd.code.update(if op == BinaryOp::Min { Cmovge } else { Cmovl }, left, &[right.into()]);
            }
            (_, Arg::Use(count)) if op.is_shift() => {
                let mnemonic = [(BinaryOp::Shl, Shlx), (BinaryOp::Shr, Sarx)]
                    .into_iter()
                    .find(|it| it.0 == op)
                    .map_or(Shrx, |it| it.1);
                return self.simd.code.define(
                    mnemonic,
                    Class::General,
                    bytes,
                    &[left.into(), count.view(bytes).into()],
                );
            }
            (BinaryOp::Sub, _) => Sub,
            (BinaryOp::Mul, _) => Imul,
            (BinaryOp::And, _) => And,
            (BinaryOp::Or, _) => Or,
            (BinaryOp::Xor, _) => Xor,
            (BinaryOp::Shl, _) => Shl,
            (BinaryOp::Shr, _) => Sar,
            (BinaryOp::Ushr, _) => Shr,
            _ => unreachable!("the plan has no integer division"),
        };
        self.simd.code.update(mnemonic, left, &[right])
    }

    /// The operands of a comparison of floats that the kernel makes.
    fn float_comparison(&self, condition: Node) -> Option<(Condition, Node, Node)> {
        match self.graph.op(condition) {
            Op::Compare(order, x, y) if self.graph.ty(x).is_float() && self.is_made_here(condition) => {
                Some((order, x, y))
            }
            _ => None,
        }
    }

    /// Whether the plan provides a value's operands.
    fn is_made_here(&self, node: Node) -> bool {
        !self.plan.scalars.contains_key(&node) && !self.code.imports.contains_key(&node)
    }

    /// For the first lane.
    fn scalar_mask(&mut self, condition: Node, bits: u32) -> Mask {
        if let Some((order, x, y)) =
            self.float_comparison(condition).filter(|&(_, x, _)| self.graph.ty(x).bits() == bits)
        {
            let (x, y) = (self.scalar(x), self.scalar(y));
            return self.simd.compare_floats(order, bits, x, y, false);
        }
        let flag = self.scalar(condition);
        self.simd.uniform_mask(flag)
    }

    /// Sets the flags so that the returned condition says whether the node holds.
    pub(super) fn test(&mut self, condition: Node) -> ConditionCode {
        if let Some((_, x, _)) = self.float_comparison(condition) {
            let bits = self.graph.ty(x).bits();
            let mask = self.scalar_mask(condition, bits);
            return self.simd.test_any(mask, Shape { bits, count: 1 });
        }
        match self.graph.op(condition) {
            Op::Unary(UnaryOp::Not, inner) if self.is_made_here(condition) => opposite(self.test(inner)),
            Op::Compare(order, x, y) if self.is_made_here(condition) => {
                let (x, y) = (self.sized(x), self.operand(y));
                self.simd.code.effect(Cmp, &[x.into(), y]);
                match order {
                    Condition::Equal => ConditionCode::e,
                    Condition::Below => ConditionCode::b,
                    _ => ConditionCode::l,
                }
            }
            _ => {
                let flag = self.sized(condition);
                self.simd.code.effect(Test, &[flag.into(), flag.into()]);
                ConditionCode::ne
            }
        }
    }

    pub(super) fn jump_when(&mut self, condition: Node, outcome: bool, label: Label) {
        match self.graph.op(condition) {
            Op::Binary(BinaryOp::And, x, y) if outcome && self.is_made_here(condition) => {
                let skip = self.simd.code.label(&[]);
                self.scoped(|it| {
                    it.jump_when(x, false, skip);
                    it.jump_when(y, true, label);
                });
                self.simd.code.fall_into(skip, &[]);
            }
            _ => {
                let holds = self.test(condition);
                self.simd.code.jump_if(if outcome { holds } else { opposite(holds) }, label, &[]);
            }
        }
    }
}
