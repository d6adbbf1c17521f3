//! Collects the statements of a nest.

use hotstub_ir::{Address, ElementAccess, Graph, InnerLoop, Nest, Node, Op, Phi, Rejection, Statement, Touch, Ty};

use crate::pass::Pass;
use crate::state::State;

#[derive(Clone, Default)]
pub struct NestFindings {
    /// Of the innermost loop that is being translated.
    pub statements: Vec<Statement>,
    pub loops: Vec<InnerLoop>,
    pub variable_count: u16,
    /// By [`Touch::key`].
    addresses: Vec<Address>,
    has_unplain_access: bool,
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

impl Pass<'_> {
    pub fn new_variable(&mut self, ty: Ty) -> Node {
        self.findings.nest.variable_count += 1;
        self.graph.make(ty, Op::Phi(self.findings.nest.variable_count - 1))
    }

    pub fn element(&mut self, address: Address) -> Node {
        let region = self.graph.region(address.region);
        let is_plain = region.array == Some(address.elem)
            && address.scale == region.unit()
            && self.graph.op(region.length) == Op::Length(region.base, region.array);
        self.findings.nest.has_unplain_access |= !is_plain;
        self.graph.make(address.elem.ty(), Op::Read(region.base, address.index, address.elem))
    }

    pub fn touch(&mut self, ElementAccess { address, when, stored }: ElementAccess) {
        let element = self.element(address);
        let NestFindings { statements, addresses, .. } = &mut self.findings.nest;
        let key = addresses.iter().position(|&known| known == address).unwrap_or_else(|| {
            addresses.push(address);
            addresses.len() - 1
        });
        let is_same_store = |it: &Statement| matches!(it, Statement::Touch(it) if it.key == key && it.stored.is_some());
        if stored.is_none() || !statements.iter().any(is_same_store) {
            statements.push(Statement::Touch(Touch { element, key, when, stored }));
        }
    }
}
