//! Gives a phi to a value that the loop carries through an array element.

use hotstub_ir::{Address, ElementAccess, Home, Loop, Node, Op, Phi, Rewriter, Rule, Statement};

use crate::affine::Affine;
use crate::linear::assignment;

/// Makes the load from `address` a phi that starts as the element at `first_index`.
fn replace_load(body: &mut Loop, address: Address, first_index: Node, next: Node, name: String) {
    let (region, ty) = (address.region, address.elem.ty());
    let (node, graph) = (body.graph.new_variable(ty), &mut body.graph);
    let load = graph.make(ty, Op::Load(address));
    let first = graph.make(ty, Op::Element(region.base, first_index, region.elem()));
    body.phis.push(Phi { node, first, next, home: Home::Local, name });
    for access in body.statements.accesses_mut().filter(|access| access.address == address) {
        access.address.index = first_index;
    }
    body.substitute([(load, node)]);
}

/// `totals[slot] += x` keeps the element in a variable, which the entry writes back.
///
/// Exact if no other access of the call reaches the element. A store that never happens stays behind, for the test of
/// dependence to see to that.
pub fn carry_cells(body: &mut Loop) {
    while let Some((position, first)) = (0..body.statements.len()).find_map(|at| Some((at, cell_stored_at(body, at)?)))
    {
        let Statement::Access(store) = body.statements[position] else { unreachable!("it is a store") };
        let (graph, address) = (&mut body.graph, store.address);
        graph.record(Rule::ElementInRegister);
        let (node, load) = (graph.new_variable(address.elem.ty()), graph.load(address));
        let (new, name) = (graph.narrow(address.elem, store.stored.unwrap_or(load)), graph.source_name(first));
        body.phis.push(Phi { node, first, next: graph.select(store.when, new, node), home: Home::Heap, name });
        body.statements.retain(|it| it.access().is_none_or(|it| it.address != address));
        body.statements.push(Statement::Access(ElementAccess {
            address,
            when: graph.boolean(false),
            stored: Some(first),
        }));
        body.substitute([(load, node)]);
    }
}

/// The element as the entry reads it, if the statement is the only store to it and comes after its loads.
fn cell_stored_at(body: &mut Loop, position: usize) -> Option<Node> {
    let address = body.statements[position].access().filter(|it| it.stored.is_some())?.address;
    let is_in_the_way = |(at, other): (usize, &Statement)| {
        other.access().is_some_and(|other| match other.address == address {
            true => at > position || at < position && other.stored.is_some(),
            false => other.address.region.varies() && other.address.region.may_overlap(address.region),
        })
    };
    let is_fixed = address.is_whole_element() && !address.region.varies() && !body.graph.varies(address.index);
    (is_fixed && !body.statements.iter().enumerate().any(is_in_the_way)).then_some(())?;
    let element =
        body.graph.make(address.elem.ty(), Op::Element(address.region.base, address.index, Some(address.elem)));
    // One that the loop already takes for an invariant cannot become a variable.
    (!body.graph.reachable(body.roots()).contains(&element)).then_some(element)
}

/// `if (a[i] > a[best]) best = i` gets a variable for `a[best]`, and so becomes an arg-max with a key.
///
/// Exact if the loop stores nothing, so that the element stays what it was when `best` was assigned. An added access
/// keeps every candidate index within bounds, and so stands for the checks of `a[best]` after the first.
pub fn carry_best_element(body: &mut Loop, position: usize) -> Option<()> {
    let Phi { node: best, first, next, .. } = body.phis[position];
    let address = body.statements.accesses().map(|access| access.address).find(|address| address.index == best)?;
    if body.statements.stores().next().is_some() || !address.is_whole_element() || address.region.varies() {
        return None;
    }
    let graph = &mut body.graph;
    let (when, index) = assignment(graph, next, best)?;
    let at_index = Address { index, ..address };
    let [old, candidate] = [address, at_index].map(|address| graph.make(address.elem.ty(), Op::Load(address)));
    let next = graph.select(when, candidate, old);
    graph.record(Rule::BestElement);
    body.statements.push(Statement::Access(ElementAccess {
        address: at_index,
        when: graph.boolean(true),
        stored: None,
    }));
    let name = format!("the element of {} at {}", graph.memory_name(address), body.phis[position].name);
    replace_load(body, address, first, next, name);
    Some(())
}

/// `a[i] += a[i - 1]` loads what the last iteration stored. Says whether it added a phi for one such load.
///
/// Exact if the store happens in every iteration, is of a whole element, and is exactly one iteration ahead of the load.
/// No other store can reach the element in between, since the dependence check then keeps all stores of a call apart.
pub fn carry_stored_element(body: &mut Loop) -> bool {
    let Some((address, first_index, next)) = stored_element(body) else { return false };
    body.graph.record(Rule::StoredElement);
    let name = format!("the element last stored in {}", body.graph.memory_name(address));
    replace_load(body, address, first_index, next, name);
    true
}

/// The load's address, its index in the first iteration, and its value in the next.
fn stored_element(body: &mut Loop) -> Option<(Address, Node, Node)> {
    let graph = &mut body.graph;
    let (iteration, zero) = (graph.iteration(), graph.int(0));
    let (stores, loads): (Vec<&ElementAccess>, Vec<_>) =
        body.statements.accesses().partition(|access| access.stored.is_some());
    let is_only_read = |address: &Address| stores.iter().all(|store| store.address != *address);
    let loads = loads.iter().map(|load| load.address).filter(|it| it.is_whole_element() && !it.region.varies());
    let mut loads = Vec::from_iter(loads.filter(is_only_read).map(|address| (address, None)));
    for store in &stores {
        let Some(stored) = store.stored.filter(|_| graph.as_constant(store.when) == Some(1)) else { continue };
        let Some(to) = Affine::of(graph, store.address.index).filter(|to| to.stride != 0) else { continue };
        let behind = loads.iter_mut().find_map(|(address, from)| {
            (Address { index: store.address.index, ..*address } == store.address).then_some(())?;
            let from = from.get_or_insert_with(|| Affine::of(graph, address.index)).as_ref()?;
            from.follows(&to).then_some(*address)
        });
        if let Some(address) = behind {
            let first_index = Rewriter::replacing([(iteration, zero)]).substitute(graph, address.index);
            return Some((address, first_index, graph.narrow(address.elem, stored)));
        }
    }
    None
}
