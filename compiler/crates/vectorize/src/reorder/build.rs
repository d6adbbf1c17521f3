//! From a nest whose accesses are in Java's order to its tree, with the checks that no iteration of a call is eventful.

use hotstub_ir::{
    Address, BinaryOp, Condition, ElementAccess, Graph, InnerLoop, InnerPhi, Loop, Node, Op, Rewriter, Rule, Samples,
    Statement, Storage, Ty, position_or_push,
};

use super::hull::{Extent, Limits};
use super::memory::Place;
use super::nest::Nest;
use super::tree::{Access, Body, Item, Level, Range};
use crate::checks::Checks;
use crate::finals::Finals;
use crate::inner::{counting, prune::prune};
use crate::linear::flatten;
use crate::polynomial::Polynomial;
use crate::{exits, idioms, induction, specialize};

const MAX_DEPTH: usize = 4;
const MAX_ACCESSES: usize = 400;

pub struct Built<'a> {
    pub nest: Nest<'a>,
    pub top: Level,
    pub finals: Finals,
}

struct Builder<'a, 'b> {
    nest: Nest<'a>,
    loops: &'b [InnerLoop],
    extents: Vec<Extent>,
    limits: Limits,
    /// Gives the results of inner loops in terms of the last values of their phis.
    results: Rewriter,
    stored_fields: Vec<Storage>,
}

/// `None` unless every loop is counted, and every subscript and way out is affine.
pub fn build(mut body: Loop, samples: Option<Samples<'_>>) -> Option<Built<'_>> {
    let accesses = body.all_statements().filter_map(Statement::touches).count();
    (accesses <= MAX_ACCESSES).then_some(())?;
    specialize::specialize(&mut body, samples);
    prune(&mut body);
    counting::close_inner_loops(&mut body);
    prune(&mut body);
    body.loops.iter().all(|inner| inner.trips.is_some() && !inner.may_leave()).then_some(())?;
    let mut checks = Checks::default();
    let finals = induction::remove_counters(&mut body);
    let lengths = assume_even_rows(&mut body)?;
    let trips = count_outer_loop(&mut body)?;
    exits::fold_all(&mut body, &mut checks);
    let (iteration, counter) = (body.graph.iteration(), body.graph.new_variable(Ty::I32));
    body.substitute([(iteration, counter)]);
    let mut rows = Rewriter::replacing([(iteration, counter)]);
    let lengths = Vec::from_iter(lengths.into_iter().map(|(row, it)| (rows.substitute(&mut body.graph, row), it)));
    idioms::rewrite(&mut body, &mut checks);
    // The entry would read such an element once, whatever the nest stores there.
    let is_read_once = |it| matches!(body.graph.op(it), Op::Element(_, _, Some(_)));
    (!body.graph.nodes().any(is_read_once)).then_some(())?;

    let stored = body.all_statements().filter_map(Statement::touches).filter(|it| it.1);
    let stored_fields = stored.map(|it| it.0.region.storage).collect();
    let nest = Nest::new(std::mem::take(&mut body.graph), samples, checks);
    let (extents, limits, results) = Default::default();
    let mut builder = Builder { nest, loops: &body.loops, extents, limits, results, stored_fields };
    builder.find_tables(&body, lengths)?;
    let (nest, count) = (&mut builder.nest, Polynomial::factor(iteration));
    nest.trips = nest.passes(&mut builder.limits, trips, &[])?;
    nest.facts.push(&nest.trips - &count);
    let phis = body.phis.iter().map(|phi| InnerPhi { node: phi.node, first: phi.first, next: phi.next });
    let always = nest.graph.boolean(true);
    let top = builder.level((counter, count), always, phis.collect(), &body.statements)?;
    let Builder { mut nest, limits, .. } = builder;
    nest.require(limits)?;
    nest.keep_arrays_apart();
    Some(Built { nest, top, finals })
}

/// Takes the loop's own test out, and gives the number of iterations that pass it.
fn count_outer_loop(body: &mut Loop) -> Option<Node> {
    let (graph, statements) = (&mut body.graph, &mut body.statements);
    let iteration = graph.iteration();
    let (position, (trips, checks)) = statements.iter().enumerate().find_map(|(position, statement)| {
        let Statement::Exit(exit) = statement else { return None };
        Some((position, counting::passes_until(graph, exit.condition, iteration, &Graph::varies)?))
    })?;
    statements.splice(position..=position, checks);
    Some(trips)
}

/// Replaces the length of a row, where the nest computes with it, by that of the first. Gives each such row with that
/// length, which the prologue then requires of its whole table.
fn assume_even_rows(body: &mut Loop) -> Option<Vec<(Node, Node)>> {
    let used = body.all_statements().flat_map(|statement| match *statement {
        Statement::Read(_, address) => vec![address.index],
        Statement::Write(it) => [it.address.index, it.when].into_iter().chain(it.stored).collect(),
        _ => statement.nodes(),
    });
    let in_headers =
        body.loops.iter().flat_map(|it| InnerLoop { statements: Default::default(), ..it.clone() }.nodes());
    let used = body.graph.reachable(used.chain(in_headers).chain(body.phis.iter().map(|phi| phi.next)));
    let (graph, mut pairs, mut rows) = (&mut body.graph, Vec::new(), Vec::new());
    let (counters, zero) = (body.loops.iter().map(|it| it.counter).chain([graph.iteration()]), graph.int(0));
    let mut first = Rewriter::replacing(counters.map(|counter| (counter, zero)));
    let unchecked = &mut |graph: &mut Graph, node| if let Op::Checked(it, _) = graph.op(node) { it } else { node };
    for node in used {
        if let (Op::Length(row, _), true) = (graph.op(node), graph.varies(node)) {
            let length = Some(first.apply(graph, node, unchecked)).filter(|&it| !graph.varies(it))?;
            rows.push((Rewriter::replacing(pairs.clone()).substitute(graph, row), length));
            pairs.push((node, length));
        }
    }
    body.substitute(pairs);
    Some(rows)
}

impl Builder<'_, '_> {
    /// A whole matrix comes before what is reached from one of its rows, so that the row is known as part of it.
    fn find_tables(&mut self, body: &Loop, lengths: Vec<(Node, Node)>) -> Option<()> {
        let followed =
            body.all_statements().filter_map(|it| if let Statement::Follow(it) = it { Some(*it) } else { None });
        let (mut followed, graph) = (Vec::from_iter(followed), &self.nest.graph);
        let is_fixed_row = |&node: &Node| matches!(graph.op(node), Op::Element(..)) && !graph.varies(node);
        followed.sort_by_cached_key(|&object| graph.reachable([object]).iter().any(is_fixed_row));
        followed.into_iter().try_for_each(|object| self.nest.path_to(object).map(drop))?;
        for (row, length) in lengths {
            let table = self.nest.path_to(row)?.last()?.0;
            let known = *self.nest.tables[table].length.get_or_insert(length);
            let agrees = self.nest.graph.compare(Condition::Equal, known, length);
            self.nest.checks.require(&self.nest.graph, agrees);
        }
        Some(())
    }

    fn value(&mut self, node: Node) -> Option<Node> {
        let value = self.results.substitute(&mut self.nest.graph, node);
        let graph = &self.nest.graph;
        let is_object = |it| graph.varies(it) && graph.ty(it) == Ty::Ref;
        (!graph.varies(value) || !graph.reachable([value]).into_iter().any(is_object)).then_some(value)
    }

    fn level(
        &mut self,
        extent: Extent,
        entered: Node,
        mut phis: Vec<InnerPhi>,
        statements: &[Statement],
    ) -> Option<Level> {
        (self.extents.len() < MAX_DEPTH).then_some(())?;
        let (bit, range) = (1 << self.extents.len(), Range::up_to(extent.0, vec![extent.1.clone()]));
        self.extents.push(extent);
        let mut items = Vec::new();
        for statement in statements {
            match *statement {
                Statement::Exit(exit) => self.exit(exit.condition)?,
                Statement::Follow(object) => _ = self.rows(object)?,
                Statement::Read(variable, address) => items.push(Item::Read(variable, self.access(address, false)?)),
                Statement::Write(ElementAccess { address, when, stored }) => {
                    let (to, value, when) = (self.access(address, true)?, self.value(stored?)?, self.value(when)?);
                    items.push(Item::Write { to, value, when });
                }
                Statement::Loop(number) => items.push(self.inner_loop(&self.loops[number])?.into_item()),
                Statement::Access(_) | Statement::Leave(..) => return None,
            }
        }
        self.extents.pop();
        for phi in &mut phis {
            (!matches!(self.nest.graph.ty(phi.node), Ty::Ref | Ty::Bool)).then_some(())?;
            (phi.first, phi.next) = (self.value(phi.first)?, self.value(phi.next)?);
        }
        let results = phis.iter().map(|phi| self.nest.graph.new_variable(self.nest.graph.ty(phi.node))).collect();
        Some(Level::new(range, bit, self.value(entered)?, Body::new(phis, results, items)))
    }

    fn inner_loop(&mut self, inner: &InnerLoop) -> Option<Level> {
        let trips = self.nest.passes(&mut self.limits, inner.trips?, &self.extents)?;
        let level = self.level((inner.counter, trips), inner.entered, inner.phis.clone(), &inner.statements)?;
        let lasts = level.body.phis.iter().map(|phi| phi.node).zip(level.body.results.iter().copied());
        let mut at_end = Rewriter::replacing(lasts);
        for (&result, &value) in inner.results.iter().zip(&inner.at_end) {
            let value = self.value(value)?;
            self.results.replace(result, at_end.substitute(&mut self.nest.graph, value));
        }
        Some(level)
    }

    /// Of the conditions that must all hold for an exit, one is shown never to.
    fn exit(&mut self, condition: Node) -> Option<()> {
        let graph = &mut self.nest.graph;
        let parts = flatten(graph, BinaryOp::And, condition);
        let range = parts.iter().rev().find_map(|&part| {
            let (test, is_negated) = graph.without_not(part);
            let Op::Compare(Condition::Below, value, limit) = graph.op(test) else { return None };
            is_negated.then_some((value, limit))
        });
        match range {
            Some((value, limit)) if !graph.varies(limit) => {
                let value = self.nest.affine(value, &self.extents)?;
                self.nest.keep_below(&mut self.limits, &value, limit, &self.extents)
            }
            Some(_) => None,
            None => exits::as_ranges(graph, *parts.last()?)?.into_iter().try_for_each(|range| match range {
                Statement::Exit(exit) if self.nest.graph.varies(exit.condition) => self.exit(exit.condition),
                Statement::Exit(exit) => {
                    self.nest.stop_if(exit.condition, exit.kind);
                    Some(())
                }
                _ => None,
            }),
        }
    }

    /// An object's table and its subscripts, which the table is made to cover.
    fn rows(&mut self, object: Node) -> Option<(usize, Vec<Polynomial>)> {
        let (path, mut subscripts) = (self.nest.path_to(object)?, Vec::new());
        self.nest.graph.record(Rule::TableOfRows);
        for &(table, index) in &path {
            let index = self.nest.affine(index, &self.extents)?;
            let (low, high) = (self.nest.hull(&index, &self.extents, -1)?, self.nest.hull(&index, &self.extents, 1)?);
            position_or_push(&mut self.nest.tables[table].lows, low);
            position_or_push(&mut self.nest.tables[table].highs, high);
            subscripts.push(index);
        }
        Some((path.last()?.0, subscripts))
    }

    fn access(&mut self, address: Address, writes: bool) -> Option<std::rc::Rc<Access>> {
        let (Address { region, elem, .. }, index) = (address, self.nest.affine(address.index, &self.extents)?);
        if region.storage == Storage::Direct && address.scale == elem.size() && !writes {
            let length = self.nest.graph.binary_with(BinaryOp::Shr, region.length, elem.size().ilog2().into());
            self.nest.keep_below(&mut self.limits, &index, length, &self.extents)?;
            let memory = self.nest.memory(Place::Direct(region.base), elem, false);
            return Some(self.nest.access(memory, vec![index]));
        }
        address.is_whole_element().then_some(())?;
        let is_in_table = region.varies() || self.nest.path_to(region.base).is_some();
        let (table, mut at) = if is_in_table { self.rows(region.base)? } else { Default::default() };
        let place = match region.storage {
            Storage::Field(field, _) if at.len() == 1 && !self.stored_fields.contains(&region.storage) => {
                Place::Packed(table, field)
            }
            Storage::Field(field, _) => Place::Field(table, field),
            _ if is_in_table => {
                self.limits.lows.push(self.nest.hull(&index, &self.extents, -1)?);
                let last = self.nest.hull(&index, &self.extents, 1)?;
                position_or_push(&mut self.nest.tables[table].last_elements, last);
                Place::Rows(table)
            }
            _ => {
                (self.nest.graph.op(region.length) == Op::Length(region.base, Some(elem))).then_some(())?;
                self.nest.keep_below(&mut self.limits, &index, region.length, &self.extents)?;
                Place::Array(self.nest.canonical(region.base))
            }
        };
        at.extend((!matches!(place, Place::Packed(..))).then_some(index));
        let memory = self.nest.memory(place, elem, writes);
        Some(self.nest.access(memory, at))
    }
}
