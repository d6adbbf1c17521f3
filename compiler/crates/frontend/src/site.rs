//! The loop to translate.

use hotstub_ir::{ClassId, Ty};

/// Offsets are into the method's code as the [`Program`](hotstub_program::Program) gives it, hooked or not.
#[derive(Clone, Debug)]
pub struct LoopSite {
    pub class: ClassId,
    pub method: String,
    pub descriptor: String,
    /// The loop's first instruction, after any hook.
    pub header: u32,
    /// Where the hook starts, or `header` without one. Reaching either begins the next iteration.
    pub hook: u32,
    /// The offsets of the instructions that a stub may run, in ascending order. None of them writes a reference
    /// to a local that is live at the header, since a stub could not hand it back.
    pub body: Vec<u32>,
    /// The locals that the hook passes, by slot.
    pub inputs: Vec<(u16, Ty)>,
    /// The source's name for each input, where the class has one.
    pub names: Vec<Option<String>>,
    /// The locals that the hook takes back. Each is also an input.
    pub outputs: Vec<u16>,
    /// Whether the loop is likely to go on after an iteration that a stub cannot run.
    pub reenters: bool,
    /// Whether the body itself has one, whatever its callees have.
    pub has_inner_loop: bool,
    /// Whether it calls a function that C2 may be unable to inline.
    pub calls_back: bool,
    /// A constant bound that is so small that only a large body could pay for a call.
    pub few_iterations: Option<u32>,
    /// Whether it is a whole method, whose return is the back edge. Its one output is then no local of the method's, but
    /// counts the iterations, of which there is one.
    pub is_method: bool,
}
