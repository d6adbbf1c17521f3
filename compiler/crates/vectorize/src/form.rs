//! The ways in which a carried value can follow from the one before.

use hotstub_ir::{BinaryOp, Graph, Node};

use crate::linear::flatten;
use crate::plan::Key;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Reduction(BinaryOp, Node),
    /// `term` plus `factor` times the value of the sum at position `source`, as in Adler-32.
    SumOfSum {
        term: Node,
        factor: i64,
        source: usize,
    },
    Polynomial(i64, Node),
    Assignment {
        when: Node,
        value: Node,
    },
    /// The tail computes it as Java does.
    Serial,
    /// An assignment that belongs to a key.
    Keyed {
        key: Key,
        when: Node,
        value: Node,
    },
}

impl Form {
    /// What it reads in each iteration, leaving out a key's own comparison.
    pub fn roots(self, graph: &mut Graph) -> Vec<Node> {
        match self {
            Form::Reduction(_, term) | Form::SumOfSum { term, .. } | Form::Polynomial(_, term) => vec![term],
            Form::Assignment { when, value } => vec![when, value],
            Form::Serial => Vec::new(),
            Form::Keyed { key, when, value } => [other_conditions(graph, when, key.phi), vec![value]].concat(),
        }
    }
}

pub fn other_conditions(graph: &mut Graph, when: Node, key: Node) -> Vec<Node> {
    let mut parts = flatten(graph, BinaryOp::And, when);
    parts.retain(|&part| !graph.depends_on(part, key));
    parts
}
