//! Uses the general registers whose values are known.

use hotstub_ir::{BinaryOp, Ty, semantics};

use super::Builder;
use crate::{Mem, Reg, Source};

pub enum Folded {
    Constant(i64),
    Same(Reg),
    Operands(Reg, Source),
}

impl<O> Builder<O> {
    fn known(&self, source: Source, ty: Ty) -> Option<i64> {
        match source {
            Source::Reg(reg) => self.constants.get(&reg.id).map(|&value| ty.wrap(value)),
            Source::Constant(value) => Some(ty.wrap(value)),
        }
    }

    /// For [`Scalars::scalar`](crate::Scalars::scalar).
    pub fn fold(&self, op: BinaryOp, x: Reg, y: Source) -> Folded {
        use BinaryOp::{Add, Or, Sub};
        let ty = if x.bytes == 8 { Ty::I64 } else { Ty::I32 };
        match (self.known(x.into(), ty), self.known(y, ty), y) {
            (Some(x), Some(y), _) => Folded::Constant(semantics::binary(op, ty, x, y).unwrap_or_default()),
            (Some(value), _, Source::Reg(y)) if op.is_commutative() => {
                self.fold(op, y.view(x.bytes), Source::Constant(value))
            }
            (_, Some(0), _) if op.is_shift() || matches!(op, Add | Sub | Or) => Folded::Same(x.view(8)),
            (_, Some(value), _) if !op.is_shift() && i32::try_from(value).is_ok() => {
                Folded::Operands(x, Source::Constant(value))
            }
            _ => Folded::Operands(x, y),
        }
    }

    /// Whether widening it, with a sign or without, changes nothing.
    pub fn is_widened(&self, x: Reg) -> bool {
        self.constants.get(&x.id).is_some_and(|value| (0..1 << (8 * x.bytes - 1).min(62)).contains(value))
    }

    pub fn without_known_index(&self, mem: Mem) -> Mem {
        let known = mem.index.and_then(|(index, scale)| self.constants.get(&index.id)?.checked_mul(scale.into()));
        match known.map(|it| i32::try_from(it.saturating_add(mem.displacement.into()))) {
            Some(Ok(displacement)) => Mem { index: None, displacement, ..mem },
            _ => mem,
        }
    }
}
