//! Instructions that compute each lane from the same lane of their sources.

use std::cmp::Ordering;

use iced_x86::Mnemonic::{self, *};

use super::vector::{Sources, Vector, width_in};
use super::{low_bits, signed};

pub fn compute(mnemonic: Mnemonic, sources: &Sources) -> Option<Vector> {
    integers(mnemonic, sources).or_else(|| floats(mnemonic, sources)).or_else(|| conversion(mnemonic, sources))
}

/// `operation` gets two lanes without their signs. A number stands for itself in every lane of the second source.
#[inline(always)]
fn each(it: &Sources, bits: usize, operation: impl Fn(u64, u64) -> u64) -> Vector {
    let second = |lane| it.immediate.map_or_else(|| it.y.lane(bits, lane), |number| number as u64);
    Vector::of(bits, it.result_bits / bits, |lane| operation(it.x.lane(bits, lane), second(lane)))
}

fn integers(mnemonic: Mnemonic, it: &Sources) -> Option<Vector> {
    macro_rules! families {
        ($($($member:ident $width:literal)+ => |$x:pat_param, $y:pat_param, $bits:pat_param| $result:expr,)*) => {
            match mnemonic {
                $($($member => Some(each(it, $width, |$x, $y| { let $bits = $width; ($result) as u64 })),)+)*
                _ => None,
            }
        };
    }
    let saturated = |value: i64, bits| value.clamp(!(low_bits(bits - 1) as i64), low_bits(bits - 1) as i64);
    let part = |value: u64, bits: usize, number: usize| value >> (bits * number) & low_bits(bits);
    families! {
        Vpand 64 Vpandd 64 => |x, y, _| x & y,
        Vpandn 64 Vpandnd 64 => |x, y, _| !x & y,
        Vpor 64 Vpord 64 => |x, y, _| x | y,
        Vpxor 64 Vpxord 64 Vxorps 64 => |x, y, _| x ^ y,
        Vpaddb 8 Vpaddw 16 Vpaddd 32 Vpaddq 64 => |x, y, _| x.wrapping_add(y),
        Vpsubb 8 Vpsubw 16 Vpsubd 32 Vpsubq 64 => |x, y, _| x.wrapping_sub(y),
        Vpaddsb 8 Vpaddsw 16 => |x, y, bits| saturated(signed(x, bits) + signed(y, bits), bits),
        Vpsubsb 8 Vpsubsw 16 => |x, y, bits| saturated(signed(x, bits) - signed(y, bits), bits),
        Vpaddusb 8 Vpaddusw 16 => |x, y, bits| (x + y).min(low_bits(bits)),
        Vpsubusb 8 Vpsubusw 16 => |x, y, _| x.saturating_sub(y),
        Vpmullw 16 Vpmulld 32 Vpmullq 64 => |x, y, _| x.wrapping_mul(y),
        Vpmuldq 64 => |x, y, _| signed(x, 32) * signed(y, 32),
        Vpmuludq 64 => |x, y, _| part(x, 32, 0) * part(y, 32, 0),
        Vpmaddwd 32 => |x, y, _| (0..2).map(|n| signed(part(x, 16, n), 16) * signed(part(y, 16, n), 16)).sum::<i64>(),
        Vpmaddubsw 16 => |x, y, _| saturated((0..2).map(|n| part(x, 8, n) as i64 * signed(part(y, 8, n), 8)).sum(), 16),
        Vpsadbw 64 => |x, y, _| (0..8).map(|n| part(x, 8, n).abs_diff(part(y, 8, n))).sum::<u64>(),
        Vpminub 8 Vpminuw 16 Vpminud 32 Vpminuq 64 => |x, y, _| x.min(y),
        Vpmaxub 8 Vpmaxuw 16 Vpmaxud 32 Vpmaxuq 64 => |x, y, _| x.max(y),
        Vpminsb 8 Vpminsw 16 Vpminsd 32 Vpminsq 64 => |x, y, bits| signed(x, bits).min(signed(y, bits)),
        Vpmaxsb 8 Vpmaxsw 16 Vpmaxsd 32 Vpmaxsq 64 => |x, y, bits| signed(x, bits).max(signed(y, bits)),
        Vpabsb 8 Vpabsw 16 Vpabsd 32 Vpabsq 64 => |x, _, bits| signed(x, bits).unsigned_abs(),
        Vpsllw 16 Vpslld 32 Vpsllq 64 Vpsllvd 32 Vpsllvq 64 => |x, y, _| if y < 64 { x << y } else { 0 },
        Vprold 32 Vprolq 64 => |x, y, bits| x << y | x >> (bits as u64 - y),
        Vpsrlw 16 Vpsrld 32 Vpsrlq 64 Vpsrlvd 32 Vpsrlvq 64 => |x, y, _| if y < 64 { x >> y } else { 0 },
        Vpsraw 16 Vpsrad 32 Vpsraq 64 Vpsravd 32 Vpsravq 64 => |x, y, bits| signed(x, bits) >> y.min(63),
        Vpopcntb 8 Vpopcntw 16 Vpopcntd 32 Vpopcntq 64 => |x, _, _| x.count_ones(),
        Vplzcntd 32 Vplzcntq 64 => |x, _, bits| x.leading_zeros() + bits - 64,
    }
}

/// A double holds every float, and one rounding of its sum, product, quotient or root gives the float's.
fn float(lane: u64, bits: usize) -> f64 {
    if bits == 32 { f32::from_bits(lane as u32).into() } else { f64::from_bits(lane) }
}

fn lane_of(value: f64, bits: usize) -> u64 {
    if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn floats(mnemonic: Mnemonic, it: &Sources) -> Option<Vector> {
    if let Some(bits) = width_in(mnemonic, [INVALID, INVALID, Vfmadd231ps, Vfmadd231pd]) {
        return Some(Vector::of(bits, it.result_bits / bits, |lane| {
            let [x, y, z] = [&it.x, &it.y, &it.old].map(|source| float(source.lane(bits, lane), bits));
            lane_of(if bits == 32 { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) }, bits)
        }));
    }
    let is_single = matches!(mnemonic, Vaddps | Vsubps | Vmulps | Vdivps | Vsqrtps | Vminps | Vmaxps | Vrndscaleps);
    let bits = if is_single { 32 } else { 64 };
    let operation: fn(f64, f64) -> f64 = match (mnemonic, it.immediate) {
        (Vaddps | Vaddpd, _) => |x, y| x + y,
        (Vsubps | Vsubpd, _) => |x, y| x - y,
        (Vmulps | Vmulpd, _) => |x, y| x * y,
        (Vdivps | Vdivpd, _) => |x, y| x / y,
        (Vsqrtps | Vsqrtpd, _) => |x, _| x.sqrt(),
        (Vrndscaleps | Vrndscalepd, Some(8)) => |x, _| x.round_ties_even(),
        (Vrndscaleps | Vrndscalepd, Some(9)) => |x, _| x.floor(),
        (Vrndscaleps | Vrndscalepd, Some(10)) => |x, _| x.ceil(),
        (Vminps | Vminpd, _) => {
            return Some(each(it, bits, |x, y| if float(x, bits) < float(y, bits) { x } else { y }));
        }
        (Vmaxps | Vmaxpd, _) => {
            return Some(each(it, bits, |x, y| if float(x, bits) > float(y, bits) { x } else { y }));
        }
        _ => return None,
    };
    Some(each(it, bits, |x, y| lane_of(operation(float(x, bits), float(y, bits)), bits)))
}

/// What does not fit becomes the least integer.
fn truncated(value: f64, bits: usize) -> u64 {
    let limit = 2f64.powi(bits as i32 - 1);
    if (-limit..limit).contains(&value.trunc()) { value as i64 as u64 } else { 1 << (bits - 1) }
}

fn conversion(mnemonic: Mnemonic, it: &Sources) -> Option<Vector> {
    type Convert = fn(u64, usize, usize) -> u64;
    let same: Convert = |x, _, _| x;
    let extend: Convert = |x, from, _| signed(x, from) as u64;
    let to_single: Convert = |x, from, _| (signed(x, from) as f32).to_bits().into();
    let to_double: Convert = |x, from, _| (signed(x, from) as f64).to_bits();
    let resize: Convert = |x, from, to| lane_of(float(x, from), to);
    let to_integer: Convert = |x, from, to| truncated(float(x, from), to);
    let (from, to, convert) = match mnemonic {
        Vpmovzxbw => (8, 16, same),
        Vpmovzxbd => (8, 32, same),
        Vpmovzxbq => (8, 64, same),
        Vpmovzxwd => (16, 32, same),
        Vpmovzxwq => (16, 64, same),
        Vpmovzxdq => (32, 64, same),
        Vpmovsxbw => (8, 16, extend),
        Vpmovsxbd => (8, 32, extend),
        Vpmovsxbq => (8, 64, extend),
        Vpmovsxwd => (16, 32, extend),
        Vpmovsxwq => (16, 64, extend),
        Vpmovsxdq => (32, 64, extend),
        Vpmovwb => (16, 8, same),
        Vpmovdw => (32, 16, same),
        Vpmovqd => (64, 32, same),
        Vcvtdq2ps => (32, 32, to_single),
        Vcvtqq2ps => (64, 32, to_single),
        Vcvtdq2pd => (32, 64, to_double),
        Vcvtqq2pd => (64, 64, to_double),
        Vcvtps2pd => (32, 64, resize),
        Vcvtpd2ps => (64, 32, resize),
        Vcvttps2dq => (32, 32, to_integer),
        Vcvttpd2dq => (64, 32, to_integer),
        Vcvttpd2qq => (64, 64, to_integer),
        _ => return None,
    };
    let count = (it.x_bits / from).min(it.result_bits / to);
    Some(Vector::of(to, count, |lane| convert(it.x.lane(from, lane), from, to)))
}

/// Gives a mask.
pub fn compare(mnemonic: Mnemonic, it: &Sources) -> Option<u64> {
    let mask = |bits, holds: &dyn Fn(u64, u64) -> bool| {
        (0..it.x_bits / bits).map(|lane| u64::from(holds(it.x.lane(bits, lane), it.y.lane(bits, lane))) << lane).sum()
    };
    if let Some(bits) = width_in(mnemonic, [Vptestmb, Vptestmw, Vptestmd, Vptestmq]) {
        return Some(mask(bits, &|x, y| x & y != 0));
    }
    if let Some(bits) = width_in(mnemonic, [INVALID, INVALID, Vcmpps, Vcmppd]) {
        let holds = match it.immediate? {
            0x00 => Ordering::is_eq,
            0x11 => Ordering::is_lt,
            0x12 => Ordering::is_le,
            0x1d => Ordering::is_ge,
            0x1e => Ordering::is_gt,
            _ => return None,
        };
        return Some(mask(bits, &|x, y| float(x, bits).partial_cmp(&float(y, bits)).is_some_and(holds)));
    }
    let holds = match it.immediate? {
        0 => Ordering::is_eq,
        1 => Ordering::is_lt,
        6 => Ordering::is_gt,
        _ => return None,
    };
    if let Some(bits) = width_in(mnemonic, [Vpcmpb, Vpcmpw, Vpcmpd, Vpcmpq]) {
        return Some(mask(bits, &|x, y| holds(signed(x, bits).cmp(&signed(y, bits)))));
    }
    Some(mask(width_in(mnemonic, [Vpcmpub, Vpcmpuw, Vpcmpud, Vpcmpuq])?, &|x, y| holds(x.cmp(&y))))
}
