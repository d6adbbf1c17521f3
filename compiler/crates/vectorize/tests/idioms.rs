//! The rules for operators, exits and memory. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids, stay_in_order};
use hotstub_ir::Rule::{self, *};

fn divides(rule: Rule, dividend: &str, divisors: &[&str]) {
    for divisor in divisors {
        applies(rule, &[&format!("l2 = {dividend} / ({divisor}); l3 = {dividend} % ({divisor});")]);
    }
}

#[test]
fn division_rounds_towards_zero_for_every_dividend() {
    divides(PowerOfTwoDivision, "w", &["2", "-1", "-8", "0x40000000", "0x80000000"]);
    divides(PowerOfTwoDivision, "l", &["2", "-1", "0x8000000000000000L"]);
    divides(ReciprocalDivision, "w", &["3", "7", "-7", "0x40000001", "0x7fffffff", "-0x7fffffff", "I"]);
    divides(ReciprocalDivision, "(long) h", &["10"]);
    divides(DivisionInDoubles, "w", &["w2", "b | 1"]);
    // As an `int`, `MIN_VALUE / -1` would wrap around.
    applies(LaneByLane, &["l = (long) w / (b | 1);", "l2 = l / 10;"]);
}

#[test]
fn a_floating_point_remainder_is_not_rounded() {
    applies(
        FloatRemainder,
        &[
            "f3 = f % f2;",
            "d3 = d % d2;",
            "d2 = d % 0.1; d3 = 0.3 % (d + 0.1);",
            // The quotient is just under an integer, and just under the greatest that is allowed.
            "d = (w * 0.1) % 0.1; f = (float) (8388600 + (w & 15)) % (float) 1;",
            "Dacc = 0; for (j = 0; j < passes; j += 1;) Dacc = (Dacc + dBig[i + j]) % 7.5; dBig3[i] = Dacc % 3;",
        ],
    );
}

#[test]
fn a_counter_is_divided_without_a_sign_only_while_it_has_none() {
    applies(
        CounterDivision,
        &["w = (i - Ismall) % 4;", "w = (I + i) / 8;", "w = (end - 20 - i) % 16;", "w[i - Ibias] = i / 2;"],
    );
    avoids(CounterDivision, &["w = i % (-4);", "w = i % 3;"]);
}

#[test]
fn a_quotient_that_divides_the_step_is_a_counter() {
    let halved = ["if (i >= end) break; b[i / 2] = b2; i += 2;", "w = (Ismall + 6 * i) / 3;", "w = (I + 4 * i) >>> 2;"];
    applies(QuotientAsCounter, &halved);
    applies(QuotientAsCounter, &["w = 2 * (end - 20 - i) >> 1;", "w[i - Ibias] = 2 * i / 2;"]);
    avoids(QuotientAsCounter, &["w = 2 * i / 4;", "w = 2 * i / (-2);", "w = 3 * i >> 1;"]);
}

#[test]
fn casts_saturate_and_shifts_mask_their_counts() {
    applies(
        ContiguousStore,
        &["w = (int) f; w2 = (int) d;", "b = (byte) f; c = (char) d;", "l = (long) f; l2 = (long) d;"],
    );
    applies(
        MaskedShiftCount,
        &["w2 = w << b; w3 = w >> b; w4 = w >>> b;", "l2 = l >> w; l3 = l << w;", "w2 = w >> (b & 63);"],
    );
    avoids(MaskedShiftCount, &["w2 = w >> (b & 31); l2 = l >> (b & 63);"]);
}

#[test]
fn sampled_values_are_guarded() {
    applies(SampledOperand, &["w2 = w >> I;", "I2 = I2 * I + b;"]);
    applies(SampledStep, &["if (i >= end) break; I += w; i += Istep;"]);
    applies(NarrowedInvariant, &["if (b == Ismall) break;", "c2 = Math.min(c, Ismall);"]);
    avoids(NarrowedInvariant, &["if (w == Ismall) break;"]);
}

#[test]
fn an_exit_becomes_a_bound_only_where_the_counter_cannot_wrap_around() {
    applies(
        OrderAsBound,
        &[
            "if (i > end) break; I += w[i - Ibias]; i += 1;",
            "if (i + 3 >= end) break; I += w[i - Ibias]; i += 2;",
            "if (i < first) break; I += w[i - Ibias]; i -= 1;",
            "if ((long) i + Ismall >= end) break; I += w[i - Ibias]; i += 1;",
            "if (J >= J2) break; J += 1; I += b;",
            "if (I >= I2) break; I += 0x10000; I2 -= 1; I3 += b;",
        ],
    );
    applies(InequalityAsBound, &["if (i == end) break; I += w; i += 2;", "if (i == first) break; I += w; i -= 1;"]);
    avoids(InequalityAsBound, &["if (i + I == i + I2) break; I3 += b;"]);
    applies(RangeAsBound, &["I += b + Objects.checkIndex(end - i - Ismall, end);"]);
    applies(RangeCheckOnAllPaths, &["if (b > 0) I += Objects.checkIndex(i + Ismall, end);"]);
    applies(ExitAsGuard, &["if (Ismall > 32) break; I += b;"]);
}

#[test]
fn loads_stay_within_their_arrays() {
    applies(ContiguousLoad, &["I += b[i + 1] + l[i - 1]; i += 1;", "I += h[end - i];"]);
    applies(
        StridedLoad,
        &["I += bWide[3 * i + 2]; i += 1;", "J += lWide[4 * i + 3]; i += 1;", "if (i >= end) break; I += l; i += 8;"],
    );
    applies(
        GatherLoad,
        &[
            "if (i >= end) break; I += l; i += 9; I2 += b[I3 & 0]; I4 += w[J]; J += 1;",
            "I += b2[b];",
            "if (b > 0) J += l[w];",
        ],
    );
    applies(TableLoad, &["w = wTable256[b & 255];", "w = bTable100[b];", "if (b > 0) w = hTable10[b & 15];"]);
    avoids(TableLoad, &["w = wTable257[c % 257];"]);
}

#[test]
fn stores_write_only_what_java_would() {
    applies(ContiguousStore, &["z = b;", "if (i < first) break; h = w; i -= 1;"]);
    applies(ConditionalStore, &["if (w > 0) b = w;", "if (i < first) break; if (b > 0) l = b; i -= 1;"]);
    applies(InterleavedStores, &["bWide[3 * i + 2] = w; bWide[3 * i] = w >> 8; bWide[3 * i + 1] = i;"]);
    applies(
        CompressStore,
        &["if (w > 40) { w2[Ismall] = w; Ismall += 1; }", "if (b > 40) { b[Ismall] = b; Ismall += 1; }"],
    );
    stay_in_order(&["bWide[2 * i] = w;", "bWide[3 * i] = w; bWide[3 * i + 1] = w;"]);
    stay_in_order(&["w[b & 31] += 1;", "w[Ismall] = b; Ismall += b & 3;"]);
}

#[test]
fn a_call_ends_before_a_load_could_meet_a_store() {
    applies(
        DependenceBound,
        &[
            "w[i + Ismall] = w * 3;",
            "w[i + 32] = w * 3;",
            "w = w2[i + 1] + 1; I += w3[i - 1];",
            "w = w2[end - i] + 1;",
            "b = b2[b & 31] + 1;",
            "w = w2[Ismall] + 1;",
            "lBuffer = bBuffer + 1;",
        ],
    );
    stay_in_order(&["w[i + 31] = w * 3;", "w = b; w[i + 1] = b2;"]);
    avoids(DependenceBound, &["w = f;"]);
}

#[test]
fn many_accesses_share_one_guard_that_their_arrays_differ() {
    applies(DistinctArrays, &["wWide[2 * i] = w[i] + w[i + 1]; wWide[2 * i + 1] = w[i + 2] - w[i + 3];"]);
    avoids(DistinctArrays, &["w = w2;", "w = w[i + 1] + w[i + 2] + w[i + 3] + w[i + 4]; f = f[i + 1];"]);
}

#[test]
fn routines_take_whole_blocks_or_run_in_the_tail() {
    applies(
        BatchedRoutine,
        &["d = Math.exp(d2);", "f = (float) Math.log(f2);", "b = (byte) Math.pow(d, D);", "D += Math.sin(d);"],
    );
    applies(ScalarRoutine, &["D = Math.exp(D + d * d2);"]);
    applies(PowerAsSquare, &["d = Math.pow(d2, 2);", "d = Math.pow(d2, (Istep + 4) / 5 + 1);"]);
    applies(PowerAsRoot, &["d = Math.pow(d2, 0.5);"]);
    applies(HarmlessArguments, &["if (d > 0) d2 = Math.log(d);", "d = w > 0 ? Math.pow(d2, d3) : Math.exp(d2);"]);
}
