//! Cuts a loop into pieces that have fewer dependences than the whole. Each form here makes Java's accesses in Java's
//! order, and so is exact by itself. It is then analysed anew, and the search may take it apart.

use std::rc::Rc;

use hotstub_ir::{BinaryOp, Condition, InnerPhi, Node, Op, Rewriter, Ty};

use super::dependence::Dependence;
use super::nest::Nest;
use super::renaming::Renaming;
use super::tree::{Access, Bits, Body, Item, Level, Range};
use crate::linear::flatten;
use crate::polynomial::Polynomial;

/// For the loop of one pass around what a hit does.
pub const HIT_BIT: Bits = 1 << 7;

/// Where a level's moving access meets a fixed one, as three loops: before that iteration, it, and after it.
pub fn split_at_meeting(nest: &mut Nest<'_>, level: &Level, live: &[Dependence], trips: f64) -> Option<Vec<Level>> {
    let (body, whole) = (&level.body, &*level.range);
    (body.is_innermost() && body.phis.is_empty()).then_some(())?;
    let access = |id| Some(body.items[body.place_of(id)?].access()?.0);
    let meeting = live.iter().filter(|it| it.forward == level.bit).find_map(|it| {
        let (moving, fixed): (&Rc<Access>, _) = (access(it.from)?, access(it.to)?);
        let step = moving.unit_step(whole.counter).filter(|_| !fixed.has(whole.counter))?;
        Some((fixed.element() - &moving.element().with(whole.counter, &Polynomial::constant(0))).scaled(step))
    })?;
    let pieces = [(None, Some(0)), (Some(0), Some(1)), (Some(1), None)].map(|(start, end)| {
        let with = |bounds: &[Polynomial], it: Option<i64>| {
            bounds.iter().cloned().chain(it.map(|it| meeting.plus(it))).collect()
        };
        let typical_trips = Some(if start.and(end).is_some() { 1.0 } else { (trips / 2.0).floor() + 3.0 });
        let range = Range { starts: with(&whole.starts, start), ends: with(&whole.ends, end), typical_trips, ..*whole };
        Renaming::default().level(nest, level, range, &[])
    });
    Some(pieces.into())
}

/// A loop over strips, which keeps the level's counter, and the loop through one strip.
pub struct Strips {
    pub range: Range,
    pub phis: Vec<InnerPhi>,
    pub inside: Level,
}

/// Passes values from one stage of a strip's iteration to a later one through the stack, so that they share no variable.
struct HandOver {
    row: Node,
    length: u32,
    items: Vec<Item>,
}

impl HandOver {
    fn write(&mut self, nest: &mut Nest<'_>, value: Node) -> usize {
        let memory = nest.scratch(nest.graph.ty(value), self.length);
        let (to, when) = (nest.access(memory, vec![Polynomial::factor(self.row)]), nest.graph.boolean(true));
        self.items.push(Item::Write { to, value, when });
        memory
    }

    fn read(&mut self, nest: &mut Nest<'_>, memory: usize) -> Node {
        let variable = nest.graph.new_variable(nest.memories[memory].elem.ty());
        self.items.push(Item::Read(variable, nest.access(memory, vec![Polynomial::factor(self.row)])));
        variable
    }
}

/// Those of the variables that `roots` need.
fn needed(nest: &Nest<'_>, variables: impl Iterator<Item = Node>, roots: Vec<Node>) -> Vec<Node> {
    let used = nest.graph.reachable(roots);
    variables.filter(|it| used.binary_search(it).is_ok()).collect()
}

fn defined(items: &[Item]) -> impl Iterator<Item = Node> {
    items.iter().flat_map(Item::defined)
}

/// A level's phis as those of its strips, and of the rows in a strip.
struct Carried {
    in_strips: Vec<Node>,
    in_rows: Vec<Node>,
}

impl Carried {
    fn new(nest: &mut Nest<'_>, level: &Level) -> Carried {
        let [in_strips, in_rows] = [(); 2].map(|()| variables_like(nest, &level.body.results));
        Carried { in_strips, in_rows }
    }

    /// Strips of up to so many rows, or with `are_full` of exactly so many.
    fn strips(self, nest: &mut Nest<'_>, level: &Level, stack: HandOver, nexts: &[Node], are_full: bool) -> Strips {
        let phis = |nodes: &[Node], firsts: &[Node], nexts: &[Node]| {
            Vec::from_iter((0..nodes.len()).map(|it| InnerPhi { node: nodes[it], first: firsts[it], next: nexts[it] }))
        };
        let (results, length) = (variables_like(nest, nexts), i64::from(stack.length));
        let left =
            level.range.ends.iter().filter(|_| !are_full).map(|end| end - &Polynomial::factor(level.range.counter));
        let range = Range::up_to(stack.row, left.chain([Polynomial::constant(length)]).collect());
        let body = Body::new(phis(&self.in_rows, &self.in_strips, nexts), results.clone(), stack.items);
        Strips {
            range: Range { step: length, span: if are_full { length } else { 1 }, ..(*level.range).clone() },
            phis: phis(&self.in_strips, &Vec::from_iter(level.body.phis.iter().map(|phi| phi.first)), &results),
            inside: Level::new(range, level.bit, nest.graph.boolean(true), body),
        }
    }
}

fn variables_like(nest: &mut Nest<'_>, nodes: &[Node]) -> Vec<Node> {
    nodes.iter().map(|&it| nest.graph.new_variable(nest.graph.ty(it))).collect()
}

fn in_strip(nest: &mut Nest<'_>, counter: Node, position: &Polynomial) -> Renaming {
    let mut renaming = Renaming::default();
    renaming.set_counter(&mut nest.graph, counter, &Polynomial::factor(counter) + position);
    renaming
}

/// The position of the inner loop that is likely to have most of a level's time.
pub fn deepest_loop(body: &Body) -> Option<usize> {
    fn depth(item: &Item) -> usize {
        item.as_loop().map_or(0, |level| 1 + level.body.items.iter().map(depth).max().unwrap_or(0))
    }
    (0..body.items.len()).max_by_key(|&it| depth(&body.items[it])).filter(|_| !body.is_innermost())
}

/// Each row of a strip makes its deepest loop in up to three stages, of which the second is equally long for all rows,
/// with each `lag` passes behind the row before. Also gives the second stage's body.
pub fn in_stages(nest: &mut Nest<'_>, level: &Level, rows: i64, lag: i64) -> Option<(Strips, Rc<Body>)> {
    let (outer, Body { items, phis, .. }, place) = (level.range.counter, &*level.body, deepest_loop(&level.body)?);
    let (before, inner, after) = (&items[..place], items[place].as_loop()?, &items[place + 1..]);
    let (counter, [start], [end]) = (inner.range.counter, &inner.range.starts[..], &inner.range.ends[..]) else {
        return None;
    };
    let is_plain = start.is_zero() && nest.graph.as_constant(inner.entered) == Some(1);
    (is_plain && inner.body.is_rigid(&nest.graph, outer)).then_some(())?;
    // By so much each row has more passes left than the one before, after its first stage.
    let gain = end.slope(outer).as_constant()? + lag;
    let common_trips = end.plus((rows - 1) * (gain.min(0) - lag));

    let (row, carried) = (nest.graph.new_variable(Ty::I32), Carried::new(nest, level));
    let position = Polynomial::factor(row);
    let (lead, own_end) =
        (position.scaled(-lag).plus((rows - 1) * lag), end.with(outer, &(&Polynomial::factor(outer) + &position)));
    let mut first_stage = in_strip(nest, outer, &position);
    phis.iter().zip(&carried.in_rows).for_each(|(phi, &own)| first_stage.set(phi.node, own));
    let mut stack = HandOver { row, length: rows as u32, items: first_stage.items(nest, before) };
    let mut values = Vec::from_iter(inner.body.phis.iter().map(|phi| first_stage.value(&mut nest.graph, phi.first)));
    if lag > 0 {
        let head =
            first_stage.clone().level(nest, inner, Range::up_to(counter, vec![lead.clone(), own_end.clone()]), &values);
        values = head.body.results.clone();
        stack.items.push(head.into_item());
    }
    // A phi whose next value needs no later stage stays in the first, and is handed over like a value that was read.
    let later = Vec::from_iter(defined(&items[place..]));
    let is_early = |nest: &Nest<'_>, phi: &InnerPhi| needed(nest, later.iter().copied(), vec![phi.next]).is_empty();
    let (early, late): (Vec<InnerPhi>, Vec<InnerPhi>) = phis.iter().partition(|phi| is_early(nest, phi));
    let known = Vec::from_iter(defined(before).chain(early.iter().map(|phi| phi.node)));
    let last_roots = Vec::from_iter(after.iter().flat_map(Item::roots).chain(late.iter().map(|phi| phi.next)));
    let kept = needed(nest, known.iter().copied(), [items[place].roots(), last_roots.clone()].concat());
    let kept = Vec::from_iter(kept.into_iter().map(|variable| {
        let value = first_stage.value(&mut nest.graph, variable);
        (variable, stack.write(nest, value))
    }));
    let next_stage = |nest: &mut Nest<'_>, stack: &mut HandOver, values: &[Node], roots: Vec<Node>| {
        let (mut renaming, used) = (in_strip(nest, outer, &position), needed(nest, known.iter().copied(), roots));
        let memories = Vec::from_iter(values.iter().map(|&value| stack.write(nest, value)));
        let own = phis.iter().zip(&carried.in_rows).filter(|(phi, _)| !known.contains(&phi.node));
        own.for_each(|(phi, &own)| renaming.set(phi.node, own));
        kept.iter()
            .filter(|it| used.contains(&it.0))
            .for_each(|&(old, memory)| renaming.set(old, stack.read(nest, memory)));
        (renaming, Vec::from_iter(memories.into_iter().map(|memory| stack.read(nest, memory))))
    };

    let (mut renaming, firsts) = next_stage(nest, &mut stack, &values, items[place].roots());
    renaming.set_counter(&mut nest.graph, counter, &Polynomial::factor(counter) + &lead);
    let common = renaming.level(nest, inner, Range::up_to(counter, vec![common_trips.clone()]), &firsts);
    let common_body = common.body.clone();
    stack.items.push(common.into_item());

    let roots = [if gain == 0 { Vec::new() } else { items[place].roots() }, last_roots].concat();
    let (mut renaming, mut values) = next_stage(nest, &mut stack, &common_body.results, roots);
    if gain != 0 {
        let range = Range { starts: vec![&common_trips + &lead, lead], ..Range::up_to(counter, vec![own_end]) };
        let tail = renaming.clone().level(nest, inner, range, &values);
        values = tail.body.results.clone();
        stack.items.push(tail.into_item());
    }
    inner.body.results.iter().zip(values).for_each(|(&old, new)| renaming.set(old, new));
    stack.items.extend(renaming.items(nest, after));
    let nexts = phis.iter().map(|phi| {
        if known.contains(&phi.node) { &mut first_stage } else { &mut renaming }.value(&mut nest.graph, phi.next)
    });
    let nexts = Vec::from_iter(nexts);
    Some((carried.strips(nest, level, stack, &nexts, gain != 0 || lag != 0), common_body))
}

/// A condition without which an iteration does nothing, and that needs no earlier iteration's values.
fn hit(nest: &mut Nest<'_>, body: &Body) -> Option<Node> {
    let graph = &mut nest.graph;
    let whens = body.items.iter().filter_map(|it| if let Item::Write { when, .. } = it { Some(*when) } else { None });
    let never = graph.boolean(false);
    let idle = Vec::from_iter(whens.map(|when| (when, never)).chain(body.phis.iter().map(|phi| (phi.next, phi.node))));
    let first = match (idle.first()?, graph.op(idle[0].0)) {
        ((_, phi), Op::Select(condition, unchanged, _)) if unchanged == *phi => graph.not(condition),
        ((_, phi), Op::Select(condition, ..)) if *phi != never => condition,
        (&(when, _), _) => Some(when).filter(|&it| graph.ty(it) == Ty::Bool)?,
    };
    let mut parts = flatten(graph, BinaryOp::And, first);
    parts.retain(|&part| graph.varies(part) && !body.phis.iter().any(|phi| graph.depends_on(part, phi.node)));
    parts.retain(|&part| {
        let (test, is_negated) = graph.without_not(part);
        let mut missed = Rewriter::replacing([(test, graph.boolean(is_negated))]);
        idle.iter().all(|&(value, unchanged)| missed.substitute(graph, value) == unchanged)
    });
    parts.into_iter().reduce(|x, y| graph.and(x, y))
}

/// For an innermost level. Each iteration of a strip first tests for a hit, and then runs only if it has one. The test
/// makes the reads that it needs a second time, which is exact since no write comes before them.
pub fn searching_for_hits(nest: &mut Nest<'_>, level: &Level, length: i64) -> Option<Strips> {
    let (body, outer) = (&level.body, level.range.counter);
    let hit = hit(nest, body).filter(|_| body.is_innermost())?;
    let tested = needed(nest, defined(&body.items), vec![hit]);
    let early = body.items.iter().take_while(|it| matches!(it, Item::Read(..)));
    let reads = Vec::from_iter(early.filter(|it| tested.contains(&it.defined()[0])).cloned());
    (reads.len() == tested.len()).then_some(())?;

    let (row, carried) = (nest.graph.new_variable(Ty::I32), Carried::new(nest, level));
    let position = Polynomial::factor(row);
    let mut renaming = in_strip(nest, outer, &position);
    let mut stack = HandOver { row, length: length as u32, items: renaming.items(nest, &reads) };
    let (hit, one, zero) = (renaming.value(&mut nest.graph, hit), nest.graph.int(1), nest.graph.int(0));
    let flag = nest.graph.select(hit, one, zero);
    let flags = stack.write(nest, flag);
    let flag = stack.read(nest, flags);
    let is_miss = nest.graph.compare(Condition::Equal, flag, zero);

    let once = Range::up_to(nest.graph.new_variable(Ty::I32), vec![Polynomial::constant(1)]);
    let on_hit = in_strip(nest, outer, &position).level(nest, level, once, &carried.in_rows);
    let nexts = on_hit.body.results.clone();
    stack.items.push(Level { bit: HIT_BIT, entered: nest.graph.not(is_miss), ..on_hit }.into_item());
    Some(carried.strips(nest, level, stack, &nexts, false))
}
