//! Gives a phi to a value that the loop carries through an array element.

use hotstub_ir::{Address, ElementAccess, Graph, Home, Loop, Node, Op, Phi, Rewriter, Rule, Ty};

use crate::affine::Affine;
use crate::linear::assignment;

/// The node for another phi. The size of the graph gives it a number that no other has had.
pub fn new_variable(body: &mut Loop, ty: Ty) -> Node {
    body.graph.make(ty, Op::Phi(body.graph.node_count() as u16 | 1 << 15))
}

/// Makes the load from `address` a phi that starts as the element at `first_index`.
fn replace_load(body: &mut Loop, address: Address, first_index: Node, next: Node, name: String) {
    let (region, ty) = (body.graph.region(address.region), address.elem.ty());
    let (node, graph) = (new_variable(body, ty), &mut body.graph);
    let load = graph.make(ty, Op::Load(address));
    let first = graph.make(ty, Op::Element(region.base, first_index, region.array));
    body.phis.push(Phi { node, first, next, home: Home::Local, name });
    for access in body.accesses.iter_mut().filter(|access| access.address == address) {
        access.address.index = first_index;
    }
    let mut rewriter = Rewriter::replacing([(load, node)]);
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
}

pub fn is_whole_element(graph: &Graph, address: Address) -> bool {
    graph.region(address.region).array == Some(address.elem) && address.scale == address.elem.size()
}

/// `if (a[i] > a[best]) best = i` gets a variable for `a[best]`, and so becomes an arg-max with a key.
///
/// Exact if the loop stores nothing, so that the element stays what it was when `best` was assigned. An added access
/// keeps every candidate index within bounds, and so stands for the checks of `a[best]` after the first.
pub fn carry_best_element(body: &mut Loop, position: usize) -> Option<()> {
    let Phi { node: best, first, next, .. } = body.phis[position];
    let address = body.accesses.iter().map(|access| access.address).find(|address| address.index == best)?;
    if body.stores().next().is_some() || !is_whole_element(&body.graph, address) {
        return None;
    }
    let graph = &mut body.graph;
    let (when, index) = assignment(graph, next, best)?;
    let at_index = Address { index, ..address };
    let [old, candidate] = [address, at_index].map(|address| graph.make(address.elem.ty(), Op::Load(address)));
    let next = graph.select(when, candidate, old);
    graph.record(Rule::BestElement);
    body.accesses.push(ElementAccess { address: at_index, when: graph.boolean(true), stored: None });
    let name = format!("the element of {} at {}", graph.memory_name(address), body.phis[position].name);
    replace_load(body, address, first, next, name);
    Some(())
}

/// `a[i] += a[i - 1]` loads what the last iteration stored. Says whether it added a phi for one such load.
///
/// Exact if the store happens in every iteration, is of a whole element, and is exactly one iteration ahead of the load.
/// No other store can reach the element in between, since the dependence check keeps all stores of a call apart.
pub fn carry_stored_element(body: &mut Loop) -> bool {
    let graph = &mut body.graph;
    let (iteration, zero) = (graph.iteration(), graph.int(0));
    for store in &body.accesses {
        let Some(stored) = store.stored.filter(|_| graph.as_constant(store.when) == Some(1)) else { continue };
        let Some(to) = Affine::of(graph, store.address.index).filter(|to| to.stride != 0) else { continue };
        let is_only_read =
            |address: Address| body.accesses.iter().all(|access| access.address != address || access.stored.is_none());
        let behind = body.accesses.iter().map(|load| load.address).find(|&address| {
            Address { index: store.address.index, ..address } == store.address
                && is_only_read(address)
                && is_whole_element(graph, address)
                && Affine::of(graph, address.index).is_some_and(|from| from.follows(&to))
        });
        if let Some(address) = behind {
            let first_index = Rewriter::replacing([(iteration, zero)]).substitute(graph, address.index);
            graph.record(Rule::StoredElement);
            let name = format!("the element last stored in {}", graph.memory_name(address));
            let next = graph.narrow(address.elem, stored);
            replace_load(body, address, first_index, next, name);
            return true;
        }
    }
    false
}
