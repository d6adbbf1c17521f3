//! The effects of JDK methods that are native, or whose code is missing when there is no JVM.

use hotstub_classfile::MemberRef;
use hotstub_classfile::jdk::{checks_indices, holds_operators, reads_text};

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
        ("java/util/Objects", name) if checks_indices(name) => Some(&[]),
        ("java/lang/String", name) if reads_text(name) => Some(CHARACTERS),
        ("java/lang/System", "arraycopy") => Some(COPY),
        ("java/lang/System", "nanoTime" | "currentTimeMillis") => Some(CLOCK),
        (class, name) if holds_operators(class) && only_primitives && has_parameters && name != "<init>" => Some(&[]),
        _ => None,
    }
}
