//! Every reason for which the compiler gives no stub.

/// The text completes "This loop was not compiled because ...". Variables and arrays come from
/// [`Graph::source_name`](crate::Graph::source_name).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("each iteration {what}; move that out of the loop")]
    Operation { what: String },
    #[error("it calls {callee}, which {why}")]
    Call { callee: String, why: String },
    #[error("it calls {callee}, which {}", if *is_abstract { "is abstract" } else { "has no code that hotstub can see here" })]
    UnknownCallee { callee: String, is_abstract: bool },
    #[error("{class} has not been loaded and initialised yet")]
    ClassNotReady { class: String },
    #[error("it uses the field {field}, which hotstub cannot see or the loop may not access")]
    FieldNotFound { field: String },
    #[error("{what} was null or missing when the loop was sampled")]
    NothingSampled { what: String },
    #[error("with the flags and fields that it had when sampled, {0}")]
    AsSampled(Box<Rejection>),
    #[error(
        "it writes the volatile field {field}, or reads it from another object each time; do that outside the loop"
    )]
    Volatile { field: String },
    #[error(
        "it takes another row or object in each iteration, and either has no arithmetic to do in lanes or chooses the object on one of several paths"
    )]
    VaryingObject,
    #[error(
        "it reads another row or object in each iteration, which a stub can do only under G1, Parallel or Serial with compressed class pointers; or keep the data in one primitive array"
    )]
    OpaqueHeap,
    #[error("{what}")]
    InnerLoop { what: &'static str },
    #[error(
        "its inner loops do not depend on which iteration it is; if their data stays the same, run them once, before it"
    )]
    SameInnerLoops,
    #[error(
        "its buffer belongs to a memory segment of an incubating API, which may be closed at any time; copy the data to an array"
    )]
    UnsafeBuffer,
    #[error(
        "it stores to {array} and reads memory that may be the same, which Java could not repeat after a fault on a mapped file \
         or an address; read into an array first, or store to one"
    )]
    Unrepeatable { array: String },
    #[error("for the classes and flags that were assumed, it never reaches a second iteration")]
    NeverRepeats,
    #[error("it does not step through a primitive array, string or buffer")]
    NoStream,
    #[error(
        "it uses {array} only at indices that are far apart or follow no fixed step; \
         order the loops or the data so that neighbours come in turn"
    )]
    OnlyGathers {
        array: String,
        /// Whether the index comes from memory.
        is_indirect: bool,
    },
    #[error(
        "{variable} is a floating-point sum or product, and another order would round differently; \
         if that may change, keep partial results in an array, as in `sums[j] += x[i + j]`"
    )]
    OrderedFloat { variable: String },
    #[error(
        "each value of {variable} needs the one before, and not as a sum, minimum, maximum or polynomial; \
         update it in a loop of its own, so that the rest can compile"
    )]
    Recurrence { variable: String },
    #[error(
        "{variable} and {other} each need the other's last value; update them in a loop of their own, so that the rest \
         can compile"
    )]
    MutualRecurrence { variable: String, other: String },
    #[error(
        "iterations read {variable}, which is {form} and so is known only when the loop ends; \
         move what reads it to another loop"
    )]
    RunningValue { variable: String, form: &'static str },
    #[error("it stores to {array} at an index that does not advance by a fixed step")]
    ScatteredStore { array: String },
    #[error(
        "it stores to the same element of {array} in each iteration; keep that value in a local variable, and store it \
         after the loop"
    )]
    StoreInPlace { array: String },
    #[error(
        "its stores to {array} leave gaps between elements, or fill them only on some paths; \
         write neighbouring elements, all on every path"
    )]
    GappedStore { array: String },
    #[error(
        "an iteration reads or overwrites what was just stored in {array}; \
         keep that value in a local variable, or write to another array"
    )]
    Dependence { array: String },
    #[error("it is too large, with the methods that it calls: the limit is {limit} {what}")]
    TooLarge { what: &'static str, limit: usize },
    #[error("with the methods that it calls, it has arms for more kinds of input than can be followed without samples")]
    TooManyCases,
    #[error("{variable} counts the bits of one word, so it ends after a few iterations")]
    FewIterations { variable: String },
    #[error("vector code would not be clearly faster than the scalar loop")]
    Unprofitable,
    #[error("C2 vectorises a loop this plain by itself")]
    LeftToC2,
    #[error("its bytecode is malformed: {detail}")]
    Malformed { detail: String },
    #[error("hotstub met an internal error, which is worth reporting: {detail}")]
    Internal { detail: String },
}

impl Rejection {
    pub const IS_REPLACED: &str =
        "HotSpot replaces with code of its own, whose results a stub may not match to the bit";

    /// A stable name for counting.
    pub fn name(&self) -> &'static str {
        match self {
            Rejection::Operation { .. } => "operation",
            Rejection::Call { .. } | Rejection::UnknownCallee { .. } => "call",
            Rejection::ClassNotReady { .. } => "class-not-ready",
            Rejection::FieldNotFound { .. } => "field-not-found",
            Rejection::NothingSampled { .. } => "nothing-sampled",
            Rejection::AsSampled(inner) => inner.name(),
            Rejection::Volatile { .. } => "volatile",
            Rejection::VaryingObject => "varying-object",
            Rejection::OpaqueHeap => "opaque-heap",
            Rejection::InnerLoop { .. } | Rejection::SameInnerLoops => "inner-loop",
            Rejection::UnsafeBuffer => "unsafe-buffer",
            Rejection::NeverRepeats => "never-repeats",
            Rejection::NoStream | Rejection::OnlyGathers { .. } => "no-stream",
            Rejection::OrderedFloat { .. } => "ordered-float",
            Rejection::Recurrence { .. } | Rejection::MutualRecurrence { .. } | Rejection::RunningValue { .. } => {
                "recurrence"
            }
            Rejection::ScatteredStore { .. } | Rejection::StoreInPlace { .. } => "scattered-store",
            Rejection::GappedStore { .. } => "gapped-store",
            Rejection::Dependence { .. } | Rejection::Unrepeatable { .. } => "dependence",
            Rejection::TooLarge { .. } | Rejection::TooManyCases => "too-large",
            Rejection::FewIterations { .. } => "few-iterations",
            Rejection::Unprofitable => "unprofitable",
            Rejection::LeftToC2 => "left-to-c2",
            Rejection::Malformed { .. } => "malformed",
            Rejection::Internal { .. } => "internal",
        }
    }

    /// Whether it stands whatever samples would show, so that the loop need not be sampled.
    pub fn needs_no_samples(&self) -> bool {
        use Rejection::*;
        matches!(self, LeftToC2 | OrderedFloat { .. } | FewIterations { .. } | InnerLoop { .. })
    }

    /// Whether samples seldom change it. They mostly settle strides, divisors and the receivers of abstract methods.
    pub fn seldom_needs_samples(&self, is_nest: bool) -> bool {
        use Rejection::*;
        match self {
            Dependence { .. } | ScatteredStore { .. } | StoreInPlace { .. } | SameInnerLoops => is_nest,
            Recurrence { .. } | MutualRecurrence { .. } | RunningValue { .. } => true,
            Call { .. } | Operation { .. } | Volatile { .. } | VaryingObject | TooLarge { .. } => true,
            _ => false,
        }
    }

    pub fn is_of_variables_or_stores(&self) -> bool {
        use Rejection::*;
        matches!(
            self,
            Recurrence { .. }
                | MutualRecurrence { .. }
                | RunningValue { .. }
                | ScatteredStore { .. }
                | StoreInPlace { .. }
        )
    }

    /// Whether it is about putting whole iterations in lanes and in streams, which another order need not do.
    pub fn is_of_lanes_or_order(&self) -> bool {
        use Rejection::*;
        self.is_of_variables_or_stores()
            || matches!(
                self,
                NoStream
                    | OnlyGathers { .. }
                    | OrderedFloat { .. }
                    | GappedStore { .. }
                    | Dependence { .. }
                    | TooLarge { .. }
                    | VaryingObject
                    | Unprofitable
            )
    }

    /// Whether other samples, or the same ones later, might compile.
    pub fn may_pass_later(&self) -> bool {
        matches!(
            self,
            Rejection::ClassNotReady { .. }
                | Rejection::NothingSampled { .. }
                | Rejection::UnsafeBuffer
                | Rejection::AsSampled(_)
        )
    }
}
