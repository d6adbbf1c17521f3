//! The filter and the splicer, on what real Java compilers emit.

mod filter;
mod fixtures;
mod limits;
mod splicing;
