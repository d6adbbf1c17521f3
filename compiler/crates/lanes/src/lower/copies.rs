//! A loop that was unrolled by hand: `n` copies of one statement, each an element further on.
//!
//! A block of `L` iterations is then the first copy applied to `n * L` neighbouring elements, which needs no shuffles.
//! Exact because every operator works on each lane alone, so it does not matter which lane an element has. The block
//! reads and writes the same bytes, each load once, and still loads all before it stores. Exits and carried values
//! belong to whole iterations, so a plan with either is left as it is.

use hotstub_ir::{Node, Op};
use hotstub_vectorize::{Load, Plan, Store, Stream};
use rustc_hash::FxHashMap as HashMap;

/// How many copies each store of the plan has.
pub fn count(plan: &Plan) -> Option<u32> {
    let Store::Stream { values, .. } = plan.stores.first()? else { return None };
    let mut copies = Copies { plan, count: values.len() as u32, originals: HashMap::default() };
    let is_copied = |store: &Store| match store {
        Store::Stream { stream, values, when: None } if copies.fills_stride(*stream) => {
            (0..).zip(values).all(|(number, &value)| copies.is_copy(values[0], value, number))
        }
        _ => false,
    };
    (values.len() > 1
        && plan.regions.are_empty()
        && plan.exit.is_none()
        && plan.carried.is_empty()
        && plan.stores.iter().all(is_copied))
    .then_some(values.len() as u32)
}

struct Copies<'a> {
    plan: &'a Plan,
    count: u32,
    /// For each varying node, what it is a copy of and its number. None may serve in two copies.
    originals: HashMap<Node, (Node, u32)>,
}

impl Copies<'_> {
    fn fills_stride(&self, stream: Stream) -> bool {
        stream.stride == (self.count * stream.elem.size()) as i32
    }

    fn is_copy(&mut self, original: Node, copy: Node, number: u32) -> bool {
        let graph = self.plan.graph();
        if !graph.varies(original) || !graph.varies(copy) {
            return original == copy;
        }
        if let Some(known) = self.originals.insert(copy, (original, number)) {
            return known == (original, number);
        }
        let (first, other) = (graph.op(original), graph.op(copy));
        let is_bit = |node| matches!(self.plan.loads.get(&node), Some(Load::Bit { .. }));
        graph.ty(original) == graph.ty(copy)
            && !is_bit(original)
            && !is_bit(copy)
            && match (first, other) {
                (Op::Load(a), Op::Load(b)) => match (self.plan.loads[&original], self.plan.loads[&copy]) {
                    (Load::Stream(a), Load::Stream(b)) => {
                        let displacement = a.displacement + (number * a.elem.size()) as i32;
                        self.fills_stride(a) && b == Stream { displacement, ..a }
                    }
                    (table @ Load::Table { .. }, same) => table == same && self.is_copy(a.index, b.index, number),
                    _ => false,
                },
                (Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) | Op::Tabulated(..), _) => {
                    let mut operands = Vec::from_iter(other.operands());
                    // Such operands are sorted by age, and an invariant can be older than one copy and not another.
                    if let Op::Binary(op, x, _) = first
                        && op.is_commutative()
                        && operands.first().is_some_and(|&own| graph.varies(own) != graph.varies(x))
                    {
                        operands.reverse();
                    }
                    first.map_operands(|_| original) == other.map_operands(|_| original)
                        && first.operands().zip(operands).all(|(x, y)| self.is_copy(x, y, number))
                }
                _ => false,
            }
    }
}
