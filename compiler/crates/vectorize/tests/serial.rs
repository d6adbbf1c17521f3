//! What runs lane by lane, beside the vectors. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, rejects};
use hotstub_ir::Rule::*;

#[test]
fn a_recurrence_leaves_the_rest_in_lanes() {
    let cases =
        ["F += f * f2; w = f * 3;", "I = I * I + (w ^ w2); l = J + w;", "D = D * 0.5 + Math.sqrt(d); d2 = d + 1;"];
    [SerialVariable, ContiguousStore].into_iter().for_each(|rule| applies(rule, &cases));
    applies(Reduction, &["F += f * f2; I += w;"]);
}

#[test]
fn a_tail_that_may_stop_makes_all_stores() {
    let case = "F += f * f2; if (F > F2) break; w = f * 3;";
    applies(SerialStore, &[case]);
    avoids(ContiguousStore, &[case]);
}

#[test]
fn a_scatter_keeps_the_order_of_its_stores() {
    applies(
        SerialStore,
        &[
            "wTable16[(w ^ w2) & 15] += 1;",
            "if (z) lTable64[w * 3 & 63] = l;",
            "w2 = wTable16[b & 15] + 1; wTable16[b2 + 1 & 15] = w;",
            "wWide[3 * i] = w * 5;",
        ],
    );
}

#[test]
fn a_cell_is_a_variable_while_nothing_else_reaches_it() {
    let cases = [
        "l2[Ismall] += w % 37;",
        "b2[Ismall] += b;",
        "if (f > f2[3]) f2[3] = f;",
        "w[Ismall] += w;",
        "w2[0] += w; w2[1] ^= w2[0];",
        "z[2] = w > 0;",
    ];
    applies(ElementInRegister, &cases);
    applies(Reduction, &cases[..2]);
    avoids(ElementInRegister, &["pick wRow[i]; w[Ismall] += wRow[0] * w2;"]);
    // Unrolled by its period, a body stores to the cell twice.
    applies(ElementInRegister, &["if (z) l[Ismall] += w; Iflag = (Iflag + 1) % 2; b = Iflag;"]);
    applies(ElementInRegister, &["if (Iflag == 0) l[0] += w; Iflag = (Iflag + 1) % 2; b = Iflag;"]);
}

#[test]
fn each_iteration_may_have_a_row_of_its_own() {
    let cases = ["pick dRow[i]; d = Math.sqrt(dRow[0] * dRow[1]);", "pick dRow[i]; dRow[0] = dRow[1] / D;"];
    applies(FollowedReference, &cases);
    applies(DistinctRows, &["pick dRow[i]; dRow[0] += Math.sqrt(dRow[0] * D);"]);
}

#[test]
fn lanes_must_have_something_to_do() {
    rejects("ordered-float", &["D += d;"]);
    rejects("recurrence", &["I = I * I + w;"]);
}

#[test]
fn conditional_stores_and_gathers_have_forms_without_masks() {
    let (filter, map) = ("if (z) { lWide[Ismall] = l; Ismall += 1; }", "if (w != I) w2 = w;");
    applies(MaskedMemory, &[filter, map, "w2 = wTable1024[w & 1023];"]);
    applies(PackedOnStack, &[filter]);
    [StoresByLane, StoresWithoutBranches].into_iter().for_each(|rule| applies(rule, &[map, "if (b != 0) b2 = b;"]));
}

#[test]
fn a_group_of_streams_is_narrowed_before_it_is_taken_apart() {
    let sum = "wWide[4 * i] + wWide[4 * i + 1] * 2 ^ wWide[4 * i + 2] - wWide[4 * i + 3]";
    applies(NarrowedThenDeinterleaved, &[&format!("b = {sum};"), &format!("h = {sum}; w = wWide[4 * i];")]);
    avoids(NarrowedThenDeinterleaved, &[&format!("w = {sum};")]);
}
