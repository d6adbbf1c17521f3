//! Each model of a JDK method, against the method's specification. `hotstub_in_process::cases` has the notation.

use hotstub_in_process::cases::{applies, avoids};
use hotstub_ir::Rule::*;

#[test]
fn math_keeps_nan_the_zeros_and_min_value() {
    applies(
        MathOperator,
        &[
            "w2 = Math.abs(w); l2 = Math.abs(l);",
            "f3 = Math.min(f, f2); d3 = Math.max(d, d2);",
            "f2 = Math.abs(f); d2 = Math.sqrt(d);",
            "d2 = Math.floor(d); d3 = Math.ceil(d); d4 = Math.rint(d);",
        ],
    );
    applies(MathRound, &["w = Math.round(f);", "w = Math.round(b * 0.5);"]);
}

#[test]
fn bit_operations_hold_for_zero_and_for_any_distance() {
    applies(
        IntegerOperator,
        &[
            "w2 = Box.bitCount(w) + Box.bitCount(l) + Box.bitCount(b);",
            "w2 = Box.numberOfLeadingZeros(w); w3 = Box.numberOfLeadingZeros(l); w4 = Box.numberOfLeadingZeros(c);",
            "w2 = Box.reverseBytes(w); l2 = Box.reverseBytes(l);",
        ],
    );
    applies(TrailingZeros, &["w2 = Box.numberOfTrailingZeros(w); w3 = Box.numberOfTrailingZeros(l);"]);
    applies(
        Rotation,
        &[
            "w2 = Box.rotateLeft(w, b); l2 = Box.rotateRight(l, b);",
            "w2 = Box.rotateLeft(w, 32); w3 = Box.rotateRight(w, -1); l2 = Box.rotateLeft(l, 32);",
        ],
    );
    applies(ReverseTwoBytes, &["w = Short.reverseBytes(h); w2 = Character.reverseBytes(c);"]);
    applies(UnsignedWidening, &["l = Byte.toUnsignedLong(b) + Short.toUnsignedInt(h) + Integer.toUnsignedLong(w);"]);
}

#[test]
fn orders_do_not_subtract() {
    applies(IntegerOrder, &["w3 = Box.compare(w, w2);", "w = Box.compare(l, l2); w2 = Box.signum(l);"]);
}

#[test]
fn only_the_raw_forms_show_which_nan_it_is() {
    applies(FloatBits, &["w2 = Float.floatToRawIntBits(Float.intBitsToFloat(w & 0x3fffffff) * 2);"]);
    applies(
        FloatNanTest,
        &[
            "w2 = Float.floatToIntBits(Float.intBitsToFloat(w));",
            "l2 = Double.doubleToLongBits(Double.longBitsToDouble(l));",
            "if (Box.isNaN(f)) I += 1;",
        ],
    );
}

#[test]
fn an_index_check_fails_for_every_negative_length() {
    applies(CheckIndex, &["I += Objects.checkIndex(b, I2);", "I += Objects.checkIndex(i - Ismall, end) + b;"]);
}

#[test]
fn characters_are_classed_up_to_the_end_of_ascii() {
    for test in ["Digit", "Letter", "LetterOrDigit", "UpperCase", "LowerCase", "Whitespace"] {
        // `i & 127` passes through every ASCII character, and `c` leaves that range.
        applies(
            CharacterClass,
            &[&format!("b = Character.is{test}(i & 127); if (b2 == 1) b3 = Character.is{test}(c);")],
        );
    }
    applies(CharacterCase, &["c = Character.toUpperCase(i & 127); c2 = Character.toLowerCase(i & 127);"]);
    applies(CharacterCase, &["c2 = Character.toUpperCase(c);"]);
}

#[test]
fn text_is_read_as_its_coder_says_and_only_up_to_its_length() {
    for rule in [Latin1Text, Utf16Text] {
        applies(rule, &["I += cString;", "I += cBuilder; i += 1;"]);
    }
}

#[test]
fn buffers_and_views_keep_their_order_and_their_limits() {
    for rule in [HeapBuffer, DirectBuffer, BigEndianAccess] {
        applies(rule, &["w = hBuffer + cBuffer;", "J += lBuffer + wBuffer; i += 1;", "wBuffer = wBuffer2 + hBuffer;"]);
    }
    avoids(BigEndianAccess, &["I += bBuffer;"]);
    applies(ByteArrayView, &["J += lView + cView; i += 1;", "hView = w;"]);
    applies(UnsafeAccess, &["J += lUnsafe; i += 1;", "bUnsafe = w;", "I += wUnsafe[w];"]);
}
