//! Runs a stub as the agent's adapter would.

use hotstub_exec::Executable;
use hotstub_ir::{Bits, Check, Entry, Evaluator};

use crate::heap::GuardedHeap;

const REGISTER_ARGUMENTS: usize = 6;

/// System V passes a large structure on the stack, just as it would that many more arguments.
#[repr(C)]
struct StackArguments([i64; 2 * Entry::MAX_ARRAYS + Entry::MAX_SCALARS]);

type Kernel = unsafe extern "sysv64" fn(i64, i64, i64, i64, i64, i64, StackArguments) -> i64;

/// The progress and the outputs, or `None` without progress.
pub fn run(entry: &Entry, code: &Executable, heap: &GuardedHeap, inputs: &[Bits]) -> Option<(usize, Vec<Bits>)> {
    const IGNORED: i64 = -0x1234_5678_9abc;
    let mut evaluator = Evaluator::new(&entry.graph, heap, inputs);
    let mut count = i64::from(entry.max_iterations);
    for check in &entry.checks {
        let value = evaluator.value(check.node())?;
        count = if matches!(check, Check::Guard(..)) { count * value } else { count.min(value) };
        (count > 0).then_some(())?;
    }
    let mut results = [0i64; Entry::MAX_RESULTS];
    let mut arguments = vec![IGNORED];
    for &(array, _) in &entry.arrays {
        arguments.extend([IGNORED, heap.pointer(evaluator.value(array)?) as i64]);
    }
    if entry.returns_through_memory() {
        arguments.extend([IGNORED, results.as_mut_ptr() as i64]);
    }
    arguments.push(count);
    for &scalar in &entry.scalars {
        // The upper half of a 32-bit argument may hold anything.
        arguments.push(evaluator.value(scalar)? ^ if entry.graph.ty(scalar).bits() == 32 { IGNORED << 32 } else { 0 });
    }
    entry.before.iter().try_for_each(|&node| evaluator.value(node).map(drop))?;

    let argument = |position: usize| arguments.get(position).copied().unwrap_or_default();
    let [a, b, c, d, e, f] = std::array::from_fn(argument);
    let rest = StackArguments(std::array::from_fn(|position| argument(REGISTER_ARGUMENTS + position)));
    // SAFETY: the code is a kernel for this entry and this processor, and the entry's checks have passed.
    let returned = unsafe { std::mem::transmute::<usize, Kernel>(code.address())(a, b, c, d, e, f, rest) };

    let progress = returned as u32;
    assert!(i64::from(progress) <= count);
    evaluator.iteration = Some(progress.into()).filter(|&progress| progress > 0);
    evaluator.iteration?;
    evaluator.results = if entry.returns_through_memory() { results.to_vec() } else { vec![returned >> 32] };
    Some((progress as usize, entry.outputs.iter().map(|&output| evaluator.value(output).unwrap()).collect()))
}
