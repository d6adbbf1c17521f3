//! The JDK's methods that are known by name, for the scan, the effects analysis and the compiler alike.

/// Whether a class's static methods over primitives are operators, which touch no memory.
pub fn holds_operators(class: &str) -> bool {
    matches!(
        class.strip_prefix("java/lang/"),
        Some("Math" | "StrictMath" | "Integer" | "Long" | "Short" | "Byte" | "Character" | "Float" | "Double")
    )
}

/// Whether a method of `String`, `StringBuilder` or `CharSequence` only reads the text.
pub fn reads_text(name: &str) -> bool {
    matches!(name, "charAt" | "codePointAt" | "length" | "isEmpty")
}

/// Whether a method of `Objects` only checks indices.
pub fn checks_indices(name: &str) -> bool {
    matches!(name, "checkIndex" | "checkFromToIndex" | "checkFromIndexSize")
}
