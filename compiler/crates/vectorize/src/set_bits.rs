//! A loop over words around a loop over the set bits of each, as one loop with a lane for every bit.
//!
//! The inner loop visits a word's set bits from the lowest up, and uses the word only for that bit. So its passes are the
//! lanes whose bit is set, in order. A call ends between two words, since no lane can exit and each bound is of whole words.

use hotstub_ir::BinaryOp::{Add, And, Max, Min, Mul, Or, Shl, Shr, Sub, Ushr, Xor};
use hotstub_ir::{
    Address, Check, Condition, Elem, ElementAccess, Graph, Home, InnerLoop, Loop, Node, Op, Phi, Rewriter, Rule,
    Samples, Statement, Statements, Ty, UnaryOp,
};

use crate::checks::Checks;
use crate::linear::linear;
use crate::plan::Plan;
use crate::{Choices, exits, vectorize};

/// The variables in which the flat loop is first written. `lane` is `word_number << shift` plus `bit_number`.
#[derive(Clone, Copy)]
struct BitNumbers {
    lane: Node,
    word_number: Node,
    bit_number: Node,
    shift: i64,
}

/// Also gives the flat loop.
pub fn vectorize_set_bits(nest: &Loop, samples: Option<Samples<'_>>) -> Option<(Loop, Plan)> {
    let [inner] = &nest.loops[..] else { return None };
    let (Statement::Leave(leaves, left_with), statements) = inner.statements.split_first()? else { return None };
    let mut nest = nest.clone();
    let word = *inner.phis.iter().find(|phi| is_zero_test(&mut nest.graph, *leaves, phi.node))?;
    (nest.graph.as_constant(inner.entered) == Some(1)).then_some(())?;
    let [lane, word_number, bit_number] = [(); 3].map(|()| nest.graph.new_variable(Ty::I32));
    let numbers = BitNumbers { lane, word_number, bit_number, shift: nest.graph.ty(word.node).bits().ilog2().into() };
    let Loop { mut graph, inputs, phis: outer_phis, outputs, statements: outer, keep_alive, closing_marks, .. } = nest;

    let mut checks = Checks::default();
    let (counters, carried) = sort_variables(&mut graph, &outer_phis, inner, left_with, word.node, numbers)?;
    let at_word = |graph: &mut Graph, node, number| {
        let node = Rewriter::replacing(counters.iter().copied()).substitute(graph, node);
        Rewriter::replacing([(word_number, number)]).substitute(graph, node)
    };
    let (iteration, always) = (graph.iteration(), graph.boolean(true));
    let (mut outer_exits, mut words, mut flat_statements) = (Statements::default(), Vec::new(), Statements::default());
    for statement in outer.iter() {
        match *statement {
            Statement::Exit(mut exit) => {
                exit.condition = at_word(&mut graph, exit.condition, iteration);
                outer_exits.push(Statement::Exit(exit));
            }
            Statement::Access(load) if load.stored.is_none() => {
                let word = graph.load(load.address);
                let element = at_word(&mut graph, word, word_number);
                let (address, bit) = bit_of_word(&mut graph, element, numbers, &mut checks)?;
                flat_statements.push(Statement::Access(ElementAccess { address, when: always, stored: None }));
                words.push((word, bit));
            }
            Statement::Loop(_) => {}
            _ => return None,
        }
    }
    exits::fold_into_checks(&mut graph, &mut outer_exits, &mut checks);
    outer_exits.is_empty().then_some(())?;
    let bit = bit_of(&mut graph, word.first, &words, numbers, &mut 32)?;
    let is_clear = graph.compare_with(Condition::Equal, bit, 0);
    let is_set = graph.not(is_clear);

    let lowest = LowestBit::of(&mut graph, word.node, bit_number);
    lowest.is_cleared_by(&mut graph, word.next).then_some(())?;
    let renamed = counters.iter().copied().chain(carried.iter().map(|(phi, inner)| (*inner, phi.node)));
    let renamed = renamed.chain([(*leaves, graph.boolean(false))]);
    let (mut by_bit, mut flattening) = (lowest.rewriter(renamed), Rewriter::default());
    let rest = [
        (word_number, graph.binary_with(Ushr, lane, numbers.shift)),
        (bit_number, within_word(&mut graph, lane, numbers)),
    ];
    let mut by_lane = Rewriter::replacing(rest);
    let mut flat = |graph: &mut Graph, node| {
        let node = by_bit.apply(graph, node, &mut |graph, node| lowest.simplified(graph, node));
        let node = flattening.apply(graph, node, &mut |graph, node| flattened(graph, node, numbers));
        by_lane.substitute(graph, node)
    };
    for mut statement in statements.iter().cloned() {
        statement.map_nodes(&mut |node| flat(&mut graph, node));
        match &mut statement {
            Statement::Exit(exit) if !graph.varies(exit.condition) => {}
            Statement::Access(access) => {
                // In an inner loop such a load sees the store, and in a single loop it would not.
                flat_statements.stores().all(|store| store.address != access.address).then_some(())?;
                access.when = graph.and(is_set, access.when);
            }
            _ => return None,
        }
        flat_statements.push(statement);
    }
    let (first, next) = (graph.int(0), graph.binary_with(Add, lane, 1));
    let mut phis = vec![Phi { node: lane, first, next, home: Home::Local, name: "the number of the bit".into() }];
    for (phi, _) in carried {
        let next = flat(&mut graph, phi.next);
        phis.push(Phi { next: graph.select(is_set, next, phi.node), ..phi });
    }
    let whole_words = graph.binary_with(Ushr, iteration, numbers.shift);
    let outputs = outputs.into_iter().map(|output| at_word(&mut graph, output, whole_words)).collect();
    graph.record(Rule::LanesBySetBit);
    let mut body = Loop {
        graph,
        inputs,
        phis,
        outputs,
        statements: flat_statements,
        loops: Vec::new(),
        keep_alive,
        closing_marks,
    };
    body.map_roots(|graph, root| by_lane.substitute(graph, root));
    // This fails if anything is left that needs the word itself, or the number of the pass.
    hotstub_ir::verify(&body).ok()?;

    let mut plan = vectorize(body.clone(), samples, Choices::default()).ok().filter(|plan| !plan.may_stop())?;
    keep_to_whole_words(&mut plan, checks.into_list(), numbers.shift);
    plan.entry.java_iterations = Some(whole_words);
    crate::verify_plan(&plan).ok().map(|()| (body, plan))
}

fn is_zero_test(graph: &mut Graph, condition: Node, word: Node) -> bool {
    graph.ty(word).is_integer() && graph.compare_with(Condition::Equal, word, 0) == condition
}

type Counters = Vec<(Node, Node)>;

/// Each outer variable counts words, and gets its value; or only the inner loop changes it, and it gets that loop's
/// `next` and phi.
fn sort_variables(
    graph: &mut Graph,
    outer: &[Phi],
    inner: &InnerLoop,
    left_with: &[Node],
    word: Node,
    numbers: BitNumbers,
) -> Option<(Counters, Vec<(Phi, Node)>)> {
    let (mut counters, mut carried) = (Vec::new(), Vec::new());
    for phi in outer {
        let result = inner.results.iter().position(|&result| result == phi.next);
        if let Some(result) = result {
            let own =
                inner.phis.iter().find(|it| it.node == left_with[result] && it.first == phi.node && it.node != word)?;
            let is_used = |node| graph.depends_on(node, phi.node);
            let nodes = inner.statements.iter().flat_map(Statement::nodes).chain(inner.phis.iter().map(|it| it.next));
            // The flat loop has no value from the start of the word.
            (!nodes.into_iter().any(is_used)).then_some(())?;
            carried.push((Phi { next: own.next, ..phi.clone() }, own.node));
        } else {
            let step = linear(graph, phi.next, phi.node).filter(|it| it.factor == 1 && !graph.varies(it.rest))?.rest;
            let number = (phi.home == Home::Local).then(|| graph.convert(graph.ty(phi.node), numbers.word_number))?;
            let advance = graph.binary(Mul, number, step);
            counters.push((phi.node, graph.binary(Add, phi.first, advance)));
        }
    }
    Some((counters, carried))
}

fn within_word(graph: &mut Graph, position: Node, numbers: BitNumbers) -> Node {
    graph.binary_with(And, position, (1 << numbers.shift) - 1)
}

/// A lane's bit of a word that is read from the next element each time, in the form that makes it a bitmap's.
fn bit_of_word(graph: &mut Graph, element: Node, numbers: BitNumbers, checks: &mut Checks) -> Option<(Address, Node)> {
    let Op::Load(address @ Address { index, elem: elem @ (Elem::Int | Elem::Long), .. }) = graph.op(element) else {
        return None;
    };
    let first = linear(graph, index, numbers.word_number).filter(|it| it.factor == 1 && !graph.varies(it.rest))?.rest;
    (elem.bits() == 1 << numbers.shift && address.scale == elem.size()).then_some(())?;
    let bits_fit_an_int = graph.compare_with(Condition::Below, first, 1 << (31 - numbers.shift));
    checks.require(graph, bits_fit_an_int);
    let first_bit = graph.binary_with(Shl, first, numbers.shift);
    let position = graph.binary(Add, first_bit, numbers.lane);
    let (index, count) = (graph.binary_with(Shr, position, numbers.shift), within_word(graph, position, numbers));
    let address = Address { index, ..address };
    let word = graph.make(elem.ty(), Op::Load(address));
    Some((address, bit_at(graph, word, count)))
}

fn bit_at(graph: &mut Graph, word: Node, count: Node) -> Node {
    let shifted = graph.binary(Ushr, word, count);
    graph.binary_with(And, shifted, 1)
}

/// A lane's bit of a bitwise combination of words and invariants.
fn bit_of(graph: &mut Graph, node: Node, words: &[(Node, Node)], numbers: BitNumbers, fuel: &mut u32) -> Option<Node> {
    *fuel = fuel.checked_sub(1)?;
    match graph.op(node) {
        _ if graph.as_constant(node) == Some(-1) => Some(graph.constant(graph.ty(node), 1)),
        _ if !graph.varies(node) => Some(bit_at(graph, node, numbers.bit_number)),
        Op::Binary(op @ (And | Or | Xor), x, y) => {
            let (x, y) = (bit_of(graph, x, words, numbers, fuel)?, bit_of(graph, y, words, numbers, fuel)?);
            Some(graph.binary(op, x, y))
        }
        _ => words.iter().find(|(word, _)| *word == node).map(|&(_, bit)| bit),
    }
}

/// The ways in which people ask for the lowest set bit of a word that is not zero.
#[derive(Clone, Copy)]
struct LowestBit {
    word: Node,
    number: Node,
    /// `1 << number`
    alone: Node,
    /// `word & -word`
    isolated: Node,
    /// `word - 1 & ~word`, whose bits the front end counts for `numberOfTrailingZeros`.
    below: Node,
}

impl LowestBit {
    fn of(graph: &mut Graph, word: Node, number: Node) -> Self {
        let (negated, less_one) = (graph.negate(word), graph.binary_with(Add, word, -1));
        let (inverted, one) = (graph.binary_with(Xor, word, -1), graph.constant(graph.ty(word), 1));
        let (isolated, below) = (graph.binary(And, word, negated), graph.binary(And, less_one, inverted));
        Self { word, number, alone: graph.binary(Shl, one, number), isolated, below }
    }

    fn rewriter(self, others: impl Iterator<Item = (Node, Node)>) -> Rewriter {
        Rewriter::replacing(others.chain([(self.isolated, self.alone)]))
    }

    fn simplified(self, graph: &mut Graph, node: Node) -> Node {
        match graph.op(node) {
            Op::Unary(UnaryOp::BitCount, x)
                if x == self.below || graph.as_binary_with(Add, x) == Some((self.alone, -1)) =>
            {
                graph.convert(graph.ty(node), self.number)
            }
            _ => node,
        }
    }

    fn is_cleared_by(self, graph: &mut Graph, next: Node) -> bool {
        let next = self.rewriter([].into_iter()).apply(graph, next, &mut |graph, node| self.simplified(graph, node));
        let (less_one, others) = (graph.binary_with(Add, self.word, -1), graph.binary_with(Xor, self.alone, -1));
        let forms = [(And, less_one), (And, others), (Xor, self.alone), (Sub, self.alone)];
        forms.into_iter().any(|(op, operand)| graph.binary(op, self.word, operand) == next)
    }
}

/// A sum of the word's and the bit's numbers in the right proportion becomes one of the lane's.
fn flattened(graph: &mut Graph, node: Node, numbers: BitNumbers) -> Node {
    let sum = match graph.op(node) {
        // The low bits of the one side are zero, and the other has only those.
        Op::Binary(Or, x, y)
            if [(x, y), (y, x)].iter().any(|&(high, low)| {
                low == numbers.bit_number
                    && graph.as_binary_with(Shl, high).is_some_and(|(_, count)| count == numbers.shift)
            }) =>
        {
            graph.binary(Add, x, y)
        }
        _ => node,
    };
    let by_lane = linear(graph, sum, numbers.word_number).and_then(|words| {
        let bits =
            linear(graph, words.rest, numbers.bit_number).filter(|it| it.factor << numbers.shift == words.factor)?;
        let advance = graph.binary_with(Mul, numbers.lane, bits.factor);
        Some(graph.binary(Add, bits.rest, advance))
    });
    by_lane.unwrap_or(sum)
}

/// `of_words` has the outer loop's checks, whose bounds count words.
fn keep_to_whole_words(plan: &mut Plan, of_words: Vec<Check>, shift: i64) {
    let (graph, of_bits) = (&mut plan.entry.graph, std::mem::take(&mut plan.entry.checks));
    for (checks, to_words) in [(of_words, 0), (of_bits, shift)] {
        plan.entry.checks.extend(checks.into_iter().map(|check| {
            let Check::Bound(bound) = check else { return check };
            let words = graph.binary_with(Shr, bound, to_words);
            let words = graph.binary_with(Min, words, Graph::MAX_ITERATIONS.into());
            let words = graph.binary_with(Max, words, 0);
            Check::Bound(graph.binary_with(Shl, words, shift))
        }));
    }
    plan.entry.max_iterations &= !0 << shift;
}
