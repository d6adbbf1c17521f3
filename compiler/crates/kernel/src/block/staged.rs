//! Stores under a condition, without masked instructions. The lanes go to the stack first, and from there to just the
//! elements that Java would write.

use hotstub_ir::{BinaryOp, Rule};
use hotstub_lanes::Placement;

use crate::regions::SELECTED_SHARE;
use crate::writer::Writer;
use crate::{BitOp, Mem, Reg, Source, Test};

const LANES_IN_A_TURN: u32 = 8;

/// Of one store, at most 64 lanes from `first`.
pub struct Staged {
    position: usize,
    first: u32,
    lanes: u32,
    values: Mem,
    form: Staging,
    /// 1 if the last lane stores where the next block will overwrite it, and else 0.
    overwritten: Option<Reg>,
}

enum Staging {
    /// Each lane has its own place, and these have a bit for the ones to store.
    Selected(Reg),
    /// So many lanes lie side by side.
    Packed(Reg),
}

impl Writer<'_> {
    pub fn stage_on_stack(&mut self, position: usize, first: u32, lanes: u32) -> Staged {
        let store = &self.program.stores[position];
        let (shape, size) = (self.shape(store.stream.elem.bits()), store.stream.elem.size());
        let packs = store.placement != Placement::InStep
            && lanes > shape.count
            && (shape.bits >= 32 || self.machine.has_predicates());
        let (values, mut count) = (self.machine.scratch(lanes * size), self.machine.immediate(0));
        let (mut selected, mut overwritten) = (self.machine.immediate(0), None);
        for (number, part) in (0..).zip(first / shape.count..(first + lanes) / shape.count) {
            let (value, mask) = (
                self.value(store.values[0], part),
                self.store_mask(store.when, shape, part).expect("it has a condition"),
            );
            let written = self.written_lanes(store, mask, part);
            let bits = self.machine.mask_bits(written, shape);
            if written.reg != mask.reg {
                let own = self.machine.mask_bits(mask, shape);
                let unmoved = self.machine.scalar(BinaryOp::Xor, bits, own.into());
                overwritten = Some(self.machine.scalar_with(BinaryOp::Ushr, unmoved, shape.count - 1));
            }
            if packs {
                let (packed, added) =
                    (self.machine.compress(value, written, shape), self.machine.bits(BitOp::Count, bits));
                self.machine.store(values.indexed(count, size), packed, shape.used_bytes());
                count = self.machine.scalar(BinaryOp::Add, count, added.into());
            } else {
                self.machine.store(values.plus(number * shape.used_bytes()), value, shape.used_bytes());
                let bits = self.machine.scalar_with(BinaryOp::Shl, bits, number * shape.count);
                selected = self.machine.scalar(BinaryOp::Or, selected, bits.into());
            }
        }
        Staged {
            position,
            first,
            lanes,
            values,
            form: if packs { Staging::Packed(count) } else { Staging::Selected(selected) },
            overwritten,
        }
    }

    pub fn commit_from_stack(
        &mut self,
        Staged { position, first, lanes, values, form, overwritten }: Staged,
        cursors: &mut [Vec<Reg>],
    ) {
        let stream = self.program.stores[position].stream;
        let (size, is_reversed, cursor) =
            (stream.elem.size(), self.is_reversed(stream), self.cursor_of(position, cursors));
        let to = cursor.as_deref().map_or_else(|| self.lane_address(stream, first), |&cursor| Mem::at(cursor));
        let (to, packs) = (self.machine.address_of(to), cursor.is_some());
        let end = match form {
            Staging::Packed(count) => self.copy_packed(values, to, (count, lanes), size),
            Staging::Selected(selected) => self.repeated(f64::from(lanes) * SELECTED_SHARE, |it| {
                it.findings.rules.insert(Rule::StoresByLane);
                let may_be_dense = !packs && !is_reversed && lanes > LANES_IN_A_TURN;
                let selected =
                    if may_be_dense { it.copy_if_dense(values, to, (selected, lanes), size) } else { selected };
                it.machine.each_set_bit(selected, &[to], |machine, to, lane| {
                    let value = machine.load_scalar(values.indexed(lane, size), size, false).view(size);
                    let lane = if is_reversed { machine.scalar_with(BinaryOp::Mul, lane, -1) } else { lane };
                    machine
                        .store_scalar(if packs { Mem::at(to[0]) } else { Mem::at(to[0]).indexed(lane, size) }, value);
                    vec![if packs { machine.scalar_with(BinaryOp::Add, to[0], size) } else { to[0] }]
                })[0]
            }),
        };
        if let Some(cursor) = cursor {
            let unmoved = overwritten.map(|it| self.machine.scalar_with(BinaryOp::Mul, it, size));
            *cursor = unmoved.map_or(end, |bytes| self.machine.scalar(BinaryOp::Sub, end, bytes.into()));
        }
    }

    /// Where many lanes store, each of the others stores to the stack, which takes no branch. Returns the lanes that are left.
    fn copy_if_dense(&mut self, from: Mem, to: Reg, (selected, lanes): (Reg, u32), size: u32) -> Reg {
        self.findings.rules.insert(Rule::StoresWithoutBranches);
        self.repeated(1.0 / (f64::from(LANES_IN_A_TURN) * SELECTED_SHARE), |it| {
            let machine = &mut *it.machine;
            let (count, zero, done) =
                (machine.bits(BitOp::Count, selected), machine.immediate(0), machine.label(&[to]));
            machine.compare_and_jump(count, Test::Less, Source::Constant((lanes / 3).into()), done, &[selected]);
            let (stack, again) = (machine.address_of(from), machine.label(&[zero, selected]));
            let turn = machine.fall_into(again, &[zero, selected]);
            for lane in 0..LANES_IN_A_TURN {
                let value = machine.load_scalar(from.indexed(turn[0], size).plus(lane * size), size, false);
                machine.compare_bit(turn[1], lane);
                let base = machine.choose(Test::NotEqual, to, stack);
                machine.store_scalar(Mem::at(base).indexed(turn[0], size).plus(lane * size), value.view(size));
            }
            let next = [(BinaryOp::Add, turn[0]), (BinaryOp::Ushr, turn[1])]
                .map(|(op, x)| machine.scalar_with(op, x, LANES_IN_A_TURN));
            machine.compare_and_jump(next[0], Test::Less, Source::Constant(lanes.into()), again, &next);
            machine.fall_into(done, &[next[1]])[0]
        })
    }

    /// Whole vectors, of which the last overlaps the one before, or else single elements. Returns where they end.
    fn copy_packed(&mut self, from: Mem, to: Reg, (count, lanes): (Reg, u32), size: u32) -> Reg {
        self.findings.rules.insert(Rule::PackedOnStack);
        let (bytes, zero) = (self.machine.scalar_with(BinaryOp::Mul, count, size), self.machine.immediate(0));
        let done = self.machine.label(&[]);
        for piece in [self.machine.vector_bytes(), size] {
            let (last, too_short) = (self.machine.scalar_with(BinaryOp::Sub, bytes, piece), self.machine.label(&[]));
            self.machine.compare_and_jump(last, Test::Less, Source::Constant(0), too_short, &[]);
            let again = self.machine.label(&[zero]);
            let offset = self.machine.fall_into(again, &[zero])[0];
            let start = self.machine.scalar(BinaryOp::Min, offset, last.into());
            let value = self.machine.load(from.indexed(start, 1), piece);
            self.machine.store(Mem::at(to).indexed(start, 1), value, piece);
            let next = self.machine.scalar_with(BinaryOp::Add, offset, piece);
            // Repeating the last vector costs less than a branch that the data decides.
            let end = if piece > size { Source::Constant((lanes * size).into()) } else { bytes.into() };
            self.machine.compare_and_jump(next, Test::Less, end, again, &[next]);
            self.machine.jump(done, &[]);
            self.machine.bind(too_short);
        }
        self.machine.fall_into(done, &[]);
        self.machine.scalar(BinaryOp::Add, to, bytes.into())
    }
}
