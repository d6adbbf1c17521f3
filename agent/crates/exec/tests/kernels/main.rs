//! Runs the kernels of random loops on arrays between guard pages, and compares them with the interpreter.
//!
//! `HOTSTUB_KERNEL_SEEDS=1000..5000` chooses other loops.
#![allow(unsafe_code)]

mod heap;
mod loops;
mod stub;

use std::ops::Range;

use fastrand::Rng;
use hotstub_exec::Executable;
use hotstub_ir::{Bits, Elem, Interpreter, Rejection, Samples, Ty, semantics};
use hotstub_kernel::{Isa, Kernel};
use hotstub_vectorize::{Choices, Plan, vectorize};
use iced_x86::{CpuidFeature, Decoder, DecoderOptions};

use crate::heap::GuardedHeap;
use crate::loops::RandomLoop;

const TRIALS: usize = 8;

fn seeds() -> Range<u64> {
    let chosen = std::env::var("HOTSTUB_KERNEL_SEEDS").unwrap_or("0..400".to_owned());
    let (first, end) = chosen.split_once("..").expect("a range of seeds");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Which NaN an operation gives is not specified.
fn canonical(ty: Ty, bits: Bits) -> Bits {
    if ty.is_float() && semantics::to_f64(ty, bits).is_nan() { semantics::from_f64(ty, f64::NAN) } else { bits }
}

fn assert_runs_on(kernel: &Kernel, isa: Isa) {
    use CpuidFeature::*;
    let avx2 = [INTEL8086, INTEL186, INTEL386, X64, CMOV, MULTIBYTENOP, POPCNT, LZCNT, BMI1, BMI2, AVX, AVX2];
    let avx512 =
        [AVX512F, AVX512BW, AVX512CD, AVX512DQ, AVX512VL, AVX512_VBMI, AVX512_VBMI2, AVX512_BITALG, AVX512_VPOPCNTDQ];
    for instruction in Decoder::new(64, &kernel.bytes[..kernel.code_length], DecoderOptions::NONE) {
        let is_there = |feature| avx2.contains(feature) || (isa == Isa::Avx512 && avx512.contains(feature));
        assert!(instruction.cpuid_features().iter().all(is_there), "{:?} is not {isa:?}", instruction.code());
    }
}

/// Returns the stub's progress.
fn compare_once(random: &RandomLoop, plan: &Plan, code: &Executable, rng: &mut Rng) -> Result<usize, String> {
    let (before, inputs) = random.arguments(rng);
    let after = before.copy(rng);
    let Some((progress, outputs)) = stub::run(&plan.entry, code, &after, &inputs) else {
        return if after.elements() == before.elements() { Ok(0) } else { Err("it wrote without progress".to_owned()) };
    };
    let mut interpreter = Interpreter::new(&random.body, &before, &inputs).ok_or("a phi has no first value")?;
    let uneventful = interpreter.run(progress);
    if uneventful < progress {
        return Err(format!("it ran {progress} iterations of which {uneventful} are uneventful, for {inputs:?}"));
    }
    for ((phi, &expected), found) in random.body.phis.iter().zip(&interpreter.carried).zip(outputs) {
        let ty = random.body.graph.ty(phi.node);
        if canonical(ty, expected) != canonical(ty, found) {
            return Err(format!(
                "{} is {found} and not {expected} after {progress} iterations, for {inputs:?}",
                phi.name
            ));
        }
    }
    let expected = before.copy(rng);
    interpreter.written.iter().for_each(|(&(array, _, offset), &byte)| expected.set_byte(array, offset, byte));
    let same = |(x, y): (&(Elem, Bits), &(Elem, Bits))| canonical(x.0.ty(), x.1) == canonical(y.0.ty(), y.1);
    match expected.elements().iter().zip(&after.elements()).position(|pair| !same(pair)) {
        Some(position) => Err(format!("element {position} differs after {progress} iterations, for {inputs:?}")),
        None if after.surroundings_are_untouched() => Ok(progress),
        None => Err("it wrote beside an array".to_owned()),
    }
}

/// Kernels for an instruction set that this processor lacks are still made and checked, but not run.
fn check(isa: Isa) {
    let can_run = Isa::detect().is_some_and(|best| best == isa || best == Isa::Avx512);
    let (mut compiled, mut ran_far) = (0, 0);
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let random = RandomLoop::new(&mut rng);
        let (heap, inputs): (GuardedHeap, _) = random.arguments(&mut rng);
        let samples = Samples { heap: &heap, inputs: &[inputs], speculate: rng.bool() };
        let made = vectorize(random.body.clone(), Some(samples), Choices::default()).and_then(|plan| {
            let lanes = hotstub_lanes::lower(&plan, isa.abilities());
            Ok((hotstub_x64::emit(&lanes, &plan.entry, isa, rng.bool())?, plan))
        });
        let (kernel, plan) = match made {
            Ok(made) => made,
            Err(fault @ Rejection::Internal { .. }) => panic!("seed {seed}: {fault}\n{}", random.body),
            Err(_) => continue,
        };
        compiled += 1;
        assert_runs_on(&kernel, isa);
        let code = Executable::new(&kernel.bytes).unwrap();
        let progress = (0..TRIALS).filter(|_| can_run).map(|_| {
            compare_once(&random, &plan, &code, &mut rng)
                .unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}{plan}", random.body))
        });
        ran_far += usize::from(progress.max() > Some(kernel.lanes as usize));
    }
    let count = seeds().count();
    println!("{isa:?}: {compiled} of {count} loops compiled, and {ran_far} got through their main loops");
    assert!(compiled * 2 > count, "most loops must compile");
    assert!(!can_run || ran_far * 2 > compiled, "most kernels must get through their main loops");
}

#[test]
fn avx2_kernels_do_what_the_interpreter_does() {
    check(Isa::Avx2);
}

#[test]
fn avx512_kernels_do_what_the_interpreter_does() {
    check(Isa::Avx512);
}
