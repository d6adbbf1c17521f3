//! Calls a kernel once, by the steps that [`Entry`] lists.

use hotstub_ir::{Bits, Check, Entry, Evaluator, Node, Op};
use hotstub_lanes::{Call, LaneProgram, Memory, interpret};

use super::{Emulator, Objects};

const IGNORED: i64 = -0x1234_5678_9abc;

/// One that is ignored, two for each array and for the results, the count, and the scalars.
const MAX_ARGUMENTS: usize = 1 + 2 * (Entry::MAX_ARRAYS + 1) + 1 + Entry::MAX_SCALARS;

/// # Safety
/// The code is a kernel, and the arguments are what its entry allows.
unsafe fn call_natively(code: usize, arguments: &[i64]) -> i64 {
    macro_rules! call_with {
        ($($position:literal)+) => {{
            const _: () = assert!([$($position),+].len() == MAX_ARGUMENTS);
            // SAFETY: the caller's. A C function may be given more arguments than it takes.
            unsafe {
                let kernel = std::mem::transmute::<usize, unsafe extern "C" fn($(call_with!(@word $position)),+) -> i64>(code);
                kernel($(arguments.get($position).copied().unwrap_or_default()),+)
            }
        }};
        (@word $position:literal) => { i64 };
    }
    call_with!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43)
}

pub enum Kernel {
    /// The address of code that this processor can run.
    Native(usize),
    Emulated(Emulator),
    /// The vector IR that the code was made from.
    Interpreted(Box<LaneProgram>),
}

/// Only a program whose entry's checks have passed may have it.
struct RawMemory;

impl Memory for RawMemory {
    fn read(&self, address: i64, bytes: u32) -> i64 {
        let mut value = [0; 8];
        // SAFETY: the entry keeps each access within an arena, and one that strays meets a guard page.
        unsafe { value.as_mut_ptr().copy_from(std::ptr::with_exposed_provenance(address as usize), bytes as usize) };
        i64::from_le_bytes(value)
    }

    fn write(&mut self, address: i64, bytes: u32, value: i64) {
        let to: *mut u8 = std::ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: as for a read.
        unsafe { to.copy_from(value.to_le_bytes().as_ptr(), bytes as usize) };
    }
}

/// Takes and gives what a kernel does.
fn interpreted(program: &LaneProgram, entry: &Entry, arguments: &[i64], results: &mut [i64]) -> i64 {
    let (pointers, scalars) = arguments.split_at(arguments.len() - entry.scalars.len());
    let arrays = Vec::from_iter(pointers.iter().copied().skip(2).step_by(2));
    let call = Call { arrays: &arrays, scalars, count: pointers[pointers.len() - 1] as u32 };
    let outcome =
        interpret(program, &call, &mut RawMemory).unwrap_or_else(|violation| panic!("{violation}\n{program}"));
    results[..outcome.results.len()].copy_from_slice(&outcome.results);
    results[0] << 32 | i64::from(outcome.progress)
}

pub struct Returned {
    /// How many iterations the kernel was allowed.
    pub count: u32,
    pub progress: u32,
    pub java_iterations: u32,
    pub has_paused: bool,
    /// For each of the entry's outputs and then for each field that it writes. `None` if a value is missing.
    pub values: Option<Vec<Bits>>,
}

/// `None` if the entry does not call the kernel. `kernel` must be the entry's own.
pub fn call(entry: &Entry, kernel: &Kernel, objects: &Objects, inputs: &[Bits]) -> Option<Returned> {
    let mut evaluator = Evaluator::new(&entry.graph, objects, inputs);
    let mut count = i64::from(entry.max_iterations);
    for check in &entry.checks {
        let value = evaluator.value(check.node())?;
        count = if matches!(check, Check::Guard(..)) { count * value } else { count.min(value) };
        (count > 0).then_some(())?;
    }
    let mut results = [IGNORED; Entry::MAX_RESULTS];
    let mut arguments = vec![IGNORED];
    for array in entry.arrays.iter().map(|&(array, _)| array).chain(entry.objects.iter().copied()) {
        arguments.extend([IGNORED, objects.address(evaluator.value(array)?)?]);
    }
    if entry.returns_through_memory() {
        arguments.extend([IGNORED, results.as_mut_ptr().expose_provenance() as i64]);
    }
    arguments.push(count);
    for &scalar in &entry.scalars {
        // The upper half of a 32-bit argument may hold anything.
        arguments.push(evaluator.value(scalar)? ^ if entry.graph.ty(scalar).bits() == 32 { IGNORED << 32 } else { 0 });
    }
    entry.before.iter().try_for_each(|&node| evaluator.value(node).map(drop))?;

    // SAFETY: the code is the kernel of this entry, and the entry's checks have passed.
    let returned = unsafe {
        match kernel {
            &Kernel::Native(code) => call_natively(code, &arguments),
            Kernel::Emulated(emulator) => emulator.call(&arguments),
            Kernel::Interpreted(program) => interpreted(program, entry, &arguments, &mut results),
        }
    };

    let progress = returned as u32 & !if entry.pauses { Entry::PAUSED } else { 0 };
    evaluator.iteration = Some(progress.into());
    evaluator.results = if entry.returns_through_memory() { results.to_vec() } else { vec![returned >> 32] };
    let mut nodes: Vec<Node> = entry.outputs.clone();
    for write in entry.writes.iter().filter(|_| progress > 0) {
        let Op::Element(array, index, Some(elem)) = entry.graph.op(write.old) else {
            nodes.push(write.new);
            continue;
        };
        let [array, index, new] = [array, index, write.new].map(|it| evaluator.value(it).expect("a value to write"));
        RawMemory.write(objects.address(array)? + index * i64::from(elem.size()), elem.size(), new);
    }
    Some(Returned {
        count: count as u32,
        progress,
        java_iterations: match entry.java_iterations.filter(|_| progress > 0) {
            Some(node) => evaluator.value(node).expect("a number of iterations") as u32,
            None => progress,
        },
        has_paused: progress != returned as u32,
        values: nodes.into_iter().map(|node| evaluator.value(node)).collect(),
    })
}
