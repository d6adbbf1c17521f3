//! Finds users' C functions, and emits the code that calls them. It knows Java's types, but needs no JVM.
#![allow(unsafe_code)]

mod abi;
mod function;
mod outcome;
mod thunk;

pub use function::{Error, Function, Symbol};
pub use outcome::{DECLINED, returning, take_was_result};
pub use thunk::Arguments;
