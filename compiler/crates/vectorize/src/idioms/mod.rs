//! Rewrites operators that lanes lack into ones that they have. Each rule sees one varying node.

mod bit_test;
mod conversion;
mod counter;
mod division;
mod shift;

use hotstub_ir::{Graph, Loop, Node, Rewriter};

use crate::checks::Checks;

type Idiom = fn(&mut Graph, Node, &mut Checks) -> Option<Node>;

const IDIOMS: [Idiom; 5] =
    [counter::rewrite, division::rewrite, conversion::rewrite, shift::rewrite, bit_test::rewrite];

pub fn rewrite(body: &mut Loop, checks: &mut Checks) {
    let mut rewriter = Rewriter::default();
    body.map_roots(|graph, root| rewrite_root(graph, root, &mut rewriter, checks));
}

pub fn rewrite_root(graph: &mut Graph, root: Node, rewriter: &mut Rewriter, checks: &mut Checks) -> Node {
    rewriter.apply(graph, root, &mut |graph, node| {
        IDIOMS.iter().find_map(|idiom| idiom(graph, node, checks)).unwrap_or(node)
    })
}
