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
    applies(NeighbouringLanes, &[&sum("dBig[i + j] * dBig2[j]", STORE), &sum("dBig[j * pitch + i]", STORE)]);
    let rows = [sum("dBig[i * pitch + j]", STORE), format!("pick dRow[i]; {}", sum("dRow[j]", STORE))];
    for case in &rows {
        applies(RowForEachLane, &[case]);
        applies(TransposedRows, &[case]);
    }
    applies(FollowedReference, &[&rows[1]]);
    avoids(TransposedRows, &[&sum("dBig[i * pitch + 2 * j]", STORE)]);
    rejects("no-stream", &[&sum_over("j = 0; j < 50; j += 1;", "dBig[i * j]", STORE)]);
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
        OrderedTail,
        &[&sum("dBig[i + j]", "if (Dacc < D) { D = Dacc; I = i; }"), &sum("dBig[i + j]", "D += Dacc;")],
    );
    applies(StoresInLanes, &[&sum("dBig[i + j]", "dBig3[i] = Math.sqrt(Dacc) * D;")]);
    avoids(StoresInLanes, &[&sum("dBig[i + j]", "dBig3[i * pitch] = Dacc;")]);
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
    applies(ExitAsRange, &[&sum("dBig[Objects.checkIndex(i + j, end + 70)]", STORE)]);
}

#[test]
fn a_loop_that_stores_is_swept() {
    let into_one_row = "for (j = 0; j < passes; j += 1;) dBig3[j] += dBig2[i] * dBig[i * pitch + j];";
    let into_each_row = "for (j = 0; j < passes; j += 1;) dBig3[i * pitch + j] -= dBig2[i] * dBig[j];";
    applies(Sweep, &[into_one_row, into_each_row]);
    applies(JammedSweeps, &[into_one_row]);
    avoids(JammedSweeps, &[into_each_row]);
    rejects("inner-loop", &["for (j = 0; j < 50; j += 1;) for (k = 0; k < j; k += 1;) dBig3[i + j] /= k;"]);
}

#[test]
fn a_sweep_may_store_to_what_its_test_reads() {
    applies(
        ApartByIndex,
        &[
            "for (j = 0; j < (wBig[Ismall] & 31); j += 1;) wBig[j] = wBig2[i + j];",
            "for (j = 0; j < (wBig[Ismall] & 31); j += 1;) wBig[j] += wBig2[i + j];",
            "for (j = 0; j < (wBig[i * pitch + 9] & 15); j += 1;) wBig[i * pitch + j] += wBig2[j];",
        ],
    );
}

#[test]
fn loads_are_kept_apart_from_the_stores_of_earlier_lanes() {
    applies(ApartByArray, &[&sum("dBig[i + j]", STORE)]);
    applies(ApartByIndex, &[&sum("dBig3[i + j]", STORE)]);
    applies(DistinctRows, &[&format!("pick dRow[i]; {}", sum("dRow[j]", "dRow[0] = Dacc;"))]);
}

#[test]
fn a_sum_that_runs_through_all_outer_iterations_is_left_alone() {
    rejects("ordered-float", &["for (j = 0; j < passes; j += 1;) D += dBig[i + j];"]);
}

#[test]
fn library_arithmetic_keeps_its_rounding() {
    applies(FusedMultiplyAdd, &["d3 = Math.fma(d, d2, D);", "f3 = Math.fma(f, F, f2);"]);
    avoids(FusedMultiplyAdd, &["d3 = d * d2 + D;"]);
    applies(PowerAsSquare, &["d2 = Math.pow(d, 2);"]);
    applies(RootInFloats, &["f2 = (float) Math.sqrt(f);"]);
    avoids(RootInFloats, &["f2 = (float) Math.sqrt(d);", "f2 = (float) (1 / Math.sqrt(f));"]);
}
