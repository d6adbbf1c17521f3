//! Which of the boot loader's classes may get hooks. Those that load before the agent starts never come here.

use hotstub_classfile::jdk::INTRINSIC_CANDIDATE;
use memchr::memmem;

const JDK_PACKAGES: [&str; 4] = ["com/sun/", "java/", "javax/", "sun/"];

/// A hook's first call links method handles, which may run any of this, and so would come to the same hook again.
/// Cryptography must keep its timing.
const EXCLUDED_PACKAGES: [&str; 11] = [
    "com/sun/crypto/",
    "java/lang/",
    "java/math/",
    "java/security/",
    "java/util/concurrent/",
    "java/util/stream/",
    "javax/crypto/",
    "sun/invoke/",
    "sun/launcher/",
    "sun/reflect/",
    "sun/security/",
];

/// Of `java.util` itself, whose collections and sorts the linking of handles uses, it enters no loop of these.
const UTILITIES: [&str; 2] = ["BitSet", "Scanner"];

const INTRINSIC: &[u8] = INTRINSIC_CANDIDATE.as_bytes();

pub fn allows_name(class: &str) -> bool {
    let is_in = |packages: &[&str]| packages.iter().any(|package| class.starts_with(package));
    let utility = class.strip_prefix("java/util/").filter(|rest| !rest.contains('/'));
    is_in(&JDK_PACKAGES) && !is_in(&EXCLUDED_PACKAGES) && utility.is_none_or(|name| UTILITIES.contains(&name))
}

/// A class with an intrinsic has been tuned for HotSpot by hand, and HotSpot knows its methods.
pub fn allows(class: &str, class_file: &[u8]) -> bool {
    allows_name(class) && memmem::find(class_file, INTRINSIC).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_hook_needs_and_classes_with_intrinsics_are_left_alone() {
        let allowed =
            ["java/io/BufferedReader", "java/util/BitSet", "java/util/regex/Pattern$Start", "sun/nio/cs/UTF_16"];
        assert!(allowed.iter().all(|class| allows(class, b"") && !allows(class, INTRINSIC)));
        for class in ["java/lang/StringUTF16", "java/util/TimSort", "jdk/internal/util/ArraysSupport", "org/agent/Boot"]
        {
            assert!(!allows(class, b""), "{class}");
        }
    }
}
