//! Loops written by hand, for the tests that each of the compiler's crates has of its own rules.
//!
//! A case is the body of a loop in which `i` counts up to `end`. One that changes `i` itself is the whole loop.
//!
//! | Name | Stands for |
//! |---|---|
//! | `b c h w l f d z` | An array of `byte`, `char`, `short`, `int`, `long`, `float`, `double` or `boolean`. Without an index, its element `i` |
//! | `wWide`, `wTable16` | An array that is four times as long, and one of that length |
//! | `cString`, `cBuilder`, `wBuffer`, `wView`, `wUnsafe` | Elements that are reached through the JDK |
//! | `B C S I J F D` | A variable of the type with that descriptor, which starts as anything |
//! | `Ismall`, `Iflag`, `Istep`, `Ibias` | One that usually starts from 0 to 64, as 0 or 1, as 1, 2 or 4, or as what takes `i` to the ends of `int` |
//! | `j k m`, `Dacc` | In a nest: the inner counters, and a variable that is set before it is read |
//! | `Dcell` | The same as `Dacc`, kept in a small array that each iteration makes |
//! | `passes`, `pitch` | An inner loop's trip, and the length of a row in a flat array |
//! | `dBig`, `dBigBuffer`, `dBigUnsafe`, `dRow` | Elements that are enough for a nest, and a row, which `pick dRow[i];` takes from an array of arrays |
//! | `dBigOverlapping` | A buffer that is indexed by bytes, so that neighbours overlap |
//!
//! A digit at the end of a name makes it another of the same kind.

use hotstub_ir::{Rule, Rules};

use crate::check::{Conditions, Outcome, check_against};
use crate::language::parse::{Names, Parser};
use crate::language::{Expression, Form, Holder, Loop, Role, Sequence, Size, Type, Variable};
use crate::machine::{Arenas, ISAS};

/// Each gives other samples, and so other speculation.
const SEEDS: u64 = 3;
/// A seed also draws the candidate, and a rule may be in only one.
const SEEDS_FOR_EVERY_RANK: u64 = 12;
const CALLS: usize = 24;

/// Enough for some long call to have all its elements at the end of their range.
const SEEDS_FOR_LONGEST_CALLS: u64 = 8;

struct Declarations {
    written: Loop,
    names: Vec<(String, Form)>,
}

impl Declarations {
    fn variable(&mut self, ty: Type, role: Role) -> Form {
        self.written.variables.push(Variable { ty, role, is_field: false, is_in_cell: false });
        Form::Variable(self.written.variables.len() - 1)
    }

    fn declare(&mut self, name: &str) -> Form {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let (letter, kind) = stem.split_at(1);
        if let Some(ty) = Type::from_descriptor(letter) {
            let roles = [
                ("acc", Role::Temporary),
                ("cell", Role::Temporary),
                ("", Role::Number),
                ("small", Role::Offset),
                ("flag", Role::Flag),
                ("step", Role::Step),
                ("bias", Role::Bias),
            ];
            let (_, role) = roles.into_iter().find(|&(known, _)| known == kind).expect("a kind of variable");
            self.written.variables.push(Variable { ty, role, is_field: false, is_in_cell: kind == "cell" });
            return Form::Variable(self.written.variables.len() - 1);
        }
        let (holder, size) = match (name, kind) {
            ("first", _) => return self.variable(Type::Int, Role::First),
            ("end", _) => return self.variable(Type::Int, Role::End),
            ("j" | "k" | "m", _) => return self.variable(Type::Int, Role::Temporary),
            ("passes" | "passes2", _) => return self.variable(Type::Int, Role::Passes),
            ("pitch", _) => return self.variable(Type::Int, Role::Pitch),
            (_, "Big") => (Holder::Array, Size::Ample),
            (_, "BigBuffer") => (Holder::Buffer { overlaps: false }, Size::Ample),
            (_, "BigOverlapping") => (Holder::Buffer { overlaps: true }, Size::Ample),
            (_, "BigUnsafe") => (Holder::Unsafe, Size::Ample),
            (_, "Row") => (Holder::Row, Size::Table(1)),
            (_, "") => (Holder::Array, Size::PerIndex(1)),
            (_, "Wide") => (Holder::Array, Size::PerIndex(4)),
            (_, "Table") => (Holder::Array, Size::Table(name[stem.len()..].parse().expect("a length"))),
            (_, "String") => (Holder::String, Size::PerIndex(1)),
            (_, "Builder") => (Holder::StringBuilder, Size::PerIndex(1)),
            (_, "Buffer") => (Holder::Buffer { overlaps: false }, Size::PerIndex(1)),
            (_, "View") => (Holder::View, Size::PerIndex(1)),
            (_, "Unsafe") => (Holder::Unsafe, Size::PerIndex(1)),
            _ => panic!("no case may use the name `{name}`"),
        };
        let element = Type::ALL["zbchwlfd".find(letter).expect("a type of element")];
        self.written.sequences.push(Sequence { element, holder, size });
        Form::Load(self.written.sequences.len() - 1)
    }
}

impl Names for Declarations {
    fn expression(&mut self, name: &str, index: Option<Expression>) -> Expression {
        let known = self.names.iter().find(|(known, _)| known == name).map(|&(_, form)| form);
        let form = known.unwrap_or_else(|| {
            let form = self.declare(name);
            self.names.push((name.into(), form));
            form
        });
        match form {
            Form::Load(_) => form.of([index.unwrap_or_else(|| self.expression("i", None))]),
            _ => form.of([]),
        }
    }
}

fn parse(case: &str) -> Loop {
    let (goes_up, goes_down) = (case.contains("i +="), case.contains("i -="));
    let text = if goes_up || goes_down { case.to_owned() } else { format!("if (i >= end) break; {case} i += 1;") };
    let mut declarations = Declarations { written: Loop::default(), names: Vec::new() };
    let counter = declarations.variable(Type::Int, if goes_down { Role::Last } else { Role::First });
    declarations.names.push(("i".into(), counter));
    declarations.written.body = Parser::new(&text, &mut declarations).statements();
    declarations.written.add_casts();
    declarations.written
}

#[derive(Default)]
struct Seen {
    /// Of stubs that ran and agreed with the oracle.
    ran: Rules,
    has_stub: bool,
    has_run_without_tail: bool,
    longest_calls: u64,
    rejections: Vec<&'static str>,
}

fn run(case: &str, seeds: u64, calls: usize, longest_call_every: u32) -> Seen {
    let (source, mut arenas, mut seen) = (parse(case), Arenas::default(), Seen::default());
    for (seed, isa) in (0..seeds).flat_map(|seed| [(2 * seed, ISAS[0]), (2 * seed + 1, ISAS[1])]) {
        match check_against(&source, &source, Conditions { isa, seed, longest_call_every }, calls, &mut arenas) {
            Outcome::Failed(difference) => panic!("{case}\n{isa:?}, seed {seed}: {difference}"),
            Outcome::Rejected(name) => seen.rejections.push(name),
            Outcome::Idle => seen.has_stub = true,
            Outcome::Agreed(agreement) => {
                (seen.ran, seen.has_stub) = (seen.ran | agreement.rules, true);
                let has_tail = [Rule::SerialVariable, Rule::SerialStore].iter().any(|&it| agreement.rules.contains(it));
                seen.has_run_without_tail |= !has_tail && !agreement.rules.contains(Rule::Reordered);
                seen.longest_calls += agreement.longest_calls;
            }
        }
    }
    seen
}

/// Fails on a stub that differs from the oracle, and lists the cases of which `holds` is false.
fn assert_each(cases: &[&str], claim: String, holds: impl Fn(&Seen) -> bool) {
    assert_with_seeds(cases, SEEDS, claim, holds);
}

fn assert_with_seeds(cases: &[&str], seeds: u64, claim: String, holds: impl Fn(&Seen) -> bool) {
    let seen = cases.iter().map(|case| (case, run(case, seeds, CALLS, u32::MAX)));
    let others = seen.filter(|(_, seen)| !holds(seen));
    let others: String =
        others.map(|(case, seen)| format!("\n{case}\n  {:?} {:?}", seen.rejections, seen.ran)).collect();
    assert!(others.is_empty(), "these must {claim}:{others}");
}

/// Each case has stubs that the rule helped to make, which run and agree with the oracle.
pub fn applies(rule: Rule, cases: &[&str]) {
    let others = cases.iter().copied().filter(|case| !rules_that_ran(case).contains(rule));
    assert_with_seeds(&Vec::from_iter(others), SEEDS_FOR_EVERY_RANK, format!("run with {rule:?}"), |seen| {
        seen.ran.contains(rule)
    });
}

/// Near misses. Each has stubs that agree with the oracle, and the rule had no part in them.
pub fn avoids(rule: Rule, cases: &[&str]) {
    assert_each(cases, format!("run without {rule:?}"), |seen| {
        seen.ran != Rules::default() && !seen.ran.contains(rule)
    });
}

/// Of the stubs that the case gets, all of which agree with the oracle.
pub fn rules_that_ran(case: &str) -> Rules {
    run(case, SEEDS, CALLS, u32::MAX).ran
}

/// Near misses that have no other way to compile. `reason` is the rejection's name.
pub fn rejects(reason: &str, cases: &[&str]) {
    assert_each(cases, format!("be rejected as {reason}"), |seen| {
        !seen.has_stub && seen.rejections.iter().all(|&name| name == reason)
    });
}

/// Near misses that lanes cannot do. Each gets only stubs with a tail or in another order, or none if lanes would have nothing left to do.
pub fn stay_in_order(cases: &[&str]) {
    const OBSTACLES: [&str; 5] = ["recurrence", "ordered-float", "scattered-store", "gapped-store", "dependence"];
    assert_each(cases, "stay in order".to_owned(), |seen| {
        !seen.has_run_without_tail && seen.rejections.iter().all(|name| OBSTACLES.contains(name))
    });
}

/// Near misses whose rare path may be cut off. Whatever stubs they get agree with the oracle.
pub fn stay_exact(cases: &[&str]) {
    assert_each(cases, "get a hook".to_owned(), |seen| seen.has_stub || seen.rejections.contains(&"recurrence"));
}

/// As [`applies`], in calls that are offered as many iterations as a call can have. Returns how many ran them all.
pub fn longest_calls(rule: Rule, case: &str) -> u64 {
    let seen = run(case, SEEDS_FOR_LONGEST_CALLS, 1, 1);
    assert!(seen.ran.contains(rule), "{case} must run with {rule:?}: {:?}", seen.rejections);
    seen.longest_calls
}
