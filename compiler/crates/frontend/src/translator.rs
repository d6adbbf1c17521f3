//! Repeats passes over the loop's body until they agree, and assembles the result.

use std::collections::BTreeSet;

use hotstub_ir::{ClassId, Condition, Graph, Home, Loop, Node, Op, Phi, Rejection, Samples, Statement, Storage, Ty};
use hotstub_program::{FoundMethod, Program};

use crate::context::{Assumptions, Context};
use crate::pass::{Findings, Pass};
use crate::path::Path;
use crate::state::{Slot, State, malformed};
use crate::{Edge, LoopSite};

const MAX_PASSES: usize = 16;

pub struct Translation {
    pub body: Loop,
    /// The classes whose code is in the loop.
    pub inlined: Vec<ClassId>,
    /// Both sides of each branch that became selects. Cutting one gives a simpler loop.
    pub branches: Vec<Edge>,
    /// Whether the iterations that run some inner loop are left to Java.
    pub skips_loop: bool,
    assumed: Assumptions,
}

impl Translation {
    /// With a body that was made from this one, and whose branches can no longer be cut.
    pub fn with_body(&self, body: Loop) -> Translation {
        let (inlined, assumed) = (self.inlined.clone(), self.assumed.clone());
        Translation { body, inlined, branches: Vec::new(), skips_loop: self.skips_loop, assumed }
    }
}

/// What the last pass found, with which the one before agreed.
struct Settled {
    graph: Graph,
    assumed: Assumptions,
    phis: Vec<Phi>,
    latch: State,
    findings: Findings,
}

pub struct Translator<'a> {
    context: Context<'a>,
}

impl<'a> Translator<'a> {
    pub fn new(site: &'a LoopSite, program: &'a dyn Program, samples: Option<Samples<'a>>) -> Translator<'a> {
        Translator { context: Context::new(site, program, samples) }
    }

    /// Whether a translation has come to a loop inside the body, or in a callee.
    pub fn has_met_loop(&self) -> bool {
        self.context.has_met_loop()
    }

    /// Whether one of those usually has a short trip, though not a constant one.
    pub fn has_met_short_loop(&self) -> bool {
        self.context.has_met_short_loop()
    }

    /// The offset of a branch that is in the loop's own method, and whether the edge is its jump.
    pub fn branch_of(&self, edge: Edge) -> Option<(u32, bool)> {
        self.context.branch_of(edge)
    }

    pub fn translate(&self) -> Result<Translation, Rejection> {
        let settled = self.settle_anew(Assumptions::default())?;
        // A costly rare path must leave enough steps to cut it.
        self.context.forget_work();
        assemble(self.context.site, settled)
    }

    /// Takes each inner loop to run to its constant end. `None` if one has none.
    pub fn translate_completed(&self) -> Result<Option<Translation>, Rejection> {
        let settled = self.settle_anew(Assumptions { completes_loops: true, ..Assumptions::default() })?;
        assemble(self.context.site, settled).map(|it| Some(it).filter(|it| !it.skips_loop))
    }

    /// Keeps the inner loops. `None` if there is none to keep.
    pub fn translate_nest(&self, unrolls_short_loops: bool) -> Result<Option<Translation>, Rejection> {
        let settled =
            self.settle_anew(Assumptions { keeps_loops: true, unrolls_short_loops, ..Assumptions::default() })?;
        if settled.findings.tree.loops.is_empty() {
            return settled.assumed.obstacle.filter(|it| *it != Rejection::NeverRepeats).map_or(Ok(None), Err);
        }
        assemble(self.context.site, settled).map(Some)
    }

    /// Leaves to Java the iterations that run a loop which stores and may end early, as one that sifts a heap does.
    pub fn without_sifting(&self, nest: &Translation) -> Option<Translation> {
        self.context.forget_work();
        let assumed = Assumptions { avoids_sifting: true, ..nest.assumed.clone() };
        let translation = assemble(self.context.site, self.settle(nest.body.graph.clone(), assumed).ok()?).ok()?;
        (1..nest.body.loops.len()).contains(&translation.body.loops.len()).then_some(translation)
    }

    /// The same with every access in its place, so that the nest can be reordered.
    pub fn translate_in_order(&self) -> Result<Translation, Rejection> {
        let assumed = Assumptions { keeps_loops: true, keeps_order: true, ..Assumptions::default() };
        assemble(self.context.site, self.settle_anew(assumed)?)
    }

    fn settle_anew(&self, assumed: Assumptions) -> Result<Settled, Rejection> {
        let mut graph = Graph::default();
        graph.input_names = input_names(self.context.site);
        let carried_locals = self.context.site.outputs.clone();
        let assumed = Assumptions { carried_locals, ..assumed };
        match self.settle(graph.clone(), assumed.clone()) {
            // A general method has arms for many kinds of input, of which a program mostly uses one.
            Err(rejection) if self.context.has_met_cases() => {
                let is_too_large = matches!(rejection, Rejection::TooLarge { .. });
                if self.context.samples.is_none() {
                    return Err(if is_too_large { Rejection::TooManyCases } else { rejection });
                }
                self.context.forget_work();
                let settled = self.settle(graph, Assumptions { follows_first_sample: true, ..assumed });
                settled.map_err(|again| if is_too_large { again } else { rejection })
            }
            settled => settled,
        }
    }

    /// The same loop with one of its branches as an exit.
    pub fn without(&self, translation: &Translation, cut: Edge) -> Result<Translation, Rejection> {
        let mut assumed = translation.assumed.clone();
        assumed.cuts.insert(cut);
        self.context.spend(translation.body.graph.node_count() / 4)?;
        assemble(self.context.site, self.settle(translation.body.graph.clone(), assumed)?)
    }

    /// Says what a callee that loops or recurses does, where that is also why it was not hoisted.
    fn explain(&self, findings: &Findings) -> Rejection {
        let mut obstacle = findings.obstacle();
        if let Rejection::Call { callee, why } = &mut obstacle
            && let Some(method) = findings.repeating.iter().find(|method| method.to_string() == *callee)
        {
            let effects = &self.context.analyze(method).effects;
            why.extend(effects.unknown_access().or(effects.write()).map(|access| format!(", and {access}")));
        }
        if findings.followed_samples > 0 && !obstacle.may_pass_later() {
            Rejection::AsSampled(Box::new(obstacle))
        } else {
            obstacle
        }
    }

    fn settle(&self, mut graph: Graph, mut assumed: Assumptions) -> Result<Settled, Rejection> {
        let site = self.context.site;
        let method = FoundMethod::declared_in(self.context.program, site.class, &site.method, &site.descriptor)
            .ok_or_else(|| malformed("the loop's method is missing"))?;
        for _ in 0..MAX_PASSES {
            let mut phis = header_phis(&mut graph, site, &assumed)?;
            let header = header_state(&mut graph, site, &method, &phis)?;
            let mut pass = Pass::new(&mut graph, &self.context, &assumed, &phis);
            let latch = pass.run_body(&method, header)?;
            let findings = pass.findings;
            if !findings.newly_written.is_empty() {
                assumed.carried_fields.extend(findings.newly_written);
                continue;
            }
            if findings.needs_objects() && !std::mem::replace(&mut assumed.follows_tables, true) {
                continue;
            }
            let Some(latch) = latch else { return Err(self.explain(&findings)) };
            let stored = latch.stores.iter().map(|store| store.address);
            let changing = Vec::from_iter(stored.filter(|address| findings.fixed_elements.contains(address)));
            if !changing.is_empty() {
                assumed.changing_elements.extend(changing);
                continue;
            }
            let changing = newly_changing_locals(&mut graph, site, &assumed, &latch);
            if !changing.is_empty() {
                assumed.carried_locals.extend(changing);
                continue;
            }
            if !std::mem::replace(&mut assumed.specialize_branches, true) && findings.saw_invariant_branch {
                continue;
            }
            close_phis(&mut graph, &mut phis, &assumed, &latch)?;
            let dead: Vec<Edge> = findings.edges.difference(&latch.edges).copied().collect();
            if !dead.is_empty() {
                assumed.cuts.extend(dead);
                assumed.has_cut_loop |= findings.ended_at_loop;
                assumed.obstacle.get_or_insert_with(|| findings.obstacle());
            } else if !drop_trivial_phis(&mut assumed, &phis) {
                let writes = assumed.keeps_order || !latch.stores.is_empty() || !assumed.carried_fields.is_empty();
                if let Some(callee) = findings.hoisted_reader.clone().filter(|_| writes) {
                    return Err(Rejection::Call {
                        callee,
                        why: "cannot be inlined, and reads memory that the loop may change".to_owned(),
                    });
                }
                return Ok(Settled { graph, assumed, phis, latch, findings });
            }
        }
        Err(Rejection::TooLarge { what: "passes over the body", limit: MAX_PASSES })
    }
}

fn input_names(site: &LoopSite) -> Vec<String> {
    let advice = if site.names.iter().any(Option::is_some) { "" } else { " (`javac -g` keeps its name)" };
    let name = |(position, (slot, _)): (usize, &(u16, Ty))| match site.names.get(position) {
        Some(Some(name)) => format!("`{name}`"),
        _ => format!("local {slot}{advice}"),
    };
    site.inputs.iter().enumerate().map(name).collect()
}

fn input(graph: &mut Graph, site: &LoopSite, slot: u16) -> Option<Node> {
    let position = site.inputs.iter().position(|&(input, _)| input == slot)?;
    Some(graph.make(site.inputs[position].1, Op::Input(position as u16)))
}

/// The carried locals and then the carried fields. Each `next` is still the phi itself.
fn header_phis(graph: &mut Graph, site: &LoopSite, assumed: &Assumptions) -> Result<Vec<Phi>, Rejection> {
    let mut carried = Vec::new();
    for &slot in &assumed.carried_locals {
        let first = input(graph, site, slot).ok_or_else(|| malformed("an output is not an input"))?;
        carried.push((first, Home::Local));
    }
    for &(object, field) in &assumed.carried_fields {
        let first = graph.make(graph.field(field).ty(), Op::Field(object, field));
        carried.push((first, Home::Heap));
    }
    let phis = carried.into_iter().enumerate().map(|(position, (first, home))| {
        let node = graph.make(graph.ty(first), Op::Phi(position as u16));
        Phi { node, first, next: node, home, name: graph.source_name(first) }
    });
    Ok(phis.collect())
}

fn header_state(graph: &mut Graph, site: &LoopSite, method: &FoundMethod, phis: &[Phi]) -> Result<State, Rejection> {
    let max_locals = method.method().code.as_ref().map_or(0, |code| code.max_locals);
    let max_locals = site.outputs.iter().map(|slot| slot + 1).fold(max_locals, u16::max);
    let mut state = State {
        path: Path::always(),
        edges: BTreeSet::new(),
        locals: vec![Slot::Unusable; max_locals.into()],
        stack: Vec::new(),
        fields: phis.iter().filter(|phi| phi.home != Home::Local).map(|phi| phi.node).collect(),
        stores: Vec::new(),
        made: Vec::new(),
    };
    for (position, &(slot, ty)) in site.inputs.iter().enumerate() {
        let first = graph.make(ty, Op::Input(position as u16));
        let value = phis.iter().find(|phi| phi.first == first).map_or(first, |phi| phi.node);
        state.set_local(slot, &[Slot::Value(value)])?;
    }
    Ok(state)
}

fn close_phis(graph: &mut Graph, phis: &mut [Phi], assumed: &Assumptions, latch: &State) -> Result<(), Rejection> {
    let locals = assumed.carried_locals.iter().map(|&slot| latch.local(slot));
    for (phi, slot) in phis.iter_mut().zip(locals.chain(latch.fields.iter().map(|&value| Slot::Value(value)))) {
        phi.next = crate::operands::value_of(graph, slot, graph.ty(phi.node))?;
    }
    Ok(())
}

/// The locals that were taken for invariant and are not. A cut can undo a fold, and so open paths as well as close them.
fn newly_changing_locals(graph: &mut Graph, site: &LoopSite, assumed: &Assumptions, latch: &State) -> Vec<u16> {
    let dropped = site.outputs.iter().copied().filter(|slot| !assumed.carried_locals.contains(slot));
    dropped
        .filter(|&slot| input(graph, site, slot).is_none_or(|first| latch.local(slot) != Slot::Value(first)))
        .collect()
}

/// A local that only cut paths changed is invariant. Says whether there was one.
fn drop_trivial_phis(assumed: &mut Assumptions, phis: &[Phi]) -> bool {
    let mut changes = phis.iter().map(|phi| phi.next != phi.node);
    assumed.carried_locals.retain(|_| changes.next() == Some(true));
    assumed.carried_fields.retain(|_| changes.next() == Some(true));
    assumed.carried_locals.len() + assumed.carried_fields.len() < phis.len()
}

/// A carried field is one variable only while no other reference reaches it. Likewise, a field that is read once, on entry,
/// must not be one that the loop stores to. Each exit goes with the access that it is for.
fn add_field_aliases(Settled { graph, assumed, findings, .. }: &mut Settled) {
    let mut same_object = |x, y| Statement::exit_if(graph.compare(Condition::Equal, x, y));
    let Findings { tree, fields, .. } = findings;
    for statements in tree.loops.iter_mut().map(|inner| &mut inner.statements).chain([&mut tree.statements]) {
        for position in (0..statements.len()).rev() {
            let Some((address, stores)) = statements[position].touches() else { continue };
            let Storage::Field(field, _) = address.region.storage else { continue };
            let keys = if stores { &*fields } else { &assumed.carried_fields };
            let objects = keys.iter().filter(|key| key.1 == field).filter_map(|key| key.0);
            statements.splice(position..position, objects.map(|object| same_object(object, address.region.base)));
        }
    }
    for &(object, field) in &assumed.carried_fields {
        let others = fields.iter().filter(|key| key.1 == field && key.0 != object);
        tree.statements.extend(others.filter_map(|key| object.zip(key.0)).map(|(x, y)| same_object(x, y)));
    }
}

fn outputs(site: &LoopSite, Settled { graph, assumed, phis, .. }: &mut Settled) -> Vec<Node> {
    let output = |&slot: &u16| match assumed.carried_locals.iter().position(|&carried| carried == slot) {
        Some(position) => Some(phis[position].node),
        None => input(graph, site, slot),
    };
    site.outputs.iter().filter_map(output).collect()
}

fn assemble(site: &LoopSite, mut settled: Settled) -> Result<Translation, Rejection> {
    add_field_aliases(&mut settled);
    let outputs = outputs(site, &mut settled);
    let Settled { graph, assumed, phis, latch, findings } = settled;
    let Findings { mut tree, keep_alive, closing_marks, inlined, branches, ended_at_loop, .. } = findings;
    if tree.loops.len() > Loop::MAX_INNER_LOOPS {
        return Err(Rejection::TooLarge { what: "inner loops", limit: Loop::MAX_INNER_LOOPS });
    }
    let (inputs, statements) = (site.inputs.iter().map(|&(_, ty)| ty).collect(), tree.close_loop(&latch));
    let body = Loop { graph, inputs, phis, outputs, statements, loops: tree.loops, keep_alive, closing_marks };
    let skips_loop = ended_at_loop || assumed.has_cut_loop;
    Ok(Translation { body, inlined: inlined.into_iter().collect(), branches, skips_loop, assumed })
}
