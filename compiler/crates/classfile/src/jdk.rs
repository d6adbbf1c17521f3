//! The JDK's methods that are known by name, for the scan, the effects analysis and the compiler alike.

/// The annotation of each method for which HotSpot may run code of its own.
pub const INTRINSIC_CANDIDATE: &str = "Ljdk/internal/vm/annotation/IntrinsicCandidate;";

/// Whether a class's static methods over primitives are operators, which touch no memory.
pub fn holds_operators(class: &str) -> bool {
    matches!(
        class.strip_prefix("java/lang/"),
        Some("Math" | "StrictMath" | "Integer" | "Long" | "Short" | "Byte" | "Character" | "Float" | "Double")
    )
}

/// Each class of boxes, and the descriptor of the primitive that it holds.
pub const BOXES: [(&str, &str); 8] = [
    ("java/lang/Boolean", "Z"),
    ("java/lang/Byte", "B"),
    ("java/lang/Character", "C"),
    ("java/lang/Short", "S"),
    ("java/lang/Integer", "I"),
    ("java/lang/Long", "J"),
    ("java/lang/Float", "F"),
    ("java/lang/Double", "D"),
];

/// Whether a method of `MemorySegment` reads or writes one element, or says how many there are.
pub fn accesses_segment(name: &str) -> bool {
    matches!(name, "get" | "set" | "getAtIndex" | "setAtIndex" | "byteSize")
}

/// Whether a method of `String`, `StringBuilder` or `CharSequence` only reads the text.
pub fn reads_text(name: &str) -> bool {
    matches!(name, "charAt" | "codePointAt" | "length" | "isEmpty")
}

/// Whether a method of `Objects` only checks indices.
pub fn checks_indices(name: &str) -> bool {
    matches!(name, "checkIndex" | "checkFromToIndex" | "checkFromIndexSize")
}
