//! Makes one vector of a tuple of scalar values, from vectors of their operands.

use std::rc::Rc;

use hotstub_ir::BinaryOp::{Add, And, Div, MulHigh, Rem, Sub};
use hotstub_ir::{BinaryOp, Condition, Node, Op, Rule, Ty};
use rustc_hash::FxHashMap as HashMap;

use super::Move;
use super::shapes::{Shapes, operator};
use crate::polynomial::Polynomial;
use crate::reorder::nest::Nest;
use crate::reorder::tree::Access;

/// The tuples to take apart. Any further one is computed in scalar code.
const MAX_TUPLES: u32 = 1000;
const PIECE_BYTES: u32 = 16;

/// A vector, and for each value of a tuple the lane that has it.
type Found = (Node, Vec<u32>);

pub struct Packer<'a, 'b> {
    pub nest: &'a mut Nest<'b>,
    pub before: Vec<Move>,
    pub inside: Vec<Move>,
    pub vectors: Vec<Node>,
    shapes: &'a Shapes,
    lanes: u32,
    /// Each vector with the values in its lanes, and for each value the positions of those that have it.
    packs: Vec<(Node, Vec<Node>)>,
    homes: HashMap<Node, Vec<usize>>,
    /// Where a value is in memory: it has been read from there, or put on the stack.
    places: HashMap<Node, Rc<Access>>,
    effort: u32,
}

fn is_uniform(tuple: &[Node]) -> bool {
    tuple.iter().all(|&it| it == tuple[0])
}

impl<'a, 'b> Packer<'a, 'b> {
    pub fn new(nest: &'a mut Nest<'b>, shapes: &'a Shapes, reads: &[Move], lanes: u32) -> Self {
        let place = |read: &Move| if let Move::Read(value, from) = read { Some((*value, from.clone())) } else { None };
        let (before, inside, vectors, packs, homes) = Default::default();
        let places = reads.iter().filter_map(place).collect();
        Packer { nest, before, inside, vectors, shapes, lanes, packs, homes, places, effort: MAX_TUPLES }
    }

    pub fn variable_like(&mut self, value: Node) -> Node {
        self.vectors.push(self.nest.graph.new_variable(self.nest.graph.ty(value)));
        self.vectors[self.vectors.len() - 1]
    }

    /// One that the caller gives these values.
    pub fn variable_for(&mut self, tuple: &[Node]) -> Node {
        let variable = self.variable_like(tuple[0]);
        self.remember(variable, tuple.to_vec());
        variable
    }

    fn remember(&mut self, vector: Node, tuple: Vec<Node>) {
        tuple.iter().for_each(|&value| self.homes.entry(value).or_default().push(self.packs.len()));
        self.packs.push((vector, tuple));
    }

    /// A vector that has all of the tuple: in that order if there is one, or else the first that was made.
    fn known(&self, tuple: &[Node]) -> Option<Found> {
        // Before the loop, its vectors have no values.
        let changes = |values: &[Node]| self.shapes.any_changes(values);
        let packs = self.homes.get(&tuple[0])?.iter().map(|&it| &self.packs[it]);
        let mut packs = packs.filter(|(_, values)| changes(tuple) || !changes(values));
        if let Some((vector, _)) = packs.clone().find(|(_, values)| values == tuple) {
            return Some((*vector, (0..self.lanes).collect()));
        }
        packs.find_map(|(vector, values)| {
            let lanes = tuple.iter().map(|value| Some(values.iter().position(|it| it == value)? as u32));
            Some((*vector, lanes.collect::<Option<_>>()?))
        })
    }

    /// The tuple in its order. One value for all lanes stays a scalar.
    pub fn exactly(&mut self, tuple: &[Node]) -> Node {
        if is_uniform(tuple) {
            return tuple[0];
        } else if self.nest.graph.ty(tuple[0]) == Ty::Bool {
            return self.condition(tuple);
        }
        let sources = match self.locate(tuple) {
            Some((vector, lanes)) if lanes.iter().copied().eq(0..self.lanes) => return vector,
            Some((vector, lanes)) => {
                self.nest.graph.by(Rule::PermutedLanes, lanes.into_iter().map(|it| (vector, it)).collect())
            }
            None => tuple.iter().map(|&value| (value, 0)).collect(),
        };
        let variable = self.variable_for(tuple);
        self.moves_for(tuple).push(Move::Arrange(variable, sources));
        variable
    }

    /// What stays the same is made before the loop.
    fn moves_for(&mut self, tuple: &[Node]) -> &mut Vec<Move> {
        if self.shapes.any_changes(tuple) { &mut self.inside } else { &mut self.before }
    }

    /// A mask cannot be permuted, so it is computed in the order that is asked for.
    fn condition(&mut self, tuple: &[Node]) -> Node {
        if let Some(operands) = self.operands(tuple) {
            return self.compute(tuple, operands);
        }
        let graph = &mut self.nest.graph;
        let (one, zero) = (graph.int(1), graph.int(0));
        let flags = Vec::from_iter(tuple.iter().map(|&it| graph.select(it, one, zero)));
        let variable = self.variable_like(one);
        self.moves_for(tuple).push(Move::Arrange(variable, flags.into_iter().map(|it| (it, 0)).collect()));
        self.nest.graph.compare(Condition::Equal, variable, one)
    }

    /// The tuple in whichever order costs least. `None` if it must be made of scalars.
    fn locate(&mut self, tuple: &[Node]) -> Option<Found> {
        (!is_uniform(tuple) && self.nest.graph.ty(tuple[0]) != Ty::Bool).then_some(())?;
        if let Some(found) = self.known(tuple) {
            return Some(found);
        }
        let (shapes, lanes) = (self.shapes, self.lanes);
        let siblings = tuple.iter().map(|&it| shapes.siblings(it, lanes)).collect::<Option<Vec<_>>>();
        let mut has_alike_operands =
            || self.operands(tuple).is_some_and(|it| it.iter().all(|it| shapes.have_one_formula(it)));
        match siblings.filter(|_| !shapes.have_one_formula(tuple) && !has_alike_operands()) {
            _ if tuple.iter().all(|it| self.places.contains_key(it)) => self.fetch(tuple)?,
            // Each is computed with others, as the results of one pass over the rows are for the pass over a column.
            Some(siblings) => {
                tuple.iter().zip(siblings).try_for_each(|(&value, siblings)| self.put_on_stack(value, siblings))?;
                self.fetch(tuple)?;
            }
            None => self.descend(tuple)?,
        }
        self.known(tuple)
    }

    /// For each operand, its value in each lane. `None` unless one instruction serves all, or a sum and a difference.
    fn operands(&mut self, tuple: &[Node]) -> Option<Vec<Vec<Node>>> {
        self.effort = self.effort.checked_sub(1)?;
        let graph = &self.nest.graph;
        let types = |node: Node| Vec::from_iter(graph.op(node).operands().map(|it| graph.ty(it)));
        let kind = |node: Node| (types(node), operator(graph.op(node), tuple[0]));
        tuple.iter().all(|&it| self.shapes.changes(it) && kind(it) == kind(tuple[0])).then_some(())?;
        let is_commutative = |node| matches!(graph.op(node), Op::Binary(op, ..) if op.is_commutative());
        let model = tuple.iter().copied().find(|&it| !is_commutative(it)).unwrap_or(tuple[0]);
        let model = Vec::from_iter(graph.op(model).operands());
        let mut operands = vec![Vec::new(); model.len()];
        for &node in tuple {
            let mut own = Vec::from_iter(graph.op(node).operands());
            let fit = |x: Node, y: Node| self.likeness(x, model[0]) + self.likeness(y, model[1]);
            if is_commutative(node) && fit(own[1], own[0]) > fit(own[0], own[1]) {
                own.reverse();
            }
            operands.iter_mut().zip(own).for_each(|(lanes, operand)| lanes.push(operand));
        }
        let has_instruction = match graph.op(tuple[0]) {
            Op::Binary(Div | Rem | MulHigh, ..) if graph.ty(tuple[0]).is_integer() => is_uniform(&operands[1]),
            op => matches!(op, Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) | Op::Fma(..)),
        };
        has_instruction.then_some(operands)
    }

    /// How well two values would go into one vector.
    fn likeness(&self, x: Node, y: Node) -> u32 {
        let shapes = self.shapes;
        let distance = self.places.get(&x).zip(self.places.get(&y)).and_then(|(x, y)| x.distance_to(y));
        let signs = [
            x == y,
            shapes.have_one_outline(x, y),
            shapes.changes(x) == shapes.changes(y),
            distance.is_some(),
            distance.is_some_and(|it| it.abs() < self.lanes.into()),
        ];
        signs.into_iter().map(u32::from).sum()
    }

    /// It takes the order of the operand that comes last, so that no permutation lengthens the longest chain.
    fn descend(&mut self, tuple: &[Node]) -> Option<()> {
        let (operands, shapes) = (self.operands(tuple)?, self.shapes);
        let orders = operands.iter().filter_map(|it| Some((shapes.is_carried(it[0]), it[0], self.locate(it)?.1)));
        let is_permutation = |lanes: &[u32]| (0..lanes.len() as u32).all(|it| lanes.contains(&it));
        let order = orders.filter(|it| is_permutation(&it.2)).max().map(|it| it.2);
        let arranged = |values: &[Node]| {
            let mut arranged = values.to_vec();
            order.iter().flatten().zip(values).for_each(|(&lane, &value)| arranged[lane as usize] = value);
            arranged
        };
        let tuple = arranged(tuple);
        let vector = self.compute(&tuple, operands.iter().map(|it| arranged(it)).collect());
        // Left until the end, the operands of a long sum would all hold registers.
        let graph = &self.nest.graph;
        let is_sum = graph.ty(vector).is_float() && matches!(graph.op(vector), Op::Binary(Add | Sub, ..));
        self.inside.extend(is_sum.then_some(Move::Compute(vector)));
        self.remember(vector, tuple);
        Some(())
    }

    fn compute(&mut self, tuple: &[Node], operands: Vec<Vec<Node>>) -> Node {
        let vectors = Vec::from_iter(operands.iter().map(|it| self.exactly(it)));
        let graph = &mut self.nest.graph;
        let (ty, is) =
            (graph.ty(tuple[0]), |node, op: BinaryOp| matches!(graph.op(node), Op::Binary(it, ..) if it == op));
        let subtracts = Vec::from_iter(tuple.iter().map(|&it| is(it, Sub)));
        match graph.op(tuple[0]) {
            Op::Binary(Add | Sub, ..) if subtracts.contains(&true) && subtracts.contains(&false) => {
                let [sum, difference] = [Add, Sub].map(|op| graph.binary(op, vectors[0], vectors[1]));
                let flag_type = if ty.bits() == 64 { Ty::I64 } else { Ty::I32 };
                let flags = Vec::from_iter(subtracts.into_iter().map(|it| graph.constant(flag_type, it.into())));
                let (flags, graph) = (self.exactly(&flags), &mut self.nest.graph);
                graph.record(Rule::SumsBesideDifferences);
                let adds = graph.compare_with(Condition::Equal, flags, 0);
                graph.select(adds, sum, difference)
            }
            // A vector has lost the stamps of its counts.
            Op::Binary(op, ..) if op.is_shift() && !is_uniform(&operands[1]) => {
                let count = graph.binary_with(And, vectors[1], (ty.bits() - 1).into());
                graph.binary(op, vectors[0], count)
            }
            op => {
                let mut vectors = vectors.into_iter();
                graph.make(ty, op.map_operands(|_| vectors.next().expect("each operand has one")))
            }
        }
    }

    fn put_on_stack(&mut self, value: Node, siblings: &[Node]) -> Option<()> {
        if !self.places.contains_key(&value) {
            let (vector, lanes) = self.locate(siblings)?;
            let memory = self.nest.scratch(self.nest.graph.ty(value), self.lanes);
            let mut place = |lane: u32| self.nest.access(memory, vec![Polynomial::constant(lane.into())]);
            self.inside.push(Move::Put(vector, place(0)));
            self.places.extend(siblings.iter().zip(lanes).map(|(&value, lane)| (value, place(lane))));
            self.nest.graph.record(Rule::ExchangedOnStack);
        }
        Some(())
    }

    /// The value that is so many elements past another.
    fn beside(&self, value: Node, distance: i64) -> Option<Node> {
        let place = &self.places[&value];
        self.places.iter().filter(|(_, other)| place.distance_to(other) == Some(distance)).map(|it| *it.0).min()
    }

    /// As one run of elements that the pass reads anyway, as pieces of such runs that are transposed, or one by one.
    fn fetch(&mut self, tuple: &[Node]) -> Option<()> {
        let places = Vec::from_iter(tuple.iter().map(|it| self.places[it].clone()));
        let (elem, lanes) = (self.nest.memories[places[0].memory].elem, i64::from(self.lanes));
        places.iter().all(|it| self.nest.memories[it.memory].elem == elem).then_some(())?;
        let past_start =
            |value, length| (1..).take_while(|&it: &i64| self.beside(value, -it).is_some()).count() as i64 % length;
        let run_around = |value, back: i64, length| (-back..length - back).map(|it| self.beside(value, it)).collect();

        let lowest = tuple[(0..tuple.len()).min_by_key(|&it| places[it].element().constant_term())?];
        let mut runs = [0, past_start(lowest, lanes)].into_iter().filter_map(|back| run_around(lowest, back, lanes));
        let (count, whole) = (
            i64::from(PIECE_BYTES / elem.size()),
            runs.find(|run: &Vec<Node>| tuple.iter().all(|it| run.contains(it))),
        );
        let pieces = || {
            tuple.iter().map(|&it| run_around(it, past_start(tuple[0], count), count)).collect::<Option<Vec<Vec<_>>>>()
        };
        let (tuples, starts) = match (whole, (count <= lanes.min(4)).then(pieces).flatten()) {
            (Some(run), _) => (vec![run.clone()], vec![run[0]]),
            (None, Some(pieces)) => {
                let column = |at: usize| Vec::from_iter(pieces.iter().map(|piece| piece[at]));
                ((0..count as usize).map(column).collect(), column(0))
            }
            (None, None) => (vec![tuple.to_vec()], tuple.to_vec()),
        };
        let variables = tuples.iter().map(|it| self.variable_for(it)).collect();
        self.inside.push(Move::Fetch(variables, starts.iter().map(|it| self.places[it].clone()).collect()));
        Some(())
    }
}
