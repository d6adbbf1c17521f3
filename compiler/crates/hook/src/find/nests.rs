//! Guesses whether a loop around other loops, or around a call, does enough with numbers to be worth a hook.

use hotstub_classfile::{Element, Instruction, Kind};

use super::ClassPool;
use super::bound::constant_bound;
use super::loops::NaturalLoop;
use crate::Skip;
use hotstub_classfile::{BlockId, ControlFlow};

/// Fewer outer iterations do not fill a register.
const LEAST_LANES: i32 = 4;

/// No stub pays for its call in so few innermost passes.
const FEW_PASSES: i32 = 64;

/// Whether some block calls what may be a numeric loop: a method outside the JDK that takes an array of numbers, or takes
/// an object and gives a floating-point number.
pub(super) fn calls_kernel(graph: &ControlFlow, pool: &ClassPool<'_>, blocks: &[BlockId]) -> bool {
    blocks.iter().flat_map(|&block| graph.instructions(block)).any(|instruction| {
        let Instruction::Invoke { index, .. } = *instruction else { return false };
        let Ok([class, _, descriptor]) = pool.raw_member(index) else { return false };
        let Some(end) = descriptor.iter().position(|&byte| byte == b')') else { return false };
        let (parameters, result) = (&descriptor[..end], &descriptor[end + 1..]);
        let takes = |types: &[u8]| parameters.windows(2).any(|pair| pair[0] == b'[' && types.contains(&pair[1]));
        !class.starts_with(b"java/")
            && match result {
                b"F" | b"D" => parameters.contains(&b';') || takes(b"BCSIJFD"),
                b"I" | b"J" => takes(b"BCSIJFD"),
                b"V" => takes(b"FD"),
                _ => false,
            }
    })
}

fn is_numeric(instruction: &Instruction) -> bool {
    match *instruction {
        Instruction::ArrayLoad(element) | Instruction::ArrayStore(element) => element != Element::Reference,
        Instruction::Arithmetic { kind, .. } => matches!(kind, Kind::Float | Kind::Double),
        _ => false,
    }
}

/// The most innermost passes that a loop makes, if all bounds are constants.
fn constant_passes(graph: &ControlFlow, natural: &NaturalLoop) -> Option<i32> {
    let inside =
        natural.children.iter().try_fold(0i32, |sum, child| sum.checked_add(constant_passes(graph, child)?))?;
    constant_bound(graph, natural)?.checked_mul(inside.max(1))
}

/// `blocks` are those of the loop that a stub may run.
pub(super) fn computes(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop, blocks: &[BlockId]) -> bool {
    let mut inner = natural.children.iter().flat_map(|child| &child.blocks).filter(|block| blocks.contains(block));
    calls_kernel(graph, pool, blocks) || inner.any(|&block| graph.instructions(block).any(is_numeric))
}

pub(super) fn check_passes(
    graph: &ControlFlow,
    pool: &ClassPool<'_>,
    natural: &NaturalLoop,
    blocks: &[BlockId],
) -> Result<(), Skip> {
    let calls = calls_kernel(graph, pool, blocks);
    let is_small = !calls
        && !natural.children.is_empty()
        && constant_passes(graph, natural).is_some_and(|passes| passes <= FEW_PASSES);
    match constant_bound(graph, natural) {
        Some(bound) if bound < LEAST_LANES || is_small => Err(Skip::FewIterations(bound)),
        _ => Ok(()),
    }
}
