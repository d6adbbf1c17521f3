//! Reads and writes of arrays, and of the memory behind strings and buffers.

use hotstub_classfile::Element;
use hotstub_ir::{
    Address, Condition, Elem, ElementAccess, GuardKind, Node, ObjectLayout, Op, Region, Rejection, Rule, Statement,
    Storage, Ty,
};

use crate::guess::SHORT_TRIP;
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

    /// For a view of the array's bytes.
    pub fn array_region(&mut self, array: Node, elem: Elem) -> Region {
        let zero = self.graph.int(0);
        self.graph.element_address(array, zero, elem).region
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
        let address = elem.map(|elem| self.graph.element_address(array, index, elem));
        let setting = (!varies && elem == Some(Elem::Int)).then(|| self.setting(array, index)).flatten();
        let is_loaded_in_nest = self.assumed.keeps_order || self.assumed.keeps_loops && setting.is_none();
        match address {
            None if varies || self.is_past_the_end(array, index) => return self.follow_element(array, index),
            // A nest may have too many such elements to pass them all, and its entry would read those of every path.
            Some(address) if varies || is_loaded_in_nest || self.assumed.changing_elements.contains(&address) => {
                return Ok(self.load(state, address));
            }
            _ => {}
        }
        let length = self.graph.make(Ty::I32, Op::Length(array, elem));
        let is_inside = self.graph.compare(Condition::Below, index, length);
        self.require(is_inside, GuardKind::Safety);
        if let Some(address) = address {
            // Listed as an access, so that a store which may reach the element is noticed.
            self.record_load(state, address);
            self.findings.fixed_elements.push(address);
        }
        let element = self.graph.make(elem.map_or(Ty::Ref, Elem::ty), Op::Element(array, index, elem));
        let Some(constant) = setting else { return Ok(element) };
        let is_same = self.graph.compare(Condition::Equal, element, constant);
        self.require(is_same, GuardKind::Value);
        Ok(constant)
    }

    /// Whether a sampled iterator has run out since. Its index only looks invariant until a pass gets to its step.
    fn is_past_the_end(&mut self, array: Node, index: Node) -> bool {
        let is_field = |it| matches!(self.graph.op(it), Op::Field(Some(_), _));
        let may_move = !self.assumed.specialize_branches && self.graph.reachable([index]).into_iter().any(is_field);
        let element = self.graph.make(Ty::Ref, Op::Element(array, index, None));
        may_move && self.samples.is_some() && self.sampled(element).is_none_or(|it| it == 0)
    }

    /// The constant that samples show for a small number that a callee takes from a short table of its object, as an
    /// image has for the places of its bands.
    fn setting(&mut self, array: Node, index: Node) -> Option<Node> {
        let is_own = !self.calls.is_empty() && matches!(self.graph.op(array), Op::Field(Some(_), _));
        let samples = self.samples.filter(|_| is_own && self.graph.as_constant(index).is_some())?;
        let [length, element] = [Op::Length(array, Some(Elem::Int)), Op::Element(array, index, Some(Elem::Int))]
            .map(|it| self.graph.make(Ty::I32, it));
        samples.only_value(self.graph, length).filter(|&length| length <= SHORT_TRIP)?;
        let value = samples.only_value(self.graph, element).filter(|value| (0..=SHORT_TRIP).contains(value))?;
        Some(self.graph.int(value as i32))
    }

    /// Whether the operands on the stack index a table of objects by data, and lanes can read its references as `int`s.
    pub fn looks_up_an_object(&self, state: &State) -> bool {
        let [.., Slot::Value(array), Slot::Value(index)] = state.stack[..] else { return false };
        let layout = self.samples.map_or(Some(ObjectLayout::USUAL), |samples| samples.heap.layout());
        let is_like_ints = |it: ObjectLayout| {
            it.compression.is_some() && it.element_offset(None) == it.element_offset(Some(Elem::Int))
        };
        !self.graph.varies(array)
            && self.graph.needs_load(index)
            && !self.assumed.follows_tables
            && layout.is_some_and(is_like_ints)
    }

    /// Exact for a test against null, which is the only use that the slot allows: that reference is 0, no other is, and
    /// no collection runs during a call. The loop cannot store an object, so the table stays as it is.
    pub fn table_entry(&mut self, state: &mut State) -> Result<Slot, Rejection> {
        let (index, base) = (self.pop(state, Ty::I32)?, self.pop(state, Ty::Ref)?);
        let length = self.graph.make(Ty::I32, Op::Length(base, None));
        let region = Region { base, length, storage: Storage::Array(Elem::Int) };
        Ok(Slot::Entry(self.load(state, Address { region, index, scale: Elem::Int.size(), elem: Elem::Int })))
    }

    pub fn array_store(&mut self, element: Element, state: &mut State) -> Result<(), Rejection> {
        if element == Element::Reference {
            return unsupported("stores an object in an array");
        }
        let value = self.pop(state, ty_of(element.kind()))?;
        let (index, array, elem) = self.array_operands(element, state)?;
        let elem = elem.ok_or(Rejection::VaryingObject)?;
        let address = self.graph.element_address(array, index, elem);
        self.store(state, address, value);
        Ok(())
    }

    fn record_load(&mut self, state: &State, address: Address) {
        let access = ElementAccess { address, when: state.path.predicate(self.graph), stored: None };
        if self.findings.tree.add_load(access, self.graph.boolean(true)) {
            self.graph.record(Rule::ForwardedLoad);
        }
    }

    pub fn load(&mut self, state: &State, address: Address) -> Node {
        if self.assumed.keeps_order {
            let variable = self.new_variable(address.elem.ty());
            self.findings.tree.statements.push(Statement::Read(variable, address));
            return self.graph.narrow(if address.elem == Elem::Boolean { Elem::Byte } else { address.elem }, variable);
        }
        self.record_load(state, address);
        let in_memory = self.graph.load(address);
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
        if self.assumed.keeps_order {
            let when = state.path.predicate(self.graph);
            return self.findings.tree.statements.push(Statement::Write(ElementAccess {
                address,
                when,
                stored: Some(value),
            }));
        }
        let when = self.graph.boolean(true);
        self.findings.tree.add_store(ElementAccess { address, when, stored: Some(value) });
        state.stores.retain(|store| store.address != address);
        state.stores.push(Store { address, value, when, holds: when });
    }
}
