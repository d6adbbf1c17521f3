//! One way to compile a loop, and the stages from its plan to a stub.

use std::cell::OnceCell;
use std::fmt::Display;
use std::rc::Rc;

use hotstub_frontend::{LoopSite, Translation};
use hotstub_ir::{Entry, Rejection, Samples};
use hotstub_kernel::Kernel;
use hotstub_lanes::LaneProgram;
use hotstub_vectorize::{Load, Plan, Store};

use crate::{Isa, Resumption, Stub, Target, backend, cost, prune};

pub type Trace<'a> = &'a mut dyn FnMut(&str, &dyn Display);

#[derive(Clone)]
pub struct Candidate {
    pub translation: Rc<Translation>,
    pub plan: Rc<Plan>,
    /// Whether it leaves to Java some paths that were taken to be rare.
    pub follows_one_path: bool,
    isa: Isa,
    /// Whether it does without masked stores and gathers.
    is_plain: bool,
    lowered: OnceCell<Result<(LaneProgram, Kernel), Rejection>>,
}

/// Tells the candidates of a loop apart, whatever the samples were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approach {
    summary: String,
    follows_one_path: bool,
    is_bold: bool,
    is_plain: bool,
}

fn masks_stores(plan: &Plan) -> bool {
    plan.stores.iter().any(|store| !matches!(store, Store::Stream { when: None, .. }))
        || plan.sweeps.iter().any(masks_stores)
}

fn gathers(plan: &Plan) -> bool {
    plan.loads.values().any(|load| matches!(load, Load::Gather { .. })) || plan.sweeps.iter().any(gathers)
}

impl Candidate {
    pub fn new(translation: impl Into<Rc<Translation>>, plan: Plan, follows_one_path: bool, isa: Isa) -> Self {
        let isa = if plan.has_rows() || plan.order.is_some() { isa.for_rows() } else { isa };
        let (translation, is_plain) = (translation.into(), isa.prefers_plain_stores() && masks_stores(&plan));
        Candidate { translation, plan: Rc::new(plan), follows_one_path, isa, is_plain, lowered: OnceCell::new() }
    }

    /// Itself, and then its form with the other kind of conditional stores and gathers. Which is faster depends on the
    /// processor.
    pub fn forms(self) -> Vec<Candidate> {
        let has_other = self.isa.has_masked_memory() && (masks_stores(&self.plan) || gathers(&self.plan));
        let other = has_other.then(|| Candidate { is_plain: !self.is_plain, lowered: OnceCell::new(), ..self.clone() });
        [self].into_iter().chain(other).collect()
    }

    pub fn approach(&self) -> Approach {
        let Candidate { follows_one_path, is_plain, ref plan, .. } = *self;
        Approach { summary: plan.summary(0), follows_one_path, is_bold: plan.is_bold, is_plain }
    }

    pub fn kernel(&self) -> Result<&Kernel, Rejection> {
        let lower = || {
            let lanes = hotstub_lanes::lower(&self.plan, self.isa.abilities());
            hotstub_lanes::verify(&lanes)?;
            let kernel = backend::emit(&lanes, &self.plan.entry, self.isa, self.is_plain)?;
            Ok((lanes, kernel))
        };
        self.lowered.get_or_init(lower).as_ref().map(|(_, kernel)| kernel).map_err(Rejection::clone)
    }

    pub fn keeps_running(&self, samples: Option<Samples<'_>>, length: usize) -> bool {
        samples.is_some_and(|samples| prune::keeps_running(&self.translation.body, samples, length))
    }

    pub fn finish(
        mut self,
        site: &LoopSite,
        samples: Option<Samples<'_>>,
        target: Target,
        trace: Trace<'_>,
    ) -> Result<Stub, Rejection> {
        trace("ssa", &self.translation.body);
        trace("plan", &self.plan);
        self.kernel()?;
        let (lanes, kernel) = self.lowered.take().expect("it has a kernel")?;
        trace("lanes", &lanes);
        let (plan, economics) = (&self.plan, cost::weigh(&self.translation.body, &self.plan, &kernel, site, target)?);
        let resumption = match self.follows_one_path || site.reenters {
            _ if site.is_method || plan.order.is_some() && self.translation.body.loops.is_empty() => Resumption::Never,
            // An iteration of a nest is long, so another call after each that Java runs costs little.
            _ if plan.entry.pauses => Resumption::Promising,
            false if plan.regions.head.is_none() => Resumption::Never,
            _ if self.keeps_running(samples, cost::LONG_RUN) => Resumption::Promising,
            _ => Resumption::Doubtful,
        };
        Ok(Stub {
            summary: format!(
                "{}{}",
                if site.is_method { "the whole method: " } else { "" },
                plan.summary(kernel.lanes)
            ),
            rules: plan.graph().rules() | kernel.rules,
            entry: Entry { max_iterations: economics.max_iterations, ..plan.entry.clone() },
            break_even: economics.break_even,
            kernel: kernel.bytes,
            isa: self.isa,
            code_length: kernel.code_length,
            recovery: kernel.recovery,
            follows_float_mode: kernel.follows_float_mode,
            inlined: self.translation.inlined.clone(),
            follows_one_path: self.follows_one_path,
            approach: self.approach(),
            has_runner_up: false,
            lanes,
            resumption,
        })
    }
}
