//! An `int` as a sum of products. Java's `+`, `-` and `*` wrap around, so they form a ring, and regrouping is exact.

use std::collections::BTreeMap;
use std::ops::{Add, Sub};

use hotstub_ir::{BinaryOp, Graph, Node, Op};

/// A larger expression stays whole, as one factor.
const MAX_TERMS: usize = 24;
const MAX_STEPS: u32 = 256;

/// Each term's factors, in order, and its coefficient, which is not zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Vec<Node>, i32>);

impl Polynomial {
    pub fn of(graph: &Graph, node: Node) -> Self {
        Self::expand(graph, node, &mut { MAX_STEPS })
    }

    pub fn constant(value: i32) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    fn from_terms(terms: impl IntoIterator<Item = (Vec<Node>, i32)>) -> Self {
        let mut sum = BTreeMap::new();
        for (mut factors, coefficient) in terms {
            factors.sort_unstable();
            let total: &mut i32 = sum.entry(factors).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    fn expand(graph: &Graph, node: Node, steps: &mut u32) -> Self {
        *steps = steps.saturating_sub(1);
        let expanded = match graph.op(node) {
            Op::Const(value) => Some(Self::constant(value as i32)),
            _ if *steps == 0 => None,
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), x, y) => {
                let (x, y) = (Self::expand(graph, x, steps), Self::expand(graph, y, steps));
                Some(match op {
                    BinaryOp::Add => &x + &y,
                    BinaryOp::Sub => &x - &y,
                    _ => x.times(&y),
                })
            }
            _ => (graph.as_binary_with(BinaryOp::Shl, node)).map(|(x, count)| {
                Self::expand(graph, x, steps).times(&Self::constant(1i32.wrapping_shl(count as u32)))
            }),
        };
        expanded.filter(|it| it.0.len() <= MAX_TERMS).unwrap_or_else(|| Self::from_terms([(vec![node], 1)]))
    }

    fn terms(&self) -> impl Iterator<Item = (Vec<Node>, i32)> {
        self.0.iter().map(|(factors, &coefficient)| (factors.clone(), coefficient))
    }

    fn times(&self, other: &Self) -> Self {
        Self::from_terms(
            self.terms().flat_map(|(x, a)| other.terms().map(move |(y, b)| ([&x[..], &y].concat(), a.wrapping_mul(b)))),
        )
    }

    /// With `variable` as a further factor of each term.
    pub fn scaled_by(&self, variable: Node) -> Self {
        self.times(&Self::from_terms([(vec![variable], 1)]))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i32> {
        self.factors().next().is_none().then(|| self.constant_term())
    }

    pub fn constant_term(&self) -> i32 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn factors(&self) -> impl Iterator<Item = Node> {
        self.0.keys().flatten().copied()
    }

    /// The terms with a factor that `selects`, and the others.
    pub fn partition(&self, selects: impl Fn(Node) -> bool) -> (Self, Self) {
        let (with, without) = self.terms().partition(|(factors, _)| factors.iter().any(|&factor| selects(factor)));
        (Self(with), Self(without))
    }

    /// As `start + variable * step`. `None` if a factor of either still `moves`.
    pub fn line(&self, variable: Node, moves: impl Fn(Node) -> bool) -> Option<(Self, Self)> {
        let (with, start) = self.partition(|factor| factor == variable);
        let step = Self::from_terms(with.terms().map(|(mut factors, coefficient)| {
            factors.remove(factors.partition_point(|&factor| factor < variable));
            (factors, coefficient)
        }));
        let is_line = !start.factors().chain(step.factors()).any(moves);
        is_line.then_some((start, step))
    }

    /// Invariants are grouped, so that the entry can compute them.
    pub fn node(&self, graph: &mut Graph) -> Node {
        let mut groups: BTreeMap<Vec<Node>, Node> = BTreeMap::new();
        for (factors, coefficient) in self.terms() {
            let (varying, fixed): (Vec<Node>, Vec<Node>) =
                factors.into_iter().partition(|&factor| graph.varies(factor));
            let coefficient = graph.int(coefficient);
            let term =
                fixed.into_iter().fold(coefficient, |product, factor| graph.binary(BinaryOp::Mul, product, factor));
            groups.entry(varying).and_modify(|sum| *sum = graph.binary(BinaryOp::Add, *sum, term)).or_insert(term);
        }
        let zero = graph.int(0);
        groups.into_iter().fold(zero, |sum, (factors, scale)| {
            let term = factors.into_iter().fold(scale, |product, factor| graph.binary(BinaryOp::Mul, product, factor));
            graph.binary(BinaryOp::Add, sum, term)
        })
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::from_terms(self.terms().chain(other.terms()))
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        Polynomial::from_terms(self.terms().chain(other.terms().map(|(factors, it)| (factors, it.wrapping_neg()))))
    }
}
