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
const HIT_BIT: Bits = 1 << 7;

/// Where a level's moving access meets a fixed one, as three loops: before that iteration, it, and after it.
pub fn split_at_meeting(nest: &mut Nest<'_>, level: &Level, live: &[Dependence]) -> Option<Vec<Level>> {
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
        let range = Range { starts: with(&whole.starts, start), ends: with(&whole.ends, end), ..*whole };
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
    position: Polynomial,
    length: u32,
    items: Vec<Item>,
}

impl HandOver {
    fn write(&mut self, nest: &mut Nest<'_>, value: Node) -> usize {
        let memory = nest.scratch(nest.graph.ty(value), self.length);
        let (to, when) = (nest.access(memory, vec![self.position.clone()]), nest.graph.boolean(true));
        self.items.push(Item::Write { to, value, when });
        memory
    }

    fn read(&mut self, nest: &mut Nest<'_>, memory: usize) -> Node {
        let variable = nest.graph.new_variable(nest.memories[memory].elem.ty());
        self.items.push(Item::Read(variable, nest.access(memory, vec![self.position.clone()])));
        variable
    }
}

/// The variables of `items` that `roots` need.
fn needed(nest: &Nest<'_>, items: &[Item], roots: Vec<Node>) -> Vec<Node> {
    let used = nest.graph.reachable(roots);
    items.iter().flat_map(Item::defined).filter(|it| used.binary_search(it).is_ok()).collect()
}

fn in_strip(nest: &mut Nest<'_>, counter: Node, position: &Polynomial) -> Renaming {
    let mut renaming = Renaming::default();
    renaming.set_counter(&mut nest.graph, counter, &Polynomial::factor(counter) + position);
    renaming
}

/// For a level with one inner loop. Each row of a strip makes that in three stages, of which the second is equally long
/// for all rows, with each `lag` passes behind the row before. Also gives the second stage's body.
pub fn in_stages(nest: &mut Nest<'_>, level: &Level, rows: i64, lag: i64) -> Option<(Strips, Rc<Body>)> {
    let (outer, items) = (level.range.counter, &level.body.items);
    let place = items.iter().position(|it| it.as_loop().is_some())?;
    let (before, inner, after) = (&items[..place], items[place].as_loop()?, &items[place + 1..]);
    let (Range { counter, .. }, [start], [end]) = (&*inner.range, &inner.range.starts[..], &inner.range.ends[..])
    else {
        return None;
    };
    let is_plain = start.is_zero() && level.body.phis.is_empty() && nest.graph.as_constant(inner.entered) == Some(1);
    (is_plain && level.body.loops().count() == 1 && inner.body.is_rigid(&nest.graph, outer)).then_some(())?;
    let shortest = end.plus((end.slope(outer).as_constant()? * (rows - 1)).min(0));

    let row = nest.graph.new_variable(Ty::I32);
    let position = Polynomial::factor(row);
    let (lead, own_end) =
        (position.scaled(-lag).plus((rows - 1) * lag), end.with(outer, &(&Polynomial::factor(outer) + &position)));
    let mut stack = HandOver { position: position.clone(), length: rows as u32, items: Vec::new() };
    let mut renaming = in_strip(nest, outer, &position);
    stack.items = renaming.items(nest, before);
    let mut values = Vec::from_iter(inner.body.phis.iter().map(|phi| renaming.value(&mut nest.graph, phi.first)));
    if lag > 0 {
        let head =
            renaming.clone().level(nest, inner, Range::up_to(*counter, vec![lead.clone(), own_end.clone()]), &values);
        values = head.body.results.clone();
        stack.items.push(head.into_item());
    }
    let kept = needed(nest, before, items[place..].iter().flat_map(Item::roots).collect());
    let kept = Vec::from_iter(kept.into_iter().map(|variable| {
        let value = renaming.value(&mut nest.graph, variable);
        (variable, stack.write(nest, value))
    }));
    let next_stage = |nest: &mut Nest<'_>, stack: &mut HandOver, values: &[Node], roots: Vec<Node>| {
        let (mut renaming, used) = (in_strip(nest, outer, &position), needed(nest, before, roots));
        let memories = Vec::from_iter(values.iter().map(|&value| stack.write(nest, value)));
        kept.iter()
            .filter(|it| used.contains(&it.0))
            .for_each(|&(old, memory)| renaming.set(old, stack.read(nest, memory)));
        (renaming, Vec::from_iter(memories.into_iter().map(|memory| stack.read(nest, memory))))
    };

    let (mut renaming, firsts) = next_stage(nest, &mut stack, &values, items[place].roots());
    renaming.set_counter(&mut nest.graph, *counter, &Polynomial::factor(*counter) + &lead);
    let common = renaming.level(nest, inner, Range::up_to(*counter, vec![shortest.plus(-(rows - 1) * lag)]), &firsts);
    let common_body = common.body.clone();
    stack.items.push(common.into_item());

    let roots = items[place..].iter().flat_map(Item::roots).collect();
    let (mut renaming, firsts) = next_stage(nest, &mut stack, &common_body.results, roots);
    let range =
        Range { starts: vec![&shortest - &position.scaled(lag), lead], ..Range::up_to(*counter, vec![own_end]) };
    let tail = renaming.clone().level(nest, inner, range, &firsts);
    inner.body.results.iter().zip(&tail.body.results).for_each(|(&old, &new)| renaming.set(old, new));
    stack.items.push(tail.into_item());
    stack.items.extend(renaming.items(nest, after));

    let range = Range::up_to(row, vec![Polynomial::constant(rows)]);
    let inside = Level::new(range, level.bit, inner.entered, Body::of(stack.items));
    let range = Range { step: rows, span: rows, ..(*level.range).clone() };
    Some((Strips { range, phis: Vec::new(), inside }, common_body))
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
    let tested = needed(nest, &body.items, vec![hit]);
    let early = body.items.iter().take_while(|it| matches!(it, Item::Read(..)));
    let reads = Vec::from_iter(early.filter(|it| tested.contains(&it.defined()[0])).cloned());
    (reads.len() == tested.len()).then_some(())?;

    let (row, always) = (nest.graph.new_variable(Ty::I32), nest.graph.boolean(true));
    let position = Polynomial::factor(row);
    let mut renaming = in_strip(nest, outer, &position);
    let mut stack = HandOver { position: position.clone(), length: length as u32, items: renaming.items(nest, &reads) };
    let (hit, one, zero) = (renaming.value(&mut nest.graph, hit), nest.graph.int(1), nest.graph.int(0));
    let flag = nest.graph.select(hit, one, zero);
    let flags = stack.write(nest, flag);
    let flag = stack.read(nest, flags);
    let is_miss = nest.graph.compare(Condition::Equal, flag, zero);

    let graph = &mut nest.graph;
    let [in_strips, in_rows, results] =
        [(); 3].map(|()| Vec::from_iter(body.phis.iter().map(|phi| graph.new_variable(graph.ty(phi.node)))));
    let once = Range::up_to(graph.new_variable(Ty::I32), vec![Polynomial::constant(1)]);
    let on_hit = in_strip(nest, outer, &position).level(nest, level, once, &in_rows);
    let on_hit = Level { bit: HIT_BIT, entered: nest.graph.not(is_miss), ..on_hit };
    let phis = |nodes: &[Node], firsts: &[Node], nexts: &[Node]| {
        Vec::from_iter((0..nodes.len()).map(|it| InnerPhi { node: nodes[it], first: firsts[it], next: nexts[it] }))
    };
    let row_phis = phis(&in_rows, &in_strips, &on_hit.body.results);
    stack.items.push(on_hit.into_item());
    let left = level.range.ends.iter().map(|end| end - &Polynomial::factor(outer));
    let range = Range::up_to(row, left.chain([Polynomial::constant(length)]).collect());
    Some(Strips {
        range: Range { step: length, ..(*level.range).clone() },
        phis: phis(&in_strips, &Vec::from_iter(body.phis.iter().map(|phi| phi.first)), &results),
        inside: Level::new(range, level.bit, always, Body::new(row_phis, results, stack.items)),
    })
}
