//! Statements that test, cast or follow references, or keep their state outside the method.

use super::draft::{Draft, Kind, kind};
use super::types::{Type, Value};

pub const KINDS: &[Kind] = &[
    kind(3, "object: array that may be null", optional_array),
    kind(3, "object: instanceof and cast", cast),
    kind(2, "object: comparison of references", same_reference),
    kind(3, "object: row of a matrix", matrix_row),
    kind(2, "object: static field as a sum", static_sum),
    kind(2, "object: checks of java.util.Objects", checked_access),
    kind(1, "object: volatile field", volatile_field),
    kind(2, "object: volatile guard", volatile_guard),
    kind(2, "object: boxes", boxes),
    kind(1, "object: Class.isInstance", class_test),
];

fn optional_array(draft: &mut Draft) -> String {
    let element = draft.related_type();
    let maker = format!("t.variant(3) == 0 ? null : t.array({element}[].class, 1)");
    let (weights, sum) = (draft.invariant(format!("{element}[]"), "weights", &maker), draft.accumulator("sum"));
    let (weight, x) = (draft.element_of(&weights, element), draft.first_input().to(Type::Int));
    format!("{sum} += {weights} == null ? {x} : {x} * {weight};")
}

fn cast(draft: &mut Draft) -> String {
    let maker = "t.variant(3) == 0 ? t.array(char[].class, 1) : (Object) t.array(byte[].class, 1)";
    let (data, sum) = (draft.invariant("Object", "data", maker), draft.accumulator("sum"));
    let [byte, char] = [Type::Byte, Type::Char].map(|ty| draft.element_of(&format!("(({ty}[]) {data})"), ty));
    draft.pick(&[
        format!("{sum} += {byte};"),
        format!("if ({data} instanceof byte[]) {sum} += {byte};"),
        format!("{sum} += {data} instanceof char[] ? {char} : {byte};"),
    ])
}

fn same_reference(draft: &mut Draft) -> String {
    let element = draft.related_type();
    let (first, second, sum) = (draft.array(element, 1), draft.array(element, 1), draft.accumulator("sum"));
    let [a, b] = [&first, &second].map(|sequence| sequence.array.as_ref().expect("a bare array"));
    format!("if ({a} {} {b}) {sum} += {};", draft.pick(&["==", "!="]), second.get(&draft.index).to(Type::Int))
}

fn matrix_row(draft: &mut Draft) -> String {
    draft.hard("hard: array of arrays");
    let element = draft.related_type();
    let maker = format!("new {element}[][] {{t.array({element}[].class, 1), t.array({element}[].class, 1)}}");
    let rows = draft.invariant(format!("{element}[][]"), "rows", &maker);
    let row =
        if draft.percent(85) { draft.invariant("int", "row", "t.variant(2)") } else { format!("{} & 1", draft.index) };
    format!("{} += {};", draft.accumulator("sum"), draft.element_of(&format!("{rows}[{row}]"), element))
}

fn static_sum(draft: &mut Draft) -> String {
    let (total, ty) = (draft.name("total"), draft.integer_type());
    draft.member(format!("private static {ty} {total};"));
    // It goes on from trial to trial, so the next trial shows what this one left.
    draft.before_loop(format!("t.put({total});"));
    format!("{total} += {};", draft.expression(ty))
}

fn checked_access(draft: &mut Draft) -> String {
    let element = draft.related_type();
    let array = draft.array(element, 1).array.expect("a bare array");
    let (row, limit) = (draft.name("row"), draft.invariant("int", "limit", "t.range.to - 3 * t.variant(2)"));
    format!(
        "{element}[] {row} = java.util.Objects.requireNonNull({array});
         java.util.Objects.checkIndex({}, {limit});
         {} += {};",
        draft.index.clone(),
        draft.accumulator("sum"),
        draft.element_of(&row, element),
    )
}

fn volatile_field(draft: &mut Draft) -> String {
    draft.hard("hard: volatile field");
    let name = draft.name("total");
    format!("{} += {};", draft.field("volatile int", &name, "0"), draft.expression(Type::Int))
}

fn volatile_guard(draft: &mut Draft) -> String {
    let (name, sum) = (draft.name("references"), draft.accumulator("sum"));
    let count = draft.field("volatile int", &name, "t.variant(9)");
    format!("if ({count} == 1) throw new IllegalStateException();\n{sum} += {} + {count};", draft.expression(Type::Int))
}

fn boxes(draft: &mut Draft) -> String {
    use Type::*;
    let (ty, class) =
        draft.pick(&[(Int, "Integer"), (Long, "Long"), (Char, "Character"), (Byte, "Byte"), (Double, "Double")]);
    let (name, value, sum) = (draft.name("boxed"), draft.expression(ty.promoted()), draft.accumulator("sum"));
    let used = match draft.random.u32(..8) {
        // Only small numbers share a box.
        0 => {
            draft.hard("hard: identity of boxes");
            format!("({name} == {class}.valueOf({name}) ? 1 : 0)")
        }
        1 | 2 if ty != Char => format!("((Number) (Object) {name}).{}Value()", draft.pick(&["int", "long", "byte"])),
        _ => format!("(int) ({ty}) {name}"),
    };
    format!("{{ {class} {name} = ({ty}) ({value}); {sum} += {used}; }}")
}

fn class_test(draft: &mut Draft) -> String {
    let maker = "t.variant(3) == 0 ? t.array(char[].class, 1) : (Object) t.array(byte[].class, 1)";
    let (data, sum) = (draft.invariant("Object", "data", maker), draft.accumulator("sum"));
    let class = if draft.percent(50) {
        "byte[].class".into()
    } else {
        draft.invariant("Class<byte[]>", "type", "byte[].class")
    };
    let byte = draft.element_of(&format!("{class}.cast({data})"), Type::Byte);
    draft.pick(&[format!("{sum} += {byte};"), format!("if (!{class}.isInstance({data})) break;\n{sum} += {byte};")])
}

impl Draft {
    /// The element of `array` at the index, as an `int`.
    fn element_of(&self, array: &str, element: Type) -> String {
        Value::new(format!("{array}[{}]", self.index), element).to(Type::Int)
    }
}
