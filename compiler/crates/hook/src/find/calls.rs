//! What the name of a called method suggests. That chooses the hooks which go in as a class loads, and the paths
//! that the compiler sees first. A wrong guess costs a speed-up or an idle hook, never a result.

use hotstub_classfile::MemberRef;
use hotstub_classfile::jdk::{accesses_segment, checks_indices, holds_operators, reads_text};

use crate::{HOOK_CLASS, PROFILES_CLASS};

/// Whether a stub can hardly run the call: the JDK's collections, I/O and text building.
pub(super) fn is_opaque(callee: &MemberRef<'_>) -> bool {
    let (class, name) = (&*callee.class, &*callee.name);
    if matches!(name, "iterator" | "toString" | "clone") {
        return true;
    }
    match class {
        "java/lang/String" | "java/lang/CharSequence" | "java/lang/StringBuilder" => {
            !(reads_text(name) || name == "setCharAt")
        }
        "java/util/Objects" => !(checks_indices(name) || name == "requireNonNull"),
        "java/util/BitSet" | "java/lang/invoke/VarHandle" => false,
        "java/lang/foreign/MemorySegment" => !accesses_segment(name),
        "java/lang/Class" => !matches!(name, "isInstance" | "cast"),
        "java/lang/Number" => !name.ends_with("Value"),
        _ if is_arithmetic(class) => name == "random",
        _ if class.starts_with("java/nio/") => !class.ends_with("Buffer"),
        _ if class.starts_with("java/util/function/") || class.starts_with("java/awt/image/") => false,
        // Nested classes are mostly private helpers, which the JDK's own loops call.
        _ if class.contains('$') && !class.ends_with("$Entry") => false,
        _ => class.starts_with("java/") || class.starts_with("javax/"),
    }
}

/// Whether an interface's method is named like that of a function with arguments, in Java, Scala or Kotlin.
pub(super) fn is_function(callee: &MemberRef<'_>) -> bool {
    ["accept", "apply", "invoke", "test"].iter().any(|verb| callee.name.starts_with(verb))
        && !callee.descriptor.starts_with("()")
}

/// Whether a method's last parameter may be a buffer that it fills and returns.
pub(super) fn returns_its_buffer(callee: &MemberRef<'_>) -> bool {
    let Some((parameters, result)) = callee.descriptor.split_once(')') else { return false };
    (result.starts_with('[') || result == "Ljava/lang/Object;") && parameters.ends_with(result)
}

/// Whether a nest may get its rows so, which works if the collection is an `ArrayList`.
pub(super) fn gives_rows(callee: &MemberRef<'_>) -> bool {
    match &*callee.class {
        "java/util/Iterator" => matches!(&*callee.name, "hasNext" | "next"),
        "java/util/List" | "java/util/ArrayList" => matches!(&*callee.name, "get" | "size"),
        _ => false,
    }
}

/// The JDK's classes of operators on primitives, and the agent's own, which touch no element.
pub(super) fn is_arithmetic(class: &str) -> bool {
    [PROFILES_CLASS, HOOK_CLASS].contains(&class) || holds_operators(class)
}

/// Whether a method that takes no index is named like one that has a cursor of its own, as `ByteBuffer.get()` does.
pub(super) fn moves_a_cursor(name: &str) -> bool {
    const VERBS: [&str; 7] = ["get", "put", "read", "write", "next", "peek", "current"];
    const NOUNS: [&str; 7] = ["Byte", "Char", "Short", "Int", "Long", "Float", "Double"];
    let Some(rest) = VERBS.iter().find_map(|verb| name.strip_prefix(verb)) else { return false };
    rest.is_empty() || NOUNS.contains(&rest.trim_start_matches("Unsigned").trim_end_matches("LE"))
}
