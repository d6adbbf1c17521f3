//! What the compiler is asked for, and what it gives.

use std::hash::{DefaultHasher, Hash, Hasher};

use hotstub_ir::{Check, ClassId, Condition, Entry, GuardKind, Op, Rules};
use hotstub_kernel::Isa;
use hotstub_lanes::LaneProgram;
use hotstub_program::Program;

use crate::{Approach, backend};

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub isa: Isa,
    pub linkage: Linkage,
    /// The JDK's feature version, which says what C2 vectorises by itself.
    pub jdk: u32,
    /// Compile what would not pay, or what C2 would vectorise.
    pub eager: bool,
}

/// How Java reaches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// An FFM `critical` downcall.
    Foreign,
    /// JDK 17's `CriticalJNINatives`.
    CriticalJni,
}

impl Linkage {
    /// The cheapest that a JDK release has.
    pub fn usual(release: u32) -> Self {
        match release {
            ..=17 => Self::CriticalJni,
            18.. => Self::Foreign,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Stub {
    pub entry: Entry,
    /// What the kernel was made from.
    pub lanes: LaneProgram,
    /// Position-independent, entered at its first byte, which must be 64-byte aligned.
    pub kernel: Vec<u8>,
    /// What the kernel needs, which may be less than the target has.
    pub isa: Isa,
    /// How many of the kernel's bytes are instructions. Constants follow them.
    pub code_length: usize,
    /// If the entry may fault: where a thread must go on that does so in any instruction before.
    pub recovery: Option<usize>,
    /// Whether the thread's rounding mode, or its handling of subnormal numbers, could change what the kernel computes.
    pub follows_float_mode: bool,
    /// The estimated progress at which a call costs as much as it saves. Smaller counts should stay in Java.
    pub break_even: u32,
    /// The classes whose code is in the stub, with the loop's own. Redefining one must retire it.
    pub inlined: Vec<ClassId>,
    /// Whether it leaves to Java some paths that were taken to be rare.
    pub follows_one_path: bool,
    pub resumption: Resumption,
    pub approach: Approach,
    /// Whether the same samples also give a stub that is ranked after it.
    pub has_runner_up: bool,
    /// What the stub does, for the report: "search, 64 lanes".
    pub summary: String,
    /// The rewrites, idioms and special instructions that were applied on the way to it.
    pub rules: Rules,
}

/// Whether a stub should be called again after Java has run an iteration that it could not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resumption {
    /// Such an iteration ends the loop.
    Never,
    /// In the samples they come close together.
    Doubtful,
    Promising,
}

impl Stub {
    /// Whether a value of the program's, such as a stride, is built into the code.
    pub fn has_sampled_values(&self) -> bool {
        let graph = &self.entry.graph;
        self.entry.checks.iter().any(|&check| match (check, graph.op(check.node())) {
            (Check::Guard(_, GuardKind::Value), Op::Compare(Condition::Equal, x, y)) => {
                graph.as_constant(x).or(graph.as_constant(y)).is_some()
            }
            _ => false,
        })
    }

    /// The same for two stubs of a loop that take the same entries and do the same with them.
    pub fn fingerprint(&self, program: &dyn Program) -> u64 {
        let (graph, mut hasher) = (&self.entry.graph, DefaultHasher::new());
        self.kernel.hash(&mut hasher);
        for node in graph.reachable(self.entry.roots_before()) {
            graph.op(node).hash(&mut hasher);
            if let Op::IsExactly(_, class) | Op::IsInstance(_, class) = graph.op(node) {
                program.name(class).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    pub fn assembly(&self) -> String {
        backend::disassemble(&self.kernel[..self.code_length], self.isa)
    }
}
