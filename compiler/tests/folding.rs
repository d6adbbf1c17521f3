//! The graph's own rules, through the whole pipeline. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids};
use hotstub_ir::Rule::*;

#[test]
fn stamps_decide_only_what_holds_at_both_their_ends() {
    applies(FoldByStamp, &["w2 = w + ((b & 255) >> 8);"]);
    applies(CompareByStamp, &["w2 = b < 128 ? w : 7;"]);
    applies(ExtremeByStamp, &["w = Math.min(b, 127); w2 = Math.max(b, -128);"]);
    avoids(ExtremeByStamp, &["w = Math.min(b, 126); w2 = Math.max(b, -127);"]);
    applies(AbsOfNonNegative, &["w = Math.abs(c);"]);
    avoids(AbsOfNonNegative, &["w = Math.abs(c - 1); w3 = Math.abs(Math.abs(w2));"]);
    applies(ExtensionOfNarrow, &["w = (byte) (c & 127); w2 = (short) (c >> 1);"]);
    avoids(ExtensionOfNarrow, &["w = (byte) (c & 128); w2 = (short) c;"]);
    applies(MaskOfNarrow, &["w = c & 0xffff;"]);
    avoids(MaskOfNarrow, &["w = c & 0x7fff; w2 = c & 0x1fffe; w3 = b & 0xffff;"]);
}

#[test]
fn shifts_stand_for_division_only_without_a_sign() {
    applies(DivideAsShift, &["w = c / 8;"]);
    applies(RemainderAsMask, &["w = c % 8;"]);
    applies(ShiftOfNonNegative, &["w = c >> b;"]);
    for rule in [DivideAsShift, RemainderAsMask] {
        avoids(rule, &["w = (c - 1) / 8; w2 = (c - 1) % 8;", "w = c / 0x80000000;"]);
    }
}

#[test]
fn identities_hold_where_integers_wrap_around() {
    applies(SameOperands, &["w2 = (w & w) + (w - w);"]);
    applies(SumLessItsTerm, &["w3 = w + w2 - w;"]);
    applies(SubtractConstant, &["w2 = w - 0x80000000; l2 = l - 0x8000000000000000L;"]);
    applies(JoinConstants, &["w2 = w + 0x7fffffff + 2; w3 = w * 65537 * 65539;"]);
    applies(MultiplyAsShift, &["w2 = w * 0x40000000;"]);
    applies(MultiplyByMinusOne, &["w2 = w * (-1);"]);
    applies(ShiftCountInRange, &["w2 = w << 33; l2 = l >> 64; l3 = l >>> (-1);"]);
    applies(NeutralConstant, &["w2 = (w | 0) * 1 & (-1);"]);
    applies(AbsorbingConstant, &["w2 = w3 + (w | (-1));"]);
    applies(Involution, &["w2 = Box.reverseBytes(Box.reverseBytes(w)); f2 = -(-f);"]);
    applies(CompareSameOperands, &["w2 = w <= w ? w : 1;"]);
}

#[test]
fn floats_are_never_rearranged() {
    applies(ContiguousStore, &["f2 = f - f; f3 = Math.min(f, f);"]);
    avoids(SumLessItsTerm, &["f3 = f + f2 - f;"]);
    avoids(CompareSameOperands, &["w = f == f;"]);
    avoids(SelectAsExtreme, &["f3 = f < f2 ? f : f2;"]);
    avoids(SelectAsAbs, &["f2 = f < 0 ? 0 - f : f;"]);
}

#[test]
fn conversions_join_only_if_the_first_keeps_the_value() {
    applies(ConversionChain, &["f = (float) (long) w;", "w = (int) (double) f;", "l2 = (long) (int) (l >> 32);"]);
    avoids(ConversionChain, &["w2 = (int) (float) w; d2 = (float) d;"]);
    applies(ContiguousStore, &["l2 = (long) (int) (l >>> 32);"]);
}

#[test]
fn branches_become_arithmetic_only_where_nothing_wraps_around() {
    applies(SelectAsExtreme, &["w3 = w < w2 ? w : w2; l3 = l >= l2 ? l : l2;"]);
    applies(
        SelectAsAbs,
        &["w2 = w < 0 ? -w : w;", "w = h > h2 ? h - h2 : h2 - h;", "l = w > w2 + 0L ? (long) w - w2 : (long) w2 - w;"],
    );
    avoids(SelectAsAbs, &["w3 = w > w2 ? w - w2 : w2 - w;", "w2 = w < 0 ? w : -w;"]);
    applies(SelectAsClamp, &["w2 = w > 255 ? 255 : w < 0 ? 0 : w;", "w2 = w < 7 ? 7 : w > 7 ? 7 : w;"]);
    avoids(SelectAsClamp, &["w2 = w > 7 ? 7 : w < 8 ? 8 : w;", "w2 = w < 8 ? 8 : w > 7 ? 7 : w;"]);
    applies(SelectsShareArm, &["w3 = b > 0 && b2 > 0 ? w : w2;", "f3 = b > 0 || f > 0 ? f : f2;"]);
    applies(SelectRepeatsCondition, &["I = b > 0 ? w : w2; w3 = b > 0 ? I : 5;"]);
    applies(CompareOfSelect, &["I = b > 0 ? 3 : 5; if (I < 5) w = 1;"]);
}
