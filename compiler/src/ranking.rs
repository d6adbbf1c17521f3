//! The ways to compile a loop, with the most promising first. The estimates only order them; the agent's judge decides.

use std::cell::OnceCell;
use std::rc::Rc;

use hotstub_frontend::{LoopSite, Translation, Translator};
use hotstub_ir::{BinaryOp, Loop, Rejection, Rule, Samples, verify};
use hotstub_program::Program;
use hotstub_vectorize::{
    Choices, Plan, Registers, Reordered, reorder, steps_over_characters, unroll_by_period, vectorize,
    vectorize_by_code_unit, vectorize_set_bits,
};

use crate::candidate::{Candidate, Trace};
use crate::{Target, cost, prune, superword};

pub struct Ranking<'a> {
    pub site: &'a LoopSite,
    pub program: &'a dyn Program,
    pub samples: Option<Samples<'a>>,
    pub target: Target,
    /// Screening asks for these before it ranks, and they take most of a nest's time.
    in_order: OnceCell<Result<Rc<Translation>, Rejection>>,
    reordered: OnceCell<Result<Option<Reordering>, Rejection>>,
}

type Reordering = (Rc<Translation>, Reordered);

/// Never empty.
type Ranked = Result<Vec<Candidate>, Rejection>;

impl<'a> Ranking<'a> {
    pub fn new(site: &'a LoopSite, program: &'a dyn Program, samples: Option<Samples<'a>>, target: Target) -> Self {
        Ranking { site, program, samples, target, in_order: OnceCell::new(), reordered: OnceCell::new() }
    }

    /// `trace` sees the loop that could not be planned, if there is no candidate.
    pub fn candidates(&self, trace: Trace<'_>) -> Ranked {
        let translator = Translator::new(self.site, self.program, self.samples);
        if self.site.few_iterations.is_some() {
            let (translation, block) = self.in_order().and(self.reordered())?.ok_or(Rejection::Unprofitable)?;
            return Ok(vec![self.candidate(translation, block.plan, false)]);
        }
        let whole = translator.translate();
        let is_translated = whole.is_ok();
        let single = whole.and_then(|whole| self.without_inner_loops(&translator, whole, trace));
        if !translator.has_met_loop() {
            return if is_translated { self.with_block(single) } else { single };
        }
        let kept = Translator::new(self.site, self.program, self.samples);
        let nest = kept.translate_nest(false);
        if nest.iter().flatten().any(|it| self.leaves_to_c2(&it.body)) {
            return Err(Rejection::LeftToC2);
        }
        // Without its inner loops, a body is unrolled, or leaves the iterations that run them to Java.
        let reordered = self.reordered()?;
        let (is_affine, nests, has_own_loop) =
            (reordered.is_some(), self.nests(&kept, nest, reordered, trace), self.site.has_inner_loop);
        let is_idle =
            |it: &Candidate| it.translation.skips_loop && !it.keeps_running(self.samples, prune::CONVINCING_RUN);
        let unrolled = (!is_affine && single.as_ref().map_or(true, |it| is_idle(&it[0])))
            .then(|| self.with_loops_run_to_their_ends())
            .flatten();
        match (unrolled.map_or(single, Ok), nests) {
            (Ok(single), nests) if !is_idle(&single[0]) => {
                Ok([single, nests.ok().flatten().unwrap_or_default()].concat())
            }
            // A callee's loop that is short, or that only some iterations run, is no reason to run all the rest in scalar code.
            (single @ (Ok(_) | Err(Rejection::Dependence { .. })), Ok(Some(nests)))
                if !has_own_loop && !self.target.eager && nests[0].plan.only_sweeps() =>
            {
                single
            }
            (_, Ok(Some(nests))) => Ok(nests),
            (Ok(single), _) if !has_own_loop => Ok(single),
            (Err(rejection), Err(Rejection::Call { .. } | Rejection::SameInnerLoops))
                if !has_own_loop && rejection != Rejection::Unprofitable =>
            {
                Err(rejection)
            }
            (_, Err(rejection)) | (Err(rejection), _) => Err(rejection),
            (Ok(_), Ok(None)) => Err(Rejection::NeverRepeats),
        }
    }

    fn candidate(&self, translation: impl Into<Rc<Translation>>, plan: Plan, follows_one_path: bool) -> Candidate {
        Candidate::new(translation, plan, follows_one_path, self.target.isa)
    }

    /// A loop whose accesses are no streams, or that needs a tail, may do better as an affine nest of one level.
    fn with_block(&self, single: Ranked) -> Ranked {
        let first = single.as_ref().map(|ranked| &ranked[0]);
        let is_weak = |it: &Candidate| it.plan.obstacle.is_some() || it.plan.blame_gather().is_some();
        let has_room = first.map_or_else(Rejection::is_of_lanes_or_order, |it| is_weak(it) || it.follows_one_path);
        let Some((translation, block)) = has_room.then(|| self.reordered()).transpose()?.flatten() else {
            return single;
        };
        // A tail already takes a loop apart, and in one pass over its data.
        let is_apart = block.plan.graph().rules().contains(Rule::Fission);
        let goes_first = first.is_ok_and(is_weak) && block.share < cost::CLEAR_GAIN && !is_apart;
        let mut ranked = single.unwrap_or_default();
        ranked.insert(if goes_first { 0 } else { ranked.len() }, self.candidate(translation, block.plan, false));
        Ok(ranked)
    }

    /// A plan that leaves nothing to the tail.
    fn in_lanes(&self, body: &Loop) -> Option<Plan> {
        vectorize(body.clone(), self.samples, Choices::default()).ok().filter(|plan| plan.obstacle.is_none())
    }

    /// A short inner loop with a further way out is unrolled as if it never took that.
    fn with_loops_run_to_their_ends(&self) -> Option<Vec<Candidate>> {
        let translation =
            Translator::new(self.site, self.program, self.samples).translate_completed().ok().flatten()?;
        let plan = self.in_lanes(&translation.body).filter(|plan| plan.exit.is_none())?;
        Some(vec![self.candidate(translation, plan, false)])
    }

    /// The loop as a whole, and its usual path if that is cheaper or needs no tail.
    fn without_inner_loops(&self, translator: &Translator<'_>, whole: Translation, trace: Trace<'_>) -> Ranked {
        let (&Self { site, samples, target, .. }, whole) = (self, Rc::new(whole));
        verify(&whole.body)?;
        if !target.eager {
            cost::reject_short_loop(&whole.body)?;
        }
        let planned = vectorize(whole.body.clone(), samples, Choices::default())
            .map(|plan| self.candidate(whole.clone(), plan, false));
        let mut ranked = Vec::new();
        if planned.as_ref().map_or(true, |it| it.plan.obstacle.is_some()) {
            let usual = self.by_period(&whole).or_else(|| {
                prune::without_rare_paths(translator, &whole, samples, site.reenters, &|it| self.in_lanes(it))
            });
            ranked.extend(usual.map(|(pruned, plan)| self.candidate(pruned, plan, true)));
            if let Some(for_any_text) = self.by_code_unit(translator, &whole) {
                // The usual path, which is mostly that of ASCII, goes first only if a sample keeps to it for long.
                let is_plain = ranked.iter().any(|usual| usual.keeps_running(samples, prune::LONGEST_RUN));
                ranked.insert(usize::from(is_plain), for_any_text);
                return Ok(ranked);
            }
        }
        let paying = planned.and_then(|it| match &it.plan.obstacle {
            Some(obstacle) if !target.eager && !cost::tail_could_pay(&whole.body, &it.plan, it.kernel()?) => {
                Err(obstacle.clone())
            }
            _ => Ok(it),
        });
        match paying {
            // A usual path that the samples soon leave is only a guess.
            Ok(it)
                if ranked.iter().all(|usual| usual.keeps_running(samples, prune::CONVINCING_RUN))
                    || samples.is_none() =>
            {
                ranked.push(it)
            }
            Ok(it) => ranked.insert(0, it),
            Err(rejection) if ranked.is_empty() => {
                trace("ssa", &whole.body);
                return Err(rejection);
            }
            Err(_) => {}
        }
        let first = &ranked[0];
        if !target.eager
            && !site.calls_back
            && !first.translation.skips_loop
            && superword::is_sure(&first.translation.body, &first.plan, target)
        {
            trace("ssa", &first.translation.body);
            trace("plan", &first.plan);
            return Err(Rejection::LeftToC2);
        }
        if let Some((cheaper, share)) = self.without_rare_arms(translator, first) {
            ranked.insert(usize::from(share >= cost::CLEAR_GAIN), cheaper);
        }
        Ok(ranked)
    }

    /// Also gives its time, as a share of the candidate's.
    fn without_rare_arms(&self, translator: &Translator<'_>, candidate: &Candidate) -> Option<(Candidate, f64)> {
        let cycles =
            Some(candidate.kernel().ok()?.cycles_per_iteration).filter(|&cycles| cost::could_gain_by_exits(cycles))?;
        let (translation, run) = prune::without_rare_arms(translator, &candidate.translation, self.samples?)?;
        let plan = vectorize(translation.body.clone(), self.samples, Choices::default()).ok()?;
        let pruned = self.candidate(translation, plan, true);
        let share = cost::cycles_with_exits(pruned.kernel().ok()?, run) / cycles;
        (share < 1.0).then_some((pruned, share))
    }

    /// Java runs the iterations up to the start of a cycle, as it does those on a rare path.
    fn by_period(&self, whole: &Translation) -> Option<(Translation, Plan)> {
        let (body, period) = unroll_by_period(&whole.body, self.samples)?;
        let mut plan = Plan { period, ..self.in_lanes(&body)? };
        let progress = plan.entry.graph.iteration();
        plan.entry.java_iterations = Some(plan.entry.graph.binary_with(BinaryOp::Mul, progress, period.into()));
        Some((whole.with_body(body), plan))
    }

    fn by_code_unit(&self, translator: &Translator<'_>, whole: &Translation) -> Option<Candidate> {
        steps_over_characters(&whole.body).then_some(())?;
        let plan = |body: &Loop| vectorize_by_code_unit(body, self.samples).filter(|plan| plan.obstacle.is_none());
        let (translation, plan) = (plan(&whole.body).map(|plan| (whole.with_body(whole.body.clone()), plan)))
            .or_else(|| prune::without_rare_paths(translator, whole, self.samples, false, &plan))?;
        Some(self.candidate(translation, plan, true))
    }

    /// `None` if no inner loop is left to keep.
    fn nests(
        &self,
        kept: &Translator<'_>,
        nest: Result<Option<Translation>, Rejection>,
        reordered: Option<Reordering>,
        trace: Trace<'_>,
    ) -> Result<Option<Vec<Candidate>>, Rejection> {
        let ranked = nest.and_then(|nest| nest.map(|it| self.nests_of(kept, it, reordered, trace)).transpose());
        let is_whole = matches!(&ranked, Ok(Some(ranked)) if !ranked[0].translation.skips_loop);
        if is_whole || !kept.has_met_short_loop() {
            return ranked;
        }
        let unrolled = Translator::new(self.site, self.program, self.samples);
        let nest = unrolled.translate_nest(true).ok().flatten();
        nest.and_then(|it| self.nests_of(&unrolled, it, None, &mut |_, _| {}).ok()).map_or(ranked, |it| Ok(Some(it)))
    }

    fn nests_of(
        &self,
        translator: &Translator<'_>,
        whole: Translation,
        reordered: Option<Reordering>,
        trace: Trace<'_>,
    ) -> Ranked {
        let whole = Rc::new(whole);
        verify(&whole.body)?;
        if let Some((body, plan)) = vectorize_set_bits(&whole.body, self.samples) {
            return Ok(vec![self.candidate(whole.with_body(body), plan, false)]);
        }
        let ranked = self.lanes_along_each_level(&whole).or_else(|rejection| {
            let plan = |body: &Loop| vectorize(body.clone(), self.samples, Choices::default()).ok();
            let usual =
                reordered.is_none().then(|| prune::without_rare_paths(translator, &whole, self.samples, false, &plan));
            // Such a loop mostly keeps the best so far, and so runs ever more seldom, whatever the first iterations do.
            let without_sifting = || {
                let is_in_the_way = matches!(rejection, Rejection::InnerLoop { .. });
                let pruned = is_in_the_way.then(|| translator.without_sifting(&whole))??;
                plan(&pruned.body).map(|plan| (pruned, plan))
            };
            usual
                .flatten()
                .or_else(without_sifting)
                .map(|(pruned, plan)| vec![self.candidate(pruned, plan, true)])
                .ok_or(rejection)
        });
        let Some((translation, reordered)) = reordered else {
            return ranked.inspect_err(|_| trace("ssa", &whole.body));
        };
        let mut ranked = ranked.unwrap_or_default();
        let goes_last =
            ranked.first().is_some_and(|first| cost::outranks_reordered(&whole.body, &first.plan, &reordered));
        ranked.insert(if goes_last { ranked.len() } else { 0 }, self.candidate(translation, reordered.plan, false));
        Ok(ranked)
    }

    /// A callee's loop does not count, since C2 may not inline the way to it.
    pub fn leaves_to_c2(&self, nest: &Loop) -> bool {
        self.site.has_inner_loop && !self.target.eager && superword::is_sure_of_nest(nest, self.samples, self.target)
    }

    /// `None` unless the loop is an affine nest that another order would make faster.
    pub fn reordered(&self) -> Result<Option<Reordering>, Rejection> {
        self.reordered.get_or_init(|| self.in_order().map_or(Ok(None), |it| self.reorder(it))).clone()
    }

    pub fn in_order(&self) -> Result<Rc<Translation>, Rejection> {
        let translate = || Translator::new(self.site, self.program, self.samples).translate_in_order().map(Rc::new);
        self.in_order.get_or_init(translate).clone()
    }

    fn reorder(&self, translation: Rc<Translation>) -> Result<Option<Reordering>, Rejection> {
        let (isa, is_nest) = (self.target.isa.for_rows(), !translation.body.loops.is_empty());
        let registers = Registers { count: isa.vector_registers(), bytes: isa.vector_bytes() };
        let reordered =
            reorder(&translation.body, self.samples, registers, self.target.eager, self.site.few_iterations)?;
        let pays = |it: &Reordered| {
            cost::pays_when_reordered(it, is_nest, self.site.few_iterations)
                && !(it.only_drives && self.samples.is_some())
        };
        Ok(reordered
            .filter(|it| (is_nest || it.has_lanes) && (self.target.eager || pays(it)))
            .map(|it| (translation, it)))
    }

    fn lanes_along_each_level(&self, nest: &Rc<Translation>) -> Ranked {
        let plan = |has_inner_lanes, is_cautious| {
            let mut plan = vectorize(nest.body.clone(), self.samples, Choices { has_inner_lanes, is_cautious })?;
            if plan.has_rows() && !self.target.eager {
                plan.blame_gather().filter(|_| cost::only_moves_elements(&plan)).map_or(Ok(()), Err)?;
                cost::require_enough_passes(&mut plan);
            }
            Ok(self.candidate(nest.clone(), plan, false))
        };
        let outer: Result<_, Rejection> = plan(false, false);
        let cautious = outer
            .as_ref()
            .map_or(nest.body.loops[0].stores(), |it: &Candidate| it.plan.is_bold)
            .then(|| plan(false, true).ok())
            .flatten();
        let mut ranked = Vec::from_iter(outer.clone().into_iter().chain(cautious));
        // Lanes along a loop with a floating-point variable would mostly wait for the tail.
        let (graph, loops) = (&nest.body.graph, &nest.body.loops);
        let is_ordered = loops.iter().flat_map(|inner| &inner.phis).any(|phi| graph.ty(phi.node).is_float());
        if loops.iter().any(|inner| !inner.stores())
            && (ranked.is_empty() || !is_ordered)
            && !matches!(outer, Err(Rejection::SameInnerLoops))
            && let Ok(inner) = plan(true, true)
            && (self.target.eager || cost::sweeps_could_pay(&inner.plan))
        {
            let cycles = |it: &Candidate| it.kernel().map_or(f64::INFINITY, |kernel| kernel.cycles_per_iteration);
            ranked.insert(
                if ranked.first().is_none_or(|outer| cycles(&inner) < cycles(outer)) { 0 } else { ranked.len() },
                inner,
            );
        }
        if ranked.is_empty() { outer.map(|it| vec![it]) } else { Ok(ranked) }
    }
}
