//! A loop whose hook is open: it is sampled, compiled and timed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hotstub_classfile::dotted;
use hotstub_compiler::{Approach, Rank, Rejection, Resumption};
use hotstub_policy::{Baseline, Judge, Verdict, Way};
use hotstub_report::{Loop, Status};

use super::builder::{Hook, Request, Sources, StubBuilder, Variant};
use crate::error::Result;
use crate::findings::why_it_lost;
use crate::live::Sample;
use crate::loops::{HookedLoop, LoopId};
use crate::recording::StubEvent;
use crate::stalls::Stalls;

/// How many samples a compilation asks for, how long the first waits for the others, and how many stubs a loop may have.
/// Samples keep the program's objects alive.
struct Appetite {
    samples: usize,
    patience: Duration,
    variants: usize,
}

const USUAL: Appetite = Appetite { samples: 8, patience: Duration::from_millis(20), variants: 3 };

/// A loop that calls back serves many functions, and each that takes much of its time may get a variant.
const SHARED: Appetite = Appetite { samples: 16, patience: Duration::from_millis(50), variants: 12 };

/// Its trips are sampled again after this time, and twice as long after each round that has found nothing.
const FIRST_PAUSE: Duration = Duration::from_millis(40);

/// How often guards must fail before their loop is compiled again.
const MISSES_BEFORE_SAMPLING: i32 = 64;

/// How many compilations may fail: before the first stub, after it, and under `eager`, where a test may well begin with a
/// run of bad arguments. The gaps between them grow sixteenfold.
const MAX_FAILURES: (u32, u32, u32) = (2, 5, 64);

/// How long back edges lead to a new stub, so that threads which are in a long trip find it: at least, and at most.
const CATCHING_TIME: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(200));

/// A baseline must wait for C2, but not for longer than this.
const BASELINE_TIME: Duration = Duration::from_millis(400);

/// With fewer samples, a loop's trips are too long to wait for a baseline.
const SAMPLES_FOR_BASELINE: usize = 3;

/// The sampler has been asked for arguments.
struct Sampling {
    wanted: usize,
    /// Older samples answer an earlier request.
    since: Instant,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
enum Stage {
    /// The hook calls the sampler.
    WithoutStub,
    /// Since then, back edges lead to a new stub.
    Catching(Instant),
    Running,
}

/// A stub that resumes is judged against Java as it runs with closed back edges.
#[derive(Clone, Copy)]
enum Comparison {
    /// The back edges stay closed, until this time at the latest.
    Measuring(Instant),
    Settled,
}

pub struct Trial {
    id: LoopId,
    pub hooked: Arc<HookedLoop>,
    row: Loop,
    began: Instant,
    hook: Hook,
    stage: Stage,
    /// `None` until a stub may resume.
    comparison: Option<Comparison>,
    /// Oldest first. Each passes what does not fit it to the one before.
    variants: Vec<Variant>,
    /// `None` once no further variant is to be made.
    sampling: Option<Sampling>,
    /// For a loop that calls back, when to look for further functions.
    next_round: Option<Instant>,
    speculate: bool,
    /// The compiler's candidates that have lost.
    lost: Vec<Approach>,
    failures: u32,
    /// Whether the newest stub gained, when a flight recording was last told.
    last_told: Option<bool>,
}

fn resumption_of(variants: &[Variant]) -> Resumption {
    variants.iter().map(|variant| variant.resumption).max().unwrap_or(Resumption::Never)
}

impl Trial {
    /// Opens the hook. Each try starts from new samples, since the last ones may be why the last stub lost.
    pub fn begin(builder: &mut StubBuilder, id: LoopId, hooked: Arc<HookedLoop>) -> Result<Self> {
        let mut trial = Self {
            id,
            row: builder.agent.findings.row(id).unwrap_or_else(|| hooked.row()),
            began: Instant::now(),
            hook: builder.open_hook(&hooked)?,
            hooked,
            stage: Stage::WithoutStub,
            comparison: None,
            variants: Vec::new(),
            sampling: None,
            next_round: None,
            speculate: true,
            lost: Vec::new(),
            failures: 0,
            last_told: None,
        };
        trial.start_sampling(builder).map(|()| trial)
    }

    /// When [`Trial::attend`] next has something to do.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let stub = match self.stage {
            Stage::Catching(_) => Some(now + CATCHING_TIME.0),
            _ => self.hooked.judging.lock().as_ref().map(|judging| judging.0.deadline(now)),
        };
        self.sampling_ends().into_iter().chain(stub).chain(self.next_round).min()
    }

    fn calls_back(&self) -> bool {
        self.hooked.site().0.calls_back
    }

    fn appetite(&self) -> Appetite {
        if self.calls_back() { SHARED } else { USUAL }
    }

    fn sampling_ends(&self) -> Option<Instant> {
        Some(self.sampling.as_ref()?.samples.first()?.taken + self.appetite().patience)
    }

    fn start_sampling(&mut self, builder: &StubBuilder) -> Result<()> {
        self.drop_stubs(builder)?;
        self.request_samples(builder, 0)?;
        Ok(builder.sites.install(builder.env, self.hooked.number, &self.hook.sampler, true)?)
    }

    pub fn add_sample(&mut self, builder: &mut StubBuilder, sample: Sample) -> Result<()> {
        let Some(sampling) = self.sampling.as_mut().filter(|it| sample.taken >= it.since) else { return Ok(()) };
        sampling.samples.push(sample);
        if sampling.samples.len() < sampling.wanted { Ok(()) } else { self.compile(builder) }
    }

    /// Returns the judge's verdict, unless a better stub is on its way.
    pub fn attend(&mut self, builder: &mut StubBuilder) -> Result<Option<Verdict>> {
        let (env, number, now) = (builder.env, self.hooked.number, Instant::now());
        if self.sampling_ends().is_some_and(|end| end <= now) {
            self.compile(builder)?;
        }
        if self.next_round.take_if(|due| *due <= now).is_some() {
            self.request_samples(builder, 1)?;
        }
        if let Stage::Catching(since) = self.stage {
            let has_run = || builder.sites.statistics(env, number).is_some_and(|it| it.calls > 0);
            if now < since + CATCHING_TIME.0 || now < since + CATCHING_TIME.1 && !has_run() {
                return Ok(None);
            }
            self.stage = Stage::Running;
            // Java must be timed without a test on its back edges.
            if self.resumption() == Resumption::Never || self.is_measuring() {
                builder.sites.stop_resuming(env, number)?;
            }
        }
        if let (Some(Comparison::Measuring(until)), Some(newest)) = (self.comparison, self.variants.last()) {
            let baseline = self.hooked.judging.lock().as_ref().and_then(|judging| judging.0.baseline());
            if baseline.is_some() || until <= now {
                self.comparison = Some(Comparison::Settled);
                self.start_judging(builder, now, baseline);
                builder.sites.choose(env, number, Way::Java, false)?;
                builder.sites.lead_back_edges(env, number, &newest.enter)?;
            }
        }
        let mut judging = self.hooked.judging.lock();
        let Some((judge, _)) = judging.as_deref_mut() else { return Ok(None) };
        let (starts_burst, way, verdict) = (judge.starts_burst(now), judge.usual(), judge.verdict());
        drop(judging);
        let verdict = verdict.filter(|_| !self.is_measuring());
        if starts_burst {
            builder.sites.choose(env, number, way, true)?;
        }
        if let Some(verdict) = verdict.filter(|it| self.last_told.replace(it.gains) != Some(it.gains)) {
            self.tell(builder, StubEvent::Judged(verdict));
        }
        // A loop that is being tried again counts as retired until it has won.
        if let Some(newest) = self.variants.last().filter(|_| verdict.is_some_and(|it| it.gains))
            && self.row.status != Status::Accelerated
        {
            self.record(builder, Status::Accelerated, newest.summary.clone());
        }
        Ok(verdict.filter(|_| self.sampling_ends().is_none()))
    }

    fn resumption(&self) -> Resumption {
        resumption_of(&self.variants)
    }

    fn is_measuring(&self) -> bool {
        matches!(self.comparison, Some(Comparison::Measuring(_)))
    }

    fn start_judging(&self, builder: &StubBuilder, now: Instant, baseline: Option<Baseline>) {
        let resumption = if self.is_measuring() { Resumption::Never } else { self.resumption() };
        let (judge, mut judging) =
            (Judge::new(resumption, builder.active.platform.has_c2, now), self.hooked.judging.lock());
        let judge = match judging.as_deref() {
            Some((earlier, _)) if baseline.is_none() => judge.following(earlier),
            _ => judge.against(baseline),
        };
        *judging = (!builder.is_eager()).then(|| Box::new((judge, Stalls::default())));
    }

    fn compile(&mut self, builder: &mut StubBuilder) -> Result<()> {
        let Some(Sampling { samples, wanted, .. }) = self.sampling.take() else { return Ok(()) };
        let enough_misses = if builder.is_eager() { 1 } else { MISSES_BEFORE_SAMPLING / 2 };
        let values_vary = builder.sites.value_misses(builder.env, self.hooked.number)? >= enough_misses;
        self.speculate &= !values_vary;
        // Every variant may have the guard that fails, and each is built into the next, so they all go.
        let mut variants = if values_vary { Vec::new() } else { self.variants.clone() };
        if variants.len() >= self.appetite().variants {
            return self.count_failure(builder);
        }
        let counts = (samples.len(), wanted);
        match self
            .add_variants(builder, samples, &mut variants)
            .and_then(|it| self.install(builder, variants, it, counts))
        {
            Ok(()) if self.calls_back() => self.pause(builder, 0),
            Ok(()) => self.request_samples(builder, MISSES_BEFORE_SAMPLING),
            Err(error)
                if self.variants.is_empty()
                    && (!error.may_pass_later() && !self.calls_back() || self.is_out_of_tries(builder)) =>
            {
                Err(error)
            }
            Err(error) => {
                // The stubs that there are still serve the entries that fit them.
                if self.variants.is_empty() {
                    self.record(builder, error.status(), error.to_string());
                }
                self.count_failure(builder)
            }
        }
    }

    /// The first sample decides what a variant is for. In a loop that calls back, each has its turn at that.
    fn add_variants(
        &mut self,
        builder: &mut StubBuilder,
        mut samples: Vec<Sample>,
        variants: &mut Vec<Variant>,
    ) -> Result<Sources> {
        let mut outcome: Option<Result<Sources>> = None;
        for _ in 0..if self.calls_back() { samples.len() } else { 1 } {
            let request = Request { samples: &samples, speculate: self.speculate, rank: Rank::BestBesides(&self.lost) };
            let built = builder.build((self.id, &self.hooked), &self.hook, variants, request, &mut self.row);
            let built = built.map(|(variant, sources)| {
                variants.push(variant);
                sources
            });
            outcome = Some(match (outcome, built) {
                (Some(Ok(mut all)), Ok(more)) => {
                    all.classes.extend(more.classes);
                    Ok(all)
                }
                (Some(Ok(all)), Err(_)) => Ok(all),
                (_, built) => built,
            });
            if variants.len() >= self.appetite().variants {
                break;
            }
            samples.rotate_left(1);
        }
        outcome.expect("there was a sample")
    }

    /// If fewer samples came than were wanted, the trips are taken to be long.
    fn install(
        &mut self,
        builder: &StubBuilder,
        variants: Vec<Variant>,
        Sources { classes, redefinitions }: Sources,
        (samples, wanted): (usize, usize),
    ) -> Result<()> {
        let (env, number, now, is_eager) = (builder.env, self.hooked.number, Instant::now(), builder.is_eager());
        let (variant, resumption) = (variants.last().expect("one is new"), resumption_of(&variants));
        // A loop that calls back is sampled by time, so only the lack of a second trip says that the first goes on.
        let has_long_trips = samples < if self.calls_back() { wanted.min(2) } else { wanted };
        if resumption != Resumption::Never && self.comparison.is_none() {
            let can_wait = samples >= SAMPLES_FOR_BASELINE;
            self.comparison =
                Some(if can_wait { Comparison::Measuring(now + BASELINE_TIME) } else { Comparison::Settled });
        }
        let may_resume = resumption != Resumption::Never && !self.is_measuring();
        let way = match is_eager {
            _ if has_long_trips || is_eager && may_resume => Way::Resuming,
            true => Way::Once,
            false => Way::Java,
        };
        let install = || {
            builder.sites.choose(env, number, way, false)?;
            builder.sites.install(env, number, &variant.enter, may_resume || has_long_trips)
        };
        let installed = builder.agent.redefinitions.admit(number, classes, redefinitions, install);
        installed.ok_or_else(|| Rejection::ClassNotReady { class: dotted(&self.hooked.class.name) })??;
        self.stage = if has_long_trips { Stage::Catching(now) } else { Stage::Running };
        builder.agent.time_shares.tally().with_stubs.insert(self.id);
        self.row.hot_to_running_millis.get_or_insert(self.began.elapsed().as_millis() as u64);
        if self.row.status != Status::Retired || is_eager {
            self.record(builder, Status::Accelerated, variant.summary.clone());
        }
        self.tell(builder, StubEvent::Installed(&variant.summary));
        (self.variants, self.last_told) = (variants, None);
        self.start_judging(builder, now, None);
        Ok(())
    }

    /// The stub has lost. Returns whether the compiler's next candidate gets a turn.
    pub fn try_runner_up(&mut self, builder: &StubBuilder) -> Result<bool> {
        let Some(loser) = self.variants.last().filter(|newest| newest.has_runner_up) else { return Ok(false) };
        self.lost.push(loser.approach.clone());
        self.start_sampling(builder).map(|()| true)
    }

    /// Records why the judge gave the stub up.
    pub fn retire(&mut self, builder: &StubBuilder) {
        let verdict = self.hooked.judging.lock().as_ref().and_then(|judging| judging.0.verdict());
        if let (Some(verdict), Some(newest)) = (verdict, self.variants.last()) {
            self.row.speed_up = verdict.has_run.then_some(verdict.speed_up);
            let advice = format!("a stub pays off from about {} plain iterations in a row", newest.break_even);
            self.record(builder, Status::Retired, format!("{}; {advice}", why_it_lost(verdict)));
        }
    }

    /// Turns the hook off. Under `eager`, one that `may_reopen` begins another try at its next entry.
    pub fn close(mut self, builder: &StubBuilder, may_reopen: bool) -> Result<()> {
        builder.sites.make_dormant(builder.env, self.hooked.number, may_reopen && builder.is_eager())?;
        self.drop_stubs(builder)
    }

    fn drop_stubs(&mut self, builder: &StubBuilder) -> Result<()> {
        (self.stage, self.sampling, self.comparison) = (Stage::WithoutStub, None, None);
        self.next_round = None;
        builder.sites.request_samples(builder.env, self.hooked.number, 0, 0, false)?;
        if !std::mem::take(&mut self.variants).is_empty() {
            let is_gone = self.row.status == Status::Accelerated;
            self.tell(builder, StubEvent::Retired(if is_gone { "its code is gone" } else { &self.row.reason }));
        }
        *self.hooked.judging.lock() = None;
        builder.agent.redefinitions.release(self.hooked.number);
        builder.agent.time_shares.tally().with_stubs.remove(&self.id);
        Ok(builder.sites.choose(builder.env, self.hooked.number, Way::Once, false)?)
    }

    fn is_out_of_tries(&self, builder: &StubBuilder) -> bool {
        let most = if self.variants.is_empty() { MAX_FAILURES.0 } else { MAX_FAILURES.1 };
        let most = if self.calls_back() { 2 * most } else { most };
        self.failures >= if builder.is_eager() { MAX_FAILURES.2 } else { most }
    }

    fn count_failure(&mut self, builder: &StubBuilder) -> Result<()> {
        if self.is_out_of_tries(builder) {
            return Ok(builder.sites.request_samples(builder.env, self.hooked.number, 0, 0, false)?);
        }
        if self.calls_back() {
            return self.pause(builder, self.failures + 1);
        }
        self.failures += 1;
        self.request_samples(builder, 1 << (4 * self.failures.min(MAX_FAILURES.1)))
    }

    fn pause(&mut self, builder: &StubBuilder, failures: u32) -> Result<()> {
        self.failures = failures;
        if builder.is_eager() {
            return self.request_samples(builder, 0);
        }
        self.next_round = Some(Instant::now() + FIRST_PAUSE * (1 << failures));
        Ok(builder.sites.request_samples(builder.env, self.hooked.number, 0, 0, false)?)
    }

    fn request_samples(&mut self, builder: &StubBuilder, after_misses: i32) -> Result<()> {
        let is_first = after_misses == 0 && !builder.is_eager();
        let (wanted, after_misses) = if builder.is_eager() { (1, 0) } else { (self.appetite().samples, after_misses) };
        self.sampling = Some(Sampling { wanted, since: Instant::now(), samples: Vec::new() });
        Ok(builder.sites.request_samples(builder.env, self.hooked.number, wanted, after_misses, is_first)?)
    }

    fn tell(&self, builder: &StubBuilder, event: StubEvent) {
        builder.agent.recording.tell(builder.agent, builder.env, &self.row, event);
    }

    pub fn record(&mut self, builder: &StubBuilder, status: Status, reason: String) {
        (self.row.status, self.row.reason) = (status, reason);
        builder.agent.findings.record(self.id, Some(&self.hooked), self.row.clone());
    }
}
