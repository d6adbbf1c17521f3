//! The orders of affine nests. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids};
use hotstub_ir::Rule::*;

fn over_j(first: i32, body: &str) -> String {
    format!("for (j = {first}; j < passes; j += 1;) {{ {body} }}")
}

fn over_k_and_j(body: &str) -> String {
    format!("for (k = 1; k < passes2; k += 1;) {}", over_j(1, body))
}

/// `i` starts at 0, and these need the row before.
const CELL: &str = "dBig[(i + 1) * pitch + j]";

#[test]
fn a_product_keeps_a_tile_of_its_result_in_registers() {
    let flat = over_k_and_j("dBig3[i * pitch + j] += dBig[i * pitch + k] * dBig2[k * pitch + j];");
    [Reordered, SplitByPitch, Interchange, UnrolledAndJammed, LevelInLanes, PromotedElement]
        .into_iter()
        .for_each(|rule| applies(rule, &[&flat]));
    let rows = over_k_and_j("pick dRow[i]; pick dRow2[i]; pick dRow3[k]; dRow[j] += dRow2[k] * dRow3[j];");
    [TableOfRows, PromotedElement].into_iter().for_each(|rule| applies(rule, &[&rows]));
}

#[test]
fn a_long_middle_level_goes_in_tiles() {
    let product = |length| {
        format!(
            "for (k = 0; k < {length}; k += 1;) {}",
            over_j(0, "dBig3[i * pitch + j] += dBig[i + k] * dBig2[k + j];")
        )
    };
    applies(Tiled, &[&product("passes2 + 290")]);
    avoids(Tiled, &[&product("passes2")]);
}

#[test]
fn levels_keep_their_order_where_a_dependence_would_run_backward() {
    let down_a_column = |read| over_j(1, &format!("dBig[j * 64 + i + 1] = dBig[{read}] * 3;"));
    applies(LevelInLanes, &[&down_a_column("(j - 1) * 64 + i + 1")]);
    avoids(Interchange, &[&down_a_column("(j + 1) * 64 + i")]);
}

#[test]
fn a_stencil_in_place_is_skewed() {
    let stencil =
        |above| over_j(1, &format!("{CELL} = (dBig[(i + 1) * pitch + j - 1] + dBig[i * pitch + {above}]) / 3;"));
    applies(Skewed, &[&stencil("j"), &stencil("j + 1")]);
    applies(ForwardedToNextPass, &[&stencil("j")]);
    avoids(Skewed, &[&stencil("j + 5"), &stencil("passes - j")]);
}

#[test]
fn chains_along_rows_run_side_by_side() {
    let chain =
        format!("Dacc = 0; {}", over_j(0, "Dacc = Dacc * 3 + dBig[i * pitch + j]; dBig2[i * pitch + j] = Dacc;"));
    applies(TransposedStores, &[&chain]);
}

#[test]
fn statements_with_different_best_orders_are_taken_apart() {
    let both = over_j(0, "dBig3[j] += dBig[i * pitch + j]; dBig4[i] += dBig[i * pitch + j] * dBig2[j];");
    applies(Reordered, &[&both]);
    let chain =
        over_j(1, "dBig3[i * pitch + j] = dBig[i * pitch + j] / 3; dBig4[j] = dBig4[j - 1] + dBig3[i * pitch + j];");
    applies(Fission, &[&chain]);
}

#[test]
fn lanes_never_share_a_store_even_in_a_loop_without_a_pass() {
    let split_before_its_start =
        "for (k = 0; k < passes2 % 5; k += 1;) for (j = 0; j < passes; j += 1;) fBig[i] = fBig[i + j + k];";
    applies(Reordered, &[split_before_its_start]);
}

#[test]
fn the_rows_of_a_triangle_share_their_common_passes() {
    applies(Staged, &["Dacc = dBig2[i]; for (j = 0; j < i; j += 1;) Dacc -= dBig[i + j] * dBig2[j]; dBig2[i] = Dacc;"]);
}

#[test]
fn a_loop_is_split_where_it_overwrites_what_it_reads() {
    let shortest_paths =
        "wBig[i * pitch + j] = Math.min(wBig[i * pitch + j], wBig[i * pitch + Ismall] + wBig2[j]);".to_owned();
    applies(SplitRange, &[&over_j(0, &shortest_paths)]);
}

#[test]
fn a_rare_hit_is_searched_for_in_lanes() {
    let on_hit = "if (Dacc2 * Dacc2 * Dacc2 * Dacc2 / 3 < D) { Dacc = Dacc / 3 + Dacc2; dBig2[j] -= Dacc2; }";
    let pairs = format!("Dacc = 0; {} dBig3[i] += Dacc;", over_j(0, &format!("Dacc2 = dBig[j] - dBig[i]; {on_hit}")));
    applies(RareHit, &[&pairs]);
}

#[test]
fn a_conditional_store_writes_only_its_own_lanes() {
    applies(StoresUnderMask, &[&over_j(0, "if (fBig2[i * pitch + j] > F) fBig[i * pitch + j] = fBig3[j] / F;")]);
}

#[test]
fn an_element_is_read_and_written_once_in_a_pass() {
    let twice = over_k_and_j("dBig3[j] += dBig[i + k] * dBig2[j]; dBig3[j] *= dBig2[j + 1];");
    [ReusedElement, DeadStore].into_iter().for_each(|rule| applies(rule, &[&twice]));
}

#[test]
fn a_small_array_of_one_iteration_is_variables() {
    let sum = format!("Dcell = 0; {} dBig3[i] = Dcell;", over_j(0, "Dcell += dBig[i + j];"));
    applies(CellsAsVariables, &["Bcell = w; if (Bcell > 3) Bcell += 100; w2[i] = Bcell;", &sum]);
}
