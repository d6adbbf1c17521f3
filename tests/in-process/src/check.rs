//! Compiles one loop, and compares a few calls of its stub with the oracle.

use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use hotstub_compiler::{Isa, Linkage, Rank, Rejection, Samples, Stub, Target, compile_ranked, loop_site};
use hotstub_hook::HookPlan;
use hotstub_ir::{Bits, Op, Rule, Rules};
use hotstub_program::{OfflineProgram, Program};

use crate::bytecode::{self, Local};
use crate::draw::Occasion;
use crate::generator::{numbers, one_in, pick};
use crate::inputs::{Inputs, Memory};
use crate::jdk;
use crate::language::{Holder, Loop, Type, Value};
use crate::machine::{self, Arenas, Emulator, Kernel, Objects};
use crate::oracle::{self, Stop};

/// The first is the one that the compiler saw.
const CALLS: usize = 7;

/// One call in so many interprets the vector IR in place of the kernel, unless it is a long one.
const INTERPRETED_EVERY: u32 = 14;

/// The rules whose bounds depend on the length of a call. Their stubs get the longest calls more often.
const LENGTH_DEPENDENT: [Rule; 3] = [Rule::ModularSum, Rule::SumOfSum, Rule::SumWeightedByIteration];

/// Outer iterations that are mostly more than a call can afford.
const LONG_NEST: usize = 4000;

/// A processor with AVX-512 still emulates one such kernel in so many, which keeps the emulator right.
const EMULATED_EVERY: u64 = 16;

/// With the loop, this decides all that a check does.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub isa: Isa,
    pub seed: u64,
    /// One loop in so many also gets a call of the greatest length.
    pub longest_call_every: u32,
}

pub enum Outcome {
    Rejected(&'static str),
    /// It compiled, but made no progress that could be compared.
    Idle,
    Agreed(Agreement),
    Failed(String),
}

pub struct Agreement {
    pub rules: Rules,
    pub isa: Isa,
    /// Whether the kernel has inner loops.
    pub is_nest: bool,
    /// Tells this loop and instruction set from others.
    pub fingerprint: u64,
    pub is_emulated: bool,
    pub calls: u64,
    pub iterations: u64,
    /// Those that ran as many iterations as a call can.
    pub longest_calls: u64,
}

struct Compiled {
    program: OfflineProgram,
    inputs: Vec<Local>,
    outputs: Vec<Local>,
    stub: Stub,
    fingerprint: u64,
}

pub fn check(source: &Loop, conditions: Conditions, arenas: &mut Arenas) -> Outcome {
    check_against(source, source, conditions, CALLS, arenas)
}

/// The stub is that of `source`, and the oracle runs `reference`.
pub fn check_against(
    source: &Loop,
    reference: &Loop,
    conditions: Conditions,
    calls: usize,
    arenas: &mut Arenas,
) -> Outcome {
    let random = &mut Rng::with_seed(conditions.seed);
    let habit = random.u64(..);
    let sample = Inputs::draw(source, Occasion::Ordinary, habit, random);
    let compiled = catch_unwind(AssertUnwindSafe(|| build(source, &sample, conditions.isa, arenas, random)));
    let compiled = match compiled.unwrap_or_else(|_| Err(Outcome::Failed("the compiler panicked".into()))) {
        Ok(compiled) => compiled,
        Err(outcome) => return outcome,
    };
    let Stub { rules, entry, kernel: bytes, code_length, isa, lanes, .. } = &compiled.stub;
    let is_emulated =
        *isa == Isa::Avx512 && (Isa::detect() != Some(Isa::Avx512) || conditions.seed % EMULATED_EVERY == 1);
    let address = arenas.install(bytes);
    let kernel = if is_emulated {
        Kernel::Emulated(Emulator::new(&bytes[..*code_length], address))
    } else {
        Kernel::Native(address)
    };

    let depends_on_length = LENGTH_DEPENDENT.iter().any(|&rule| rules.contains(rule));
    let is_long = one_in(random, conditions.longest_call_every.div_ceil(if depends_on_length { 16 } else { 1 }));
    let longest =
        is_long.then_some(Occasion::Long(if source.is_nest() { LONG_NEST } else { entry.max_iterations as usize }));
    let occasions = std::iter::repeat_n(Occasion::Any, calls - 1).chain(longest);
    let mut agreement = Agreement {
        rules: *rules,
        isa: *isa,
        is_nest: entry.pauses && source.is_nest(),
        fingerprint: compiled.fingerprint,
        is_emulated,
        calls: 0,
        iterations: 0,
        longest_calls: 0,
    };
    for occasion in [None].into_iter().chain(occasions.map(Some)) {
        let inputs = occasion.map_or_else(|| sample.clone(), |occasion| Inputs::draw(source, occasion, habit, random));
        let is_interpreted = !matches!(occasion, Some(Occasion::Long(_))) && one_in(random, INTERPRETED_EVERY);
        let interpreted = is_interpreted.then(|| Kernel::Interpreted(Box::new(lanes.clone())));
        match compare(reference, &compiled, interpreted.as_ref().unwrap_or(&kernel), &inputs, arenas, random) {
            Ok(_) if interpreted.is_some() => {}
            Err(difference) if interpreted.is_some() => {
                return Outcome::Failed(format!("in the vector IR, {difference}\n{inputs}\n{rules:?}\n{lanes}"));
            }
            Ok((progress, has_paused)) => {
                agreement.calls += u64::from(progress > 0);
                agreement.iterations += u64::from(progress);
                agreement.longest_calls += u64::from(progress == entry.max_iterations || has_paused);
            }
            Err(difference) => return Outcome::Failed(format!("{difference}\n{inputs}\n{rules:?}\n{lanes}")),
        }
    }
    if agreement.calls > 0 { Outcome::Agreed(agreement) } else { Outcome::Idle }
}

fn objects<'a>(
    source: &Loop,
    program: &OfflineProgram,
    inputs: &'a Inputs,
    arenas: &'a mut Arenas,
    random: &mut Rng,
) -> Objects<'a> {
    let arenas =
        arenas.load(inputs.memories.iter().map(|memory| (machine::header(inputs, memory), &memory.bytes[..])), random);
    Objects::new(source, program, inputs, arenas)
}

fn arguments(locals: &[Local], objects: &Objects) -> Vec<Bits> {
    locals.iter().map(|&local| objects.local(local)).collect()
}

fn build(source: &Loop, sample: &Inputs, isa: Isa, arenas: &mut Arenas, random: &mut Rng) -> Result<Compiled, Outcome> {
    let file = bytecode::class_file(source).expect("a class file");
    let plan = HookPlan::of(&file).expect("a well-formed class");
    let site = plan.loops().first().ok_or(Outcome::Rejected("no-loop"))?.site();
    let site = site.map_err(|skip| Outcome::Rejected(skip.name()))?;
    if site.header != 0 {
        // An inner loop never ends, so the outer one does not repeat.
        return Err(Outcome::Rejected("no-loop"));
    }

    let uses_jdk = source.sequences.iter().any(|sequence| !matches!(sequence.holder, Holder::Array | Holder::Row));
    let mut files = if uses_jdk { jdk::CLASS_FILES.clone() } else { Default::default() };
    files.insert(bytecode::CLASS.into(), file.clone());
    let mut program = OfflineProgram::new(files);
    program.routines = machine::routine;
    let id = program.id(bytecode::CLASS);
    let class = program.class(id).expect("a well-formed class");
    let site = loop_site(id, &class.methods[0].code.as_ref().expect("the loop's method").bytes, site);

    let locals = bytecode::locals(source);
    let inputs: Vec<Local> = site.inputs.iter().map(|&(slot, _)| locals[usize::from(slot)]).collect();
    let outputs = site.outputs.iter().map(|&slot| locals[usize::from(slot)]).collect();
    let heap = objects(source, &program, sample, arenas, random);
    let samples = Samples { heap: &heap, inputs: &[arguments(&inputs, &heap)], speculate: !one_in(random, 4) };
    let target = Target { isa, linkage: Linkage::Foreign, jdk: 25, eager: true };
    let rank = Rank::Nth(pick(random, &[0, 0, 0, 1, 1, 2, 3]));
    let compile =
        |trace: &mut dyn FnMut(&str, &dyn Display)| compile_ranked(&site, &program, Some(samples), target, rank, trace);
    let stub = compile(&mut |_, _| {}).map_err(|rejection| match rejection {
        Rejection::Internal { .. } | Rejection::Malformed { .. } => {
            let mut stages = Vec::new();
            _ = compile(&mut |stage, text| stages.push(format!("{stage}:\n{text}")));
            Outcome::Failed(format!("{rejection}\n{}", stages.concat()))
        }
        _ => Outcome::Rejected(rejection.name()),
    })?;
    let mut hasher = DefaultHasher::new();
    (&file, isa).hash(&mut hasher);
    Ok(Compiled { program, inputs, outputs, stub, fingerprint: hasher.finish() })
}

/// How many iterations were compared and whether the kernel paused, or what differs.
fn compare(
    source: &Loop,
    compiled: &Compiled,
    kernel: &Kernel,
    inputs: &Inputs,
    arenas: &mut Arenas,
    random: &mut Rng,
) -> Result<(u32, bool), String> {
    let (entry, objects) = (&compiled.stub.entry, objects(source, &compiled.program, inputs, arenas, random));
    let Some(returned) = machine::call(entry, kernel, &objects, &arguments(&compiled.inputs, &objects)) else {
        return Ok((0, false));
    };
    let (progress, mut expected, mut variables) = (returned.progress, inputs.clone(), inputs.variables.clone());
    if progress > returned.count {
        return Err(format!("the kernel ran {progress} iterations, and was allowed {}", returned.count));
    }
    match oracle::run(source, &mut expected, returned.java_iterations) {
        Ok(()) => {}
        Err((_, Stop::Unspecified)) => return Ok((0, false)),
        Err((iteration, stop)) => {
            return Err(format!("the stub ran {progress} iterations, but number {iteration} {stop:?}"));
        }
    }

    let mut is_handed_back = vec![false; variables.len()];
    if progress > 0 {
        let locals =
            compiled.outputs.iter().map(|&local| if let Local::Variable(number) = local { Some(number) } else { None });
        let fields = entry.writes.iter().filter_map(|write| match entry.graph.op(write.old) {
            Op::Field(_, field) => Some(bytecode::variable_of_field(&entry.graph.field(field).name)),
            _ => None,
        });
        for (number, bits) in locals.chain(fields).zip(returned.values.ok_or("an output has no value")?) {
            let number = number.ok_or("the stub writes something that is no variable")?;
            (variables[number], is_handed_back[number]) = (Value::from_bits(variables[number].ty(), bits), true);
        }
    }
    for (number, (found, wanted)) in variables.iter().zip(&expected.variables).enumerate() {
        if found != wanted && (is_handed_back[number] || oracle::is_live(source, number)) {
            return Err(format!("v{number} is {found} and not {wanted} after {progress} iterations"));
        }
    }
    for (number, (arena, wanted)) in objects.arenas.iter().zip(&expected.memories).enumerate() {
        if let Some(difference) = first_difference(arena.bytes(), wanted) {
            return Err(format!("in memory {number}, {difference} after {progress} iterations"));
        }
        if !arena.margin_is_untouched() || arena.header() != machine::header(inputs, wanted) {
            return Err(format!("the kernel wrote beside memory {number}"));
        }
    }
    Ok((progress, returned.has_paused))
}

fn first_difference(found: &[u8], wanted: &Memory) -> Option<String> {
    if found == wanted.bytes {
        return None;
    }
    let ty = wanted.element.unwrap_or(Type::Byte);
    let value = |bytes: &[u8]| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        if numbers::is_real(ty) { Value::from_bits(ty, bits) } else { Value::long(bits) }
    };
    let [found, wanted] = [found, &wanted.bytes].map(|bytes| bytes.chunks(ty.size() as usize).map(value));
    let (index, (found, wanted)) = found.zip(wanted).enumerate().find(|(_, (found, wanted))| found != wanted)?;
    Some(format!("element {index} is {found} and not {wanted}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::around;

    /// For each of some seeds, what comes of running the stub of one statement against the other.
    fn outcomes(compiled: &'static str, interpreted: &'static str) -> impl Iterator<Item = Outcome> {
        let mut arenas = Arenas::default();
        (0..12).map(move |seed| {
            let [source, reference] = [compiled, interpreted].map(|text| around(&[text], &mut Rng::with_seed(seed)));
            check_against(
                &source,
                &reference,
                Conditions { isa: machine::ISAS[0], seed, longest_call_every: 1000 },
                CALLS,
                &mut arenas,
            )
        })
    }

    #[test]
    fn a_stub_of_another_loop_fails() {
        for (compiled, interpreted, words) in [
            ("sum += w;", "sum -= w;", "and not"),
            ("bytes[at] = w;", "bytes[at] = w + 1;", "in memory"),
            ("if (w == 5) break;", "if (w != 5) break;", "Breaks"),
            ("sum += w;", "sum += w / 0;", "Throws"),
        ] {
            let noticed = |outcome| matches!(outcome, Outcome::Failed(text) if text.contains(words));
            assert!(outcomes(compiled, interpreted).any(noticed), "{compiled} passed for {interpreted}");
            assert!(outcomes(compiled, compiled).any(|outcome| matches!(outcome, Outcome::Agreed(_))), "{compiled}");
        }
    }
}
