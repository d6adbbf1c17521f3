//! The JVM's routines for `Math`, each with the code that runs it in lanes. That is derived when a loop first needs it.

use std::sync::OnceLock;

use hotstub_compiler::{BatchedRoutine, derive_routine};
use hotstub_exec::BatchedCode;
use hotstub_ir::{Batch, MathFunction, Routine, ScalarRoutine};
use hotstub_jvm::{Argument, Env};

use crate::agent::Agent;
use crate::log;

/// Derived code is compared with its routine on so many batches before it is used.
const CHECKED_BATCHES: usize = 96;

pub struct Routines {
    agent: &'static Agent,
    found: [OnceLock<Option<Routine>>; MathFunction::ALL.len()],
}

/// Each batch keeps near one magnitude, so that the rarer paths also get whole vectors.
fn arguments(random: &mut fastrand::Rng) -> [f64; Batch::LANES as usize] {
    let (kind, exponent) = (random.u8(..8), random.i32(-12..12));
    std::array::from_fn(|_| match kind {
        0 => f64::from_bits(random.u64(..)),
        1 => f64::from(random.i8(-6..=6)) / 2.0,
        2 => 1.0 + (random.f64() - 0.5) * 2f64.powi(exponent - 12),
        3 | 4 => (random.f64() - 0.5) * 2f64.powi(exponent),
        _ => random.f64() * 2f64.powi(exponent),
    })
}

fn agrees_in_lanes(scalar: ScalarRoutine, code: &BatchedCode) -> bool {
    let random = &mut fastrand::Rng::with_seed(0);
    (0..CHECKED_BATCHES).all(|_| {
        let mut batch =
            Batch { arguments: [arguments(random), arguments(random)], results: [0.0; Batch::LANES as usize] };
        code.run(&mut batch);
        let Batch { arguments: [xs, ys], results } = batch;
        (0..results.len()).all(|lane| results[lane].to_bits() == scalar(xs[lane], ys[lane]).to_bits())
    })
}

/// Whether a call from Java runs this code, and C2's own forms of two powers give what it gives.
fn is_what_java_runs(env: &Env, function: MathFunction, scalar: ScalarRoutine) -> Option<bool> {
    let (math, random) = (env.jdk_class("java/lang/Math").ok()?, &mut fastrand::Rng::with_seed(0));
    let mut samples = std::iter::repeat_with(|| [8.0 * random.f64(), 3.0 * random.f64()]).take(Batch::LANES as usize);
    Some(samples.all(|[x, y]| {
        let in_java = env.call_static(&math, function.name(), &[x, y].map(Argument::Double)[..function.arity()]);
        let has_special_powers = || scalar(x, 2.0) == x * x && scalar(x, 0.5) == x.sqrt();
        in_java.is_ok_and(|it: f64| it.to_bits() == scalar(x, y).to_bits())
            && (function != MathFunction::Pow || has_special_powers())
    }))
}

impl Routines {
    pub fn new(agent: &'static Agent) -> Self {
        Self { agent, found: Default::default() }
    }

    pub fn get(&self, env: &Env, function: MathFunction) -> Option<Routine> {
        *self.found[function as usize].get_or_init(|| self.derive(env, function))
    }

    fn derive(&self, env: &Env, function: MathFunction) -> Option<Routine> {
        let (scalar, length) = self.agent.vm.math_code(function.name())?;
        is_what_java_runs(env, function, scalar)?.then_some(())?;
        let memory = self.agent.vm.memory_reader();
        // Without its code, each lane calls the routine.
        [length, 0].into_iter().find_map(|length| {
            let BatchedRoutine { code, batch_step, paths, scalar_cycles, batched_cycles } =
                derive_routine(function, (scalar, length), &memory, self.agent.isa()?).ok()?;
            let code = BatchedCode::new(&code).ok().filter(|code| agrees_in_lanes(scalar, code))?;
            if self.agent.options().verbose {
                log::line(format_args!("Math.{} has {paths} of its paths in lanes", function.name()));
            }
            Some(Routine { function, scalar, batched: code.leak(), batch_step, scalar_cycles, batched_cycles })
        })
    }
}
