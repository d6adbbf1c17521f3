//! The filter and the splicer, on what real Java compilers emit.

mod filter;
mod fixtures;
mod library_use;
mod limits;
mod splicing;
mod tree;
