//! An affine nest as a tree of levels. A subscript or a bound is a polynomial over counters and invariants, taken as
//! exact integers.

use std::cell::OnceCell;
use std::rc::Rc;

use hotstub_ir::{Graph, InnerPhi, Node, Rules, Ty};
use rustc_hash::FxHashMap as HashMap;

use super::dependence::Dependence;
use super::profile::Profile;
use crate::polynomial::Polynomial;

/// A set of the levels on one path through the tree.
pub type Bits = u8;

#[derive(Clone, Debug)]
pub struct Access {
    /// Its name in a [`Dependence`].
    pub id: u32,
    pub memory: usize,
    /// One for each hop to the row, and then the element's.
    pub at: Vec<Polynomial>,
    /// Which copy of each level's body it belongs to, once the copies have been made.
    pub copy: [u8; Bits::BITS as usize],
}

#[derive(Clone)]
pub enum Item<L = Rc<Level>> {
    Read(Node, Rc<Access>),
    Write { to: Rc<Access>, value: Node, when: Node },
    Loop(L),
}

/// The counter goes from the greatest of `starts`, for as long as `span` iterations fit before each of `ends`.
#[derive(Clone)]
pub struct Range {
    pub counter: Node,
    pub starts: Vec<Polynomial>,
    pub ends: Vec<Polynomial>,
    pub step: i64,
    pub span: i64,
    /// Where the bounds of one sample would say little of the others.
    pub typical_trips: Option<f64>,
}

/// Neighbouring iterations that go through their body together: `copies` of it, each with so many lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub copies: u32,
    pub lanes: u32,
}

#[derive(Clone)]
pub struct Level {
    pub range: Rc<Range>,
    pub bit: Bits,
    pub entered: Node,
    pub body: Rc<Body>,
    /// What the search has decided.
    pub order: Order,
}

#[derive(Clone, Default)]
pub struct Order {
    pub group: Group,
    /// The same level, for the iterations that fill no group.
    pub rest: Option<Rc<Level>>,
    /// The dependences that the levels around it do not already keep.
    pub live: Rc<[Dependence]>,
    /// Each must be negative, or there may be a dependence that has been left out.
    pub guards: Vec<Polynomial>,
    pub rules: Rules,
    pub typical_passes: u32,
}

#[derive(Default)]
pub struct Body {
    pub phis: Vec<InnerPhi>,
    /// The last value of each phi.
    pub results: Vec<Node>,
    pub items: Vec<Item>,
    pub profile: OnceCell<Profile>,
    places: OnceCell<HashMap<u32, usize>>,
}

impl Default for Group {
    fn default() -> Self {
        Group { copies: 1, lanes: 1 }
    }
}

impl Group {
    pub fn size(self) -> u32 {
        self.copies * self.lanes
    }
}

impl Access {
    pub fn element(&self) -> &Polynomial {
        &self.at[self.at.len() - 1]
    }

    pub fn rows(&self) -> &[Polynomial] {
        &self.at[..self.at.len() - 1]
    }

    pub fn has(&self, counter: Node) -> bool {
        self.at.iter().any(|it| it.has(counter))
    }

    pub fn is_same(&self, other: &Access) -> bool {
        self.memory == other.memory && self.at == other.at
    }

    pub fn with(&self, counter: Node, value: &Polynomial) -> Access {
        Access { at: self.at.iter().map(|it| it.with(counter, value)).collect(), ..*self }
    }

    /// How many elements further on in the same row the other is.
    pub fn distance_to(&self, other: &Access) -> Option<i64> {
        (self.memory == other.memory && self.rows() == other.rows()).then_some(())?;
        self.element().distance_to(other.element())
    }

    /// 1 or -1, if it goes from one element to its neighbour as the counter goes up.
    pub fn unit_step(&self, counter: Node) -> Option<i64> {
        let stays_in_row = !self.rows().iter().any(|it| it.has(counter));
        self.element().slope(counter).as_constant().filter(|step| stays_in_row && step.abs() == 1)
    }
}

impl<L> Item<L> {
    /// Also says whether it writes.
    pub fn access(&self) -> Option<(&Rc<Access>, bool)> {
        match self {
            Item::Read(_, from) => Some((from, false)),
            Item::Write { to, .. } => Some((to, true)),
            Item::Loop(_) => None,
        }
    }

    pub fn as_loop(&self) -> Option<&L> {
        if let Item::Loop(level) = self { Some(level) } else { None }
    }
}

impl Item {
    /// With those inside it.
    pub fn each_access(&self, visit: &mut dyn FnMut(&Access, bool)) {
        match (self.access(), self.as_loop()) {
            (Some((access, writes)), _) => visit(access, writes),
            (_, level) => level.iter().flat_map(|it| &it.body.items).for_each(|it| it.each_access(visit)),
        }
    }

    /// The variables that it gives the items after it.
    pub fn defined(&self) -> Vec<Node> {
        match self {
            Item::Read(variable, _) => vec![*variable],
            Item::Write { .. } => Vec::new(),
            Item::Loop(level) => level.body.results.clone(),
        }
    }

    /// The values that it computes with, also inside it.
    pub fn roots(&self) -> Vec<Node> {
        match self {
            Item::Read(..) => Vec::new(),
            Item::Write { value, when, .. } => vec![*value, *when],
            Item::Loop(level) => {
                let phis = level.body.phis.iter().flat_map(|phi| [phi.first, phi.next]);
                phis.chain([level.entered]).chain(level.body.items.iter().flat_map(Item::roots)).collect()
            }
        }
    }
}

impl Range {
    /// From 0, by 1.
    pub fn up_to(counter: Node, ends: Vec<Polynomial>) -> Range {
        Range { counter, starts: vec![Polynomial::constant(0)], ends, step: 1, span: 1, typical_trips: None }
    }

    pub fn has(&self, counter: Node) -> bool {
        self.starts.iter().chain(&self.ends).any(|it| it.has(counter))
    }

    /// None of these is negative in any iteration.
    pub fn constraints(&self) -> Vec<Polynomial> {
        let counter = Polynomial::factor(self.counter);
        let ends = self.ends.iter().map(|end| (end - &counter).plus(-self.span));
        self.starts.iter().map(|start| &counter - start).chain(ends).collect()
    }

    pub fn constant_trips(&self) -> Option<i64> {
        let ([start], [end]) = (&self.starts[..], &self.ends[..]) else { return None };
        start.distance_to(end)
    }
}

impl Body {
    pub fn new(phis: Vec<InnerPhi>, results: Vec<Node>, items: Vec<Item>) -> Rc<Body> {
        Rc::new(Body { phis, results, items, ..Body::default() })
    }

    pub fn of(items: Vec<Item>) -> Rc<Body> {
        Body::new(Vec::new(), Vec::new(), items)
    }

    pub fn with_items(&self, items: Vec<Item>) -> Rc<Body> {
        Body::new(self.phis.clone(), self.results.clone(), items)
    }

    pub fn loops(&self) -> impl Iterator<Item = &Rc<Level>> {
        self.items.iter().filter_map(Item::as_loop)
    }

    pub fn is_innermost(&self) -> bool {
        self.loops().next().is_none()
    }

    /// The position of the item that has an access.
    pub fn place_of(&self, id: u32) -> Option<usize> {
        let find = || {
            let mut places = HashMap::default();
            for (position, item) in self.items.iter().enumerate() {
                item.each_access(&mut |access, _| _ = places.insert(access.id, position));
            }
            places
        };
        self.places.get_or_init(find).get(&id).copied()
    }

    /// Those of the dependences that have both ends in it.
    pub fn own(&self, dependences: &[Dependence]) -> Vec<Dependence> {
        let is_inside = |it: &&Dependence| self.place_of(it.from).is_some() && self.place_of(it.to).is_some();
        dependences.iter().filter(is_inside).copied().collect()
    }

    /// Whether the loops inside it make the same passes whatever the counter is.
    pub fn is_rigid(&self, graph: &Graph, counter: Node) -> bool {
        self.loops().all(|it| !it.range.has(counter) && !graph.varies(it.entered) && it.body.is_rigid(graph, counter))
    }
}

impl Level {
    pub fn new(range: Range, bit: Bits, entered: Node, body: Rc<Body>) -> Level {
        Level { range: Rc::new(range), bit, entered, body, order: Order::default() }
    }

    pub fn with_body(&self, body: Rc<Body>) -> Level {
        Level { body, ..self.clone() }
    }

    pub fn into_item(self) -> Item {
        Item::Loop(Rc::new(self))
    }
}

/// A polynomial's value as a `long`, whatever the types of its factors are.
pub fn long(graph: &mut Graph, value: &Polynomial) -> Node {
    value.substitute(|factor| Some(Polynomial::factor(graph.convert(Ty::I64, factor)))).node(graph)
}

/// Its low half.
pub fn int(graph: &mut Graph, value: &Polynomial) -> Node {
    let zero = graph.int(0);
    value.each_term().fold(zero, |sum, (factors, coefficient)| {
        let term = factors.iter().fold(graph.constant(Ty::I32, coefficient), |product, &factor| {
            let factor = graph.convert(Ty::I32, factor);
            graph.binary(hotstub_ir::BinaryOp::Mul, product, factor)
        });
        graph.binary(hotstub_ir::BinaryOp::Add, sum, term)
    })
}

/// The least or the greatest of some values, of which there is at least one.
pub fn extreme(graph: &mut Graph, op: hotstub_ir::BinaryOp, values: &[Polynomial]) -> Polynomial {
    let mut kept: Vec<&Polynomial> = Vec::new();
    for value in values {
        match kept.iter_mut().find_map(|known| Some((known.distance_to(value)?, known))) {
            Some((distance, known)) if (distance > 0) == (op == hotstub_ir::BinaryOp::Max) => *known = value,
            Some(_) => {}
            None => kept.push(value),
        }
    }
    if let [only] = kept[..] {
        return only.clone();
    }
    let nodes = Vec::from_iter(kept.into_iter().map(|it| long(graph, it)));
    Polynomial::factor(nodes[1..].iter().fold(nodes[0], |best, &node| graph.binary(op, best, node)))
}
