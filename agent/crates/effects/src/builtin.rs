//! The effects of JDK methods that are native, or whose code is missing when there is no JVM.

use hotstub_classfile::MemberRef;

use crate::{Location, Mode, Target};

pub(crate) type Builtin = &'static [(Location, Mode, Target)];

pub(crate) fn effects_of(callee: &MemberRef<'_>) -> Option<Builtin> {
    const COPY: Builtin = &[
        (Location::Argument(0), Mode::Read, Target::Any),
        (Location::Argument(2), Mode::Write, Target::ElementsOfAnyType),
    ];
    const CLOCK: Builtin =
        &[(Location::Inaccessible, Mode::Read, Target::Any), (Location::Inaccessible, Mode::Write, Target::Any)];
    const CHARACTERS: Builtin = &[(Location::Constant, Mode::Read, Target::Any)];

    let only_primitives = !callee.descriptor.contains(['L', '[']);
    let has_parameters = !callee.descriptor.starts_with("()");
    match (callee.class.as_ref(), callee.name.as_ref()) {
        ("java/lang/Object" | "java/lang/Record", "<init>") => Some(&[]),
        ("java/util/Objects", "checkIndex" | "checkFromToIndex" | "checkFromIndexSize") => Some(&[]),
        ("java/lang/String", "charAt" | "codePointAt" | "length" | "isEmpty") => Some(CHARACTERS),
        ("java/lang/System", "arraycopy") => Some(COPY),
        ("java/lang/System", "nanoTime" | "currentTimeMillis") => Some(CLOCK),
        (class, name) if holds_operators(class) && only_primitives && has_parameters && name != "<init>" => Some(&[]),
        _ => None,
    }
}

fn holds_operators(class: &str) -> bool {
    matches!(
        class.strip_prefix("java/lang/"),
        Some("Math" | "StrictMath" | "Integer" | "Long" | "Short" | "Byte" | "Character" | "Float" | "Double")
    )
}
