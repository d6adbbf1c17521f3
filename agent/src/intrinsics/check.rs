//! The option `check-intrinsics`: both versions run on copies, and the program gets what the Java body did.

use std::cell::Cell;

use hotstub_classfile::Type;
use hotstub_jvm::{Array, Elements, Plain};

use super::Method;
use super::copies::{Argument, Call};
use crate::log;
use crate::values::{are_alike, primitive_text};

/// How many of an array's elements a message shows.
const SHOWN_ELEMENTS: usize = 16;

thread_local! {
    static IN_JAVA_BODY: Cell<bool> = const { Cell::new(false) };
}

/// Only the place goes into the report, which holds none of the program's data.
struct Difference {
    place: String,
    values: String,
}

/// While a Java body runs for a check, every intrinsic must decline.
pub fn is_in_java_body() -> bool {
    IN_JAVA_BODY.get()
}

/// Leaves the Java body's arrays in `call`, and returns its result. `None` means that the body must run after all.
pub fn run_both(method: &Method, call: &mut Call) -> Option<i64> {
    let env = call.env;
    let twins = call.arrays.iter().map(|array| {
        let twin = env.new_array_like(&array.original)?;
        env.write_elements(&twin, &array.copy, 0..array.copy.length()).map(|()| twin)
    });
    let twins: Vec<_> = twins.collect::<hotstub_jvm::Result<_>>().ok()?;
    let (class, arguments) = (method.class.find(env)?, arguments_text(call));
    let report = |Difference { place, values }| {
        if method.difference.set(format!("{place} differs")).is_ok() {
            let (name, symbol) = (method.name(), &method.declared.symbol);
            log::line(format_args!(
                "{name} differs from the C function {symbol}: with the arguments ({arguments}), {place} is {values}"
            ));
        }
    };

    let from_c = call.run()?;
    let result_type = call.signature.result.as_ref();
    IN_JAVA_BODY.set(true);
    let from_java =
        env.call_plain(&class, &method.declared.method, &plain_arguments(call, &twins), result_type.map_or('V', tag));
    IN_JAVA_BODY.set(false);
    // Running the body again on the real arrays gives the program the exception, with its own stack trace.
    let thrown =
        |error| Difference { place: "the outcome".into(), values: format!("a return in C, but in Java {error}") };
    let from_java = from_java.map_err(|error| report(thrown(error))).ok()?;
    if let Some(values) = result_type.and_then(|result| contrast(result, from_java, from_c)) {
        report(Difference { place: "the result".into(), values });
    }
    for (position, twin) in twins.iter().enumerate() {
        let from_java = env.copy_elements(twin).ok()?;
        first_difference(call, position, &from_java).into_iter().for_each(report);
        call.arrays[position].copy = from_java;
    }
    Some(from_java)
}

fn tag(primitive: &Type) -> char {
    primitive.descriptor().remove(0)
}

fn plain_arguments<'a>(call: &Call, twins: &'a [Array]) -> Vec<Plain<'a>> {
    let plain = |(&argument, declared)| match argument {
        Argument::Bits(bits) => Plain::Primitive(tag(declared), bits),
        Argument::Array(position) => Plain::Array(&twins[position]),
    };
    call.arguments.iter().zip(&call.signature.parameters).map(plain).collect()
}

fn contrast(declared: &Type, from_java: i64, from_c: i64) -> Option<String> {
    (!are_alike(declared, from_java, from_c)).then(|| {
        format!("{} in Java and {} in C", primitive_text(declared, from_java), primitive_text(declared, from_c))
    })
}

fn first_difference(call: &Call, array: usize, from_java: &Elements) -> Option<Difference> {
    let position =
        call.arguments.iter().position(|argument| matches!(*argument, Argument::Array(it) if it == array))?;
    let Type::Array(element) = &call.signature.parameters[position] else { return None };
    (0..from_java.length()).find_map(|index| {
        let values = contrast(element, from_java.bits(index) as i64, call.arrays[array].copy.bits(index) as i64)?;
        Some(Difference { place: format!("element {index} of argument {}", position + 1), values })
    })
}

fn arguments_text(call: &Call) -> String {
    let text = |(&argument, declared): (&Argument, &Type)| match (argument, declared) {
        (Argument::Array(position), Type::Array(element)) => array_text(element, &call.arrays[position].copy),
        (Argument::Bits(bits), _) => primitive_text(declared, bits),
        _ => unreachable!("arguments follow the signature"),
    };
    call.arguments.iter().zip(&call.signature.parameters).map(text).collect::<Vec<_>>().join(", ")
}

fn array_text(element: &Type, elements: &Elements) -> String {
    let shown = 0..elements.length().min(SHOWN_ELEMENTS);
    let mut parts: Vec<_> = shown.map(|index| primitive_text(element, elements.bits(index) as i64)).collect();
    if elements.length() > SHOWN_ELEMENTS {
        parts.push(format!("and {} more", elements.length() - SHOWN_ELEMENTS));
    }
    format!("[{}]", parts.join(", "))
}
