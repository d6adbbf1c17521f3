//! Statements that write elements.

use super::draft::{Calm, Draft, Kind, kind};
use super::sequence::{Sequence, Use};
use super::types::{Type, Value};

pub const KINDS: &[Kind] = &[
    kind(14, "store: map", map),
    kind(6, "store: conditional", conditional),
    kind(5, "store: saturating", saturating),
    kind(3, "store: of an unchanging expression", unchanging),
    kind(4, "store: conversion", conversion),
    kind(3, "store: update", update),
    kind(4, "store: interleaved", interleaved_stores),
    kind(4, "store: of interleaved loads", interleaved_loads),
    kind(6, "store: table look-up", look_up),
    kind(3, "store: repeating key", repeating_key),
    kind(3, "store: division", division),
    kind(5, "store: compress", compress),
    kind(4, "store: prefix sum", prefix_sum),
    kind(4, "store: at a second cursor", at_cursor),
    kind(3, "store: encoder with rare branches", encoder),
    kind(2, "store: switch", by_switch),
    kind(2, "store: at a buffer's position", at_position),
    kind(2, "store: twice to one array", twice),
    kind(2, "store: at a computed index", scatter),
];

impl Draft {
    fn output(&mut self, scale: u32) -> Sequence {
        let element = self.related_type();
        self.sequence(element, scale, Use::Write)
    }

    /// Where a map writes: a new sequence, which a trial may alias, or the first input itself.
    fn target(&mut self) -> (Sequence, String) {
        let first = self.inputs[0].0.clone();
        if first.is_writable() && self.percent(25) {
            self.feature("store: in place");
            if self.percent(85) {
                return (first, self.index.clone());
            }
            self.hard("hard: in place at a distance");
            return (first, self.nearby_index());
        }
        (self.output(1), self.nearby_index())
    }

    fn store(&mut self, value: &Value) -> String {
        let (sequence, index) = self.target();
        sequence.set(&index, value)
    }

    fn cursor(&mut self) -> String {
        let start = self.pick(&["0", "0", "t.range.from"]);
        self.variable(Type::Int, "n", start)
    }
}

fn map(draft: &mut Draft) -> String {
    let value = draft.any_expression();
    draft.store(&value)
}

fn conditional(draft: &mut Draft) -> String {
    let ((sequence, index), condition) = (draft.target(), draft.condition());
    let first = format!("if {condition} {}", sequence.set(&index, &draft.any_expression()));
    match draft.random.u32(..4) {
        0 => format!("{first}\nelse {}", sequence.set(&index, &draft.any_expression())),
        1 => format!("{first}\nelse if {} {}", draft.condition(), map(draft)),
        _ => first,
    }
}

fn saturating(draft: &mut Draft) -> String {
    let (element, low, high) = draft.pick(&[
        (Type::Byte, -128, 127),
        (Type::Byte, 0, 255),
        (Type::Short, -32_768, 32_767),
        (Type::Char, 0, 65_535),
        // These only look like saturation.
        (Type::Byte, -127, 127),
        (Type::Short, -32_768, 32_768),
    ]);
    let sum = if draft.percent(70) {
        // Operands of the result's own width can use the saturating instructions.
        let [x, y] = [(); 2].map(|()| draft.new_input(element)).map(|input| {
            let is_masked = element == Type::Byte && (low == 0) == draft.percent(90);
            if is_masked { format!("({input} & 0xff)") } else { input.text }
        });
        let y = if draft.percent(25) { draft.constant(Type::Int) } else { y };
        format!("{x} {} {y}", draft.pick(&["+", "-"]))
    } else {
        format!("{} {} {}", draft.element().to(Type::Int), draft.pick(&["+", "-", "*"]), draft.expression(Type::Int))
    };
    let v = draft.name("v");
    let clamp = draft.pick(&[
        format!("if ({v} > {high}) {v} = {high};\nelse if ({v} < {low}) {v} = {low};"),
        format!("{v} = Math.max({low}, Math.min({high}, {v}));"),
        format!("{v} = Math.max({v}, {low});"),
        format!("{v} = Math.min({v}, {high});"),
        format!("{v} = {v} < {low} ? {low} : {v} > {high} ? {high} : {v};"),
    ]);
    let store = draft.sequence(element, 1, Use::Write).set(&draft.index, &Value::new(&v, Type::Int));
    format!("int {v} = {sum};\n{clamp}\n{store}")
}

/// Shows the expression's whole value, which other statements often narrow or compare away.
fn unchanging(draft: &mut Draft) -> String {
    let ty = draft.pick(&[Type::Int, Type::Long, Type::Float, Type::Double]);
    let value = Value::new(draft.unchanging_tree(ty), ty);
    draft.array(ty, 1).set(&draft.index, &value)
}

fn conversion(draft: &mut Draft) -> String {
    use Type::*;
    let element = draft.pick(&[Boolean, Byte, Char, Short, Int, Int, Long, Long, Float, Float, Double, Double]);
    draft.sequence(element, 1, Use::Write).set(&draft.index, &draft.first_input())
}

fn update(draft: &mut Draft) -> String {
    let element = draft.related_type();
    let place = draft.array(element, 1).get(&draft.nearby_index());
    match element {
        Type::Boolean => format!("{place} {}= {};", draft.pick(&["&", "|", "^"]), draft.condition()),
        _ if element.is_real() => format!("{place} {}= {};", draft.pick(&["+", "*"]), draft.expression(element)),
        _ => format!("{place} {}= {};", draft.pick(&["+", "-", "^", "|"]), draft.expression(element.promoted())),
    }
}

fn interleaved_stores(draft: &mut Draft) -> String {
    let scale = draft.weighted(&[(6, 2), (1, 3), (2, 4)]);
    if scale == 3 {
        draft.hard("hard: stride 3");
    }
    let output = draft.output(scale);
    let cursor = draft.percent(40).then(|| draft.cursor());
    // The elements in a gap may belong to another thread.
    let written = if cursor.is_none() && draft.percent(10) {
        draft.hard("hard: interleaved stores with a gap");
        1
    } else {
        scale
    };
    let stores = (0..written).map(|slot| {
        let index = cursor.as_ref().map_or(format!("{scale} * {} + {slot}", draft.index), |n| format!("{n}++"));
        output.set(&index, &draft.any_expression())
    });
    stores.collect::<Vec<_>>().join("\n")
}

fn interleaved_loads(draft: &mut Draft) -> String {
    let scale = draft.weighted(&[(6, 2), (1, 3), (2, 4)]);
    if scale == 3 {
        draft.hard("hard: stride 3");
    }
    let element = draft.related_type();
    let (input, ty) = (draft.sequence(element, scale, Use::Read), element.promoted());
    let [a, b] =
        [0, draft.random.u32(1..scale)].map(|slot| input.get(&format!("{scale} * {} + {slot}", draft.index)).number());
    let mut forms = vec![format!("({a} + {b})"), format!("({a} * 3 - {b})"), b.clone()];
    if !ty.is_real() {
        forms.push(format!("({a} << 8 | {b} & 0xff)"));
    }
    let value = Value::new(draft.pick(&forms), ty);
    draft.store(&value)
}

fn look_up(draft: &mut Draft) -> String {
    let length = draft.pick(&[2, 4, 16, 16, 32, 64, 64, 128, 256, 256, 1024, 65_536]);
    let key = draft.expression(Type::Int);
    let index = match draft.random.u32(..8) {
        0 if length >= 128 => {
            draft.calm_when(Calm::Quiet);
            draft.element().to(Type::Int)
        }
        1 => format!("{key} >> 4 & {}", length - 1),
        _ => format!("{key} & {}", length - 1),
    };
    let element = draft.related_type();
    let entry = draft.table(element, length, "refill").get(&index);
    if draft.percent(20) && !element.is_real() {
        return format!("{} += {};", draft.accumulator("sum"), entry.number());
    }
    draft.store(&entry)
}

fn repeating_key(draft: &mut Draft) -> String {
    let (i, period) = (draft.index.clone(), draft.pick(&[2, 4, 4, 4, 8, 16]));
    let element = draft.pick(&[Type::Byte, Type::Byte, Type::Byte, Type::Int]);
    let key = draft.table(element, period, "refill");
    let index = match draft.random.u32(..8) {
        0 => format!("{i} % {period}"),
        1 => format!("{i} % {}", key.length),
        2 => format!("{}++ & {}", draft.cursor(), period - 1),
        _ => format!("{i} & {}", period - 1),
    };
    let value = Value::new(format!("({} ^ {})", draft.first_input().to(Type::Int), key.get(&index)), Type::Int);
    draft.store(&value)
}

fn division(draft: &mut Draft) -> String {
    let dividend = draft.expression(Type::Int);
    let value = Value::new(draft.division(Type::Int, &dividend.text), Type::Int);
    draft.store(&value)
}

fn compress(draft: &mut Draft) -> String {
    let (value, output) = match draft.random.u32(..3) {
        0 => (Value::new(&draft.index, Type::Int), draft.array(Type::Int, 1)),
        1 => (draft.first_input(), draft.output(1)),
        _ => (draft.any_expression(), draft.output(1)),
    };
    let n = draft.cursor();
    format!("if {} {}", draft.condition(), output.set(&format!("{n}++"), &value))
}

fn prefix_sum(draft: &mut Draft) -> String {
    let total = draft.accumulator("total");
    let step = format!("{total} {}= {};", draft.pick(&["+", "+", "+", "+", "-", "^"]), draft.addend(&total));
    let mut statements = [step, draft.store(&total)];
    if draft.percent(25) {
        statements.reverse();
    }
    statements.join("\n")
}

fn at_cursor(draft: &mut Draft) -> String {
    let (output, n) = (draft.output(1), draft.cursor());
    let value = if draft.percent(60) { draft.first_input() } else { draft.any_expression() };
    let store = output.set(&format!("{n}++"), &value);
    if draft.percent(70) { format!("if ({}) break;\n{store}", draft.rare_condition()) } else { store }
}

fn encoder(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Quiet);
    let (output, n, c) = (draft.sequence(Type::Byte, 3, Use::Write), draft.cursor(), draft.name("c"));
    let put = |byte: String| output.set(&format!("{n}++"), &Value::new(format!("({byte})"), Type::Int));
    format!(
        "int {c} = {first} & 0xffff;
         if ({c} < 0x80) {{\n{plain}\n}} else if ({c} < 0x800) {{\n{high}\n{low}\n}} else {{\n{low}\n{high}\n{last}\n}}",
        first = draft.first_input().to(Type::Int),
        plain = put(c.clone()),
        high = put(format!("0xc0 | {c} >> 6")),
        low = put(format!("0x80 | {c} & 0x3f")),
        last = if draft.percent(50) { format!("t.event({n});") } else { put(format!("{c} >> 12")) },
    )
}

fn by_switch(draft: &mut Draft) -> String {
    let [a, b, c] = draft.pick(&[["'A'", "'C'", "'G'"], ["0", "1", "2"], ["-128", "' '", "255"]]);
    let selector = draft.element().to(Type::Int);
    let (first, other) = (draft.constant(Type::Int), draft.expression(Type::Int));
    let value =
        format!("(switch ((int) {selector}) {{ case {a} -> {first}; case {b}, {c} -> 84; default -> {other}; }})");
    draft.store(&Value::new(value, Type::Int))
}

fn scatter(draft: &mut Draft) -> String {
    draft.hard("hard: store at a computed index");
    if draft.percent(60) {
        let index = format!("{} & 0xff", draft.element().to(Type::Int));
        return format!("{}++;", draft.table(Type::Int, 256, "refill").get(&index));
    }
    let output = draft.output(1);
    output.set(&format!("{} - 1 - {}", output.length, draft.index), &draft.any_expression())
}

/// The cursors are fields of the buffers.
fn at_position(draft: &mut Draft) -> String {
    let mut buffer =
        |written| draft.invariant("java.nio.ByteBuffer", "buffer", &format!("t.buffer(byte[].class, 1, 1, {written})"));
    let (input, output) = (buffer(false), buffer(true));
    let put = format!("{output}.put((byte) ({input}.get() ^ {}));", draft.expression(Type::Int));
    match draft.random.u32(..4) {
        0 => format!("if ({}) break;\n{put}", draft.rare_condition()),
        1 => format!("if (!{input}.hasRemaining() || {output}.remaining() < 9) break;\n{put}"),
        2 => format!("if ({output}.position() == {output}.capacity() - 60) break;\n{put}"),
        _ => put,
    }
}

/// The order of the two stores matters, and so does the load between them.
fn twice(draft: &mut Draft) -> String {
    let element = draft.related_type();
    let (output, first, second) = (draft.array(element, 1), draft.nearby_index(), draft.nearby_index());
    let stored = output.get(&first).number();
    let next = Value::new(format!("({stored} + 1)"), element.promoted());
    format!("{}\n{}", output.set(&first, &draft.any_expression()), output.set(&second, &next))
}
