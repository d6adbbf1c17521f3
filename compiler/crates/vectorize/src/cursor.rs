//! Cursors that move on by one element in some iterations, as those of a filter and of its reverse do.

use hotstub_ir::BinaryOp::{Add, Mul};
use hotstub_ir::{Address, Condition, Graph, Node, Op, Phi, Stamp};

use crate::affine::Affine;
use crate::linear::linear;

pub struct Cursor {
    /// The index if it moved in every iteration. The true one lies between the first and that.
    pub fastest: Affine,
    pub moves_when: Node,
}

impl Cursor {
    pub fn of(graph: &mut Graph, phis: &[Phi], address: Address) -> Option<Cursor> {
        let size = address.elem.size();
        let step = Some(size / address.scale).filter(|step| step * address.scale == size)?.into();
        phis.iter().find_map(|phi| {
            let index = linear(graph, address.index, phi.node).filter(|it| it.factor == 1 && !graph.varies(it.rest))?;
            let advance = linear(graph, phi.next, phi.node).filter(|next| next.factor == 1)?.rest;
            let moves_when = condition_of(graph, advance, step)?;
            let (iteration, first) = (graph.iteration(), graph.binary(Add, phi.first, index.rest));
            let furthest = graph.binary_with(Mul, iteration, step);
            let fastest = graph.binary(Add, first, furthest);
            Some(Cursor { fastest: Affine::of(graph, fastest)?, moves_when })
        })
    }
}

/// When `advance` is `step`, if it is otherwise 0.
fn condition_of(graph: &mut Graph, advance: Node, step: i64) -> Option<Node> {
    let is_flag = step == 1 && graph.stamp(advance) == Stamp::new(0, 1);
    let is_choice = matches!(graph.op(advance), Op::Select(_, x, y)
        if [[step, 0], [0, step]].contains(&[x, y].map(|arm| graph.as_constant(arm).unwrap_or(-1))));
    (is_flag || is_choice).then(|| {
        let stays = graph.compare_with(Condition::Equal, advance, 0);
        graph.not(stays)
    })
}
