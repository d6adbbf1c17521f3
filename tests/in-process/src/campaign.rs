//! Checks many loops, on several threads. They come in families: a generated loop, and a line of mutants of it.
//! A family depends only on the seed and its number.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use hotstub_compiler::Isa;
use hotstub_ir::Rule;

use crate::check::{Conditions, Outcome, check};
use crate::generator::{generate, generate_nest, mutate, one_in};
use crate::language::Loop;
use crate::machine::{Arenas, ISAS, crash};
use crate::shrink::shrink;

const MUTANTS: usize = 3;
const NEST_EVERY: u64 = 10;
/// If fewer families than one in this many give a loop that counts, something is broken, and waiting would not help.
const FAMILIES_PER_LOOP: u64 = 4;

/// They are about instructions that NEON lacks.
const X86_RULES: [Rule; 3] = [Rule::ShortMultiply, Rule::PartialBlock, Rule::MaskedMemory];

pub struct Campaign {
    pub seed: u64,
    /// One loop in so many also gets a call of the greatest length.
    pub longest_call_every: u32,
    /// Whether all loops are nests, and count only if their kernels are.
    pub only_nests: bool,
}

pub struct Failure {
    seed: u64,
    family: u64,
    isa: Isa,
    shrunk: Loop,
    difference: String,
}

/// A loop counts if it compiled, its kernel made progress, and no earlier one had its bytecode and instruction set.
#[derive(Default)]
pub struct Tally {
    pub failures: Vec<Failure>,
    counted: HashSet<u64>,
    on_richer_isa: u64,
    emulated: u64,
    mutants: u64,
    nests: u64,
    repeats: u64,
    idle: u64,
    calls: u64,
    iterations: u64,
    longest_calls: u64,
    firings: BTreeMap<Rule, u64>,
    rejections: BTreeMap<&'static str, u64>,
}

impl Campaign {
    /// Goes on until that many loops count or that many have failed.
    pub fn run(&self, loops: u64, most_failures: usize, threads: usize) -> Tally {
        crash::report_faults();
        let (next, tally) = (AtomicU64::new(0), Mutex::new(Tally::default()));
        let locked = || tally.lock().expect("no thread panicked");
        let is_done = |tally: &Tally| tally.loops() >= loops || tally.failures.len() >= most_failures;
        let work = || {
            let mut arenas = Arenas::default();
            let families = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for family in families.take_while(|&family| family < FAMILIES_PER_LOOP * loops && !is_done(&locked())) {
                self.check_family(family, &mut arenas, &mut |_, _| {}, &tally);
            }
        };
        std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
        tally.into_inner().expect("no thread panicked")
    }

    /// Shows each loop of one family before it runs.
    pub fn replay(&self, family: u64) -> Tally {
        let tally = Mutex::default();
        self.check_family(family, &mut Arenas::default(), &mut |source, isa| println!("{isa:?}: {source}"), &tally);
        tally.into_inner().expect("no thread panicked")
    }

    fn check_family(&self, family: u64, arenas: &mut Arenas, show: &mut dyn FnMut(&Loop, Isa), tally: &Mutex<Tally>) {
        crash::blame(self.seed, family);
        let random = &mut Rng::with_seed(Rng::with_seed(self.seed).u64(..).wrapping_add(family)).fork();
        let mut parent: Option<Loop> = None;
        for _ in 0..=MUTANTS {
            let source = if let Some(parent) = &parent {
                mutate(parent, random)
            } else if self.only_nests || family.is_multiple_of(NEST_EVERY) {
                generate_nest(random)
            } else {
                generate(random)
            };
            // An emulated nest takes five times as long.
            let isa = ISAS[usize::from(one_in(random, if source.is_nest() { 6 } else { 2 }))];
            let conditions = Conditions { isa, seed: random.u64(..), longest_call_every: self.longest_call_every };
            show(&source, isa);
            let outcome = check(&source, conditions, arenas);
            if let Outcome::Failed(mut difference) = outcome {
                let shrunk = shrink(source, |smaller| match check(smaller, conditions, arenas) {
                    Outcome::Failed(text) => {
                        difference = text;
                        true
                    }
                    _ => false,
                });
                let failure = Failure { seed: self.seed, family, isa, shrunk, difference };
                return tally.lock().expect("no thread panicked").failures.push(failure);
            }
            let outcome = match outcome {
                Outcome::Agreed(agreement) if self.only_nests && !agreement.is_nest => Outcome::Rejected("no-nest"),
                outcome => outcome,
            };
            tally.lock().expect("no thread panicked").add(&outcome, parent.is_some());
            match outcome {
                Outcome::Agreed(_) => parent = Some(source),
                _ if parent.is_none() => return,
                _ => {}
            }
        }
    }
}

impl Tally {
    pub fn loops(&self) -> u64 {
        self.counted.len() as u64
    }

    /// For each rule of this processor's kernels, how many of the loops it had a part in. The rarest comes first.
    pub fn firings(&self) -> Vec<(u64, Rule)> {
        let rules = Rule::ALL.iter().filter(|rule| ISAS[0].is_x86() || !X86_RULES.contains(rule));
        let mut firings: Vec<_> = rules.map(|rule| (*self.firings.get(rule).unwrap_or(&0), *rule)).collect();
        firings.sort();
        firings
    }

    pub fn rejections(&self) -> &BTreeMap<&'static str, u64> {
        &self.rejections
    }

    fn add(&mut self, outcome: &Outcome, is_mutant: bool) {
        match outcome {
            Outcome::Rejected(reason) => *self.rejections.entry(reason).or_default() += 1,
            Outcome::Idle => self.idle += 1,
            Outcome::Agreed(agreement) if self.counted.insert(agreement.fingerprint) => {
                self.on_richer_isa += u64::from(agreement.isa == ISAS[1]);
                self.nests += u64::from(agreement.is_nest);
                self.emulated += u64::from(agreement.is_emulated);
                self.mutants += u64::from(is_mutant);
                self.calls += agreement.calls;
                self.iterations += agreement.iterations;
                self.longest_calls += agreement.longest_calls;
                agreement.rules.iter().for_each(|rule| *self.firings.entry(rule).or_default() += 1);
            }
            Outcome::Agreed(_) => self.repeats += 1,
            Outcome::Failed(_) => unreachable!("a failure is shrunk first"),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { on_richer_isa, emulated, mutants, nests, repeats, idle, calls, iterations, longest_calls, .. } =
            self;
        let (loops, rejected) = (self.loops(), self.rejections.values().sum::<u64>());
        writeln!(
            out,
            "{loops} different loops ran: {} on {}, {on_richer_isa} on {} ({emulated} of them emulated), {mutants} mutants, {nests} nests",
            loops - on_richer_isa,
            ISAS[0].name(),
            ISAS[1].name(),
        )?;
        writeln!(
            out,
            "{calls} calls made progress: {iterations} iterations, {longest_calls} calls of the greatest length"
        )?;
        write!(out, "not counted: {rejected} rejected, {idle} idle, {repeats} repeats")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { seed, family, isa, shrunk, difference } = self;
        writeln!(out, "--seed {seed} --family {family}, on {isa:?}:\n{shrunk}{difference}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tests are built with the compiler's assertions, which the longer runs of the example lack.
    #[test]
    fn generated_and_mutated_loops_trip_no_assertion() {
        let tally = Campaign { seed: 7, longest_call_every: 400, only_nests: false }.run(400, 1, 2);
        assert!(tally.failures.is_empty(), "{}", tally.failures[0]);
        assert!(tally.loops() >= 400 && tally.mutants >= 100 && tally.nests >= 10, "{tally}");
    }
}
