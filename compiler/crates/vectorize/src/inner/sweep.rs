//! A *sweep* is an inner loop with its own passes in the lanes. It is planned as a loop by itself, to which all that the
//! loops around it know are arguments. Its entry then becomes scalar code of theirs.
//!
//! Exact because the enclosing iteration exits unless that entry would let the sweep make all of its passes.

use hotstub_ir::{
    Address, BinaryOp, Check, Condition, ElementAccess, Exit, Graph, Home, InnerLoop, Loop, Node, Op, Phi, Rejection,
    Rewriter, Rule, Samples, Statement, Statements, Storage, Ty,
};

use super::counting::{runs, typical_trips};
use crate::needs::{Analysis, Needs};
use crate::polynomial::Polynomial;
use crate::{Caller, Carried, Choices, Plan};

/// Its nodes are those of the loop around it.
#[derive(Clone)]
pub struct Swept {
    /// A position among the loops.
    pub number: usize,
    pub plan: Plan,
    /// Whether the plan counts on the loop around it to check its bounds.
    pub checks_bounds: bool,
    /// For each of its entry's arrays and scalars.
    pub arrays: Vec<Node>,
    pub scalars: Vec<Node>,
}

/// Afterwards the inner loop only lists its accesses, and its results are those of the plan.
pub fn plan(nest: &mut Loop, number: usize, samples: Option<Samples<'_>>) -> Result<Swept, Rejection> {
    let (analysis, mut inner) = (Analysis::new(nest), nest.loops[number].clone());
    let moves = |graph: &Graph, node| analysis.of(graph, node).has(Needs::inside(number));
    let follows = |it: &Statement| matches!(*it, Statement::Follow(object) if moves(&nest.graph, object));
    let what = match inner.trips {
        _ if !inner.is_innermost() || inner.stores() && nest.parent_of(number).is_some() => {
            "it stores to an array two loops further in, so the loop around that store is the one to compile"
        }
        _ if inner.statements.iter().any(follows) => {
            "an inner loop stores, and takes another row or object in each pass"
        }
        Some(_) if !inner.may_leave() => "",
        _ => "an inner loop both stores to an array and ends early; split that loop",
    };
    let Some(trips) = inner.trips.filter(|_| what.is_empty()) else { return Err(Rejection::InnerLoop { what }) };

    let (alone, arguments) = extract(nest, &inner, &moves);
    let is_line =
        |graph: &mut Graph, index| Polynomial::of(graph, index).line(inner.counter, |it| moves(graph, it)).is_some();
    let mut scratch = alone.graph.clone();
    let checks_bounds = inner.statements.accesses().all(|access| is_line(&mut scratch, access.address.index));
    let mut plan = crate::plan_loop(alone, samples, Choices::default(), Caller::Kernel { checks_bounds })?;
    if inner.stores() && plan.may_stop() {
        let what = "an inner loop that stores has an index or a test that depends on its data; split that loop";
        return Err(plan.blame_gather().unwrap_or(Rejection::InnerLoop { what }));
    }
    plan.typical_count = typical_trips(&nest.graph, trips, samples);
    nest.graph = plan.entry.graph.clone();
    let (graph, entry) = (&mut nest.graph, &plan.entry);
    graph.record(Rule::Sweep);

    let (zero, iteration) = (graph.int(0), graph.iteration());
    let trips = graph.select(inner.entered, trips, zero);
    let results = Vec::from_iter(entry.results.iter().map(|&ty| graph.new_variable(ty)));
    let returned = Vec::from_iter((0..).zip(&results).map(|(at, &it)| (graph.make(graph.ty(it), Op::Result(at)), it)));
    let mut back = Rewriter::replacing_everywhere(arguments.into_iter().chain(returned).chain([(iteration, trips)]));
    let is_fixed = |it: &Statement| match *it {
        Statement::Access(access) => !Op::Load(access.address).operands().any(|node| moves(graph, node)),
        _ => matches!(it, Statement::Follow(_)),
    };
    let mut before = Vec::from_iter(inner.statements.iter().filter(|it| is_fixed(it)).cloned());
    let always = graph.boolean(true);
    before.iter_mut().for_each(|it| {
        if let Statement::Access(access) = it {
            access.when = always
        }
    });
    for node in graph.reachable(entry.roots_before()) {
        // What an entry reads once is read again for each sweep.
        if let Op::Element(array, index, Some(elem)) = graph.op(node) {
            let [array, index] = [array, index].map(|operand| back.substitute(graph, operand));
            let address = graph.element_address(array, index, elem);
            before.push(Statement::Access(ElementAccess { address, when: always, stored: None }));
            back.replace(node, graph.load(address));
        }
    }
    let (count, most) = (graph.convert(Ty::I64, trips), Check::Bound(graph.long(entry.max_iterations.into())));
    for &check in entry.checks.iter().chain([&most]) {
        let node = back.substitute(graph, check.node());
        before.push(match check {
            Check::Guard(_, kind) => Statement::Exit(Exit { condition: graph.not(node), kind }),
            Check::Bound(_) => Statement::exit_if(graph.compare(Condition::Less, node, count)),
        });
    }
    let makes_a_pass = runs(graph, trips);
    let mut last_values =
        Rewriter::replacing(Vec::from_iter(inner.phis.iter().zip(&entry.outputs).map(|(phi, &output)| {
            let output = back.substitute(graph, output);
            // A sum from zero is right without a pass, too.
            let is_sum = matches!(plan.carried[..], [Carried::Reduce { op: BinaryOp::Add, .. }]) && results == [output];
            let is_total = is_sum && graph.as_constant(phi.first) == Some(0);
            (phi.node, if is_total { output } else { graph.select(makes_a_pass, output, phi.first) })
        })));
    let closed =
        inner.results.iter().zip(&inner.at_end).map(|(&it, &value)| (it, last_values.substitute(graph, value)));
    let closed = Vec::from_iter(closed);
    let arrays = entry.arrays.iter().map(|&(array, _)| back.substitute(graph, array)).collect();
    let scalars = entry.scalars.iter().map(|&scalar| back.substitute(graph, scalar)).collect();

    inner.statements.retain(|it| it.access().is_some());
    (inner.trips, inner.at_end, inner.results) = (Some(trips), vec![zero; results.len()], results);
    nest.loops[number] = inner;
    nest.insert_before(number, before);
    nest.substitute(closed);
    Ok(Swept { number, plan, checks_bounds, arrays, scalars })
}

/// The inner loop by itself, and what each of its further arguments stands for.
fn extract(nest: &Loop, inner: &InnerLoop, moves: &dyn Fn(&Graph, Node) -> bool) -> (Loop, Vec<(Node, Node)>) {
    let (mut graph, mut inputs) = (nest.graph.clone(), nest.inputs.clone());
    let (mut arguments, mut rewriter) = (Vec::new(), Rewriter::replacing([(inner.counter, graph.iteration())]));
    for node in graph.reachable(inner.nodes()) {
        let op = graph.op(node);
        let must_vary = matches!(op, Op::Phi(_) | Op::Iteration | Op::Load(_) | Op::Checked(..) | Op::Tabulated(..));
        if must_vary && !moves(&graph, node) {
            let argument = graph.make(graph.ty(node), Op::Input(inputs.len() as u16));
            graph.input_names.resize(inputs.len(), String::new());
            graph.input_names.push(graph.source_name(node));
            inputs.push(graph.ty(node));
            arguments.push((argument, node));
            let is_narrow =
                |address: Address| matches!(address.elem.size(), 1 | 2) && address.elem != hotstub_ir::Elem::Boolean;
            rewriter.replace(
                node,
                if let Op::Load(it) = op
                    && is_narrow(it)
                {
                    graph.narrow(it.elem, argument)
                } else {
                    argument
                },
            );
        }
    }
    let fixed = |mut address: Address| {
        address.region.storage =
            if let Storage::Row(elem) = address.region.storage { Storage::Array(elem) } else { address.region.storage };
        address
    };
    let is_kept = |it: &&Statement| match it {
        Statement::Access(access) => !matches!(access.address.region.storage, Storage::Field(..)),
        _ => matches!(it, Statement::Exit(_)),
    };
    let statements = Statements(inner.statements.iter().filter(is_kept).cloned().collect());
    let phis = inner.phis.iter().map(|phi| {
        let first = rewriter.substitute(&mut graph, phi.first);
        Phi { node: phi.node, first, next: phi.next, home: Home::Local, name: "a variable of an inner loop".into() }
    });
    let (phis, outputs) = (phis.collect(), inner.phis.iter().map(|phi| phi.node).collect());
    let mut alone = Loop { graph, inputs, phis, outputs, statements, ..Loop::default() };
    alone.map_roots(|graph, root| {
        rewriter.apply(graph, root, &mut |graph, node| {
            if let Op::Load(it) = graph.op(node) { graph.load(fixed(it)) } else { node }
        })
    });
    alone.statements.accesses_mut().for_each(|access| access.address = fixed(access.address));
    (alone, arguments)
}
