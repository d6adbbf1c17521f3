//! The special choices of instruction, on both instruction sets. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, longest_calls};
use hotstub_ir::Rule::*;

#[test]
fn lanes_are_narrow_only_where_the_stamps_fit_them() {
    applies(
        NarrowLanes,
        &[
            "b3 = ((b & 255) + (b2 & 255) + 1) >> 1;",
            "b2 = b >> 7; b3 = b << 8; b4 = (b & 255) >> 7; b5 = b >>> 25;",
            "h2 = Math.abs(h); w = Math.abs(b);",
            "b3 = Math.min(b, b2 & 255); h2 = Math.max(h, c);",
            "b3 = b < (b2 & 255) ? b + 1 : b2;",
            "b3 = (b & 255) - 1 < (b2 & 255) ? b + 1 : b2;",
            "b2 = Box.bitCount(b & 255); b3 = Box.bitCount(b);",
        ],
    );
}

#[test]
fn a_clamp_saturates_only_at_the_limits_of_its_operands_lanes() {
    applies(
        SaturatingArithmetic,
        &[
            "b3 = Math.max(-128, Math.min(127, b + b2));",
            "b3 = Math.min(255, (b & 255) + (b2 & 255));",
            "h3 = Math.min(32767, Math.max(-32768, h - h2));",
            "c3 = Math.max(0, c - c2);",
        ],
    );
    avoids(
        SaturatingArithmetic,
        &[
            "w = Math.max(-127, Math.min(127, b + b2));",
            "w = Math.max(-128, Math.min(128, b + b2));",
            "w = Math.min(127, b + b2);",
            "w = Math.min(255, (b & 255) + b2);",
            "w = Math.max(-32768, Math.min(32767, h + c));",
        ],
    );
}

#[test]
fn a_product_reads_half_lanes_only_if_they_hold_both_operands() {
    applies(SignedHalfMultiply, &["l = (long) w * w2;"]);
    applies(UnsignedHalfMultiply, &["l = (w & 0xffffffffL) * (w2 & 0xffffffffL);"]);
    for rule in [SignedHalfMultiply, UnsignedHalfMultiply] {
        avoids(rule, &["l = (w & 0xffffffffL) * w2;", "l = (w + 1L) * w2;"]);
    }
    applies(ShortMultiply, &["w = (c >> 1) * (c2 >> 1);"]);
    avoids(ShortMultiply, &["w = c * (c2 >> 1);", "w = h * h2;"]);
}

#[test]
fn conversions_and_selects_take_short_cuts_only_for_the_same_bits() {
    applies(LongConvertedAsInt, &["f = l >> 32; d = l >> 32;"]);
    applies(SelectAsMask, &["w2 = b > 0 ? w : 0;", "f2 = b > 0 ? 0 : f;"]);
    avoids(SelectAsMask, &["f2 = b > 0 ? -0.0 : f;"]);
}

#[test]
fn a_field_is_shuffled_only_if_it_is_a_whole_byte() {
    applies(ByteField, &["w2 = w >> 8 & 255; w3 = w >> 24 & 255;", "l2 = l >> 56 & 255;", "h2 = h >> 8 & 255;"]);
    avoids(ByteField, &["w2 = w >> 12 & 255;", "w2 = w >> 8 & 511;"]);
    applies(
        WeightedByteFields,
        &["w2 = (w >> 16 & 255) * 32767 + (w & 255) * (-32768);", "w2 = ((w >> 8 & 255) << 14) + (w & 255);"],
    );
    avoids(
        WeightedByteFields,
        &["w2 = (w >> 16 & 255) * 32768 + (w & 255);", "w3 = (w >> 16 & 255) * 3 + (w2 & 255);"],
    );
}

#[test]
fn sums_widen_before_they_could_overflow() {
    applies(
        NarrowSum,
        &["I += b;", "J += b & 255;", "I += b & 127;", "J += h;", "J += c;", "J += w;", "J += w & 0xffffffffL;"],
    );
    applies(SumOfDifferences, &["I += Math.abs((b & 255) - (b2 & 255));", "J += Math.abs((b & 255) - (b2 & 255));"]);
    avoids(SumOfDifferences, &["I += Math.abs(b - b2);", "I += Math.abs((b & 255) - (c & 511));"]);
    applies(SumOfProducts, &["I += h * h2;", "J += h * (h2 >> 1);", "J += b * (b2 & 255);"]);
    // Two products of -32768 and -32768 make 2^31.
    avoids(SumOfProducts, &["J += h * h2;", "I += c * h;"]);
    applies(SumOfBitCounts, &["I += Box.bitCount(l);", "J += Box.bitCount(w);", "I += Box.bitCount(c);"]);
}

#[test]
fn weights_fit_their_lanes_through_the_longest_call() {
    for case in
        ["I += b & 255; I2 += I;", "J += b & 255; J2 += J;", "if (i < first) break; J += b & 255; J2 += J; i -= 1;"]
    {
        assert!(longest_calls(SumWeightedByIteration, case) > 0);
    }
    // The first has a sign. In the second nothing limits the call, so the `short` wraps around.
    avoids(SumWeightedByIteration, &["I += b; I2 += I;", "I += (b & 255) * (short) (i - first);"]);
}

#[test]
fn narrow_reductions_keep_their_sign() {
    applies(
        NarrowReduction,
        &[
            "I = Math.min(I, b); I2 = Math.max(I2, b & 255);",
            "I &= b; J &= b & 255;",
            "J |= w; I ^= h;",
            "J = Math.min(J, w & 0xffffffffL);",
        ],
    );
    avoids(NarrowReduction, &["I *= b;"]);
}

#[test]
fn tables_of_every_size_give_their_last_entry() {
    applies(
        TableInRegisters,
        &[
            "b2 = bTable256[b & 255];",
            "b2 = bTable17[(b & 255) % 17];",
            "w = wTable1[b >> 31 & b2 >> 31 & 1];",
            "w = wTable64[b & 63];",
            "l = lTable128[b & 127];",
        ],
    );
    applies(TableByBytes, &["c = cTable128[b & 127];", "h = hTable3[(b & 255) % 3];"]);
    applies(TableByGather, &["w = wTable65[(b & 255) % 65];", "l = lTable1[b & 1];", "w = hTable256[b & 255];"]);
    applies(TableOfBits, &["if (wTable256[b & 255] > I) I2 += 1;", "if ((hTable17[(b & 255) % 17] & 4) != 0) I += 1;"]);
    avoids(TableOfBits, &["if (wTable256[b & 255] > w) I += 1;", "if (wTable16[b & 15] > 0) I += 1;"]);
}

#[test]
fn a_kernel_stops_exactly_at_its_exit() {
    applies(CountedExit, &["if (b < 0) break;", "if (i < first) break; if (l < 0) break; i -= 1;"]);
    avoids(CountedExit, &["if (b < 0) break; I += b;"]);
    applies(DescendingLanes, &["if (i < first) break; if (b < 0) break; w = b; I += b; i -= 1;"]);
    avoids(DescendingLanes, &["if (i < first) break; I = 31 * I + b; i -= 1;"]);
    applies(PartialBlock, &["if (b < 0) break; I *= b; J = Math.min(J, b);", "if (b < 0) break; I += b; w = I;"]);
    avoids(PartialBlock, &["w = I; I = b;", "I += bWide[2 * i];"]);
}

#[test]
fn copies_of_one_statement_need_no_shuffles() {
    applies(
        CopiesAsOneRun,
        &[
            "bWide[2 * i] ^= bTable256[bWide2[2 * i] & 255]; bWide[2 * i + 1] ^= bTable256[bWide2[2 * i + 1] & 255];",
            "wWide[3 * i] = bWide[3 * i] * I; wWide[3 * i + 1] = bWide[3 * i + 1] * I; wWide[3 * i + 2] = bWide[3 * i + 2] * I;",
            "bWide[2 * i] = (byte) (lWide[2 * i] >> 9); bWide[2 * i + 1] = (byte) (lWide[2 * i + 1] >> 9);",
            "fWide[2 * i] = fWide[2 * i + 2] / F; fWide[2 * i + 1] = fWide[2 * i + 3] / F;",
            "hWide[2 * i] = 7; hWide[2 * i + 1] = 7;",
        ],
    );
    avoids(
        CopiesAsOneRun,
        &[
            "wWide[2 * i] = wWide2[2 * i + 1]; wWide[2 * i + 1] = wWide2[2 * i];",
            "wWide[2 * i] = wWide2[2 * i] + 1; wWide[2 * i + 1] = wWide2[2 * i + 1] + 2;",
            "wWide[2 * i] = wWide2[2 * i] - I; wWide[2 * i + 1] = I - wWide2[2 * i + 1];",
            "wWide[2 * i] = wWide2[2 * i] + i; wWide[2 * i + 1] = wWide2[2 * i + 1] + i;",
            "wWide[2 * i] = wWide2[i]; wWide[2 * i + 1] = wWide2[i + 1];",
            "wWide[2 * i] = wWide2[2 * i] + wWide2[2 * i + 1]; wWide[2 * i + 1] = wWide2[2 * i + 1] + wWide2[2 * i + 2];",
            "wWide[2 * i] = wWide2[2 * i]; wWide[2 * i + 1] = wWide2[2 * i + 1]; I += w;",
        ],
    );
}

#[test]
fn streams_that_fill_a_stride_share_their_shuffles() {
    applies(
        DeinterleavedLoads,
        &[
            "b = bWide[2 * i] - bWide[2 * i + 1];",
            "I += hWide[2 * i + 1] * 3 ^ hWide[2 * i + 2];",
            "b = wWide[4 * i] + 2 * wWide[4 * i + 1] ^ wWide[4 * i + 2] - wWide[4 * i + 3];",
            "d = dWide[2 * i] / dWide[2 * i + 1];",
        ],
    );
    avoids(DeinterleavedLoads, &["b = bWide[2 * i] - bWide[2 * i + 2];", "b = bWide[4 * i] - bWide[4 * i + 1];"]);
}
