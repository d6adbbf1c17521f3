//! Machine code as text.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

/// One instruction a line, after its offset.
pub fn disassemble(code: &[u8]) -> String {
    let line = |(number, word): (usize, &[u8])| {
        let decoded = InstDecoder::default().decode(&mut U8Reader::new(word));
        format!("{:#06x}  {}\n", 4 * number, decoded.map_or_else(|_| "(bad)".to_owned(), |it| it.to_string()))
    };
    code.chunks(4).enumerate().map(line).collect()
}
