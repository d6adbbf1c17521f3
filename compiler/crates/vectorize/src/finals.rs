//! The values that a loop leaves in its variables.

use hotstub_ir::{Graph, Node, Phi, Rewriter};

/// How to get each of the loop's variables once the kernel has returned.
#[derive(Clone)]
pub struct Finals {
    /// The phis as the front end gave them.
    pub variables: Vec<Phi>,
    /// In terms of the phis that are left, for each of `variables`.
    pub values: Vec<Node>,
    /// Whether a further phi stands for what the last iteration stored, which no other store may then reach.
    pub has_stored_element: bool,
}

impl Finals {
    pub fn substitute(&mut self, graph: &mut Graph, pairs: impl IntoIterator<Item = (Node, Node)>) {
        let mut rewriter = Rewriter::replacing(pairs);
        self.values.iter_mut().for_each(|value| *value = rewriter.substitute(graph, *value));
    }
}
