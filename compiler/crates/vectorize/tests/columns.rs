//! The rules for the loops of data systems. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, longest_calls, rules_that_ran, stay_exact, stay_in_order};
use hotstub_ir::Rule::*;

#[test]
fn a_filter_without_a_branch_leaves_its_last_store_behind() {
    applies(
        OverwritingStore,
        &[
            "lWide[Ismall] = l; Ismall += z ? 0 : 1;",
            "bWide[Ismall] = b; Ismall += b2 & 1;",
            "cWide[Ismall] = i; Ismall += w < I ? 1 : 0;",
            "if (w == 5) break; fWide[Ismall] = f; Ismall += f > 0 ? 1 : 0;",
        ],
    );
    avoids(OverwritingStore, &["if (z) { lWide[Ismall] = l; Ismall += 1; }"]);
    stay_in_order(&["lWide[Ismall] = l; Ismall += b & 3;", "lWide[Ismall] = l; Ismall -= b & 1;"]);
}

#[test]
fn packed_values_are_spread_over_the_iterations_that_take_one() {
    applies(
        ExpandLoad,
        &[
            "if (!z) { w = wWide[Ismall]; Ismall += 1; }",
            "if (b < 0) { J += lWide[Ismall]; Ismall += 1; }",
            "if (b > 40) { c = cWide[Ismall] + bWide[Ismall]; Ismall += 1; }",
        ],
    );
    // Here the other iterations read the next value too.
    avoids(ExpandLoad, &["w = wWide[Ismall]; if (z) Ismall += 1;", "if (z) { w = wWide[Ismall]; Ismall += 2; }"]);
}

#[test]
fn a_bitmap_is_read_from_any_bit_up_to_its_last() {
    applies(
        BitmapLoad,
        &[
            "if ((b[i >> 3] >> (i & 7) & 1) != 0) J += w;",
            "if ((bTable9[i / 8] & 1 << i % 8) == 0) I += w;",
            "b2 = b2 + (l[i + Ismall >>> 6] >>> i + Ismall & 1);",
            "if ((wTable3[i >> 5] & 1 << i) != 0) d = d * 2;",
        ],
    );
    avoids(
        BitmapLoad,
        &[
            "w = w + (b[i >> 3] >> (i + 1 & 7) & 1);",
            "w = w + (b[i >> 3] >> (i & 7) & 3);",
            "w = w + (b[i >> 3] >> i & 1);",
        ],
    );
    applies(BitTestAsShift, &["if ((w & 1 << b) != 0) I += 1;", "if ((l & 1L << w) == 0) break;"]);
    applies(SlowedIndexAsBound, &["if (i >> 3 >= Ismall) break; I += w;", "if (i >>> 1 > Ismall) break; I += w;"]);
}

#[test]
fn a_load_after_the_iterations_own_store_is_forwarded() {
    applies(ForwardedLoad, &["w = w2; w += w3; if (w > 255) w = 255;", "if (z) b = w; I += b;"]);
    stay_in_order(&["w[i + 1] = w2; w3 = w[i + 1] + w[i - 1];"]);
}

#[test]
fn a_long_choice_among_constants_is_a_table() {
    let choice = |key: &str, last: &str| {
        let cases =
            format!("{key} == 65 || {key} == 97 ? 1 : {key} == 67 || {key} == 99 ? 2 : {key} == 71 || {key} == 103");
        format!("b2 = {cases} ? 4 : {key} == 84 || {key} == 116 ? 8 : {key} == 78 || {key} == 110 ? 15 : {last};")
    };
    applies(Tabulated, &[&choice("b", "-128"), &choice("(b & 255)", "255"), &choice("c", "0"), &choice("w", "0")]);
    // Of these, only a test can be a table.
    stay_exact(&[&choice("b", "256"), &choice("c", "c"), &choice("c", "(c == 400 ? 3 : 0)"), &choice("b", "I")]);
    avoids(
        Tabulated,
        &["b2 = b == 65 ? 1 : b == 67 ? 2 : 0;", "w = (b & 255) * 1000 / 7 % 999;", "b = c / 7 % 9 / 2;"],
    );
}

#[test]
fn a_counter_with_a_short_period_is_unrolled() {
    applies(
        UnrolledByPeriod,
        &[
            "Iflag = (Iflag + 1) % 3; if (Iflag == 0) I += w; else I2 ^= w;",
            "b = b ^ bTable8[Iflag]; Iflag += 1; if (Iflag == 8) Iflag = 0;",
            "if (b > 0) { Iflag = 1 - Iflag; I += b << Iflag; }",
            "b = b + Iflag; Iflag = (Iflag + 1) % (Istep + 1);",
        ],
    );
    applies(CyclicCounter, &["b = Iflag; Iflag = (Iflag + 1) % 9;"]);
    stay_in_order(&["b2 = Iflag; Iflag = (Iflag + b) % 3;"]);
}

#[test]
fn bits_that_have_been_shifted_out_are_not_needed() {
    applies(OldBitsDropped, &["I = (I << 8) + b; b2 = I >> 2 & 63;", "J = J << 16 | c; h = J;"]);
    applies(OrAsSum, &["I = I << 8 | b & 255;"]);
    stay_in_order(&["I = (I << 8) + b; b2 = I >> 3 & 63;", "I = I << 7 | b & 255;", "I = I << 8 | b;"]);
}

#[test]
fn a_minimum_with_costs_is_a_scan_until_it_could_wrap() {
    applies(
        TropicalScan,
        &[
            "Ismall = Math.min(Ismall + 1, w); w2 = Ismall;",
            "Ismall = Math.max(b, Ismall + b); I = Math.max(I, Ismall);",
            "w = Math.min(Math.min(w[i - 1], w2) + Istep, c);",
        ],
    );
    assert_eq!(
        longest_calls(TropicalScan, "Ismall = Math.min(Ismall + 4096 + Iflag, 0x60000000 - (b & 1)) + 4096;"),
        0
    );
    stay_in_order(&["I = Math.min(Math.max(I + 1, w), w2); w3 = I;", "J = Math.min(J + 1, l); l2 = J;"]);
}

#[test]
fn the_terms_that_the_data_selects_are_added_in_order() {
    applies(SelectedLanes, &["if (w > I) D += d;", "if (z) F -= f; else if (b < 0) F += f2 * f;"]);
    stay_in_order(&["D += d;", "if (z) D += d; else D -= d;", "if (i != I) D += d;"]);
}

#[test]
fn a_step_over_a_character_becomes_a_lane_for_each_unit() {
    let utf_8 = "i += (b & 255) < 192 ? 1 : (b & 255) < 224 ? 2 : (b & 255) < 240 ? 3 : 4;";
    let cases = [
        format!("if (i >= end) break; I += 1; {utf_8}"),
        format!("if (i >= end) break; cWide[Ismall] = b < 0 ? b << 6 | b[i + 1] & 63 : b; Ismall += 1; {utf_8}"),
        format!("if (b == 34) break; J += b; {utf_8}"),
        "if (i >= end) break; I ^= c; i += (c & 0xfc00) == 0xd800 ? 2 : 1;".to_owned(),
        "if (i >= end) break; I += 1; i += (cString & 0xfc00) == 0xd800 ? 2 : 1;".to_owned(),
        "if (i >= end) break; I += 1; i += b & 3;".to_owned(),
    ];
    applies(LanesByCodeUnit, &cases.each_ref().map(String::as_str));
    stay_in_order(&["if (i >= end) break; b[i + 1] = 0; i += b & 3;"]);
    stay_in_order(&["if (i >= end) break; i += w & 3;"]);
}

#[test]
fn a_walk_over_set_bits_becomes_a_lane_for_each_bit() {
    let walk = |word: &str, work: &str, clear: &str| {
        let variable = if word.starts_with('w') { "Iacc" } else { "Jacc" };
        format!("W = {word}; loop {{ if (W == 0) break; j = Box.numberOfTrailingZeros(W); {work} W {clear}; }}")
            .replace('W', variable)
    };
    let cases = [
        walk("l", "wBig[Ismall] = i * 64 + j; Ismall += 1;", "&= W - 1"),
        walk("l & l2", "cBig[Ismall] = i << 6 | j; Ismall += 1;", "^= W & -W"),
        walk("l & (l2 ^ -1) | J", "J2 += bBig[(i << 6) + j];", "-= W & -W"),
        walk("w", "I += j * i + bBig[j];", "^= 1 << j"),
        walk("w", "fBig[i * 32 + j] = F;", "&= W - 1"),
    ];
    applies(LanesBySetBit, &cases.each_ref().map(String::as_str));
    let near_misses = [
        walk("l + 1", "wBig[Ismall] = j; Ismall += 1;", "&= W - 1"),
        walk("l", "wBig[Ismall] = W; Ismall += 1;", "&= W - 1"),
        walk("l", "wBig[Ismall] = j; Ismall += 1;", ">>>= 1"),
        walk("l", "if (j == 7) break; wBig[Ismall] = j; Ismall += 1;", "&= W - 1"),
    ];
    near_misses.iter().for_each(|case| assert!(!rules_that_ran(case).contains(LanesBySetBit), "{case}"));
}
