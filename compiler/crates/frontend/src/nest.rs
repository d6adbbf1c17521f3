//! Collects the statements of a nest.

use hotstub_ir::{Address, ElementAccess, Node, Op, Statement, Touch, Ty};

use crate::nest_findings::NestFindings;
use crate::pass::Pass;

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
