//! Which of the JDK's classes may get hooks.

use hotstub_classfile::jdk::INTRINSIC_CANDIDATE;
use memchr::memmem;

const JDK_PACKAGES: [&str; 5] = ["com/sun/", "java/", "javax/", "jdk/", "sun/"];

/// What a hook itself runs: its first call links a method handle, and a stub keeps its results in a `ThreadLocal`.
const NEEDED_BY_HOOKS: [&str; 12] = [
    "java/lang/Class",
    "java/lang/Hotstub",
    "java/lang/Thread",
    "java/lang/VirtualThread",
    "java/lang/invoke/",
    "java/lang/ref/",
    "java/util/concurrent/ConcurrentHashMap",
    "jdk/internal/misc/",
    "jdk/internal/util/Referenc",
    "jdk/internal/vm/",
    "sun/invoke/",
    "sun/launcher/",
];

/// It must keep its timing.
const CRYPTOGRAPHY: [&str; 5] = ["com/sun/crypto/", "java/math/", "java/security/", "javax/crypto/", "sun/security/"];

/// What the JDK runs while it generates the classes behind method handles. Under `eager`, a loop in there would wait
/// for a stub whose linking comes to the same loop.
const USED_IN_LINKING: [&str; 5] = ["java/lang/", "java/util/concurrent/", "java/util/stream/", "jdk/", "sun/reflect/"];

/// Of `java.util` itself, the linking enters no loop of these.
const UTILITIES: [&str; 2] = ["BitSet", "Scanner"];

fn is_in(class: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| class.starts_with(prefix))
}

pub fn may_be_the_jdks(class: &str) -> bool {
    is_in(class, &JDK_PACKAGES)
}

/// Why a class of the boot loader or of the JDK's modules gets no hooks.
pub fn obstacle(class: &str) -> Option<&'static str> {
    if !may_be_the_jdks(class) {
        Some("its class is on the boot class path, as other agents' classes are")
    } else if is_in(class, &NEEDED_BY_HOOKS) {
        Some("it is in a part of the JDK that a hook itself needs")
    } else {
        is_in(class, &CRYPTOGRAPHY).then_some("it is in the JDK's cryptography, which must keep its timing")
    }
}

/// Whether `eager` hooks a class of the boot loader as it loads.
pub fn is_hooked_eagerly(class: &str, class_file: &[u8]) -> bool {
    let utility = class.strip_prefix("java/util/").filter(|rest| !rest.contains('/'));
    obstacle(class).is_none()
        && !is_in(class, &USED_IN_LINKING)
        && utility.is_none_or(|name| UTILITIES.contains(&name))
        && memmem::find(class_file, INTRINSIC_CANDIDATE.as_bytes()).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_hook_needs_and_cryptography_are_left_alone() {
        let allowed = ["java/lang/StringLatin1", "java/util/Arrays", "sun/nio/cs/UTF_16"];
        assert_eq!(allowed.map(obstacle), [None; 3]);
        for class in ["java/lang/ThreadLocal$ThreadLocalMap", "java/math/BigInteger", "org/agent/Boot"] {
            assert!(obstacle(class).is_some(), "{class}");
        }
    }

    #[test]
    fn eager_also_leaves_out_what_linking_runs_and_classes_with_intrinsics() {
        let hooked = |class, file: &str| is_hooked_eagerly(class, file.as_bytes());
        assert!(hooked("java/util/BitSet", "") && !hooked("java/util/BitSet", INTRINSIC_CANDIDATE));
        assert!(!hooked("java/lang/StringUTF16", "") && !hooked("java/util/TimSort", ""));
    }
}
