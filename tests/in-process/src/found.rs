//! Statements that once gave another result, each in loops of many shapes and types.

use std::ops::Range;

use fastrand::Rng;

use crate::check::{Conditions, Outcome, check};
use crate::generator::{around, nest_around};
use crate::language::Loop;
use crate::machine::{Arenas, ISAS};

fn agree(statements: &str) -> usize {
    agree_in(around, 0..24, statements)
}

/// Says how many of the loops ran a stub.
fn agree_in(write: fn(&[&str], &mut Rng) -> Loop, seeds: Range<u64>, statements: &str) -> usize {
    let mut arenas = Arenas::default();
    let ran = seeds.filter(|&seed| {
        let (source, isa) = (write(&[statements], &mut Rng::with_seed(seed)), ISAS[seed as usize % 2]);
        match check(&source, Conditions { isa, seed, longest_call_every: 400 }, &mut arenas) {
            Outcome::Failed(difference) => panic!("seed {seed}: {source}{difference}"),
            outcome => matches!(outcome, Outcome::Agreed(_)),
        }
    });
    ran.count()
}

#[test]
fn a_remainder_of_a_sum_that_feeds_itself_twice_is_not_deferred() {
    assert!(agree("residue = (residue + (b & 1)) % 1000003;") > 0);
    agree("residue = (residue + residue + (b & 1)) % 1000003;");
}

#[test]
fn what_is_computed_once_for_a_short_inner_loop_leaves_its_exits_alone() {
    let nest = "for (j = 0; j < 9; j += 1;) if (big2[at] == 7) big[at] = big[at - 1] >>> big2[j];";
    assert!(agree(nest) > 0);
}

#[test]
fn a_table_of_an_outer_variable_is_an_argument_of_the_inner_loop() {
    assert!(agree("for (j = 0; j < 40; j += 1;) bytes[j] = (int) (float) (w % 8) & 1;") > 0);
}

#[test]
fn an_order_keeps_its_guards_where_its_widest_stage_can_have_no_pass() {
    let nest = "for (m = 0; m < passes2 % 4; m += 1;) for (k = 2; k < 16; k += 1;) for (j = 2; j < passes; j += 1;) \
        big[j*pitch + j - 1 + m*pitch] = big2[j + k + m] * big[at*pitch + j];";
    assert!(agree_in(nest_around, 30..50, nest) > 0);
}

#[test]
fn a_first_term_keeps_its_flag_where_an_index_has_it() {
    let term = "table[(int) Math.exp(u / 16.0) & 15]";
    assert!(agree(&format!("if (flag) {{ flag = 0; sum = {term}; }} else {{ sum = Math.min(sum, {term}); }}")) > 0);
}

#[test]
fn a_load_can_be_the_step_of_the_counter_that_decides_whether_it_is_made() {
    let nest = "k = bytes2[at]; j = 0; \
        loop { if (k > 1000) break; if (j >= passes) break; k += bytes[(short) at]; j += 1; } big[at] = j + k;";
    assert!(agree_in(nest_around, 0..24, nest) > 0);
}

#[test]
fn a_load_before_a_test_keeps_an_index_that_has_the_test() {
    let nest =
        "acc = 0; for (j = 0; j < passes; j += 1;) { acc += big[j < at % 8]; if (j < at % 8) break; } big2[at] = acc;";
    assert!(agree_in(nest_around, 0..24, nest) > 0);
}
