//! Decides what the Java half of a nest's stub passes to its kernel.

use std::collections::{BTreeSet, HashMap};

use hotstub_ir::{BinaryOp, Entry, FieldWrite, Graph, Home, Nest, Node, ObjectLayout, Op, Phi, Rejection, Samples, Ty};

use super::lower::Demands;
use super::plan::Objects;
use crate::assemble::{can_pass, check_sizes, list_invariants_needed_after, pass_scalar};

pub struct Passed {
    pub entry: Entry,
    pub scalars: HashMap<Node, usize>,
    pub objects: Option<Objects>,
}

/// `counters` are the outer loop's, with their final values.
pub fn assemble(
    mut graph: Graph,
    nest: &Nest,
    counters: Vec<(Phi, Node)>,
    demands: Demands,
    samples: Option<Samples<'_>>,
) -> Result<Passed, Rejection> {
    let Demands { checks, invariants, arrays, followed, .. } = demands;
    let checks = checks.into_list();
    can_pass(&graph, &checks)?;
    let results: Vec<Ty> = nest.phis.iter().map(|phi| graph.ty(phi.node)).collect();
    let ordered = (0..)
        .zip(&nest.phis)
        .map(|(position, phi)| (phi.clone(), graph.make(graph.ty(phi.node), Op::Result(position))));
    let finals: Vec<(Phi, Node)> = ordered.chain(counters).collect();
    let final_value =
        |output: &Node| finals.iter().find(|(phi, _)| phi.node == *output).map_or(*output, |&(_, value)| value);
    let writes = finals.iter().filter_map(|&(ref phi, new)| match phi.home {
        Home::Field(object, field) => Some(FieldWrite { object, field, old: phi.first, new }),
        Home::Local => None,
    });

    let (references, mut numbers): (BTreeSet<Node>, BTreeSet<Node>) =
        invariants.into_iter().partition(|&node| graph.ty(node) == Ty::Ref);
    if numbers.len() > Entry::MAX_SCALARS {
        numbers = without_arithmetic(&graph, numbers);
    }
    let objects: Vec<Node> =
        references.into_iter().filter(|&node| arrays.iter().all(|&(array, _)| array != node)).collect();
    let facts =
        (!followed.is_empty() || !objects.is_empty()).then(|| object_facts(&graph, &followed, samples)).transpose()?;
    let mut entry = Entry {
        inputs: nest.inputs.clone(),
        outputs: nest.outputs.iter().map(final_value).collect(),
        writes: writes.collect(),
        max_iterations: Graph::MAX_ITERATIONS,
        pauses: true,
        has_loose_bound: false,
        may_fault: false,
        java_iterations: None,
        classes: facts.iter().flat_map(|facts| facts.class_words.keys().copied()).collect(),
        scalars: Vec::new(),
        before: Vec::new(),
        keep_alive: Vec::new(),
        graph,
        checks,
        arrays,
        objects,
        results,
    };
    entry.classes.sort_unstable();
    let scalars = numbers.into_iter().map(|node| (node, pass_scalar(&mut entry, node))).collect();
    list_invariants_needed_after(&mut entry);
    // Reading its length is what shows that an object is an array of references.
    for element in followed.iter().flat_map(|&node| entry.graph.op(node).operands()).collect::<Vec<_>>() {
        if let Op::Element(array, _, None) = entry.graph.op(element)
            && !entry.graph.varies(array)
        {
            entry.before.push(entry.graph.make(Ty::I32, Op::Length(array, None)));
        }
    }
    check_sizes(&entry)?;
    Ok(Passed { entry, scalars, objects: facts })
}

/// The values from which a kernel can compute these itself.
fn without_arithmetic(graph: &Graph, numbers: BTreeSet<Node>) -> BTreeSet<Node> {
    let (mut pending, mut seen, mut kept) = (Vec::from_iter(numbers), BTreeSet::new(), BTreeSet::new());
    while let Some(node) = pending.pop() {
        let op = graph.op(node);
        let is_arithmetic = match op {
            Op::Binary(op, ..) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
            _ => matches!(op, Op::Const(_) | Op::Unary(..) | Op::Compare(..) | Op::Select(..)),
        };
        let is_plain = |node| graph.ty(node).is_integer() || graph.ty(node) == Ty::Bool;
        if !(is_arithmetic && op.operands().chain([node]).all(is_plain) || matches!(op, Op::Const(_))) {
            kept.insert(node);
        } else if seen.insert(node) {
            pending.extend(op.operands());
        }
    }
    kept
}

/// Without samples, the kernel is only there to be looked at.
fn object_facts(graph: &Graph, followed: &BTreeSet<Node>, samples: Option<Samples<'_>>) -> Result<Objects, Rejection> {
    let heap = samples.map(|samples| samples.heap);
    let layout = heap.map_or(Some(ObjectLayout::USUAL), |heap| heap.layout()).ok_or(Rejection::OpaqueHeap)?;
    let mut objects = Objects { layout, class_words: HashMap::new(), field_offsets: HashMap::new() };
    for &node in followed {
        match graph.op(node) {
            Op::Checked(_, class) => {
                let word = heap.map_or(Some(0), |heap| heap.class_word(class));
                objects.class_words.insert(class, word.ok_or(Rejection::OpaqueHeap)?);
            }
            Op::Field(_, field) => {
                let offset = heap.map_or(Some(0), |heap| heap.field_offset(graph.field(field)));
                let missing = || Rejection::FieldNotFound { field: graph.field(field).name.clone() };
                objects.field_offsets.insert(field, offset.ok_or_else(missing)?);
            }
            _ => {}
        }
    }
    Ok(objects)
}
