//! Instructions that move data between lanes.

use iced_x86::Mnemonic::{self, *};

use super::vector::{Sources, Vector, width_in};

pub fn compute(mnemonic: Mnemonic, it: &Sources) -> Option<Vector> {
    let Sources { old, x, y, .. } = it;
    let lanes = |bits, lane: &dyn Fn(usize) -> u64| Some(Vector::of(bits, it.result_bits / bits, lane));
    let of_pair = |bits, [low, high]: [&Vector; 2], index: u64| {
        let count = it.result_bits / bits;
        if index as usize & count == 0 { low } else { high }.lane(bits, index as usize % count)
    };
    if let Some(bits) = width_in(mnemonic, [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq]) {
        return lanes(bits, &|_| x.lane(bits, 0));
    }
    if let Some(bits) = width_in(mnemonic, [Vpermb, Vpermw, Vpermd, Vpermq]).filter(|_| it.immediate.is_none()) {
        return lanes(bits, &|lane| of_pair(bits, [y, y], x.lane(bits, lane)));
    }
    if let Some(bits) = width_in(mnemonic, [Vpermi2b, Vpermi2w, Vpermi2d, Vpermi2q]) {
        return lanes(bits, &|lane| of_pair(bits, [x, y], old.lane(bits, lane)));
    }
    if let Some(bits) = width_in(mnemonic, [Vpunpcklbw, Vpunpcklwd, Vpunpckldq, Vpunpcklqdq]) {
        let count = 128 / bits;
        return lanes(bits, &|lane| [x, y][lane % 2].lane(bits, lane / count * count + lane % count / 2));
    }
    match (mnemonic, it.immediate) {
        (Vmovups | Vmovaps, _) => Some(*x),
        (Vmovd, _) => Some(Vector::of(32, 1, |_| x.lane(32, 0))),
        (Vmovq, _) => Some(Vector::of(64, 1, |_| x.lane(64, 0))),
        (Vpermt2b, _) => lanes(8, &|lane| of_pair(8, [old, y], x.lane(8, lane))),
        (Vpshufb, _) => lanes(8, &|lane| match y.lane(8, lane) as usize {
            0x80.. => 0,
            pick => x.lane(8, lane / 16 * 16 + pick % 16),
        }),
        (Vpsrldq, Some(by)) => lanes(8, &|lane| if lane % 16 + by < 16 { x.lane(8, lane + by) } else { 0 }),
        (Valignd, Some(by)) => lanes(32, &|lane| of_pair(32, [y, x], (lane + by % (it.result_bits / 32)) as u64)),
        (Vextracti32x4 | Vextracti64x4, Some(part)) => lanes(64, &|lane| x.lane(64, part * it.result_bits / 64 + lane)),
        (Vinserti32x4 | Vinserti64x4, Some(part)) => {
            let count = it.y_bits / 64;
            lanes(64, &|lane| if lane / count == part { y.lane(64, lane % count) } else { x.lane(64, lane) })
        }
        _ => None,
    }
}
