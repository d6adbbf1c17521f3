//! What a pass over a nest has found.

use hotstub_ir::{Address, Graph, InnerLoop, Nest, Node, Phi, Rejection, Statement, Touch, Ty};

use crate::state::State;

#[derive(Clone, Default)]
pub struct NestFindings {
    /// Of the innermost loop that is being translated.
    pub statements: Vec<Statement>,
    pub loops: Vec<InnerLoop>,
    pub variable_count: u16,
    /// By [`Touch::key`].
    pub addresses: Vec<Address>,
    pub has_unplain_access: bool,
}

impl NestFindings {
    pub fn after(phis: &[Phi]) -> Self {
        Self { variable_count: phis.len() as u16, ..Self::default() }
    }

    /// Gives each store among the statements the value that it has at the back edge, and drops those that `latch` lacks.
    pub fn close_stores(&mut self, latch: &State, keeps: impl Fn(Address) -> bool) {
        self.statements.retain_mut(|statement| {
            let Statement::Touch(touch @ Touch { stored: Some(_), .. }) = statement else { return true };
            let address = self.addresses[touch.key];
            let store = latch.stores.iter().find(|store| store.address == address && keeps(address));
            store.inspect(|store| (touch.stored, touch.when) = (Some(store.value), store.when)).is_some()
        });
    }

    pub fn finish(
        mut self,
        graph: Graph,
        inputs: Vec<Ty>,
        phis: Vec<Phi>,
        outputs: Vec<Node>,
        latch: &State,
    ) -> Result<Nest, Rejection> {
        if self.has_unplain_access {
            let what = "reads a buffer or a view of an array in an inner loop".to_owned();
            return Err(Rejection::Operation { what });
        }
        if self.loops.len() > Nest::MAX_LOOPS {
            return Err(Rejection::TooLarge { what: "inner loops", limit: Nest::MAX_LOOPS });
        }
        self.close_stores(latch, |_| true);
        let Self { statements: body, loops, variable_count, .. } = self;
        Ok(Nest { graph, inputs, phis, outputs, body, loops, variable_count })
    }
}
