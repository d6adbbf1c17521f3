//! Statements that are alike, in lanes together. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, rejects};
use hotstub_ir::Rule::*;

fn four(statement: impl Fn(usize) -> String) -> String {
    (0..4).map(statement).collect()
}

#[test]
fn sums_that_were_unrolled_by_hand_share_a_register() {
    let sums =
        |operator: [&str; 4]| four(|n| format!("D{} {} dBig[4 * i + {n}] * dBig2[4 * i + {n}]; ", n + 1, operator[n]));
    applies(PackedVariables, &[&sums(["+="; 4])]);
    avoids(PackedVariables, &[&sums(["+=", "*=", "%=", "/="])]);
}

#[test]
fn variables_that_meet_their_neighbours_are_permuted() {
    let round = |turn| {
        four(|n| format!("D{} += D{}; ", n + 1, (n + turn) % 4 + 5)) + &four(|n| format!("D{} *= D{}; ", n + 5, n + 1))
    };
    applies(PermutedLanes, &[&(round(0) + &round(1))]);
    avoids(PermutedLanes, &[&round(0)]);
}

#[test]
fn neighbouring_stores_are_one_unless_a_later_read_may_see_them() {
    let stores =
        four(|n| format!("dBig[4 * i + {}] = dBig[4 * i + {n}] {} dBig2[{n}] * 3; ", n + 4, ["+", "-"][n % 2]));
    [PackedStores, SumsBesideDifferences].into_iter().for_each(|rule| applies(rule, &[&stores]));
    rejects("dependence", &[&format!("if (d > D) dBig[4 * i + 2] = 1; {stores}")]);
}

#[test]
fn two_shifts_are_a_rotation_only_if_they_add_up_to_the_width() {
    for count in [1, 8, 31] {
        applies(RotatedLanes, &[&format!("w2 = w << {count} | w >>> {};", 32 - count)]);
    }
    applies(RotatedLanes, &["l3 = l << 63 ^ l >>> 1;"]);
    avoids(RotatedLanes, &["w2 = w << 8 | w >>> 23;"]);
    avoids(RotatedLanes, &["w2 = w << 8 | w >> 24;"]);
}

#[test]
fn a_product_of_halves_is_shifted_afterwards() {
    for count in [1, 40] {
        applies(ShiftAfterProduct, &[&format!("l3 = (l >>> 32 << {count}) * (l2 >>> 32);")]);
    }
    avoids(ShiftAfterProduct, &["l3 = (l >>> 31 << 1) * (l2 >>> 32);", "l3 = (J >>> 32 << 1) * (l2 >>> 32);"]);
    applies(UnsignedHalfMultiply, &["l3 = (J & 0xffffffffL) * (l2 & 0xffffffffL);"]);
}

#[test]
fn what_a_pass_over_rows_gives_is_transposed_for_the_columns() {
    let pass = |across: usize, along: usize| {
        four(|line| {
            let cell = |at: usize| format!("dBig[{}]", line * across + at * along);
            four(|at| format!("Dacc{at} = {}; ", cell(at)))
                + &four(|at| format!("{} = Dacc{at} * {} - Dacc{}; ", cell(at), 2 * at + 3, (at + 1) % 4))
        })
    };
    applies(ExchangedOnStack, &[&(pass(4, 1) + &pass(1, 4))]);
}
