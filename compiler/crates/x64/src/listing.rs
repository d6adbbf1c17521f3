//! Machine code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// One instruction a line, after its offset, in Intel syntax.
pub fn disassemble(code: &[u8]) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    let mut listing = String::new();
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        listing.push_str(&format!("{:#06x}  ", instruction.ip()));
        formatter.format(&instruction, &mut listing);
        listing.push('\n');
    }
    listing
}
