//! A loop inside the body, or in a callee: it is unrolled, or kept as a loop of a nest.

use hotstub_ir::{
    Address, Condition, ElementAccess, Graph, InnerLoop, InnerPhi, Node, Op, Rejection, Rule, Statement, Ty,
};

use crate::made::{Made, MadeObject};
use crate::pass::{Frame, Pass, RoundEnd};
use crate::path::Path;
use crate::state::{Slot, State, Store, malformed};

/// Passes through all inner loops together, in a body that must be left without any: enough for five by five.
const MAX_UNROLLED: usize = 40;

/// Passes through one loop of a nest, which could keep it instead.
const MAX_UNROLLED_IN_NEST: usize = 4;

const MAX_ATTEMPTS: usize = 8;

/// Something in a state that an inner loop can change.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Local(usize),
    Stack(usize),
    Field(usize),
    Part(Made, usize),
    Element(Address),
    /// Whether the element has been stored to, as an `int`.
    IsStored(Address),
}

impl Held {
    fn all_in(state: &State) -> Vec<Held> {
        let stores =
            state.stores.iter().flat_map(|store| [Held::Element(store.address), Held::IsStored(store.address)]);
        let variables = (0..state.locals.len()).map(Held::Local).chain((0..state.stack.len()).map(Held::Stack));
        let objects = state.made.iter().enumerate().filter_map(|(at, it)| Some((Made(at), it.as_ref()?.parts.len())));
        let parts = objects.flat_map(|(made, count)| (0..count).map(move |position| Held::Part(made, position)));
        variables.chain((0..state.fields.len()).map(Held::Field)).chain(parts).chain(stores).collect()
    }

    fn get(self, graph: &mut Graph, state: &State) -> Slot {
        let store = |address| state.stores.iter().find(|store| store.address == address);
        let value = match self {
            Held::Local(slot) => return state.local(slot as u16),
            Held::Stack(slot) => return state.stack.get(slot).copied().unwrap_or(Slot::Unusable),
            Held::Field(position) => Some(state.fields[position]),
            Held::Part(made, position) => return state.object(made).map_or(Slot::Unusable, |it| it.parts[position]),
            Held::Element(address) => store(address).map(|store| store.value),
            Held::IsStored(address) => store(address).map(|store| {
                let (one, zero) = (graph.int(1), graph.int(0));
                graph.select(store.when, one, zero)
            }),
        };
        value.map_or(Slot::Unusable, Slot::Value)
    }

    fn set(self, graph: &mut Graph, state: &mut State, slot: Slot) {
        let stores = state.stores.iter_mut();
        match (self, slot) {
            (Held::Local(position), _) => state.locals[position] = slot,
            (Held::Stack(position), _) => state.stack[position] = slot,
            (Held::Field(position), Slot::Value(value)) => state.fields[position] = value,
            (Held::Part(made, position), _) => {
                state.object_mut(made).into_iter().for_each(|it| it.parts[position] = slot)
            }
            (Held::Element(address), Slot::Value(value)) => {
                stores.filter(|store| store.address == address).for_each(|store| store.value = value);
            }
            (Held::IsStored(address), Slot::Value(flag)) => {
                let is_clear = graph.compare_with(Condition::Equal, flag, 0);
                stores.filter(|store| store.address == address).for_each(|store| store.when = graph.not(is_clear));
            }
            _ => unreachable!("a field or an element holds a number"),
        }
    }

    fn is_memory(self) -> bool {
        matches!(self, Held::Element(_) | Held::IsStored(_))
    }
}

/// What attempts at a loop have learnt about it.
#[derive(Default)]
struct Changes {
    carried: Vec<Held>,
    /// Those that change their type or hold objects, which the loop therefore cannot read before it sets them.
    lost: Vec<Held>,
    /// Those that get another made object of the same sort, as in `z = z.times(z)`. Each has a copy, whose parts are carried.
    replaced: Vec<Held>,
    /// The objects from before the loop of which it makes a copy.
    frozen: Vec<Made>,
    /// Elements that the loop stores to in every pass alike. Exact, since no other access may overlap a store.
    in_registers: Vec<Address>,
}

impl Changes {
    fn count(&self) -> [usize; 4] {
        [self.carried.len(), self.lost.len(), self.replaced.len(), self.frozen.len()]
    }

    fn copy_objects(&self, graph: &mut Graph, header: &mut State) {
        self.frozen.iter().for_each(|&made| header.freeze(made));
        for held in &self.replaced {
            let Slot::Made(source) = held.get(graph, header) else { unreachable!("it held an object before") };
            let object = header.object(source).expect("it had a sort");
            let copy = header.copy(&[source], object.sort.clone(), object.parts.clone());
            held.set(graph, header, Slot::Made(copy));
        }
    }

    /// Gives each copy the parts of the object that has taken its place.
    fn update_copies(&self, graph: &mut Graph, header: &State, latch: &mut State) {
        let before = latch.clone();
        for held in &self.replaced {
            let (Slot::Made(copy), Slot::Made(source)) = (held.get(graph, header), held.get(graph, &before)) else {
                continue;
            };
            let Some(object) = before.object(source).ok().filter(|it| is_replacement(header, Slot::Made(copy), it))
            else {
                continue;
            };
            latch.freeze(source);
            latch.object_mut(copy).into_iter().for_each(|copy| copy.parts.clone_from(&object.parts));
            held.set(graph, latch, Slot::Made(copy));
        }
    }
}

fn is_replacement(header: &State, old: Slot, new: &MadeObject) -> bool {
    header.object_in(old).is_some_and(|old| old.sort == new.sort && old.parts.len() == new.parts.len())
}

fn number_in(graph: &Graph, slot: Slot) -> Option<Node> {
    match slot {
        Slot::Value(node) if graph.ty(node) != Ty::Ref => Some(node),
        _ => None,
    }
}

fn is_another_constant(graph: &Graph, old: Option<&Slot>, new: Slot) -> bool {
    let constant = |slot| graph.as_constant(number_in(graph, slot)?);
    old.and_then(|&old| constant(old)).zip(constant(new)).is_some_and(|(old, new)| old != new)
}

impl Pass<'_> {
    /// Runs the loop at whose header `frame` stands, and sends the states that leave it on their way. It is unrolled
    /// for as long as each pass is known to repeat, which is just to follow Java's path.
    pub fn run_inner_loop(&mut self, frame: &mut Frame<'_>, entry: State) -> Result<(), Rejection> {
        let (before, mut state) = (self.assumed.keeps_loops.then(|| self.findings.clone()), entry.clone());
        for passes in 0.. {
            let known_obstacles = self.findings.harmful_obstacles();
            let counters = state.locals.clone();
            let RoundEnd { latch, left } = self.run_round(frame, state, false)?;
            if let Some(latch) = latch {
                self.context.note_loop();
                let is_short = match &before {
                    Some(_) if self.assumed.unrolls_short_loops => passes < MAX_UNROLLED_IN_NEST,
                    Some(before) => {
                        passes < MAX_UNROLLED_IN_NEST
                            && before.followed_samples == self.findings.followed_samples
                            && before.tree.loops.len() == self.findings.tree.loops.len()
                    }
                    None => self.findings.unrolled < MAX_UNROLLED,
                };
                let has_counter = || {
                    (0..latch.locals.len())
                        .any(|it| is_another_constant(self.graph, counters.get(it), latch.locals[it]))
                };
                if is_short && (left.is_empty() || self.assumed.completes_loops && has_counter()) {
                    left.iter().for_each(|(_, early)| self.end_path(early));
                    let latch = if left.is_empty() { latch } else { State { path: entry.path.clone(), ..latch } };
                    self.findings.unrolled += 1;
                    state = latch;
                    continue;
                }
                if let Some(before) = before {
                    self.findings = before;
                    return self.keep_loop(frame, entry);
                }
                self.give_up_at_loop(frame, &latch);
            } else if self.findings.harmful_obstacles() > known_obstacles {
                // What is left is the path on which the loop ends before that obstacle.
                self.context.note_loop();
                self.findings.ended_at_loop = true;
            } else if passes > 0 {
                self.graph.record(Rule::UnrolledLoop);
            }
            left.into_iter().for_each(|(target, state)| self.go_to(frame, target, state));
            break;
        }
        Ok(())
    }

    fn keep_loop(&mut self, frame: &mut Frame<'_>, entry: State) -> Result<(), Rejection> {
        let (before, mut changes) = (self.findings.clone(), Changes::default());
        for _ in 0..MAX_ATTEMPTS {
            self.findings = before.clone();
            let mut header = entry.clone();
            changes.copy_objects(self.graph, &mut header);
            changes.in_registers.iter().for_each(|&address| self.load_into_register(&mut header, address));
            self.findings.tree.open_loop();
            let counter = self.new_variable(Ty::I32);
            let mut phis = Vec::new();
            for &held in &changes.carried {
                let slot = held.get(self.graph, &header);
                let first = number_in(self.graph, slot).ok_or_else(|| malformed("a carried value is missing"))?;
                let node = self.new_variable(self.graph.ty(first));
                held.set(self.graph, &mut header, Slot::Value(node));
                phis.push(InnerPhi { node, first, next: node });
            }
            changes.lost.iter().for_each(|held| held.set(self.graph, &mut header, Slot::Unusable));
            header.path = Path::always();

            let RoundEnd { mut latch, left } = self.run_round(frame, header.clone(), true)?;
            latch.iter_mut().for_each(|latch| changes.update_copies(self.graph, &header, latch));
            let is_plain = |state: &State| state.stores.len() == header.stores.len();
            if let Some(latch) = &latch
                && self.learn(&mut changes, counter, &header, latch)
            {
                continue;
            }
            let is_avoided = |latch: &State| self.assumed.avoids_sifting && left.len() > 1 && !is_plain(latch);
            let Some(latch) =
                latch.filter(|it| !is_avoided(it) && !left.is_empty() && left.iter().all(|(_, state)| is_plain(state)))
            else {
                let obstacle = match self.findings.obstacle() {
                    Rejection::NeverRepeats => Rejection::InnerLoop {
                        what: "an inner loop stores to an array before it tests whether to go on; test at its top",
                    },
                    obstacle => obstacle,
                };
                self.findings = before;
                self.give_up(frame, &entry, obstacle);
                return Ok(());
            };
            for (phi, held) in phis.iter_mut().zip(&changes.carried) {
                let slot = held.get(self.graph, &latch);
                phi.next = number_in(self.graph, slot).ok_or_else(|| malformed("a carried value is missing"))?;
            }
            let statements = self.findings.tree.close_loop(&latch);
            let entered = entry.path.predicate(self.graph);
            let inner =
                InnerLoop { entered, counter, phis, statements, results: Vec::new(), trips: None, at_end: Vec::new() };
            self.close_loop(frame, inner, &entry.path, &latch, left);
            return Ok(());
        }
        Err(Rejection::TooLarge { what: "passes over an inner loop", limit: MAX_ATTEMPTS })
    }

    pub fn new_variable(&mut self, ty: Ty) -> Node {
        self.findings.tree.variable_count += 1;
        self.graph.make(ty, Op::Phi(self.findings.tree.variable_count - 1))
    }

    fn load_into_register(&mut self, state: &mut State, address: Address) {
        self.graph.record(Rule::ElementInRegister);
        let (value, holds) = (self.load(state, address), self.graph.boolean(true));
        self.findings.tree.add_store(ElementAccess { address, when: holds, stored: Some(value) });
        let earlier = state.stores.iter().position(|store| store.address == address);
        let when = earlier.map_or(self.graph.boolean(false), |position| state.stores.remove(position).when);
        state.stores.push(Store { address, value, when, holds });
    }

    /// Whether a node needs a variable of the loop with this counter, which has the lowest number of them.
    fn is_of_loop(&self, counter: Node, node: Node) -> bool {
        let number = |node| if let Op::Phi(number) = self.graph.op(node) { Some(number) } else { None };
        self.graph.varies(node) && self.graph.reachable([node]).into_iter().any(|it| number(it) >= number(counter))
    }

    /// Says whether the pass changed something that it was not known to. Addresses come last, since one only looks
    /// fixed until its variables are carried.
    fn learn(&mut self, changes: &mut Changes, counter: Node, header: &State, latch: &State) -> bool {
        let known = changes.count();
        let is_frozen = |state: &State, made| state.object(made).is_ok_and(|object| object.is_frozen);
        changes
            .frozen
            .extend((0..header.made.len()).map(Made).filter(|&it| is_frozen(latch, it) && !is_frozen(header, it)));
        for held in Held::all_in(header) {
            let (first, next) = (held.get(self.graph, header), held.get(self.graph, latch));
            let is_loaded = |address| changes.in_registers.contains(&address);
            if first == next
                || first == Slot::Unusable
                || matches!(held, Held::Element(it) | Held::IsStored(it) if !is_loaded(it))
            {
                continue;
            }
            let ty = |slot| number_in(self.graph, slot).map(|node| self.graph.ty(node));
            let is_replaced = latch.object_in(next).is_some_and(|new| is_replacement(header, first, &new));
            if is_replaced && matches!(held, Held::Local(_)) && !changes.replaced.contains(&held) {
                changes.replaced.push(held);
            } else if ty(first).is_none() || ty(first) != ty(next) {
                debug_assert!(!held.is_memory());
                changes.carried.retain(|&carried| carried != held);
                changes.lost.push(held);
            } else if !changes.carried.contains(&held) {
                changes.carried.push(held);
            }
        }
        if known != changes.count() {
            return true;
        }
        let known = changes.in_registers.len();
        for store in latch.stores.iter().filter(|store| !header.stores.contains(store)) {
            let (address, base) = (store.address, store.address.region.base);
            let moves = self.is_of_loop(counter, address.index) || self.is_of_loop(counter, base);
            if !moves && !changes.in_registers.contains(&address) {
                changes.in_registers.push(address);
                changes.carried.push(Held::Element(address));
            }
        }
        known != changes.in_registers.len()
    }

    /// Makes a result of each value that the loop leaves behind, and one that says which way it was left.
    fn close_loop(
        &mut self,
        frame: &mut Frame<'_>,
        mut inner: InnerLoop,
        path: &Path,
        latch: &State,
        mut left: Vec<(u32, State)>,
    ) {
        let way = self.new_variable(Ty::I32);
        let mut results: Vec<(Held, Node)> = Vec::new();
        let mut values: Vec<Vec<(Node, Node)>> = Vec::new();
        for (number, (_, state)) in (0..).zip(&mut left) {
            let mut given = vec![(way, self.graph.int(number))];
            for held in Held::all_in(state) {
                match held.get(self.graph, state) {
                    Slot::Value(value) if !self.is_of_loop(inner.counter, value) => {}
                    Slot::Made(_) | Slot::Text | Slot::Class(_) => {}
                    Slot::Value(value) if self.graph.ty(value) != Ty::Ref => {
                        let ty = self.graph.ty(value);
                        let known =
                            results.iter().find(|&&(other, result)| other == held && self.graph.ty(result) == ty);
                        let result = known.map(|&(_, result)| result).unwrap_or_else(|| {
                            results.push((held, self.new_variable(ty)));
                            results[results.len() - 1].1
                        });
                        held.set(self.graph, state, Slot::Value(result));
                        given.push((result, value));
                    }
                    _ => held.set(self.graph, state, Slot::Unusable),
                }
            }
            values.push(given);
        }
        inner.results = results.iter().map(|&(_, result)| result).chain([way]).collect();
        for (leave, given) in inner.statements.leaves_mut().zip(values) {
            leave.extend(inner.results.iter().map(|&result| match given.iter().find(|pair| pair.0 == result) {
                Some(&(_, value)) => value,
                None => self.graph.constant(self.graph.ty(result), 0),
            }));
        }
        let tree = &mut self.findings.tree;
        tree.statements.push(Statement::Loop(tree.loops.len()));
        tree.loops.push(inner);

        let (mut rest, count) = (path.clone(), left.len());
        for (number, (target, mut state)) in left.into_iter().enumerate() {
            state.path = rest.clone();
            if number + 1 < count {
                let is_this_way = self.graph.compare_with(Condition::Equal, way, number as i64);
                let sides = rest.after(is_this_way, true).zip(rest.after(is_this_way, false));
                (state.path, rest) = sides.expect("no earlier decision knows the result");
            }
            state.edges.extend(&latch.edges);
            self.go_to(frame, target, state);
        }
    }
}
