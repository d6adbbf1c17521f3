//! Rewrites operators that lanes lack into ones that they have. Each rule sees one varying node.

mod conversion;
mod division;
mod shift;

use hotstub_ir::{Graph, Loop, Node, Rewriter};

use crate::checks::Checks;

type Idiom = fn(&mut Graph, Node, &mut Checks) -> Option<Node>;

const IDIOMS: [Idiom; 3] = [division::rewrite, conversion::rewrite, shift::rewrite];

pub fn rewrite(body: &mut Loop, checks: &mut Checks) {
    let mut rewriter = Rewriter::default();
    let mut apply =
        |graph: &mut Graph, node| IDIOMS.iter().find_map(|idiom| idiom(graph, node, checks)).unwrap_or(node);
    body.map_roots(|graph, root| rewriter.apply(graph, root, &mut apply));
}
