//! Conditions: mask registers on AVX-512, and lanes of all ones or all zeros on AVX2.

use hotstub_ir::{BinaryOp, Condition};
use hotstub_kernel::{Test, *};
use hotstub_lanes::Order;
use iced_x86::Mnemonic::{self, *};

use super::Simd;
use hotstub_kernel::code::Arg;

impl Masks for Simd {
    fn compare_lanes(
        &mut self,
        (condition, order): (Condition, Order),
        bits: u32,
        [x, y]: [Reg; 2],
        x_last: bool,
    ) -> Mask {
        match order {
            Order::Float => self.compare_floats(condition, bits, x, y, x_last),
            _ => self.compare_integers_ordered(condition, bits, order == Order::Signed, x, y, x_last),
        }
    }

    fn test_bits(&mut self, bits: u32, x: Reg, y: Reg) -> Mask {
        if self.is_wide() {
            let mnemonic = by_width(bits, [Vptestmb, Vptestmw, Vptestmd, Vptestmq]);
            return Mask::holding(self.mask_register(mnemonic, &[x.into(), y.view(x.bytes).into()]));
        }
        let (common, zero) = (self.and(x, y), self.splat(bits, 0, x.bytes));
        !self.compare_integers(Condition::Equal, bits, true, common, zero)
    }

    fn uniform_mask(&mut self, flag: Reg) -> Mask {
        let flag = self.code.general32(Mov, &[flag.view(4).into()]);
        let ones = self.code.update(Neg, flag, &[]);
        Mask::holding(if self.is_wide() { self.predicate(ones) } else { self.broadcast(64, ones) })
    }

    fn has_predicates(&self) -> bool {
        self.is_wide()
    }

    fn predicate(&mut self, bits: Reg) -> Reg {
        self.mask_register(Kmovq, &[bits.into()])
    }

    fn invert_predicate(&mut self, x: Reg) -> Reg {
        self.mask_register(Knotq, &[x.into()])
    }

    fn mask_logic(&mut self, logic: Logic, x: Reg, y: Reg) -> Reg {
        let (avx2, avx512) = match logic {
            Logic::And => (Vpand, Kandq),
            Logic::AndNot => (Vpandn, Kandnq),
            Logic::Or => (Vpor, Korq),
            Logic::Xor => (Vpxor, Kxorq),
        };
        if self.is_wide() { self.mask_register(avx512, &[x.into(), y.into()]) } else { self.op2(avx2, x, y) }
    }

    fn select(&mut self, bits: u32, mask: Mask, if_true: Reg, if_false: Reg) -> Reg {
        let bytes = if_true.bytes;
        let (chosen, other) = if mask.is_inverted { (if_false, if_true) } else { (if_true, if_false) };
        let (chosen, other) = (chosen.view(bytes).into(), other.view(bytes).into());
        if !self.is_wide() {
            return self.vector(
                by_width(bits, [Vpblendvb, Vpblendvb, Vblendvps, Vblendvpd]),
                bytes,
                &[other, chosen, mask.reg.view(bytes).into()],
            );
        }
        let blended =
            self.vector(by_width(bits, [Vpblendmb, Vpblendmw, Vpblendmd, Vpblendmq]), bytes, &[other, chosen]);
        self.code.mask_last(mask.reg.into());
        blended
    }

    fn mask_bits(&mut self, mask: Mask, shape: Shape) -> Reg {
        let key = (self.code.current.0, mask.reg.id, mask.is_inverted, shape);
        let bits = self.known_bits.get(&key).copied().unwrap_or_else(|| self.read_bits(mask, shape));
        *self.known_bits.entry(key).or_insert(bits)
    }

    fn test_any(&mut self, mask: Mask, shape: Shape) -> Test {
        if self.is_wide() && shape.count >= 8 {
            self.code.effect(
                by_width(shape.count, [Kortestb, Kortestw, Kortestd, Kortestq]),
                &[mask.reg.into(), mask.reg.into()],
            );
            return if mask.is_inverted { Test::NotBelow } else { Test::NotEqual };
        }
        let bits =
            self.mask_bits(mask, if self.is_wide() { shape } else { Shape { bits: 8, count: shape.used_bytes() } });
        self.code.effect(Mnemonic::Test, &[bits.into(), bits.into()]);
        Test::NotEqual
    }

    fn widen_mask(&mut self, mask: Mask, from_bits: u32, first: u32, to: Shape) -> Mask {
        let reg = match (self.is_wide(), first) {
            (true, 0) => mask.reg,
            (true, _) => self.mask_register(Kshiftrq, &[mask.reg.into(), Arg::Imm(first.into())]),
            (false, _) => {
                let lanes = self.extract(mask.reg, Shape { bits: from_bits, ..to }, first);
                let wide = self.extend(lanes, from_bits, to, true);
                self.widened_bytes.extend((from_bits == 8).then_some(((wide.id, to), (mask.reg, first))));
                wide
            }
        };
        Mask { reg, ..mask }
    }

    fn narrow_masks(&mut self, low: Mask, high: Option<Mask>, from: Shape) -> Mask {
        let reg = match (self.is_wide(), high) {
            (true, None) => low.reg,
            (true, Some(high)) => self.mask_register(
                by_width(from.count, [Kunpckbw, Kunpckwd, Kunpckdq, INVALID]),
                &[high.reg.into(), low.reg.into()],
            ),
            (false, _) => self.pack(low.reg.view(from.register_bytes()), high.map(|high| high.reg), from.bits, true),
        };
        Mask { reg, ..low }
    }
}

impl Simd {
    fn read_bits(&mut self, mask: Mask, shape: Shape) -> Reg {
        if let Some(&(bytes, first)) = self.widened_bytes.get(&(mask.reg.id, shape)) {
            let all = self.mask_bits(Mask { reg: bytes, ..mask }, Shape { bits: 8, count: bytes.bytes });
            let lowest = if first == 0 { all } else { self.code.update(Shr, all, &[Arg::Imm(first.into())]) };
            return self.code.update(And, lowest, &[Arg::Imm(low_bits(shape.count))]);
        } else if !self.is_wide() && shape.bits == 16 {
            let bytes = self.narrow_masks(mask, None, shape);
            return self.mask_bits(bytes, Shape { bits: 8, ..shape });
        }
        let (bits, valid) = match self.is_wide() {
            true if shape.count == 64 => (self.code.general(Kmovq, &[mask.reg.into()]), 64),
            true => {
                let valid = shape.count.max(8);
                (self.code.general32(by_width(valid, [Kmovb, Kmovw, Kmovd, INVALID]), &[mask.reg.into()]), valid)
            }
            false => {
                let mnemonic = by_width(shape.bits, [Vpmovmskb, INVALID, Vmovmskps, Vmovmskpd]);
                (
                    self.code.general32(mnemonic, &[mask.reg.view(shape.register_bytes()).into()]),
                    8 * shape.register_bytes() / shape.bits,
                )
            }
        };
        let bits = match (mask.is_inverted, shape.count) {
            (false, _) => bits,
            (true, 64) => self.code.update(Not, bits, &[]),
            (true, count) => self.code.update(Xor, bits.view(4), &[Arg::Imm((low_bits(count) as i32).into())]).view(8),
        };
        if valid == shape.count { bits } else { self.code.update(And, bits, &[Arg::Imm(low_bits(shape.count))]) }
    }

    fn mask_register(&mut self, mnemonic: Mnemonic, sources: &[Arg]) -> Reg {
        self.code.define(mnemonic, Class::Mask, 8, sources)
    }

    /// `Below` counts as `Less` without a sign.
    pub fn compare_integers(&mut self, condition: Condition, bits: u32, is_signed: bool, x: Reg, y: Reg) -> Mask {
        self.compare_integers_ordered(condition, bits, is_signed, x, y, false)
    }

    /// Only an instruction's last operand can come from memory; `x_last` puts `x` there if possible.
    pub fn compare_integers_ordered(
        &mut self,
        condition: Condition,
        bits: u32,
        is_signed: bool,
        x: Reg,
        y: Reg,
        x_last: bool,
    ) -> Mask {
        const EQUAL: i64 = 0;
        const LESS: i64 = 1;
        const GREATER: i64 = 6;
        let (y, is_signed) = (y.view(x.bytes), is_signed && condition != Condition::Below);
        let (first, second) = if x_last { (y, x) } else { (x, y) };
        if self.is_wide() {
            let forms = if is_signed { [Vpcmpb, Vpcmpw, Vpcmpd, Vpcmpq] } else { [Vpcmpub, Vpcmpuw, Vpcmpud, Vpcmpuq] };
            let predicate = if condition == Condition::Equal {
                EQUAL
            } else if x_last {
                GREATER
            } else {
                LESS
            };
            return Mask::holding(
                self.mask_register(by_width(bits, forms), &[first.into(), second.into(), Arg::Imm(predicate)]),
            );
        }
        let (equal, greater) = (
            by_width(bits, [Vpcmpeqb, Vpcmpeqw, Vpcmpeqd, Vpcmpeqq]),
            by_width(bits, [Vpcmpgtb, Vpcmpgtw, Vpcmpgtd, Vpcmpgtq]),
        );
        match condition {
            Condition::Equal => Mask::holding(self.op2(equal, first, second)),
            _ if is_signed => Mask::holding(self.op2(greater, y, x)),
            _ if bits == 64 => {
                let (x, y) = (self.xor_with(64, x, i64::MIN), self.xor_with(64, y, i64::MIN));
                Mask::holding(self.op2(greater, y, x))
            }
            _ => {
                let (extreme, same) = if x_last { (BinaryOp::Min, y) } else { (BinaryOp::Max, x) };
                let extreme = self.extreme(extreme, bits, false, first, second);
                !Mask::holding(self.op2(equal, extreme, same))
            }
        }
    }

    pub fn compare_floats(&mut self, condition: Condition, bits: u32, x: Reg, y: Reg, x_last: bool) -> Mask {
        self.code.note_floats();
        // The ordered, quiet predicates.
        let predicate = match (condition, x_last) {
            (Condition::Equal, _) => 0x00,
            (Condition::LessOrEqual, false) => 0x12,
            (Condition::LessOrEqual, true) => 0x1d,
            (_, false) => 0x11,
            (_, true) => 0x1e,
        };
        let (first, second) = if x_last { (y.view(x.bytes), x) } else { (x, y.view(x.bytes)) };
        let (mnemonic, sources) =
            (if bits == 32 { Vcmpps } else { Vcmppd }, [first.into(), second.into(), Arg::Imm(predicate)]);
        Mask::holding(if self.is_wide() {
            self.mask_register(mnemonic, &sources)
        } else {
            self.vector(mnemonic, x.bytes, &sources)
        })
    }
}
