use std::ops::Range;

use hotstub_classfile::Kind;

/// A loop that can have a hook. Bytecode indices are those of the code that the site came with: the original code in a
/// [`HookPlan`](crate::HookPlan), and the hooked code in a [`Hooked`](crate::Hooked).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Site {
    /// The method's position in the class file.
    pub method_index: usize,
    pub method: String,
    pub descriptor: String,
    pub line: Option<u32>,
    /// Where an iteration starts.
    pub header: u32,
    /// Where the code in front of the header starts, to which back edges may lead; `header` in code without hooks.
    pub hook: u32,
    /// The instructions on the paths that a stub may run, in order. They throw and lock
    /// nothing. Leaving them ends the stub's run, whether or not Java rejoins the loop.
    pub body: Vec<Range<u32>>,
    /// The hook's arguments, in order.
    pub inputs: Vec<Variable>,
    /// The source's name for each input. A running JVM would give them only with a capability that keeps every local
    /// alive in compiled code.
    pub names: Vec<Option<String>>,
    /// The hook's results, in order. Each is primitive, and is an input too.
    pub outputs: Vec<Variable>,
    /// Whether the loop is likely to go on after an iteration that a stub cannot run.
    pub reenters: bool,
    pub has_inner_loop: bool,
    pub has_inner_nest: bool,
    /// Whether a plain store to an output could change a message: without a table of variables, that of a
    /// `NullPointerException` calls an index `<parameter3>` if no store to it comes first, and else `<local2>`.
    pub hides_stores: bool,
    /// Whether its bytecode looks like work on primitive arrays, strings or buffers.
    pub looks_numeric: bool,
    /// Whether it calls a function that it was given, and so runs other code for each of its callers, as a stream's loop does.
    pub calls_back: bool,
    /// Whether an input is a small array that C2 may keep in registers, but only as long as no hook is given it.
    pub has_private_cells: bool,
    /// A constant bound that is so small that only a large body could pay for a call.
    pub few_iterations: Option<u32>,
    /// Whether it is a whole method, as a loop with one iteration. Its one output counts that, and is its last input.
    pub is_method: bool,
    /// The parameter that such a method returns, if it returns anything.
    pub returned: Option<u16>,
}

/// A local variable. A slot that holds values of two kinds at different times is two variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub slot: u16,
    pub kind: Kind,
}

/// How a hook's handle returns the outputs. Wherever one travels in a `long`, a `float` or `double` is its raw bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Value(Kind),
    /// Two 32-bit outputs in a `long`, the first in the low half.
    Pair,
    /// A `long[]` with an element for each output, or null if the stub made no progress.
    Array,
}

impl Site {
    pub fn contains(&self, bci: u32) -> bool {
        let next = self.body.partition_point(|range| range.end <= bci);
        self.body.get(next).is_some_and(|range| range.contains(&bci))
    }

    /// Whether going from the body to `target` starts the next iteration.
    pub fn is_back_edge(&self, target: u32) -> bool {
        target == self.header || target == self.hook
    }

    pub fn returns(&self) -> Returns {
        match &self.outputs[..] {
            [] => Returns::Nothing,
            [only] => Returns::Value(only.kind),
            [low, high] if low.kind.slots() == 1 && high.kind.slots() == 1 => Returns::Pair,
            _ => Returns::Array,
        }
    }

    /// The method descriptor of the handle that the hook invokes.
    pub fn handle_descriptor(&self) -> String {
        let parameters: String = self.inputs.iter().map(|input| erased(input.kind)).collect();
        let result = match self.returns() {
            Returns::Nothing => "V",
            Returns::Value(kind) => erased(kind),
            Returns::Pair => "J",
            Returns::Array => "[J",
        };
        format!("({parameters}){result}")
    }
}

pub(crate) fn erased(kind: Kind) -> &'static str {
    match kind {
        Kind::Int => "I",
        Kind::Long => "J",
        Kind::Float => "F",
        Kind::Double => "D",
        Kind::Reference => "Ljava/lang/Object;",
    }
}
