//! The rules for nests. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, rejects};
use hotstub_ir::Rule::*;

/// Adds up a term over `j`, and then does something with the sum.
fn sum(term: &str, then: &str) -> String {
    sum_over("j = 0; j < passes; j += 1;", term, then)
}

fn sum_over(range: &str, term: &str, then: &str) -> String {
    format!("Dacc = 0; for ({range}) Dacc += {term}; {then}")
}

const STORE: &str = "dBig3[i] = Dacc;";

#[test]
fn a_short_constant_loop_is_unrolled() {
    applies(UnrolledLoop, &[&sum_over("j = 0; j < 3; j += 1;", "dBig[i + j]", STORE)]);
    avoids(UnrolledLoop, &[&sum_over("j = 0; j < 50; j += 1;", "dBig[i + j]", STORE)]);
}

#[test]
fn an_inner_loop_is_counted_whichever_way_it_is_written() {
    let ranges = [
        "j = 0; j < passes; j += 1;",
        "j = 1; j <= passes; j += 2;",
        "j = passes; j > 0; j -= 3;",
        "j = passes; j >= 0; j -= 1;",
        "j = 0; j != passes; j += 1;",
        "j = Iflag; j < passes + 30; j += Istep;",
    ];
    for range in ranges {
        let case = sum_over(range, "dBig[i + j]", "dBig3[i] = Dacc + j;");
        [InnerInduction, CountedInnerLoop, CheckedAtCorners].into_iter().for_each(|rule| applies(rule, &[&case]));
    }
    avoids(CountedInnerLoop, &[&sum_over("j = 1; j < passes; j *= 2;", "dBig[i + j]", STORE)]);
}

#[test]
fn a_cursor_that_runs_through_all_rows_has_a_closed_form() {
    let case = "Dacc = 0; for (j = 0; j < passes; j += 1;) { Dacc += dBig[Ismall]; Ismall += 1; } dBig3[i] = Dacc;";
    applies(ResultInClosedForm, &[case]);
}

#[test]
fn lanes_read_neighbours_or_rows() {
    avoids(RowForEachLane, &[&sum("dBig[i + j] * dBig2[j]", STORE), &sum("dBig[j * pitch + i]", STORE)]);
    let rows = [sum("dBig[i * pitch + j]", STORE), format!("pick dRow[i]; {}", sum("dRow[j]", STORE))];
    for case in &rows {
        applies(RowForEachLane, &[case]);
        applies(TransposedRows, &[case]);
    }
    applies(FollowedReference, &[&rows[1]]);
    avoids(TransposedRows, &[&sum("dBig[i * pitch + 2 * j]", STORE)]);
    applies(GatherLoad, &[&sum_over("j = 0; j < 50; j += 1;", "dBig[i * j]", STORE)]);
}

#[test]
fn lanes_may_make_different_numbers_of_passes() {
    let escape = "Dacc = dBig[i]; for (j = 0; j < passes; j += 1;) { if (Dacc > 1000) break; Dacc *= 2; } wBig[i] = j;";
    applies(MaskedInnerLoop, &[escape]);
    avoids(MaskedInnerLoop, &[&sum("dBig[i + j]", STORE)]);
    applies(UnevenTrips, &[&sum_over("j = 0; j < i; j += 1;", "dBig[i + j] * dBig3[j]", STORE)]);
    applies(EvenRows, &[&format!("pick dRow[i]; {}", sum_over("j = 0; j < dRow.length; j += 1;", "dRow[j]", STORE))]);
}

#[test]
fn what_follows_the_sum_keeps_its_order() {
    applies(
        SerialVariable,
        &[&sum("dBig[i + j]", "if (Dacc < D) { D = Dacc; I = i; }"), &sum("dBig[i + j]", "D += Dacc;")],
    );
    applies(ContiguousStore, &[&sum("dBig[i + j]", "dBig3[i] = Math.sqrt(Dacc) * D;")]);
    applies(SerialStore, &[&sum("dBig[i + j]", "dBig3[i * pitch] = Dacc;")]);
}

#[test]
fn a_way_out_that_all_lanes_share_may_be_the_first_to_read_a_row() {
    let last = "Dacc = 0; for (j = 0; j < 20; j += 1;) { Dacc = dBig[i * pitch + j]; if (j == passes) break; }";
    applies(TransposedRows, &[&format!("{last} {STORE}")]);
}

#[test]
fn a_sum_in_an_element_stays_in_a_register() {
    applies(ElementInRegister, &["for (j = 0; j < passes; j += 1;) dBig3[i] += dBig[i + j];"]);
    avoids(ElementInRegister, &["for (j = 0; j < passes; j += 1;) dBig3[i + j] += dBig[i];"]);
}

#[test]
fn a_test_for_the_edge_becomes_a_check() {
    let guarded = "Dacc = 0; for (j = 0; j < 45; j += 1;) if (i + j < end + 60) Dacc += dBig[i + j]; dBig3[i] = Dacc;";
    applies(InteriorAssumed, &[guarded]);
    avoids(InteriorAssumed, &[&sum_over("j = 0; j < Math.min(i, passes); j += 1;", "dBig[i + j]", STORE)]);
    applies(ExitAsRange, &[guarded]);
    applies(CheckIndex, &[&sum("dBig[Objects.checkIndex(i + j, end + 70)]", STORE)]);
}

#[test]
fn a_loop_that_stores_is_swept() {
    let into_one_row = "for (j = 0; j < passes; j += 1;) dBig3[j] += dBig2[i] * dBig[i * pitch + j];";
    let into_each_row = "for (j = 0; j < passes; j += 1;) dBig3[i * pitch + j] -= dBig2[i] * dBig[j];";
    applies(Sweep, &[into_one_row, into_each_row]);
    applies(JammedSweeps, &[into_one_row]);
    let into_overlapping = "for (j = 0; j < passes; j += 1;) fBigOverlapping[j] += fBig[j] * 3;";
    applies(Sweep, &[into_overlapping]);
    avoids(JammedSweeps, &[into_each_row, into_overlapping]);
    rejects("inner-loop", &["for (j = 0; j < 50; j += 1;) for (k = 0; k < j; k += 1;) dBig3[i + j * j] /= k;"]);
}

#[test]
fn a_sweep_may_store_to_what_its_test_reads() {
    applies(
        ApartByIndex,
        &[
            "for (j = 0; j < (wBig[Ismall] & 31); j += 1;) wBig[j] = wBig2[i + j];",
            "for (j = 0; j < (wBig[Ismall] & 31); j += 1;) wBig[j] += wBig2[i + j];",
            "for (j = 0; j < (wBig[i * pitch + 40] & 63); j += 1;) wBig[i * pitch + j] += wBig2[j];",
        ],
    );
}

#[test]
fn loads_are_kept_apart_from_the_stores_of_earlier_lanes() {
    applies(DistinctArrays, &[&sum("dBig[i + j]", STORE)]);
    applies(ApartByIndex, &[&sum("dBig3[i + j]", STORE)]);
    applies(DistinctRows, &[&format!("pick dRow[i]; {}", sum("dRow[j]", "dRow[0] = Dacc;"))]);
}

#[test]
fn a_sum_that_runs_through_all_outer_iterations_is_left_alone() {
    rejects("ordered-float", &["for (j = 0; j < i % 8; j += 1;) D += dBig[i + j];"]);
}

#[test]
fn an_integer_sum_goes_on_through_all_levels() {
    let distance = |offset: &str| format!("Math.abs((bBig[{offset} + j] & 255) - (bBig2[j] & 255))");
    let flat = format!("for (j = 0; j < passes; j += 1;) I += {};", distance("i * pitch"));
    [SumOverLevels, SumOfDifferences].into_iter().for_each(|rule| applies(rule, &[&flat]));
    for (rows, columns) in [("16", "16"), ("passes2 % 7", "passes"), ("17", "40")] {
        let inner = format!("for (j = 0; j < {columns}; j += 1;) Iacc += {};", distance("i + k * 3"));
        applies(
            SumInLanesOverLevels,
            &[&format!("Iacc = 0; for (k = 0; k < {rows}; k += 1;) {inner} wBig[i] = Iacc;")],
        );
    }
    avoids(
        SumOverLevels,
        &["Iacc = wBig2[i]; for (j = 0; j < passes; j += 1;) Iacc += Iacc >> 3 ^ wBig[i + j]; wBig3[i] = Iacc;"],
    );
}

#[test]
fn inner_loops_have_all_that_single_loops_have() {
    applies(NarrowLanes, &[&sum("(bBig[i + j] & 15) + (bBig2[i + j] & 15)", STORE)]);
    applies(TableInRegisters, &[&sum("bTable16[bBig[i + j] & 15]", STORE)]);
    applies(GatherLoad, &[&sum("dBig[16 * j + (bBig[i * pitch + j] & 15)]", STORE)]);
    applies(DirectBuffer, &[&sum("dBigBuffer[i * pitch + j] * dBig[j]", STORE)]);
    applies(LongAtCorners, &[&sum("dBigUnsafe[i + j]", STORE)]);
    let long_counter = "Dacc = 0; for (Jacc = 0; Jacc < passes; Jacc += 1;) Dacc += dBig[i + Jacc]; dBig3[i] = Dacc;";
    applies(CountedInnerLoop, &[long_counter]);
}

#[test]
fn a_check_or_a_store_may_stand_before_what_it_needs() {
    applies(
        CountedInnerLoop,
        &["Dacc = 0; for (j = 0; j < passes; j += (wBig[i] & 1) + 1;) Dacc += dBig[i + j]; dBig3[i] = Dacc;"],
    );
    applies(ElementInRegister, &["pick dRow[i]; for (j = 0; j < (i & 7) + 1; j += 1;) dRow[0] += dBig[i + j];"]);
    applies(
        Sweep,
        &[
            "wBig[i] = 1; Iacc = 0; for (j = 0; j < passes; j += 1;) { wBig2[j] += i; Iacc += wBig3[j]; } wBig[i] = Iacc;",
        ],
    );
}

#[test]
fn library_arithmetic_keeps_its_rounding() {
    applies(FusedMultiplyAdd, &["d3 = Math.fma(d, d2, D);", "f3 = Math.fma(f, F, f2);"]);
    avoids(FusedMultiplyAdd, &["d3 = d * d2 + D;"]);
    applies(PowerAsSquare, &["d2 = Math.pow(d, 2);"]);
    applies(RootInFloats, &["f2 = (float) Math.sqrt(f);"]);
    avoids(RootInFloats, &["f2 = (float) Math.sqrt(d);", "f2 = (float) (1 / Math.sqrt(f));"]);
}
