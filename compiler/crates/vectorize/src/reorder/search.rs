//! One search for the cheapest order that keeps every dependence.
//!
//! It goes from the outside in, with the dependences that are still *live*. A level must not run one backward. It keeps
//! those that it runs forward, unless it runs a group of iterations together. A dependence that is live where its ends
//! part is kept by the order of the text, or else by the order of the scalar copies of a straight run. So each element
//! sees its reads and writes in Java's order, and each variable is computed as Java computes it.

use std::rc::Rc;

use hotstub_ir::{Node, Rule};
use rustc_hash::FxHashMap as HashMap;

use super::cost::{Around, Pass};
use super::dependence::{Dependence, Dependences, analyze};
use super::nest::Nest;
use super::profile::Variance;
use super::tree::{Bits, Body, Group, Item, Level, Order, Range};
use super::{Registers, reshape, stage};
use crate::polynomial::Polynomial;

/// The bodies to estimate in one search, and the systems to solve in all. Once either is spent, the rest of a nest stays
/// as it is.
const ESTIMATES: isize = 6000;
const SYSTEMS: isize = 2000;
const MAX_COPIES: u32 = 16;
const MAX_COPIED_ITEMS: usize = 320;
/// To start a loop, and to leave it.
const LOOP_CYCLES: f64 = 8.0;
/// The least for a pass with a loop in it that needs what the pass before has stored.
const DEPENDENT_PASS_CYCLES: f64 = 72.0;
const HIT_SHARE: f64 = 1.0 / 16.0;
/// Another shape is taken only if it leaves less than this share of the cycles.
const CLEAR_GAIN: f64 = 0.9;
/// The same for a plan with guards on the samples' dependences.
const SHARE_WITH_GUARDS: f64 = 0.8;
const TILE: i64 = 48;
/// An eager search takes the data of a long level to outgrow the caches, so that tests of small arrays reach tiles.
const EAGER_SHARE_IN_TILES: f64 = 0.5;
const STRIP_OF_HITS: i64 = 128;
const ROWS_IN_STAGES: i64 = 8;
const EVEN_ROWS: i64 = 32;
const MAX_LAG: i64 = 3;

/// The loops that take a level's place.
#[derive(Clone)]
pub struct Choice {
    pub cycles: f64,
    pub levels: Vec<Level>,
}

pub struct Search<'a, 'b> {
    nest: &'a mut Nest<'b>,
    registers: Registers,
    /// The typical value of each invariant.
    pub values: HashMap<Node, f64>,
    /// Whether to leave out, under guards, the dependences that no sample has.
    trusts_samples: bool,
    has_unseen: bool,
    around: Vec<Around>,
    variance: Variance,
    may_cut: bool,
    is_java: bool,
    is_eager: bool,
    effort: isize,
    systems: isize,
}

/// A level with one group, and the cycles of its start and of each pass.
struct Grouped {
    level: Level,
    start: f64,
    pass: f64,
}

impl Choice {
    fn by(mut self, rule: Rule) -> Choice {
        self.levels.iter_mut().for_each(|level| level.order.rules.insert(rule));
        self
    }

    fn or_clearly_better(self, other: Option<Choice>) -> Choice {
        other.filter(|it| it.cycles < CLEAR_GAIN * self.cycles).unwrap_or(self)
    }

    fn in_sequence(choices: impl Iterator<Item = Option<Choice>>) -> Option<Choice> {
        choices.into_iter().try_fold(Choice { cycles: 0.0, levels: Vec::new() }, |mut all, choice| {
            let choice = choice?;
            all.levels.extend(choice.levels);
            Some(Choice { cycles: all.cycles + choice.cycles, ..all })
        })
    }
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(nest: &'a mut Nest<'b>, registers: Registers, values: HashMap<Node, f64>, is_eager: bool) -> Self {
        let (around, variance) = Default::default();
        Search {
            nest,
            registers,
            values,
            trusts_samples: false,
            has_unseen: false,
            around,
            variance,
            may_cut: true,
            is_java: false,
            is_eager,
            effort: 0,
            systems: SYSTEMS,
        }
    }

    pub fn analyze(&mut self, level: &Level) -> Option<Dependences> {
        let ranges = Vec::from_iter(self.around.iter().map(|it| it.range.clone()));
        let found = analyze(self.nest, level, &ranges, &mut self.systems)?;
        self.variance.note(&self.nest.graph, level);
        self.has_unseen |= !found.unseen.is_empty();
        Some(found)
    }

    /// Java's own order, as C2 compiles it without lanes.
    pub fn as_it_is(&mut self, level: &Level, found: &Dependences) -> Option<Choice> {
        (self.effort, self.is_java) = (0, true);
        self.under(level, found)
    }

    /// The same order in a kernel.
    pub fn unchanged(&mut self, level: &Level, found: &Dependences) -> Option<Choice> {
        (self.effort, self.is_java, self.trusts_samples) = (0, false, true);
        self.under(level, found)
    }

    pub fn cheapest(&mut self, level: &Level, found: &Dependences) -> Option<Choice> {
        (self.effort, self.is_java, self.trusts_samples) = (ESTIMATES, false, false);
        let safe = self.under(level, found)?;
        (self.effort, self.trusts_samples) = (ESTIMATES, true);
        let guarded = self.has_unseen.then(|| self.under(level, found)).flatten();
        Some(guarded.filter(|it| it.cycles < SHARE_WITH_GUARDS * safe.cycles).unwrap_or(safe))
    }

    fn under(&mut self, level: &Level, found: &Dependences) -> Option<Choice> {
        if !self.trusts_samples {
            return self.best(level, &[&found.certain[..], &found.unseen].concat());
        }
        let mut choice = self.best(level, &found.certain)?;
        choice.levels[0].order.guards.extend(found.guards.iter().cloned());
        Some(choice)
    }

    fn value(&self, value: &Polynomial) -> f64 {
        let counter = |factor| self.around.iter().rfind(|it| it.range.counter == factor).map(|it| it.middle);
        value.evaluate(|factor| counter(factor).or(self.values.get(&factor).copied()).or(Some(0.0))).unwrap_or(0.0)
    }

    /// The typical start and number of iterations.
    fn extent(&self, range: &Range) -> (f64, f64) {
        let start = range.starts.iter().map(|it| self.value(it)).fold(f64::MIN, f64::max);
        let end = range.ends.iter().map(|it| self.value(it)).fold(f64::MAX, f64::min);
        (start, range.typical_trips.unwrap_or(end - start).max(1.0))
    }

    fn inside<T>(&mut self, range: &Rc<Range>, bit: Bits, group: Group, run: impl FnOnce(&mut Self) -> T) -> T {
        let (start, trips) = self.extent(range);
        let passes = trips / f64::from(group.size()) / range.step as f64;
        let middle = start + ((trips - range.step as f64) / 2.0).max(0.0);
        self.around.push(Around { range: range.clone(), bit, group, passes, middle });
        let result = run(self);
        self.around.pop();
        result
    }

    fn best(&mut self, level: &Level, live: &[Dependence]) -> Option<Choice> {
        let live: Rc<[Dependence]> = level.body.own(live).into();
        let mut best = self.in_any_order(level, &live)?;
        if self.effort <= 0 || self.around.iter().any(|it| it.group.size() > 1) {
            return Some(best);
        }
        let plain = best.clone();
        let parts = reshape::fission(&self.nest.graph, level, &live);
        if parts.len() > 1 {
            let apart = Choice::in_sequence(parts.iter().map(|part| self.part(part, &live)));
            best = best.or_clearly_better(apart.map(|it| it.by(Rule::Fission)));
        }
        Some(best.or_clearly_better(self.cut(level, &live, &plain)))
    }

    /// One of the loops that fission gives.
    fn part(&mut self, level: &Level, live: &[Dependence]) -> Option<Choice> {
        let live: Rc<[Dependence]> = level.body.own(live).into();
        let plain = self.in_any_order(level, &live)?;
        let cut = self.cut(level, &live, &plain);
        Some(plain.or_clearly_better(cut))
    }

    /// With each level of a perfect chain as the outermost.
    fn in_any_order(&mut self, level: &Level, live: &Rc<[Dependence]>) -> Option<Choice> {
        let (chain, mut best) = (reshape::perfect_chain(&self.nest.graph, level), self.in_groups(level, live));
        for member in (1..chain.len()).filter(|&member| reshape::is_movable(&chain, member)) {
            let is_tried = self.effort > 0 && !live.iter().any(|it| it.backward & chain[member].bit != 0);
            let moved = is_tried.then(|| self.in_groups(&reshape::with_member_first(&chain, member), live)).flatten();
            let moved = moved.map(|it| it.by(Rule::Interchange));
            best = best.map_or(moved.clone(), |best| Some(best.or_clearly_better(moved)));
        }
        best
    }

    fn groups(&self, level: &Level, trips: f64) -> Vec<Group> {
        let (graph, body) = (&self.nest.graph, &level.body);
        let (is_innermost, has_lanes) = (body.is_innermost(), self.around.iter().any(|it| it.group.lanes > 1));
        let is_free = body.phis.is_empty() && body.is_rigid(graph, level.range.counter);
        let mut groups = Vec::new();
        if is_free && !has_lanes {
            let mut widest = 4;
            Item::Loop(Rc::new(level.clone())).each_access(&mut |access, _| {
                widest = widest.max(self.nest.memories[access.memory].elem.size());
            });
            let lanes = self.registers.bytes / widest;
            groups.extend(is_innermost.then_some(Group { copies: 1, lanes: lanes / 2 }));
            groups.extend([1, 2, 4, 8].map(|copies| Group { copies, lanes }).into_iter().take(if is_innermost {
                3
            } else {
                4
            }));
        }
        let factors: &[u32] = match is_innermost {
            true if has_lanes => &[2, 4],
            false if is_free => &[2, 4, 6, 8],
            _ => &[],
        };
        groups.extend(factors.iter().map(|&copies| Group { copies, lanes: 1 }));
        let (copies, mut items) = (self.around.iter().map(|it| it.group.copies).product::<u32>(), 0);
        body.items.iter().for_each(|it| it.each_access(&mut |_, _| items += 1));
        let fits = |copies: u32| copies <= MAX_COPIES && copies as usize * items <= MAX_COPIED_ITEMS;
        groups.retain(|it| f64::from(it.size()) <= trips && (it.copies == 1 || fits(it.copies * copies)));
        groups
    }

    /// With the best group, and smaller ones for what that leaves.
    fn in_groups(&mut self, level: &Level, live: &Rc<[Dependence]>) -> Option<Choice> {
        (!live.iter().any(|it| it.backward & level.bit != 0)).then_some(())?;
        let (_, trips) = self.extent(&level.range);
        let mut options = vec![self.grouped(level, live, Group::default())?];
        for group in if self.effort > 0 { self.groups(level, trips) } else { Vec::new() } {
            options.extend((self.effort > 0).then(|| self.grouped(level, live, group)).flatten());
        }
        let is_uneven = self.around.iter().any(|it| level.range.has(it.range.counter) && it.range.step == 1);
        let cascades = options.iter().map(|main| {
            let group = main.level.order.group;
            let smaller = options.iter().rev().filter(|it| {
                let it = it.level.order.group;
                it.copies == 1 && it.size() < group.size() && it.lanes <= group.lanes
            });
            let is_whole = level.range.constant_trips().is_some_and(|it| it % i64::from(group.size()) == 0);
            let stages = Vec::from_iter([main].into_iter().chain(smaller.filter(|_| !is_whole)));
            let (mut left, mut cycles) = (trips, 0.0);
            for stage in &stages {
                let size = f64::from(stage.level.order.group.size());
                let rest = if is_uneven { ((size - 1.0) / 2.0).min(left) } else { left.round() % size };
                let passes = (left - rest) / size;
                (left, cycles) = (rest, cycles + 2.0 + passes.min(1.0) * stage.start + passes * stage.pass);
            }
            // More code must earn its place.
            (cycles * (1.0 + 0.01 * f64::from(group.copies.ilog2())), stages)
        });
        let (cycles, stages) = cascades.min_by(|x, y| x.0.total_cmp(&y.0))?;
        let level = stages.into_iter().rfold(None, |rest: Option<Level>, stage| {
            let mut level = stage.level.clone();
            level.order.rest = rest.map(Rc::new);
            Some(level)
        });
        Some(Choice { cycles, levels: vec![level?] })
    }

    /// Whether the order of a body's items keeps the dependences between them.
    fn keeps_order(&self, body: &Body, live: &[Dependence]) -> bool {
        let copied =
            self.around.iter().filter(|it| it.group.copies > 1 && it.group.lanes == 1).fold(0, |all, it| all | it.bit);
        live.iter().all(|it| {
            let Some((from, to)) = body.place_of(it.from).zip(body.place_of(it.to)) else { return true };
            let is_in_one_run = || body.items[to..=from].iter().all(|it| it.as_loop().is_none());
            from < to || from == to && body.items[to].as_loop().is_some() || it.forward & copied != 0 && is_in_one_run()
        })
    }

    fn grouped(&mut self, level: &Level, live: &Rc<[Dependence]>, group: Group) -> Option<Grouped> {
        self.effort -= 1 + live.len() as isize / 32;
        let inside = Vec::from_iter(live.iter().copied().filter(|it| group.size() > 1 || it.forward & level.bit == 0));
        self.inside(&level.range, level.bit, group, |it| {
            let (body, is_innermost) = (&level.body, level.body.is_innermost());
            it.keeps_order(body, &inside).then_some(())?;
            let counters = it.around.iter().filter(|it| it.range.step == 1).map(|it| (it.range.counter, it.bit));
            let profile = body.profile.get_or_init(|| it.variance.profile(it.nest, body, &Vec::from_iter(counters)));
            let estimate = Pass {
                profile,
                levels: &it.around,
                live,
                is_innermost,
                is_java: it.is_java,
                registers: it.registers.count,
            };
            let ((mut pass, start), mut items) = (estimate.cycles()?, Vec::new());
            for item in body.items.iter().filter(|_| !is_innermost) {
                let Item::Loop(inner) = item else {
                    items.push(item.clone());
                    continue;
                };
                let choice = it.best(inner, &inside)?;
                let is_hit = it.nest.graph.varies(inner.entered) && inner.range.constant_trips() == Some(1);
                pass += if is_hit { HIT_SHARE * choice.cycles } else { choice.cycles };
                items.extend(choice.levels.into_iter().map(Level::into_item));
            }
            if !is_innermost && inside.len() < live.len() {
                pass = pass.max(DEPENDENT_PASS_CYCLES);
            }
            let typical_passes = it.around[it.around.len() - 1].passes as u32;
            let order = Order { group, live: live.clone(), typical_passes, ..Order::default() };
            let body = if is_innermost { body.clone() } else { body.with_items(items) };
            Some(Grouped { level: Level { body, order, ..level.clone() }, start: start + LOOP_CYCLES, pass })
        })
    }

    /// The best of the forms that cut a level into pieces. `plain` is the level uncut. No piece is cut again.
    fn cut(&mut self, level: &Level, live: &[Dependence], plain: &Choice) -> Option<Choice> {
        (self.effort > 0 && std::mem::replace(&mut self.may_cut, false)).then_some(())?;
        let has_lanes = plain.levels[0].order.group.lanes > 1;
        let forms = match level.body.is_innermost() {
            // A single loop has a tail for its hits, which needs no guess at their share.
            true if has_lanes || self.around.is_empty() => [None, None],
            true => [self.split_at_meeting(level, live), self.searching_for_hits(level)],
            false => [self.in_stages(level, live), self.in_tiles(level, live)],
        };
        self.may_cut = true;
        forms.into_iter().flatten().min_by(|x, y| x.cycles.total_cmp(&y.cycles))
    }

    fn anew(&mut self, level: &Level) -> Option<Choice> {
        let found = self.analyze(level)?;
        self.under(level, &found)
    }

    fn split_at_meeting(&mut self, level: &Level, live: &[Dependence]) -> Option<Choice> {
        let pieces = stage::split_at_meeting(self.nest, level, live, self.extent(&level.range).1)?;
        Choice::in_sequence(pieces.iter().map(|piece| self.anew(piece))).map(|it| it.by(Rule::SplitRange))
    }

    /// A loop with this range around what `choose` gives, in the level's place.
    fn in_strips(
        &mut self,
        level: &Level,
        range: Range,
        phis: Vec<hotstub_ir::InnerPhi>,
        choose: impl FnOnce(&mut Self) -> Option<Choice>,
    ) -> Option<Choice> {
        let (range, results) = (Rc::new(range), level.body.results.clone());
        let passes = (self.extent(&range).1 / range.step as f64).max(1.0);
        let inside = self.inside(&range, level.bit, Group::default(), choose)?;
        let body = Body::new(phis, results, inside.levels.into_iter().map(Level::into_item).collect());
        let order = Order { typical_passes: passes as u32, ..Order::default() };
        Some(Choice {
            cycles: LOOP_CYCLES + passes * inside.cycles,
            levels: vec![Level { range, body, order, ..level.clone() }],
        })
    }

    fn searching_for_hits(&mut self, level: &Level) -> Option<Choice> {
        let stage::Strips { range, phis, inside } = stage::searching_for_hits(self.nest, level, STRIP_OF_HITS)?;
        self.in_strips(level, range, phis, |it| it.anew(&inside)).map(|it| it.by(Rule::RareHit))
    }

    /// A loop over tiles keeps no dependence, since both ends may be in one tile.
    fn in_tiles(&mut self, level: &Level, live: &[Dependence]) -> Option<Choice> {
        let chain = reshape::perfect_chain(&self.nest.graph, level);
        let member = (1..chain.len()).find(|&member| {
            let is_long = self.extent(&chain[member].range).1 > (8 * TILE) as f64 && !chain[member].body.is_innermost();
            is_long
                && reshape::is_movable(&chain, member)
                && !live.iter().any(|it| it.backward & chain[member].bit != 0)
        })?;
        let (range, tile) = reshape::tiled(&mut self.nest.graph, &chain, member, TILE);
        let outside = Level { bit: chain[member].bit, ..level.clone() };
        let mut choice = self.in_strips(&outside, range, Vec::new(), |it| it.in_any_order(&tile, &live.into()))?;
        choice.cycles *= if self.is_eager { EAGER_SHARE_IN_TILES } else { 1.0 };
        Some(choice.by(Rule::Tiled))
    }

    /// For rows of uneven lengths, rows that need the row before and are each a chain, and rows with a phi between them.
    fn in_stages(&mut self, level: &Level, live: &[Dependence]) -> Option<Choice> {
        let (inner, (_, trips)) =
            (level.body.items[stage::deepest_loop(&level.body)?].as_loop()?, self.extent(&level.range));
        let within = inner.body.own(live);
        let is_chain = !inner.body.phis.is_empty() || within.iter().any(|it| it.forward == inner.bit);
        let is_wave = is_chain && within.iter().any(|it| it.forward & level.bit != 0) && inner.body.is_innermost();
        let slope = inner.range.ends[0].slope(level.range.counter).as_constant()?;
        (trips >= ROWS_IN_STAGES as f64).then_some(())?;
        match slope {
            // A lag of 1 lines up rows that begin one later each.
            -1 => [0, 1]
                .into_iter()
                .filter_map(|lag| self.lagging(level, live, lag, false))
                .min_by(|x, y| x.cycles.total_cmp(&y.cycles)),
            0 if is_wave => (1..=MAX_LAG).find_map(|lag| self.lagging(level, live, lag, true)),
            0 if level.body.phis.is_empty() => None,
            0 => {
                let (stage::Strips { range, phis, inside }, _) = stage::in_stages(self.nest, level, EVEN_ROWS, 0)?;
                self.in_strips(level, range, phis, |it| it.anew(&inside)).map(|it| it.by(Rule::Staged))
            }
            _ => self.lagging(level, live, 0, false),
        }
    }

    /// In full strips, after which the level makes the rest of its iterations as it is.
    fn lagging(&mut self, level: &Level, live: &[Dependence], lag: i64, is_wave: bool) -> Option<Choice> {
        let (stage::Strips { range, phis, inside }, common) = stage::in_stages(self.nest, level, ROWS_IN_STAGES, lag)?;
        let mut choice = self.in_strips(level, range, phis, |it| {
            let found = it.analyze(&inside)?;
            // A row that waited for the one before in the same pass would make one long chain of all.
            let writes = |id| common.place_of(id).is_some_and(|it| matches!(common.items[it], Item::Write { .. }));
            let waits = |it: &Dependence| it.forward == level.bit && it.backward == 0 && writes(it.from);
            let is_behind = |it: &Dependence| it.backward != 0;
            (!is_wave || !common.own(&found.certain).iter().any(|it| waits(it) || is_behind(it)))
                .then(|| it.under(&inside, &found))?
        })?;
        let (rest, left) = (self.grouped(level, &live.into(), Group::default())?, (ROWS_IN_STAGES - 1) as f64 / 2.0);
        choice.cycles = choice.cycles * (1.0 - left / self.extent(&level.range).1) + left * rest.pass;
        choice.levels[0].order.rest = Some(Rc::new(rest.level));
        Some(choice.by(if lag == 0 { Rule::Staged } else { Rule::Skewed }))
    }
}
