mod target;
pub use target::{Isa, Linkage};
pub fn disassemble(_code: &[u8]) -> String {
    String::new()
}
