//! The rules for carried values. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, longest_calls, stay_exact, stay_in_order};
use hotstub_ir::Rule::*;

const ADLER: &str = "Ismall = (Ismall + (b & 255)) % 65521; Ismall2 = (Ismall2 + Ismall) % 65521;";

#[test]
fn a_remainder_is_deferred_only_while_nothing_wraps_around() {
    applies(
        ModularSum,
        &[
            ADLER,
            "I = (I + c) % 7;",
            "Ismall = (Ismall + (w >>> 2)) % 0x40000001;",
            "Jsmall = (Jsmall + (w & 0xffffffffL)) % 0x7ff0000000000000L;",
        ],
    );
    stay_in_order(&[
        // Java's own addition may wrap around, or a term is negative.
        "Ismall = (Ismall + (w >>> 2)) % 0x40000002;",
        "Jsmall = (Jsmall + (l >>> 1)) % 7;",
        "Ismall = (Ismall + b) % 65521;",
        "Ismall = (Ismall + c) % (-7);",
        // The loop reads the remainder.
        "Ismall = (Ismall + c) % 7; w = Ismall;",
    ]);
}

#[test]
fn modular_sums_that_grow_exponentially_stay_in_order() {
    stay_in_order(&[
        "Ismall = (Ismall + Ismall + (b & 1)) % 1000003;",
        "Jsmall = ((Jsmall + c) % 1000003 + Jsmall) % 1000003;",
        "Ismall = (Ismall + Ismall2 + (b & 1)) % 1000003; Ismall2 = (Ismall2 + Ismall) % 1000003;",
    ]);
}

#[test]
fn a_call_ends_before_its_modular_sums_could_overflow() {
    assert!(longest_calls(ModularSum, ADLER) > 0);
    let cubic = "Ismall = (Ismall + (w >>> 2)) % 1000003; Ismall2 = (Ismall2 + Ismall) % 1000003;
        Ismall3 = (Ismall3 + Ismall2) % 1000003;";
    assert_eq!(longest_calls(ModularSum, cubic), 0);
    assert_eq!(longest_calls(ModularSum, "Jsmall = (Jsmall + (l >>> 12)) % 1000003;"), 0);
    stay_in_order(&["Jsmall = (Jsmall + (l >>> 11)) % 1000003;"]);
}

#[test]
fn a_flag_is_a_reduction_only_while_it_is_zero_or_one() {
    applies(
        FlagAsReduction,
        &[
            "Iflag = Iflag && b > 0;",
            "Iflag = Iflag || w == 5;",
            // Once the flag is set, the divisor may be zero.
            "if (Iflag == 0) Iflag = (b & 255) % (b2 & 2);",
        ],
    );
    stay_exact(&[
        "if (Iflag == 0) Iflag = b & 2;",
        "Iflag = Iflag == 0 && b > 0;",
        "if (Iflag == 0) Iflag = bTable2[Iflag] & b & 1;",
    ]);
}

#[test]
fn a_narrowing_is_deferred_only_where_low_bits_alone_matter() {
    applies(
        DeferredNarrowing,
        &[
            "B += w;",
            "S = 31 * S + b;",
            "if (b > 0) C ^= w;",
            "B += b; w = B;",
            "B = (byte) (B + b) + (byte) w;",
            "S = Math.max(S, b);",
            "Ismall = (Ismall + w) & 127;",
            "Jsmall = (Jsmall + l) & 0xffffffffffL;",
        ],
    );
    stay_in_order(&[
        "B = Math.max(B, b & 255);",
        "B = (B + b) >> 1;",
        "Ismall = (Ismall + w) & 0xfe;",
        "B += ((byte) (B + b) - B) >> 1;",
        "B = Math.max((byte) (B + b) - b, b2);",
    ]);
    stay_exact(&["if ((byte) (B + b) == B + b) B += b;", "I += (S + h != (short) (S + h)); S += h;"]);
}

#[test]
fn an_element_is_carried_only_while_nothing_else_can_change_it() {
    applies(BestElement, &["if (w > w[Ismall]) Ismall = i;", "if (f <= f[Ismall]) Ismall = i;"]);
    stay_exact(&["if (w > w[Ismall]) Ismall = i; w2 = 0;"]);
    applies(StoredElement, &["w = w[i - 1] + w;", "b = b[i - 1] ^ b2;", "b2[i - 1] = 1; b = b[i - 1] + b;"]);
    applies(StoredElement, &["if (i < first) break; l = l[i + 1] + w; i -= 1;"]);
    stay_in_order(&["w = w[i - 2] + w;"]);
    avoids(StoredElement, &["w = w[i + 1] + w;"]);
}

#[test]
fn counters_wrap_around_as_in_java() {
    applies(Induction, &["w = I; I += I2;", "l = J; J += 0x7000000000000001L;", "b = B; B += 3;"]);
}

#[test]
fn a_reduction_reads_its_variable_once() {
    applies(
        Reduction,
        &[
            "I += w; J -= w; I2 *= w | 1;",
            "if (b > 0) I &= w; J |= w; I2 ^= b;",
            "if (b > 0) I = Math.min(I, w); J = Math.max(J, l);",
            "F = Math.min(F, f); if (b > 0) D = Math.max(D, d);",
            "I = (int) ((long) I + l);",
        ],
    );
    applies(InvariantReduction, &["I |= I2; J = Math.max(J, J2); I3 += b;"]);
    stay_in_order(&["I = I * I + w;", "I = (I ^ w) + w2;", "J = (int) J + w;", "F = F * 0.5 + f;"]);
    stay_in_order(&["F += f;", "D *= d;"]);
}

#[test]
fn a_sum_of_a_running_sum_holds_through_the_longest_call() {
    applies(SumOfSum, &["I += b; I2 += I;", "J2 += 3 * J + w; J += l;", "I += w; I2 -= I; I3 += I2;"]);
    for case in ["I += b & 255; I2 += I;", "J += w; J2 += J;"] {
        assert!(longest_calls(SumOfSum, case) > 0);
    }
    avoids(SumOfSum, &["I += b; I2 += I; w = I;", "I += b; J += I;", "I += b; I2 += I * b;"]);
}

#[test]
fn a_polynomial_has_one_constant_factor() {
    applies(Polynomial, &["I = 31 * I + b;", "I = w - I;", "J = (J << 63) + l;", "J = (J + b) * 0x100000001b3L;"]);
    stay_in_order(&["I = w * I + b;", "I = 31 * I + b; w = I;"]);
}

#[test]
fn running_values_come_from_scans_and_shifts() {
    applies(
        Scan,
        &[
            "I += w; w2 = I;",
            "l2 = J; J = Math.max(J, l);",
            "I *= w; if (I == 0) break;",
            "F = Math.min(F, f); f2 = F;",
        ],
    );
    applies(PreviousValue, &["w2 = w - I; I = w;", "w2 = I2; I2 = I; I = w;", "D2 = d; d = D; D = D2;"]);
    stay_in_order(&["I3 = I; I = I2 + w; I2 = I3;"]);
}

#[test]
fn the_last_assignment_wins() {
    applies(LastCounterValue, &["if (b < 0) I = i;", "if (b < 0) J = 3L * i + J2;", "if (b < 0) F = F2;"]);
    applies(LastValue, &["if (b < 0) I = w;", "D = d;", "if (b < 0) I = i * i;"]);
}

#[test]
fn a_key_settles_ties_and_nan_as_the_branch_does() {
    for order in ["<", "<=", ">", ">="] {
        let cases = [("w", "I"), ("f", "F"), ("l", "J")]
            .map(|(x, best)| format!("if ({x} {order} {best}) {{ {best} = {x}; I2 = i; }}"));
        applies(KeyedPick, &cases.each_ref().map(String::as_str));
    }
    applies(KeyedPick, &["if (b > 0 && d > D) { D = d; I = w; }"]);
    stay_exact(&[
        "if (!(f <= F)) { F = f; I = i; }",
        "if (w > I) { I = w + 1; I2 = i; }",
        "if (w > I) { I2 = I; I = w; }",
    ]);
}

#[test]
fn an_index_that_wraps_around_runs_straight_up_to_each_wrap() {
    applies(
        CyclicCounter,
        &["w = wWide[Ismall]; Ismall = (Ismall + 1) % end;", "w = Ismall; Ismall = (Ismall + 256) % end;"],
    );
    applies(
        StraightRun,
        &[
            "wTable64[i & 63] = w;",
            "wTable64[i + Ibias & 63] += w;",
            "wTable40[i % 40] = w;",
            "wTable40[Ismall] = w; Ismall = (Ismall + 1) % 40;",
            "w = wTable512[i + I & 511];",
            "if (Ismall == 0) break; b ^= bTable64[Ismall]; Ismall = Ismall + 1 & 63;",
        ],
    );
    stay_exact(&[
        "wTable40[(i + Ibias) % 40] = w;",
        "wTable64[i & 47] = w;",
        "wTable64[i & Ismall] = w;",
        "wTable64[i & 63] = wTable64[i + 1 & 63] + wTable64[i - 1 & 63];",
        "w = I; I = (I + 1) % I2;",
        "w = I; I = I + 1 & I2;",
    ]);
}
