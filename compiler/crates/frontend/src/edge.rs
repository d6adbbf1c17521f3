//! Names for the sides of branches, which hold from one pass to the next.

/// One side of one branch, in one inlined copy of its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// Stands for the calls that lead to the branch, and for the branch.
    pub(crate) place: usize,
    /// A `switch` is a chain of tests.
    pub(crate) test: usize,
    pub(crate) taken: bool,
}
