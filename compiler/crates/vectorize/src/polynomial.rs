//! An integer as a sum of products, which is the form in which every index and counter is analysed. Java's `+`, `-` and
//! `*` wrap around, so they form a ring, and regrouping is exact.

use std::collections::BTreeMap;
use std::ops::{Add, Sub};

use hotstub_ir::{BinaryOp, Graph, Node, Op, Ty, UnaryOp};

/// A larger expression stays whole, as one factor.
const MAX_TERMS: usize = 24;
const MAX_STEPS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polynomial {
    ty: Ty,
    /// Each term's factors, in order, and its coefficient, which is not zero.
    terms: BTreeMap<Vec<Node>, i64>,
}

impl Polynomial {
    pub fn of(graph: &mut Graph, node: Node) -> Self {
        Self::expand(graph, node, &mut { MAX_STEPS })
    }

    fn new(ty: Ty, terms: impl IntoIterator<Item = (Vec<Node>, i64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (mut factors, coefficient) in terms {
            factors.sort_unstable();
            let total: &mut i64 = sum.entry(factors).or_default();
            *total = ty.wrap(total.wrapping_add(coefficient));
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self { ty, terms: sum }
    }

    fn expand(graph: &mut Graph, node: Node, steps: &mut u32) -> Self {
        use BinaryOp::{Add, Mul, Shl, Sub};
        *steps = steps.saturating_sub(1);
        let ty = graph.ty(node);
        // The low half of a `long` is the same sum of the low halves of its factors.
        let op = match graph.op(node) {
            Op::Unary(UnaryOp::Convert, wide) if ty == Ty::I32 && graph.ty(wide) == Ty::I64 => graph.op(wide),
            op => op,
        };
        let has_steps = *steps > 0;
        let mut operand = |graph: &mut Graph, node| {
            let node = graph.convert(ty, node);
            Self::expand(graph, node, &mut *steps)
        };
        let expanded = match op {
            Op::Const(value) => Some(Self::new(ty, [(Vec::new(), value)])),
            _ if !has_steps => None,
            Op::Binary(Add, x, y) => Some(&operand(graph, x) + &operand(graph, y)),
            Op::Binary(Sub, x, y) => Some(&operand(graph, x) - &operand(graph, y)),
            Op::Binary(Mul, x, y) => Some(operand(graph, x).times(&operand(graph, y))),
            Op::Binary(Shl, x, count) => graph
                .as_constant(count)
                .map(|count| operand(graph, x).times(&Self::new(ty, [(Vec::new(), 1 << count)]))),
            _ => None,
        };
        expanded.filter(|it| it.terms.len() <= MAX_TERMS).unwrap_or_else(|| Self::new(ty, [(vec![node], 1)]))
    }

    pub fn terms(&self) -> impl Iterator<Item = (Vec<Node>, i64)> {
        self.terms.iter().map(|(factors, &coefficient)| (factors.clone(), coefficient))
    }

    /// A `long` with these terms.
    pub fn wide(terms: impl IntoIterator<Item = (Vec<Node>, i64)>) -> Self {
        Self::new(Ty::I64, terms)
    }

    pub fn constant(value: i64) -> Self {
        Self::wide([(Vec::new(), value)])
    }

    /// A `long` as one factor.
    pub fn factor(node: Node) -> Self {
        Self::wide([(vec![node], 1)])
    }

    pub fn each_term(&self) -> impl Iterator<Item = (&[Node], i64)> {
        self.terms.iter().map(|(factors, &coefficient)| (&factors[..], coefficient))
    }

    pub fn has(&self, factor: Node) -> bool {
        self.factors().any(|it| it == factor)
    }

    /// By how much it grows with a factor that no term has twice.
    pub fn slope(&self, factor: Node) -> Self {
        let with = self.each_term().filter(|(factors, _)| factors.contains(&factor));
        Self::new(self.ty, with.map(|(factors, it)| (factors.iter().copied().filter(|&it| it != factor).collect(), it)))
    }

    /// With something in place of each factor for which `replace` gives it.
    pub fn substitute(&self, mut replace: impl FnMut(Node) -> Option<Self>) -> Self {
        let mut terms = Vec::new();
        for (factors, coefficient) in self.each_term() {
            let (mut kept, mut replaced) = (Vec::new(), Vec::new());
            for &factor in factors {
                match replace(factor) {
                    Some(by) => replaced.push(by),
                    None => kept.push(factor),
                }
            }
            match replaced.into_iter().reduce(|x, y| x.times(&y)) {
                Some(by) => terms
                    .extend(by.each_term().map(|(more, it)| ([more, &kept].concat(), it.wrapping_mul(coefficient)))),
                None => terms.push((kept, coefficient)),
            }
        }
        Self::new(self.ty, terms)
    }

    pub fn with(&self, factor: Node, value: &Self) -> Self {
        self.substitute(|it| (it == factor).then(|| value.clone()))
    }

    pub fn scaled(&self, factor: i64) -> Self {
        Self::new(self.ty, self.terms().map(|(factors, it)| (factors, it.wrapping_mul(factor))))
    }

    pub fn times(&self, other: &Self) -> Self {
        let products =
            self.terms().flat_map(|(x, a)| other.terms().map(move |(y, b)| ([&x[..], &y].concat(), a.wrapping_mul(b))));
        Self::new(self.ty, products)
    }

    pub fn plus(&self, constant: i64) -> Self {
        Self::new(self.ty, self.terms().chain([(Vec::new(), constant)]))
    }

    /// By how much the other is greater, if that is a constant.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        let [ours, theirs] = [self, other].map(|it| it.each_term().filter(|(factors, _)| !factors.is_empty()));
        ours.eq(theirs).then(|| other.constant_term().wrapping_sub(self.constant_term()))
    }

    /// Roughly, and without wrapping around.
    pub fn evaluate(&self, value_of: impl Fn(Node) -> Option<f64>) -> Option<f64> {
        let product = |factors: &[Node]| factors.iter().map(|&it| value_of(it)).product::<Option<f64>>();
        self.each_term().map(|(factors, coefficient)| Some(product(factors)? * coefficient as f64)).sum()
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.factors().next().is_none().then(|| self.constant_term())
    }

    pub fn constant_term(&self) -> i64 {
        self.terms.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn factors(&self) -> impl Iterator<Item = Node> {
        self.terms.keys().flatten().copied()
    }

    /// The terms with a factor that `selects`, and the others.
    pub fn partition(&self, selects: impl Fn(Node) -> bool) -> (Self, Self) {
        let (with, without) = self.terms().partition(|(factors, _)| factors.iter().any(|&factor| selects(factor)));
        (Self { terms: with, ..*self }, Self { terms: without, ..*self })
    }

    /// As `start + variable * step`. `None` if a factor of either still `moves`.
    pub fn line(&self, variable: Node, moves: impl Fn(Node) -> bool) -> Option<(Self, Self)> {
        let (with, start) = self.partition(|factor| factor == variable);
        let step = with.terms().map(|(mut factors, coefficient)| {
            factors.remove(factors.partition_point(|&factor| factor < variable));
            (factors, coefficient)
        });
        let step = Self::new(self.ty, step);
        let is_line = !start.factors().chain(step.factors()).any(moves);
        is_line.then_some((start, step))
    }

    /// Invariants are grouped, so that the entry can compute them.
    pub fn node(&self, graph: &mut Graph) -> Node {
        let product = |graph: &mut Graph, first, factors: Vec<Node>| {
            factors.into_iter().fold(first, |product, factor| graph.binary(BinaryOp::Mul, product, factor))
        };
        let mut groups: BTreeMap<Vec<Node>, Node> = BTreeMap::new();
        for (factors, coefficient) in self.terms() {
            let (varying, fixed) = factors.into_iter().partition(|&factor| graph.varies(factor));
            let coefficient = graph.constant(self.ty, coefficient);
            let term = product(graph, coefficient, fixed);
            groups.entry(varying).and_modify(|sum| *sum = graph.binary(BinaryOp::Add, *sum, term)).or_insert(term);
        }
        groups.into_iter().fold(graph.constant(self.ty, 0), |sum, (factors, scale)| {
            let term = product(graph, scale, factors);
            graph.binary(BinaryOp::Add, sum, term)
        })
    }

    /// The same value as a `long`.
    pub fn long(&self, graph: &mut Graph) -> Node {
        let node = self.node(graph);
        graph.convert(Ty::I64, node)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::new(self.ty, self.terms().chain(other.terms()))
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        Polynomial::new(self.ty, self.terms().chain(other.terms().map(|(factors, it)| (factors, it.wrapping_neg()))))
    }
}
