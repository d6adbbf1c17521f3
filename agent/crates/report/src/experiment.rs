//! The result of `hotstub intrinsics`, `compare`, `inlining` or `loops`.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub format_version: u32,
    #[serde(default)]
    pub hotstub_version: String,
    /// The `java` command, quoted for a shell, and by default with `***` for values that could be secrets.
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub jvm: String,
    #[serde(default)]
    pub cpu: String,
    /// Whether a signal ended the experiment early.
    #[serde(default)]
    pub interrupted: bool,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "experiment", rename_all = "kebab-case")]
pub enum Findings {
    Intrinsics { baseline: Option<Baseline>, intrinsics: Vec<Worth> },
    Compare { baseline: Option<Baseline>, comparison: Comparison },
    Inlining { calls: Vec<Call> },
    Loops { loops: Vec<MethodLoops> },
}

/// The runs that ratios are taken against.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    /// The expression that picked a number from the output; `None` for wall time in seconds, or JMH's score.
    pub metric: Option<String>,
    /// The unit of JMH's score, if that was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jmh_unit: Option<String>,
    pub best: f64,
    pub runs: usize,
    /// Half of these runs against the other half, which shows the noise.
    pub control: Option<f64>,
    pub control_interval: Option<Interval>,
}

/// A 95% confidence interval of a ratio.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// What one of HotSpot's intrinsics, or one of the program's own, is worth.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Worth {
    /// HotSpot's id, or the symbol of the program's own function.
    pub id: String,
    /// The Java method that it stands in for.
    pub method: String,
    /// The JVM flags that turn the whole feature off.
    pub flags: Vec<String>,
    /// The best run without it over the best run with it; `None` if it was not measured.
    pub slowdown: Option<f64>,
    pub interval: Option<Interval>,
    /// Whether runs were stopped for taking too long, so that the slowdown is a lower bound.
    pub at_least: bool,
    pub verdict: Verdict,
    pub output: Output,
    pub runs: usize,
    /// How many intrinsics were off in these runs, this one included.
    pub group_size: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// The flags that were added to the command on each side.
    pub baseline_flags: Vec<String>,
    pub candidate_flags: Vec<String>,
    /// The candidate's best result, in the baseline's unit.
    pub best: Option<f64>,
    /// How many times as fast the candidate is.
    pub speedup: Option<f64>,
    pub interval: Option<Interval>,
    pub verdict: Change,
    pub output: Output,
    pub runs: usize,
}

/// One verdict on one call site.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// A dotted class name and a method name, like `callee`.
    pub caller: String,
    pub caller_descriptor: String,
    pub bci: u32,
    /// The source line of the call.
    pub line: Option<u32>,
    pub callee: String,
    pub callee_descriptor: String,
    pub inlined: bool,
    /// In a few plain words.
    pub reason: String,
    /// In the JVM's own words.
    pub hotspot_reason: String,
    /// `c1` or `c2`.
    pub compiler: String,
    /// The first of the compiled methods in which the call got this verdict.
    pub compiled_in: String,
    /// How often the profile saw the call.
    pub count: Option<u64>,
    /// In bytes of bytecode, or of machine code where the limit is on that.
    pub size: Option<u32>,
    /// The value of the JVM option that decided.
    pub limit: Option<u32>,
    /// A flag that would lift this obstacle.
    pub flag: Option<String>,
    /// The commonest receivers of a virtual call that was not inlined.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub receivers: Vec<Receiver>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receiver {
    pub class: String,
    pub percent: u32,
}

/// What C2 made of the loops of one method.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MethodLoops {
    pub method: String,
    pub descriptor: String,
    /// In the method's own compilation; without one, in all its inlined copies.
    pub removed: bool,
    pub fate: Fate,
    /// The method's own compilation first, and then those that inlined it.
    pub compilations: Vec<CompiledLoops>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompiledLoops {
    /// The caller that holds this copy; `None` for the method's own compilation.
    pub inlined_in: Option<String>,
    /// Whether the code was made to enter a running loop, and so lacks whatever comes before that loop.
    pub osr: bool,
    pub fate: Fate,
    /// One Java loop often becomes several: before, in and after the unrolled part.
    pub machine_loops: usize,
    /// The source lines of the loops that remain.
    pub lines: Vec<u32>,
    pub vector_bits: Option<u32>,
    /// Each loop of the source; empty if the method's class file was not found.
    pub source_loops: Vec<SourceLoop>,
    /// The instructions of the loops that remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assembly: Option<String>,
}

/// What became of one loop in one compilation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceLoop {
    pub bci: u32,
    pub line: Option<u32>,
    pub fate: Fate,
    pub machine_loops: usize,
    pub vector_bits: Option<u32>,
}

/// An enum whose values are stored and shown as the same words. The first is the default.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $value:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            #[default]
            $($(#[$attribute])* #[serde(rename = $word)] $value,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$value => $word,)* })
            }
        }
    };
}

words! {
    Verdict {
        Unresolved = "unresolved",
        NoEffect = "no-effect",
        Matters = "matters",
    }
}

words! {
    Change {
        Unresolved = "unresolved",
        Faster = "faster",
        Slower = "slower",
    }
}

words! {
    /// How a variant's standard output compares with the baseline's.
    Output {
        /// No run came to its end.
        Unknown = "unknown",
        Same = "same",
        Differs = "differs",
        /// The baseline does not agree with itself.
        Varies = "varies",
    }
}

words! {
    Fate {
        /// C2 never compiled the method, or left the loop out as never reached.
        NotCompiled = "not-compiled",
        Removed = "removed",
        /// By a call of one of HotSpot's own routines.
        Replaced = "replaced",
        CannotTell = "cannot-tell",
        Kept = "kept",
        Vectorised = "vectorised",
    }
}
