//! Puts one of the JVM's routines for `Math` in lanes, from its machine code.
//!
//! The code is followed for some everyday arguments. Each way through it gives a *path*: the outcomes of its branches, and
//! its result, as [words](word) that are computed from the arguments. Exact, since a lane takes a path's result only if it
//! has all of those outcomes, and each word is computed by the same operation on the same bits. Any other lane calls the
//! routine. So does one whose way has an instruction that is not known here.

mod flags;
mod follow;
mod instructions;
mod word;
mod write;

use std::ops::Range;

use hotstub_ir::{Batch, MathFunction, Rejection, ScalarRoutine};
use hotstub_kernel::code::{Assembled, assemble};
use hotstub_kernel::{BatchedRoutine, Isa};

use self::flags::Outcome;
use self::word::{Values, Word, Words};
use crate::simd::Simd;

/// The rarer ones are left to the routine.
const MAX_PATHS: usize = 8;

/// For the estimates.
const OPERATIONS_PER_CYCLE: f64 = 3.0;

/// Gives `None` unless the whole range is mapped.
pub type ReadMemory<'a> = &'a dyn Fn(Range<u64>) -> Option<Vec<u8>>;

struct Path {
    outcomes: Vec<Outcome>,
    result: Word,
    instructions: usize,
}

/// Numbers as programs have them, and once each those for which a routine is likely to have a way of its own.
fn probes(function: MathFunction) -> Vec<[f64; 2]> {
    let everyday = (-12..12).map(|step| 1.43f64.powi(step) * 0.9);
    let signed = everyday.clone().flat_map(|x| [x, x, -x]);
    let firsts = [Batch::HARMLESS[0], 1.01, 1.03, 0.98, 0.0, 1.0, 1e-3, 1e-30, -1000.0, 300.0];
    let seconds: &[f64] =
        if function.arity() == 2 { &[Batch::HARMLESS[1], 0.45, -1.5, 3.0, 4.0, 30.0] } else { &[0.0] };
    let usual = firsts.into_iter().chain(signed).flat_map(|x| seconds.iter().map(move |&y| [x, y]));
    let special = everyday.step_by(2).flat_map(|x| [[x, 2.0], [x, 0.5]]);
    usual.chain(special.filter(|_| function.arity() == 2)).collect()
}

/// The one that most probes take comes first.
fn find_paths(words: &mut Words<'_>, function: MathFunction, scalar: ScalarRoutine, code: Range<u64>) -> Vec<Path> {
    let (Some(bytes), mut found) = ((words.memory)(code.clone()), Vec::<(Path, usize)>::new()) else {
        return Vec::new();
    };
    for probe in probes(function).into_iter().filter(|&[x, y]| !scalar(x, y).is_nan()) {
        let mut values = Values::new(probe);
        let mut is_taken = |path: &Path| path.outcomes.iter().all(|it| it.holds(words, &mut values) == Some(true));
        match found.iter_mut().find(|(path, _)| is_taken(path)) {
            Some((_, count)) => *count += 1,
            None => found.extend(follow::follow(words, &bytes, code.start, function.arity(), values).map(|it| (it, 1))),
        }
    }
    found.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    found.into_iter().take(MAX_PATHS).map(|(path, _)| path).collect()
}

/// The routine has `length` bytes of code. With a length of 0, every lane calls it.
pub fn derive_routine(
    function: MathFunction,
    (scalar, length): (ScalarRoutine, usize),
    memory: ReadMemory<'_>,
    isa: Isa,
) -> Result<BatchedRoutine, Rejection> {
    let (mut words, start) = (Words::new(memory), scalar as usize as u64);
    let paths = find_paths(&mut words, function, scalar, start..start + length as u64);
    let written = write::write(&words, &paths, (scalar as usize, function.arity()), isa);
    let (Assembled { encoded, cycles_per_turn, .. }, batch_step) = (assemble::<Simd>(written)?, isa.vector_bytes() / 8);
    let calling = BatchedRoutine::calling(encoded.bytes, batch_step);
    let Some(first) = paths.first() else { return Ok(calling) };
    Ok(BatchedRoutine {
        paths: paths.len(),
        scalar_cycles: BatchedRoutine::CALL_CYCLES + first.instructions as f64 / OPERATIONS_PER_CYCLE,
        batched_cycles: cycles_per_turn / f64::from(batch_step),
        ..calling
    })
}
