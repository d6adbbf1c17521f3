/// Why a loop gets no hook. The text continues "the loop is left alone, because ...".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    #[error("it has more than three levels of loops inside it")]
    Outer,
    #[error("it can be entered in the middle")]
    Irreducible,
    #[error("it repeats only after catching an exception")]
    RepeatsAfterCatch,
    #[error("it allocates an array of several dimensions; move the allocation out of the loop")]
    Allocates,
    #[error("it takes or releases a lock; lock around the loop instead")]
    Locks,
    #[error("it concatenates strings")]
    JoinsStrings,
    #[error("it stores an object reference in a field or array")]
    StoresReference,
    #[error("it carries an object from one iteration to the next, and a stub can hand back only numbers")]
    ObjectPerIteration,
    #[error("it makes only {0} iterations, which are too few to pay for a call")]
    FewIterations(i32),
    #[error("it runs in the middle of an expression; move it to a statement or method of its own")]
    InsideExpression,
    #[error("it uses an object whose constructor has not run")]
    Uninitialized,
    #[error("it uses too many local variables")]
    TooManyVariables,
    #[error("it is longer than {0} bytes of bytecode")]
    TooLong(u32),
    #[error("its method has too many loops or exception handlers; move the loop to a method of its own")]
    MethodTooComplex,
    #[error("its method has a subroutine (jsr); recompile the class with a newer compiler")]
    Subroutine,
    #[error(
        "a hook would grow its method from {size} bytes past {limit}, and HotSpot would no longer compile the method; \
         move the loop to a method of its own"
    )]
    CompileLimit { size: u32, limit: u32 },
    #[error("its method or class is too near the limits of the class file format; move the loop to a smaller one")]
    FormatLimit,
    #[error("its method already has hooks")]
    AlreadyHooked,
    #[error("its bytecode would not pass the verifier")]
    Unverifiable,
}

impl Skip {
    /// A stable name, for counting.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Outer => "outer-loop",
            Self::Irreducible => "irreducible",
            Self::RepeatsAfterCatch => "repeats-after-catch",
            Self::Allocates => "allocates",
            Self::Locks => "locks",
            Self::JoinsStrings => "invokedynamic",
            Self::StoresReference => "stores-reference",
            Self::ObjectPerIteration => "object-per-iteration",
            Self::FewIterations(_) => "few-iterations",
            Self::InsideExpression => "inside-expression",
            Self::Uninitialized => "uninitialized-object",
            Self::TooManyVariables => "too-many-variables",
            Self::TooLong(_) => "loop-too-long",
            Self::MethodTooComplex => "method-too-complex",
            Self::Subroutine => "subroutine",
            Self::CompileLimit { .. } => "compile-limit",
            Self::FormatLimit => "format-limit",
            Self::AlreadyHooked => "already-hooked",
            Self::Unverifiable => "unverifiable",
        }
    }
}

impl From<hotstub_classfile::Error> for Skip {
    fn from(_: hotstub_classfile::Error) -> Self {
        Self::Unverifiable
    }
}
