//! The life of a hot loop: sampled, compiled, judged, retired and tried again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hotstub_compiler::Rejection;
use hotstub_jvm::{Object, Weak};
use hotstub_report::Status;

use super::workshop::{Hook, Variant, Workshop};
use crate::error::{Error, Result};
use crate::live::Sample;
use crate::loops::HookedLoop;

const SAMPLES: usize = 8;

/// How long the first sample waits for the others. Samples keep the program's objects alive.
const SAMPLING_TIME: Duration = Duration::from_millis(20);

/// How often guards must fail before their loop is compiled again.
const MISSES_BEFORE_SAMPLING: i32 = 64;

const MAX_VARIANTS: usize = 3;

/// With the growing gaps between them, these span about a million entries.
const MAX_FAILURES: u32 = 5;

/// Under `eager` there are no gaps, and a test may well begin with a run of bad arguments.
const MAX_EAGER_FAILURES: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The hook calls the newest variant, or else the sampler.
    Live,
    /// The hook is off until the next epoch.
    Resting,
    /// The hook is off for good.
    Ended,
}

pub struct HotLoop {
    hooked: Arc<HookedLoop>,
    hot_since: Instant,
    row: hotstub_report::Loop,
    phase: Phase,
    hook: Option<Hook>,
    /// Oldest first. Each passes what does not fit it to the one before.
    variants: Vec<Variant>,
    samples: Vec<Sample>,
    samples_wanted: usize,
    /// Older samples answer an earlier request.
    requested: Instant,
    deadline: Option<Instant>,
    speculate: bool,
    failures: u32,
    has_won: bool,
}

impl HotLoop {
    pub fn new(hooked: Arc<HookedLoop>, hot_since: Instant) -> Self {
        Self {
            row: hooked.row(),
            hooked,
            hot_since,
            phase: Phase::Live,
            hook: None,
            variants: Vec::new(),
            samples: Vec::new(),
            samples_wanted: 0,
            requested: Instant::now(),
            deadline: None,
            speculate: true,
            failures: 0,
            has_won: false,
        }
    }

    /// When to compile with however many samples have come.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// The size of the loop's method while it waits for an epoch, and otherwise zero.
    pub fn resting_bytecode(&self) -> u32 {
        self.variants.last().filter(|_| self.phase == Phase::Resting).map_or(0, |newest| newest.method_size)
    }

    pub fn begin(&mut self, workshop: &mut Workshop) -> Result<()> {
        if !workshop.is_eager() {
            workshop.screen(&self.hooked)?;
        }
        self.hook = Some(workshop.open_hook(&self.hooked)?);
        self.request_samples(workshop, 0)?;
        self.install(workshop)
    }

    pub fn add_sample(&mut self, workshop: &mut Workshop, sample: Sample) -> Result<()> {
        if self.phase != Phase::Live || self.samples_wanted == 0 || sample.taken < self.requested {
            return Ok(());
        }
        self.samples.push(sample);
        self.deadline.get_or_insert_with(|| Instant::now() + SAMPLING_TIME);
        if self.samples.len() < self.samples_wanted { Ok(()) } else { self.compile(workshop) }
    }

    pub fn compile(&mut self, workshop: &mut Workshop) -> Result<()> {
        let samples = std::mem::take(&mut self.samples);
        self.deadline = None;
        let Some(hook) = &self.hook else { return Ok(()) };
        let enough_misses = if workshop.is_eager() { 1 } else { MISSES_BEFORE_SAMPLING / 2 };
        let values_vary = workshop.sites.value_misses(workshop.env, self.hooked.number)? >= enough_misses;
        self.speculate &= !values_vary;
        if !values_vary && self.variants.len() >= MAX_VARIANTS {
            return self.count_failure(workshop);
        }
        // Every variant may have the guard that fails, and each is built into the next, so they all go.
        let previous = self.variants.last().filter(|_| !values_vary);
        match workshop.build(&self.hooked, hook, previous, &samples, self.speculate, &mut self.row) {
            Ok(variant) => {
                if values_vary {
                    self.variants.clear();
                }
                let summary = variant.summary.clone();
                self.variants.push(variant);
                self.install(workshop)?;
                self.row.hot_to_running_millis.get_or_insert(self.hot_since.elapsed().as_millis() as u64);
                self.record(workshop, Status::Accelerated, summary);
                self.request_samples(workshop, MISSES_BEFORE_SAMPLING)
            }
            Err(error) if self.variants.is_empty() => {
                if !error.may_pass_later() || self.is_out_of_tries(workshop) {
                    return Err(error);
                }
                self.record(workshop, Status::Rejected, error.to_string());
                self.count_failure(workshop)
            }
            // The stubs that there are still serve the entries that fit them.
            Err(_) => self.count_failure(workshop),
        }
    }

    /// A loop that is being tried again counts as retired until it has won.
    pub fn confirm(&mut self, workshop: &mut Workshop) -> Result<()> {
        if !std::mem::replace(&mut self.has_won, true) {
            workshop.agent.scepticism.won();
        }
        let is_on_trial = self.phase == Phase::Live && self.row.status == Status::Retired;
        if let Some(newest) = self.variants.last().filter(|_| is_on_trial) {
            self.record(workshop, Status::Accelerated, newest.summary.clone());
        }
        Ok(())
    }

    pub fn judge(&mut self, workshop: &mut Workshop) -> Result<()> {
        let is_losing = self.phase == Phase::Live && workshop.sites.is_losing(workshop.env, self.hooked.number)?;
        // Misses do not count against a stub while a better one is on its way.
        let Some(newest) = self.variants.last().filter(|_| is_losing && self.samples.is_empty()) else { return Ok(()) };
        let reason = format!(
            "its trips are too short: a stub pays off from about {} plain iterations in a row",
            newest.break_even
        );
        self.rest(workshop, reason)
    }

    pub fn try_again(&mut self, workshop: &mut Workshop) -> Result<()> {
        if self.phase != Phase::Resting {
            return Ok(());
        }
        self.phase = Phase::Live;
        // The samples may have shown a path that is not the usual one.
        if !self.has_won && self.variants.iter().any(|variant| variant.follows_one_path) {
            self.variants.clear();
            self.samples_wanted = SAMPLES;
        }
        self.install(workshop)?;
        if self.samples_wanted == 0 {
            return Ok(());
        }
        self.request_samples(workshop, if self.variants.is_empty() { 0 } else { MISSES_BEFORE_SAMPLING })
    }

    /// Takes out every stub with code from a class that is about to be redefined.
    pub fn forget_code_of(&mut self, workshop: &mut Workshop, class: &Object) -> Result<()> {
        let is_that_class = |inlined: &Weak| workshop.env.refers_to(inlined, class);
        if !self.variants.iter().flat_map(|variant| &variant.inlined).any(is_that_class) {
            return Ok(());
        }
        self.variants.clear();
        self.samples_wanted = SAMPLES;
        self.rest(workshop, "a class whose code was in its stub has been redefined".to_owned())?;
        // The new version of the loop's own class gets new hooks.
        if self.hooked.class.find(workshop.env).is_some_and(|own| workshop.env.is_same(&own, class)) {
            self.phase = Phase::Ended;
        }
        Ok(())
    }

    pub fn give_up(&mut self, workshop: &mut Workshop, error: &Error) {
        let (env, number) = (workshop.env, self.hooked.number);
        // If even this fails, the hook goes on calling what it has, which is slow at worst.
        let _ = match self.hook {
            Some(_) => workshop.sites.install(env, number, None),
            None => workshop.sites.dismiss(env, number),
        };
        self.phase = Phase::Ended;
        self.variants.clear();
        self.drop_samples();
        let is_left = matches!(error, Error::Rejected(Rejection::LeftToC2));
        self.record(workshop, if is_left { Status::LeftToC2 } else { Status::Rejected }, error.to_string());
    }

    /// Returns whether the loop is gone.
    pub fn close_if_unloaded(&mut self, workshop: &Workshop) -> bool {
        let (env, number) = (workshop.env, self.hooked.number);
        if !env.is_collected(&self.hooked.class.loader) {
            return false;
        }
        if let Some(statistics) = workshop.sites.statistics(env, number) {
            workshop.agent.findings.keep_statistics(number, statistics);
        }
        workshop.sites.dismiss(env, number).is_ok()
    }

    fn rest(&mut self, workshop: &Workshop, reason: String) -> Result<()> {
        workshop.sites.install(workshop.env, self.hooked.number, None)?;
        self.phase = Phase::Resting;
        self.drop_samples();
        self.record(workshop, Status::Retired, reason);
        Ok(())
    }

    fn install(&self, workshop: &Workshop) -> Result<()> {
        let sampler = self.hook.as_ref().map(|hook| &hook.sampler);
        let handle = self.variants.last().map(|newest| &newest.enter).or(sampler);
        Ok(workshop.sites.install(workshop.env, self.hooked.number, handle)?)
    }

    fn is_out_of_tries(&self, workshop: &Workshop) -> bool {
        self.failures >= if workshop.is_eager() { MAX_EAGER_FAILURES } else { MAX_FAILURES }
    }

    fn count_failure(&mut self, workshop: &Workshop) -> Result<()> {
        if self.is_out_of_tries(workshop) {
            self.samples_wanted = 0;
            return Ok(workshop.sites.request_samples(workshop.env, self.hooked.number, 0, 0)?);
        }
        self.failures += 1;
        self.request_samples(workshop, 1 << (4 * self.failures.min(MAX_FAILURES)))
    }

    fn request_samples(&mut self, workshop: &Workshop, after_misses: i32) -> Result<()> {
        let (count, after_misses) = if workshop.is_eager() { (1, 0) } else { (SAMPLES, after_misses) };
        (self.samples_wanted, self.requested) = (count, Instant::now());
        Ok(workshop.sites.request_samples(workshop.env, self.hooked.number, count, after_misses)?)
    }

    fn drop_samples(&mut self) {
        self.samples.clear();
        self.deadline = None;
    }

    fn record(&mut self, workshop: &Workshop, status: Status, reason: String) {
        (self.row.status, self.row.reason) = (status, reason);
        workshop.agent.findings.record(self.hooked.number, &self.row);
    }
}
