//! Reads and writes of arrays, and of the memory behind strings and buffers.

use hotstub_classfile::Element;
use hotstub_ir::{
    Address, Condition, Elem, ElementAccess, GuardKind, Node, ObjectLayout, Op, Region, RegionId, Rejection, Rule, Ty,
};

use crate::operands::{elem_of, ty_of, unsupported};
use crate::pass::Pass;
use crate::state::{Slot, State, Store, malformed};

impl Pass<'_> {
    /// The element type of a sampled array: the bytecode does not always say. `None` is a reference type.
    pub fn array_type(&self, array: Node) -> Result<Option<Elem>, Rejection> {
        let Some(samples) = self.samples else { return Ok(Some(Elem::Byte)) };
        let info = self.sampled(array).and_then(|array| samples.heap.array(array));
        info.map(|info| info.elem).ok_or_else(|| Rejection::NothingSampled { what: "an array".to_owned() })
    }

    pub fn array_region(&mut self, array: Node, elem: Elem) -> RegionId {
        let length = self.graph.make(Ty::I32, Op::Length(array, Some(elem)));
        self.graph.region_id(Region { base: array, length, array: Some(elem), may_fault: false })
    }

    pub fn array_length(&mut self, state: &mut State) -> Result<Node, Rejection> {
        let array = self.pop(state, Ty::Ref)?;
        self.require_non_null(array);
        Ok(self.graph.make(Ty::I32, Op::Length(array, self.array_type(array)?)))
    }

    /// The index, the array and its element type.
    fn array_operands(&mut self, element: Element, state: &mut State) -> Result<(Node, Node, Option<Elem>), Rejection> {
        let (index, array) = (self.pop(state, Ty::I32)?, self.pop(state, Ty::Ref)?);
        let elem = if element == Element::Byte { self.array_type(array)? } else { elem_of(element) };
        if self.graph.varies(array) && self.samples.is_some() && self.array_type(array)? != elem {
            return Err(malformed("an array has elements of another type"));
        }
        Ok((index, array, elem))
    }

    pub fn array_load(&mut self, element: Element, state: &mut State) -> Result<Node, Rejection> {
        let (index, array, elem) = self.array_operands(element, state)?;
        let varies = self.graph.varies(index) || self.graph.varies(array);
        if self.assumed.is_nest && varies && elem.is_none() {
            return self.follow_element(array, index);
        }
        if varies || self.assumed.is_nest && elem.is_some() {
            let elem = elem.ok_or(Rejection::VaryingObject)?;
            let region = self.array_region(array, elem);
            return Ok(self.load(state, Address { region, index, scale: elem.size(), elem }));
        }
        let length = self.graph.make(Ty::I32, Op::Length(array, elem));
        let is_inside = self.graph.compare(Condition::Below, index, length);
        self.require(is_inside, GuardKind::Safety);
        if let Some(elem) = elem {
            // Listed as an access, so that a store which may reach the element is noticed.
            let region = self.array_region(array, elem);
            self.record_load(state, Address { region, index, scale: elem.size(), elem });
        }
        Ok(self.graph.make(elem.map_or(Ty::Ref, Elem::ty), Op::Element(array, index, elem)))
    }

    /// Whether the operands on the stack index a table of objects by data, and lanes can read its references as `int`s.
    pub fn looks_up_an_object(&self, state: &State) -> bool {
        let [.., Slot::Value(array), Slot::Value(index)] = state.stack[..] else { return false };
        let layout = self.samples.map_or(Some(ObjectLayout::USUAL), |samples| samples.heap.layout());
        let is_like_ints = |it: ObjectLayout| {
            it.compression.is_some() && it.element_offset(None) == it.element_offset(Some(Elem::Int))
        };
        let is_data = |&node: &Node| matches!(self.graph.op(node), Op::Load(_));
        !self.graph.varies(array)
            && self.graph.reachable([index]).iter().any(is_data)
            && layout.is_some_and(is_like_ints)
    }

    /// Exact for a test against null, which is the only use that the slot allows: that reference is 0, no other is, and
    /// no collection runs during a call. The loop cannot store an object, so the table stays as it is.
    pub fn table_entry(&mut self, state: &mut State) -> Result<Slot, Rejection> {
        let (index, base) = (self.pop(state, Ty::I32)?, self.pop(state, Ty::Ref)?);
        let length = self.graph.make(Ty::I32, Op::Length(base, None));
        let region = self.graph.region_id(Region { base, length, array: Some(Elem::Int), may_fault: false });
        Ok(Slot::Entry(self.load(state, Address { region, index, scale: Elem::Int.size(), elem: Elem::Int })))
    }

    pub fn array_store(&mut self, element: Element, state: &mut State) -> Result<(), Rejection> {
        if element == Element::Reference {
            return unsupported("stores an object in an array");
        }
        let value = self.pop(state, ty_of(element.kind()))?;
        let (index, array, elem) = self.array_operands(element, state)?;
        let elem = elem.ok_or(Rejection::VaryingObject)?;
        let region = self.array_region(array, elem);
        self.store(state, Address { region, index, scale: elem.size(), elem }, value);
        Ok(())
    }

    fn record_load(&mut self, state: &State, address: Address) {
        let access = ElementAccess { address, when: state.path.predicate(self.graph), stored: None };
        if self.assumed.is_nest {
            return self.touch(access);
        }
        // What the iteration stored there is forwarded, so memory is read only as it was before that store. Any other
        // store in between is checked not to overlap it.
        let own_store = self.findings.accesses.iter().position(|it| it.address == address && it.stored.is_some());
        if let Some(position) = own_store {
            self.graph.record(Rule::ForwardedLoad);
            return self.findings.accesses.insert(position, access);
        }
        let mut since_last_store = self.findings.accesses.iter().rev().take_while(|known| known.stored.is_none());
        if !since_last_store.any(|known| *known == access) {
            self.findings.accesses.push(access);
        }
    }

    pub fn load(&mut self, state: &State, address: Address) -> Node {
        self.record_load(state, address);
        let in_memory = if self.assumed.is_nest {
            self.element(address)
        } else {
            self.graph.make(address.elem.ty(), Op::Load(address))
        };
        match state.stores.iter().find(|store| store.address == address) {
            Some(store) => {
                let stored = self.graph.narrow(address.elem, store.value);
                self.graph.select(store.holds, stored, in_memory)
            }
            None => in_memory,
        }
    }

    pub fn store(&mut self, state: &mut State, address: Address, value: Node) {
        let value = if address.elem == Elem::Boolean { self.graph.narrow(Elem::Boolean, value) } else { value };
        let when = self.graph.boolean(true);
        if self.assumed.is_nest {
            self.touch(ElementAccess { address, when, stored: Some(value) });
        } else if !self.findings.accesses.iter().any(|known| known.address == address && known.stored.is_some()) {
            self.findings.accesses.push(ElementAccess { address, when, stored: Some(value) });
        }
        state.stores.retain(|store| store.address != address);
        state.stores.push(Store { address, value, when, holds: when });
    }
}
