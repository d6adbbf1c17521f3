//! Intrinsic candidates whose bytecode may be inlined.
//!
//! HotSpot runs code of its own for such a method, and that need not give what the bytecode gives: `Math.log` differs
//! from `FdLibm` in the last bit. So only those are listed whose specification leaves one result for each argument,
//! apart from which NaN it is. Any other, and so any that a later JDK adds, is refused.

pub fn is_exact(class: &str, method: &str) -> bool {
    match class {
        "java/lang/Math" | "java/lang/StrictMath" => matches!(
            method,
            "addExact"
                | "subtractExact"
                | "multiplyExact"
                | "incrementExact"
                | "decrementExact"
                | "negateExact"
                | "multiplyHigh"
                | "unsignedMultiplyHigh"
                | "round"
                | "signum"
                | "copySign"
        ),
        "java/lang/Integer" | "java/lang/Long" => {
            matches!(
                method,
                "compareUnsigned" | "divideUnsigned" | "remainderUnsigned" | "reverse" | "compress" | "expand"
            ) || unboxes(method)
        }
        "java/lang/Float" | "java/lang/Double" => matches!(method, "isFinite" | "isInfinite") || unboxes(method),
        "java/lang/Boolean" | "java/lang/Byte" | "java/lang/Character" | "java/lang/Short" => unboxes(method),
        "java/lang/CharacterDataLatin1" => matches!(method, "isDigit" | "isLowerCase" | "isUpperCase" | "isWhitespace"),
        "java/lang/StringUTF16" => matches!(method, "getChar" | "putChar"),
        "java/nio/Buffer" | "jdk/internal/util/Preconditions" => method == "checkIndex",
        // HotSpot marks it only so that C2 tries harder to vectorise its loop.
        "java/util/stream/Streams$RangeIntSpliterator" => method == "forEachRemaining",
        _ => false,
    }
}

fn unboxes(method: &str) -> bool {
    matches!(
        method.strip_suffix("Value"),
        Some("boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double")
    )
}
