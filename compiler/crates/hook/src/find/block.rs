//! Recognises a method that works on one block of a fixed size. Its hook treats it as a loop with one iteration.

use hotstub_classfile::opcode::{ARETURN, RETURN};
use hotstub_classfile::{ControlFlow, Element, Instruction, Kind};

use super::bound::constant_bound;
use super::filter::{Body, FEW_ITERATIONS};
use super::loops::Nest;
use super::{ClassPool, MAX_INPUTS, ranges};
use crate::{Site, Skip, Variable};

/// With fewer stores, or calls of its one callee, a method without loops fills no register.
const LEAST_STATEMENTS: usize = 8;
const LEAST_BYTES: usize = 32;

/// How such a method ends.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub bci: u32,
    /// The parameter that it returns, if it returns anything.
    pub returned: Option<u16>,
}

/// Spares most methods a graph.
pub(crate) fn may_be_block(code: &[u8]) -> bool {
    code.len() >= LEAST_BYTES && matches!(code.last(), Some(&(RETURN | ARETURN)))
}

/// `None` unless the method has several short loops with constant bounds and no others, or else many stores.
pub(super) fn ending(code: &[u8], graph: &ControlFlow, nest: &Nest<'_>) -> Option<Ending> {
    may_be_block(code).then_some(())?;
    let count = |is_one: &dyn Fn(&Instruction) -> bool| graph.all_instructions().filter(|it| is_one(it)).count();
    let ending = match *graph.decoded() {
        [.., (bci, Instruction::Return(None))] => Ending { bci, returned: None },
        [.., (bci, Instruction::Load { kind: Kind::Reference, slot }), (_, Instruction::Return(_))] => {
            let is_kept = count(&|it| Variable::written_by(it).is_some_and(|local| local.slot == slot)) == 0;
            (is_kept && graph.start(graph.len() - 1) <= bci).then_some(Ending { bci, returned: Some(slot) })?
        }
        _ => return None,
    };
    let callee = graph.all_instructions().find(|it| matches!(it, Instruction::Invoke { .. }));
    let calls = count(&|it| Some(it) == callee);
    let is_large = nest.headers().count() > 1
        || count(&|it| matches!(it, Instruction::ArrayStore(_))) >= LEAST_STATEMENTS
        || calls >= LEAST_STATEMENTS && calls == count(&|it| matches!(it, Instruction::Invoke { .. }));
    let is_short = |header| {
        nest.natural_loop(header)
            .is_ok_and(|it| constant_bound(graph, &it).is_some_and(|bound| bound <= FEW_ITERATIONS))
    };
    let stores_objects = count(&|it| *it == Instruction::ArrayStore(Element::Reference)) > 0;
    let has_one_end = count(&|it| matches!(it, Instruction::Return(_))) == 1 && graph.predecessors(0).is_empty();
    let is_plain = || !graph.has_subroutine() && !graph.is_too_complex_for(nest.headers().count());
    (is_large && !stores_objects && has_one_end && is_plain() && nest.headers().all(is_short)).then_some(ending)
}

/// Its last input is no local of the method's. It counts the iterations: the hook passes 0, and gets 1 back if the stub ran.
pub(super) fn site(graph: &ControlFlow, nest: &Nest<'_>, pool: &ClassPool<'_>, ending: Ending) -> Result<Site, Skip> {
    let Body { blocks, mut inputs, .. } = Body::of_method(graph, pool)?;
    let locals = graph.all_instructions().filter_map(|it| Variable::read_by(it).or(Variable::written_by(it)));
    let slot = locals.map(|it| it.slot.checked_add(2)).try_fold(0, |free: u16, it| Some(free.max(it?)));
    let counter = Variable { slot: slot.filter(|&it| it < u16::MAX).ok_or(Skip::TooManyVariables)?, kind: Kind::Int };
    inputs.push(counter);
    if inputs.len() > MAX_INPUTS {
        return Err(Skip::TooManyVariables);
    }
    Ok(Site {
        body: ranges(graph, &blocks),
        inputs,
        outputs: vec![counter],
        has_inner_loop: nest.headers().next().is_some(),
        few_iterations: Some(1),
        is_method: true,
        returned: ending.returned,
        ..Site::default()
    })
}
