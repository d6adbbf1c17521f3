//! Rewrites operators that lanes lack into ones that they have. Each rule sees one varying node.

mod bit_test;
mod counter;
mod division;
mod remainder;
mod shift;

use hotstub_ir::{Graph, Loop, Node, Rewriter};

use crate::checks::Checks;

type Idiom = fn(&mut Graph, Node, &mut Checks) -> Option<Node>;

const IDIOMS: [Idiom; 4] = [counter::rewrite, division::rewrite, shift::rewrite, bit_test::rewrite];

pub fn rewrite(body: &mut Loop, checks: &mut Checks) {
    remainder::rewrite_all(body);
    let mut rewriter = Rewriter::default();
    let mut rule = |graph: &mut Graph, node| IDIOMS.iter().find_map(|idiom| idiom(graph, node, checks)).unwrap_or(node);
    body.map_roots(|graph, root| rewriter.apply(graph, root, &mut rule));
}
