//! Classes each value that one iteration hands to the next.
//!
//! A form says what the variable's next value is, for every value that it may have, so choosing one needs no check.
//! Where iterations read the variable, lanes need its running value, which only a scan or a shift across lanes gives.
//! Any other is left to the tail.

use hotstub_ir::BinaryOp::{Add, Max, Mul, Or, Sub};
use hotstub_ir::{BinaryOp, Condition, Graph, Node, Op, Phi, Rejection, Rewriter, Rule, Ty, UnaryOp};
use rustc_hash::FxHashMap as HashMap;

use crate::affine::Affine;
use crate::finals::Finals;
use crate::form::Form;
use crate::linear::{Linear, assignment, dependents, linear, reduction};
use crate::pick;
use crate::plan::{Carried, Load, Pick, Plan, lane_nodes};
use crate::regions::Obstacle;

pub struct Classified {
    pub carried: Vec<Carried>,
    pub results: Vec<Ty>,
    pub max_iterations: u32,
    /// The result nodes of each of `carried`.
    result_nodes: Vec<Vec<Node>>,
}

/// `serial` has the next value of each phi that is the tail's, and `effects` are all else that the lanes compute.
pub fn classify(
    graph: &mut Graph,
    phis: &[Phi],
    serial: &HashMap<Node, Node>,
    (effects, loads): (&[Node], &HashMap<Node, Load>),
    finals: &mut Finals,
) -> Result<Classified, Obstacle> {
    let form = |phi: &Phi| if serial.contains_key(&phi.node) { Ok(Form::Serial) } else { form_of(graph, phi) };
    let mut forms = phis.iter().map(form).collect::<Result<Vec<_>, _>>()?;
    let read_by = |graph: &mut Graph, forms: &[Form]| {
        let roots = forms.iter().flat_map(|form| form.roots(graph)).chain(effects.iter().copied()).collect();
        lane_nodes(graph, loads, roots, &|node| graph.varies(node))
    };
    // Both rewrites pay only if nothing else needs the running values, which they no longer give.
    for position in (0..phis.len()).filter(|&position| !serial.contains_key(&phis[position].node)) {
        let rewritten =
            pick::with_key(graph, phis, &forms, position).or_else(|| with_sums_of(graph, phis, &forms, position));
        let Some(rewritten) = rewritten else { continue };
        let read = read_by(graph, &rewritten);
        let is_affected = |other: usize| other == position || forms[other] != rewritten[other];
        if (0..phis.len()).all(|other| !is_affected(other) || !read.contains(&phis[other].node)) {
            forms = rewritten;
        }
    }
    let read = read_by(graph, &forms);
    reject_cycles(graph, phis, &forms)?;

    let mut classified = Classified {
        carried: Vec::new(),
        results: Vec::new(),
        max_iterations: Graph::MAX_ITERATIONS,
        result_nodes: Vec::new(),
    };
    let mut values = Vec::new();
    for (phi, &form) in phis.iter().zip(&forms) {
        let value = if let Some(&next) = serial.get(&phi.node) {
            classified.add(graph, Carried::Serial { phi: phi.node, first: phi.first, next })[0]
        } else if read.contains(&phi.node) {
            classified.running(graph, phi, form)?
        } else {
            classified.unread(graph, phis, &forms, phi, form)
        };
        values.push((phi.node, value));
    }
    finals.substitute(graph, values);
    Ok(classified)
}

fn form_of(graph: &mut Graph, phi: &Phi) -> Result<Form, Obstacle> {
    if !graph.depends_on(phi.next, phi.node) {
        return Ok(Form::Assignment { when: graph.boolean(true), value: phi.next });
    }
    if let Some((op, term)) = reduction(graph, phi.next, phi.node) {
        return Ok(Form::Reduction(op, term));
    }
    if let Some(Linear { factor, rest }) = linear(graph, phi.next, phi.node) {
        return Ok(Form::Polynomial(factor, rest));
    }
    let assigned = assignment(graph, phi.next, phi.node);
    assigned.map(|(when, value)| Form::Assignment { when, value }).ok_or_else(|| recurrence(graph, phi))
}

/// Whether it would be a sum or a product, if those did not round.
fn is_float_reduction(graph: &Graph, phi: &Phi) -> bool {
    let dependents = dependents(graph, phi.next, phi.node);
    let depends = |node: Node| dependents.contains(&node);
    let is_chain_of = |operator: BinaryOp| {
        dependents.iter().all(|&node| match graph.op(node) {
            Op::Binary(Sub, _, y) => operator == Add && !depends(y),
            Op::Binary(op, x, y) => op == operator && depends(x) != depends(y),
            Op::Select(condition, x, y) => !depends(condition) && depends(x) && depends(y),
            Op::Unary(op, _) => op == UnaryOp::Convert && graph.ty(node).is_float(),
            _ => node == phi.node,
        })
    };
    graph.ty(phi.node).is_float() && (is_chain_of(Add) || is_chain_of(Mul))
}

pub fn recurrence(graph: &Graph, phi: &Phi) -> Obstacle {
    let variable = phi.name.clone();
    let is_sum = is_float_reduction(graph, phi);
    Obstacle::Serial(
        phi.node,
        if is_sum { Rejection::OrderedFloat { variable } } else { Rejection::Recurrence { variable } },
    )
}

/// The forms in which the sums that add up the sum at `source` no longer read it.
fn with_sums_of(graph: &mut Graph, phis: &[Phi], forms: &[Form], source: usize) -> Option<Vec<Form>> {
    let Form::Reduction(Add, _) = forms[source] else { return None };
    let is_source = |position: usize| {
        position == source
            || forms.iter().any(|form| matches!(*form, Form::SumOfSum { source, .. } if source == position))
    };
    let rewritten = forms.iter().enumerate().map(|(position, &form)| match form {
        Form::Reduction(Add, term) if !is_source(position) => linear(graph, term, phis[source].node)
            .map_or(form, |Linear { factor, rest }| Form::SumOfSum { term: rest, factor, source }),
        _ => form,
    });
    Some(rewritten.collect())
}

/// Lanes get running values one variable at a time, so no variable may feed itself through another.
fn reject_cycles(graph: &mut Graph, phis: &[Phi], forms: &[Form]) -> Result<(), Obstacle> {
    let reads = |graph: &mut Graph, form: &Form| {
        let mut roots = form.roots(graph);
        roots.extend(if let Form::SumOfSum { source, .. } = form { Some(phis[*source].node) } else { None });
        graph.reachable(roots)
    };
    let mut waiting: Vec<(&Phi, Vec<Node>)> =
        phis.iter().zip(forms).map(|(phi, form)| (phi, reads(graph, form))).collect();
    while let Some(ready) =
        waiting.iter().position(|(_, reads)| waiting.iter().all(|(phi, _)| !reads.contains(&phi.node)))
    {
        waiting.remove(ready);
    }
    // What is left may only read a cycle. Going from reader to read for long enough ends on the cycle itself.
    let read_by = |reader: usize| waiting.iter().position(|(phi, _)| waiting[reader].1.contains(&phi.node));
    let Some(on_cycle) = waiting.first().and_then(|_| (0..waiting.len()).try_fold(0, |reader, _| read_by(reader)))
    else {
        return Ok(());
    };
    let [variable, other] = [Some(on_cycle), read_by(on_cycle)].map(|at| waiting[at.unwrap_or(on_cycle)].0);
    Err(match variable.node == other.node {
        true => recurrence(graph, variable),
        false => Obstacle::Serial(
            variable.node,
            Rejection::MutualRecurrence { variable: variable.name.clone(), other: other.name.clone() },
        ),
    })
}

impl Classified {
    /// The nodes that stand for its results after the kernel.
    fn add(&mut self, graph: &mut Graph, carried: Carried) -> &[Node] {
        let position = self.carried.iter().position(|known| *known == carried).unwrap_or(self.carried.len());
        if position == self.carried.len() {
            graph.record(match &carried {
                Carried::Reduce { .. } => Rule::Reduction,
                Carried::Polynomial { .. } => Rule::Polynomial,
                Carried::Scan { .. } => Rule::Scan,
                Carried::Previous { .. } => Rule::PreviousValue,
                Carried::Serial { .. } => Rule::SerialVariable,
                Carried::Pick(Pick { key: None, .. }) => Rule::LastValue,
                Carried::Pick(_) => Rule::KeyedPick,
            });
            let typed = if let Carried::Reduce { term, .. } = carried { vec![term] } else { carried.firsts() };
            let nodes = typed.into_iter().map(|node| {
                self.results.push(graph.ty(node));
                graph.make(graph.ty(node), Op::Result(self.results.len() as u16 - 1))
            });
            self.result_nodes.push(nodes.collect());
            self.carried.push(carried);
        }
        &self.result_nodes[position]
    }

    /// An invariant term needs no lanes: a sum multiplies it, and the idempotent operators take it once, as the entry
    /// computes results only after at least one iteration.
    fn reduce(&mut self, graph: &mut Graph, op: BinaryOp, term: Node) -> Node {
        match op {
            _ if graph.varies(term) || op == Mul || op == BinaryOp::Xor => {
                self.add(graph, Carried::Reduce { op, term })[0]
            }
            Add => {
                graph.record(Rule::InvariantReduction);
                let count = progress(graph, graph.ty(term));
                graph.binary(Mul, count, term)
            }
            _ => graph.by(Rule::InvariantReduction, term),
        }
    }

    /// The final value of a variable that iterations also read.
    fn running(&mut self, graph: &mut Graph, phi: &Phi, form: Form) -> Result<Node, Obstacle> {
        let &Phi { node, first, next, .. } = phi;
        let carried = match form {
            Form::Reduction(op, term) => Carried::Scan { phi: node, first, next, op, term },
            Form::Assignment { when, value } if graph.as_constant(when) == Some(1) => {
                Carried::Previous { phi: node, first, value }
            }
            _ => {
                let form = match form {
                    Form::Polynomial(..) => "a polynomial",
                    _ => "assigned on some paths only",
                };
                return Err(Obstacle::Serial(node, Rejection::RunningValue { variable: phi.name.clone(), form }));
            }
        };
        Ok(self.add(graph, carried)[0])
    }

    /// The final value of a variable that matters only after the loop.
    fn unread(&mut self, graph: &mut Graph, phis: &[Phi], forms: &[Form], phi: &Phi, form: Form) -> Node {
        match form {
            Form::Reduction(op, term) => {
                let reduced = self.reduce(graph, op, term);
                graph.binary(op, phi.first, reduced)
            }
            Form::SumOfSum { term, factor, source } => {
                let Form::Reduction(_, source_term) = forms[source] else { unreachable!("the source is a plain sum") };
                let running = self.sum_of_running_sum(graph, phis[source].first, source_term);
                let (scaled, rest) = (graph.binary_with(Mul, running, factor), self.reduce(graph, Add, term));
                let added = graph.binary(Add, scaled, rest);
                graph.binary(Add, phi.first, added)
            }
            Form::Polynomial(factor, term) => {
                self.add(graph, Carried::Polynomial { first: phi.first, factor, term })[0]
            }
            Form::Serial => unreachable!("the tail gives its value"),
            Form::Assignment { when, value } if !graph.varies(value) || Affine::of(graph, value).is_some() => {
                self.last_counter_value(graph, phi.first, when, value)
            }
            Form::Assignment { when, value } => {
                self.add(graph, Carried::Pick(Pick { when, key: None, payloads: vec![(phi.first, value)] }))[0]
            }
            Form::Keyed { key, when, .. } => {
                let (members, payloads) = pick::members(phis, forms, key);
                let position = members.iter().position(|&member| member == phi.node).unwrap_or_default();
                self.add(graph, Carried::Pick(Pick { when, key: Some(key), payloads }))[position]
            }
        }
    }

    /// Over `n` iterations, the values before each add up to `n * first + (n - 1) * sum(x) - sum(k * x)`. Exact in
    /// wrapping arithmetic; the call is limited so that `k` is its own low 16 bits.
    fn sum_of_running_sum(&mut self, graph: &mut Graph, first: Node, term: Node) -> Node {
        graph.record(Rule::SumOfSum);
        self.max_iterations = Plan::MAX_WEIGHTED_ITERATIONS;
        let (ty, iteration) = (graph.ty(term), graph.iteration());
        let weight = graph.unary(UnaryOp::SignExtend16, iteration);
        let weight = graph.convert(ty, weight);
        let weighted = graph.binary(Mul, weight, term);
        let (sum, weighted_sum) = (self.reduce(graph, Add, term), self.reduce(graph, Add, weighted));
        let (count, last) = (progress(graph, ty), graph.binary(Add, first, sum));
        let (upper, excess) = (graph.binary(Mul, count, last), graph.binary(Add, sum, weighted_sum));
        graph.binary(Sub, upper, excess)
    }

    /// A value that follows from the iteration number needs only the last number for which `when` held.
    /// That number plus one is a maximum, which is 0 if there was none and cannot wrap around in one call.
    fn last_counter_value(&mut self, graph: &mut Graph, first: Node, when: Node, value: Node) -> Node {
        graph.record(Rule::LastCounterValue);
        let (iteration, never) = (graph.iteration(), graph.int(0));
        let (op, mark) =
            if graph.varies(value) { (Max, graph.binary_with(Add, iteration, 1)) } else { (Or, graph.int(1)) };
        let marks = graph.select(when, mark, never);
        let last_mark = if graph.as_constant(when) == Some(1) { iteration } else { self.reduce(graph, op, marks) };
        let last = graph.binary_with(Sub, last_mark, 1);
        let assigned = Rewriter::replacing([(iteration, last)]).substitute(graph, value);
        let was_never_assigned = graph.compare(Condition::Equal, last_mark, never);
        graph.select(was_never_assigned, first, assigned)
    }
}

fn progress(graph: &mut Graph, ty: Ty) -> Node {
    let iteration = graph.iteration();
    graph.convert(ty, iteration)
}
