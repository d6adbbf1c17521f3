//! The life of a hot loop: sampled, compiled, judged, retired and tried again.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use hotstub_compiler::{Rejection, Resumption};
use hotstub_jvm::{Object, Weak};
use hotstub_report::Status;

use super::builder::{Hook, Request, StubBuilder, Variant};
use super::heat::Doubt;
use crate::error::{Error, Result};
use crate::judge::{Judge, Stalls, Standing, Way, processor_time};
use crate::live::Sample;
use crate::loops::HookedLoop;
use crate::time_shares::SampledLoop;

const SAMPLES: usize = 8;

/// How long the first sample waits for the others. Samples keep the program's objects alive.
const SAMPLING_TIME: Duration = Duration::from_millis(20);

/// A compilation that takes longer to fail has inlined far more than loops with stubs do.
const LONGEST_RETRIED: Duration = Duration::from_millis(20);

/// How often guards must fail before their loop is compiled again.
const MISSES_BEFORE_SAMPLING: i32 = 64;

const MAX_VARIANTS: usize = 3;

/// With the growing gaps between them, these span about a million entries.
const MAX_FAILURES: u32 = 5;

/// Under `eager` there are no gaps, and a test may well begin with a run of bad arguments.
const MAX_EAGER_FAILURES: u32 = 64;

/// How long back edges lead to a new stub, so that threads which are in a long trip find it: at least, and at most.
const CATCHING_TIME: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(200));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The hook is off until the program can afford a try.
    Waiting,
    /// The hook calls the newest variant, or else the sampler.
    Live,
    /// The hook is off for good.
    Ended,
}

pub struct HotLoop {
    pub hooked: Arc<HookedLoop>,
    pub phase: Phase,
    pub tries: u32,
    pub doubt: Doubt,
    pub compiles_without_samples: bool,
    /// The price of the tries that failed, and of the one that is under way.
    lost: f64,
    staked: f64,
    hot_since: Instant,
    row: hotstub_report::Loop,
    hook: Option<Hook>,
    /// Oldest first. Each passes what does not fit it to the one before.
    variants: Vec<Variant>,
    samples: Vec<Sample>,
    samples_wanted: usize,
    /// Older samples answer an earlier request.
    requested: Instant,
    sampling_ends: Option<Instant>,
    catching_since: Option<Instant>,
    speculate: bool,
    takes_alternative: bool,
    failures: u32,
}

impl HotLoop {
    pub fn new(hooked: Arc<HookedLoop>) -> Self {
        Self {
            row: hooked.row(),
            hooked,
            phase: Phase::Waiting,
            tries: 0,
            doubt: Doubt::None,
            compiles_without_samples: false,
            lost: 0.0,
            staked: 0.0,
            hot_since: Instant::now(),
            hook: None,
            variants: Vec::new(),
            samples: Vec::new(),
            samples_wanted: 0,
            requested: Instant::now(),
            sampling_ends: None,
            catching_since: None,
            speculate: true,
            takes_alternative: false,
            failures: 0,
        }
    }

    pub fn at_risk(&self) -> f64 {
        self.lost + self.staked
    }

    pub fn is_on_trial(&self) -> bool {
        self.staked > 0.0 && self.failures == 0
    }

    /// Compiles without samples, which costs the program no recompilation. Fails if no sample could do better.
    pub fn screen(&mut self, builder: &mut StubBuilder, sampled: &SampledLoop) -> Result<()> {
        match builder.rejection_without_samples(&self.hooked)? {
            Some(rejection) if rejection.needs_no_samples() => return Err(rejection.into()),
            Some(rejection) if rejection.seldom_needs_samples(self.hooked.site.has_inner_loop) => {
                self.doubt = if self.hooked.site.has_inner_loop { Doubt::Hopeless } else { Doubt::Rejected };
                self.record(builder, Status::Rejected, rejection.to_string());
            }
            rejection => self.compiles_without_samples = rejection.is_none(),
        }
        if !self.hooked.site.has_inner_loop && builder.fails_on_usual_paths(&self.hooked, sampled)? {
            self.doubt = Doubt::Hopeless;
        }
        Ok(())
    }

    /// When [`HotLoop::attend`] next has something to do.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let judging = || Some(self.hooked.judging.lock().as_ref()?.0.deadline(now));
        let stub = self.catching_since.map(|_| now + CATCHING_TIME.0).or_else(judging);
        self.sampling_ends.into_iter().chain(stub).min()
    }

    /// Opens the hook. Each try starts from new samples, since the last ones may be why the last stub lost.
    pub fn begin_try(&mut self, builder: &mut StubBuilder, price: f64) -> Result<()> {
        if self.hook.is_none() {
            self.hook = Some(builder.open_hook(&self.hooked)?);
        }
        (self.phase, self.tries) = (Phase::Live, self.tries + 1);
        (self.lost, self.staked) = (self.at_risk(), price);
        (self.takes_alternative, self.failures) = (false, 0);
        self.start_sampling(builder)
    }

    fn start_sampling(&mut self, builder: &StubBuilder) -> Result<()> {
        self.drop_stubs(builder)?;
        self.request_samples(builder, 0)?;
        Ok(builder.sites.install(builder.env, self.hooked.number, self.hook.as_ref().map(|hook| &hook.sampler))?)
    }

    pub fn add_sample(&mut self, builder: &mut StubBuilder, sample: Sample) -> Result<()> {
        if self.phase != Phase::Live || self.samples_wanted == 0 || sample.taken < self.requested {
            return Ok(());
        }
        self.samples.push(sample);
        self.sampling_ends.get_or_insert_with(|| Instant::now() + SAMPLING_TIME);
        if self.samples.len() < self.samples_wanted { Ok(()) } else { self.compile(builder) }
    }

    pub fn attend(&mut self, builder: &mut StubBuilder) -> Result<()> {
        let (env, number, now) = (builder.env, self.hooked.number, Instant::now());
        if self.sampling_ends.is_some_and(|end| end <= now) {
            return self.compile(builder);
        }
        if let Some(since) = self.catching_since {
            let has_run = || builder.sites.statistics(env, number).is_some_and(|it| it.calls > 0);
            if now < since + CATCHING_TIME.0 || now < since + CATCHING_TIME.1 && !has_run() {
                return Ok(());
            }
            self.catching_since = None;
        }
        let mut judging = self.hooked.judging.lock();
        let Some((judge, _)) = judging.as_deref_mut() else { return Ok(()) };
        let (starts_burst, way, standing) = (judge.starts_burst(now), judge.usual(), judge.standing());
        self.row.speed_up = judge.speed_up();
        drop(judging);
        if starts_burst {
            builder.sites.choose(env, number, way, true)?;
        }
        match (standing, self.variants.last()) {
            (Standing::Won, Some(newest)) if self.staked > 0.0 => {
                self.staked = 0.0;
                // A loop that is being tried again counts as retired until it has won.
                if self.row.status != Status::Accelerated {
                    self.record(builder, Status::Accelerated, newest.summary.clone());
                }
                Ok(())
            }
            // Misses do not count against a stub while a better one is on its way.
            (Standing::Lost, Some(_)) if !self.samples.is_empty() => Ok(()),
            (Standing::Lost, Some(newest)) if newest.has_alternative => {
                self.takes_alternative = true;
                self.start_sampling(builder)
            }
            (Standing::Lost, Some(newest)) => {
                let reason = format!(
                    "with its stub it ran {:.2} times as fast; a stub pays off from about {} plain iterations in a row",
                    self.row.speed_up.unwrap_or(1.0),
                    newest.break_even
                );
                self.close(builder, Phase::Waiting, Status::Retired, reason)
            }
            _ => Ok(()),
        }
    }

    fn compile(&mut self, builder: &mut StubBuilder) -> Result<()> {
        let samples = std::mem::take(&mut self.samples);
        self.sampling_ends = None;
        let Some(hook) = &self.hook else { return Ok(()) };
        let enough_misses = if builder.is_eager() { 1 } else { MISSES_BEFORE_SAMPLING / 2 };
        let values_vary = builder.sites.value_misses(builder.env, self.hooked.number)? >= enough_misses;
        self.speculate &= !values_vary;
        if !values_vary && self.variants.len() >= MAX_VARIANTS {
            return self.count_failure(builder);
        }
        // Every variant may have the guard that fails, and each is built into the next, so they all go.
        let previous = self.variants.last().filter(|_| !values_vary);
        let request = Request { samples: &samples, speculate: self.speculate, alternative: self.takes_alternative };
        let started = processor_time();
        match builder.build(&self.hooked, hook, previous, request, &mut self.row) {
            Ok(variant) => {
                if values_vary {
                    self.variants.clear();
                }
                self.install(builder, variant, samples.len() < self.samples_wanted)?;
                self.request_samples(builder, MISSES_BEFORE_SAMPLING)
            }
            Err(error) if self.variants.is_empty() => {
                let is_costly = !builder.is_eager() && processor_time() - started > LONGEST_RETRIED;
                if !error.may_pass_later() || is_costly || self.is_out_of_tries(builder) {
                    return Err(error);
                }
                self.record(builder, Status::Rejected, error.to_string());
                self.count_failure(builder)
            }
            // The stubs that there are still serve the entries that fit them.
            Err(_) => self.count_failure(builder),
        }
    }

    /// `has_long_trips` is a guess from how few entries came while the loop was sampled.
    fn install(&mut self, builder: &StubBuilder, variant: Variant, has_long_trips: bool) -> Result<()> {
        let (env, number, now) = (builder.env, self.hooked.number, Instant::now());
        let resumption = self.variants.iter().map(|older| older.resumption).fold(variant.resumption, Ord::max);
        let judge = Judge::new(resumption, now);
        let resumes = has_long_trips || builder.is_eager() && resumption != Resumption::Never;
        builder.sites.choose(env, number, if resumes { Way::Resuming } else { judge.usual() }, false)?;
        builder.sites.install(env, number, Some(&variant.enter))?;
        self.catching_since = has_long_trips.then(Instant::now);
        *self.hooked.judging.lock() = (!builder.is_eager()).then(|| Box::new((judge, Stalls::default())));
        self.hooked.has_stub.store(true, Ordering::Relaxed);
        self.row.hot_to_running_millis.get_or_insert(self.hot_since.elapsed().as_millis() as u64);
        if self.row.status != Status::Retired || builder.is_eager() {
            self.record(builder, Status::Accelerated, variant.summary.clone());
        }
        self.variants.push(variant);
        Ok(())
    }

    /// Takes out every stub with code from a class that is about to be redefined.
    pub fn forget_code_of(&mut self, builder: &mut StubBuilder, class: &Object) -> Result<()> {
        let is_that_class = |inlined: &Weak| builder.env.refers_to(inlined, class);
        if !self.variants.iter().flat_map(|variant| &variant.inlined).any(is_that_class) {
            return Ok(());
        }
        // The new version of the loop's own class gets new hooks.
        let is_own = self.hooked.class.find(builder.env).is_some_and(|own| builder.env.is_same(&own, class));
        let reason = "a class whose code was in its stub has been redefined".to_owned();
        self.tries = 0;
        self.close(builder, if is_own { Phase::Ended } else { Phase::Waiting }, Status::Retired, reason)
    }

    pub fn give_up(&mut self, builder: &mut StubBuilder, error: &Error) {
        let is_left = matches!(error, Error::Rejected(Rejection::LeftToC2));
        let status = if is_left { Status::LeftToC2 } else { Status::Rejected };
        // If even this fails, the hook goes on calling what it has, which is slow at worst.
        let _ = self.close(builder, Phase::Ended, status, error.to_string());
    }

    fn close(&mut self, builder: &StubBuilder, phase: Phase, status: Status, reason: String) -> Result<()> {
        let (env, number) = (builder.env, self.hooked.number);
        self.phase = phase;
        self.record(builder, status, reason);
        if phase == Phase::Waiting {
            builder.sites.make_dormant(env, number, builder.is_eager())?;
        } else if self.hook.is_some() || builder.is_eager() {
            builder.sites.install(env, number, None)?;
        }
        self.drop_stubs(builder)
    }

    fn drop_stubs(&mut self, builder: &StubBuilder) -> Result<()> {
        self.variants.clear();
        self.samples.clear();
        (self.sampling_ends, self.catching_since) = (None, None);
        *self.hooked.judging.lock() = None;
        self.hooked.has_stub.store(false, Ordering::Relaxed);
        Ok(builder.sites.choose(builder.env, self.hooked.number, Way::Once, false)?)
    }

    fn is_out_of_tries(&self, builder: &StubBuilder) -> bool {
        self.failures >= if builder.is_eager() { MAX_EAGER_FAILURES } else { MAX_FAILURES }
    }

    fn count_failure(&mut self, builder: &StubBuilder) -> Result<()> {
        if self.is_out_of_tries(builder) {
            self.samples_wanted = 0;
            return Ok(builder.sites.request_samples(builder.env, self.hooked.number, 0, 0, false)?);
        }
        self.failures += 1;
        self.request_samples(builder, 1 << (4 * self.failures.min(MAX_FAILURES)))
    }

    fn request_samples(&mut self, builder: &StubBuilder, after_misses: i32) -> Result<()> {
        let is_first = after_misses == 0 && !builder.is_eager();
        let (count, after_misses) = if builder.is_eager() { (1, 0) } else { (SAMPLES, after_misses) };
        (self.samples_wanted, self.requested) = (count, Instant::now());
        Ok(builder.sites.request_samples(builder.env, self.hooked.number, count, after_misses, is_first)?)
    }

    fn record(&mut self, builder: &StubBuilder, status: Status, reason: String) {
        (self.row.status, self.row.reason) = (status, reason);
        builder.agent.findings.record(&self.hooked, &self.row);
    }
}
