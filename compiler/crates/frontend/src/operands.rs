//! From the slots of a frame to nodes.

use hotstub_classfile::{self as classfile, Element, Kind, Unordered};
use hotstub_ir::{Condition, Elem, Graph, Node, Rejection, Ty};

use crate::state::{Slot, malformed};

pub fn ty_of(kind: Kind) -> Ty {
    match kind {
        Kind::Int => Ty::I32,
        Kind::Long => Ty::I64,
        Kind::Float => Ty::F32,
        Kind::Double => Ty::F64,
        Kind::Reference => Ty::Ref,
    }
}

pub fn value_of(graph: &mut Graph, slot: Slot, ty: Ty) -> Result<Node, Rejection> {
    match slot {
        Slot::Value(node) if graph.ty(node) == ty => Ok(node),
        Slot::Order(x, y, unordered) if ty == Ty::I32 => Ok(order_value(graph, x, y, unordered)),
        Slot::Made(_) if ty == Ty::Ref => unsupported("allocates an object or boxes a number, and lets that escape"),
        Slot::Text if ty == Ty::Ref => unsupported("uses a string literal"),
        Slot::Class(_) if ty == Ty::Ref => unsupported("uses a class literal"),
        Slot::Unusable | Slot::Entry(_) if ty == Ty::Ref => Err(Rejection::VaryingObject),
        _ => Err(malformed("a value is missing or has another type")),
    }
}

pub fn unsupported<T>(what: &str) -> Result<T, Rejection> {
    Err(Rejection::Operation { what: what.to_owned() })
}

/// `x cond y`, for which a NaN counts as `unordered` says.
pub fn ordered(graph: &mut Graph, cond: classfile::Condition, x: Node, y: Node, unordered: Unordered) -> Node {
    use classfile::Condition::{Eq, Ge, Gt, Le, Lt, Ne};
    match (cond, unordered) {
        (Eq, _) => graph.compare(Condition::Equal, x, y),
        (Lt, Unordered::Greater) => graph.compare(Condition::Less, x, y),
        (Le, Unordered::Greater) => graph.compare(Condition::LessOrEqual, x, y),
        (Gt, Unordered::Less) => graph.compare(Condition::Less, y, x),
        (Ge, Unordered::Less) => graph.compare(Condition::LessOrEqual, y, x),
        (Ne | Lt | Le | Gt | Ge, _) => {
            let opposite = ordered(graph, cond.negated(), x, y, unordered);
            graph.not(opposite)
        }
    }
}

/// -1, 0 or 1.
pub fn order_value(graph: &mut Graph, x: Node, y: Node, unordered: Unordered) -> Node {
    let less = ordered(graph, classfile::Condition::Lt, x, y, unordered);
    let equal = graph.compare(Condition::Equal, x, y);
    let [minus_one, zero, one] = [-1, 0, 1].map(|value| graph.int(value));
    let not_less = graph.select(equal, zero, one);
    graph.select(less, minus_one, not_less)
}

/// `None` for references.
pub fn elem_of(element: Element) -> Option<Elem> {
    Some(match element {
        Element::Int => Elem::Int,
        Element::Long => Elem::Long,
        Element::Float => Elem::Float,
        Element::Double => Elem::Double,
        Element::Byte => Elem::Byte,
        Element::Char => Elem::Char,
        Element::Short => Elem::Short,
        Element::Reference => return None,
    })
}
