//! Statements that carry a value from one iteration to the next.

use super::draft::{Draft, Kind, kind};
use super::types::{Type, Value};

pub const KINDS: &[Kind] = &[
    kind(10, "reduce: sum", sum),
    kind(7, "reduce: count", count),
    kind(5, "reduce: over two inputs", over_two_inputs),
    kind(8, "reduce: min or max", extreme),
    kind(6, "reduce: arg-min or arg-max", position_of_extreme),
    kind(5, "reduce: and, or, xor", bitwise),
    kind(2, "reduce: flag", flag),
    kind(6, "reduce: polynomial", polynomial),
    kind(4, "reduce: Adler", adler),
    kind(3, "reduce: with a remainder", with_remainder),
    kind(3, "reduce: previous element", previous_element),
    kind(3, "reduce: last assignment", last_assignment),
    kind(2, "reduce: switch", by_switch),
    kind(2, "reduce: field of an object that may be aliased", aliased_field),
    kind(3, "reduce: in order only", in_order_only),
];

impl Draft {
    /// An integer variable, now and then a narrow one. Compound assignments to it need no cast.
    pub fn accumulator(&mut self, stem: &str) -> Value {
        let ty = if self.percent(12) {
            self.feature("variable: narrow");
            self.pick(&[Type::Byte, Type::Short, Type::Char])
        } else {
            self.integer_type()
        };
        self.started_variable(ty, stem)
    }

    fn started_variable(&mut self, ty: Type, stem: &str) -> Value {
        let initial = self.fixed(ty);
        Value::new(self.variable(ty, stem, &initial), ty)
    }

    /// An integer expression that is no wider than `total`.
    pub fn addend(&mut self, total: &Value) -> Value {
        let ty = if self.percent(50) && self.first_input().ty != Type::Long { Type::Int } else { total.ty.promoted() };
        self.expression(ty)
    }

    fn sometimes_if(&mut self, statement: String) -> String {
        if self.percent(30) { format!("if {} {statement}", self.condition()) } else { statement }
    }
}

fn sum(draft: &mut Draft) -> String {
    let sum = draft.accumulator("sum");
    let update = format!("{sum} {}= {};", draft.pick(&["+", "+", "+", "-"]), draft.addend(&sum));
    if draft.percent(15) {
        return format!("if {} {update}\nelse {sum} -= {};", draft.condition(), draft.addend(&sum));
    }
    draft.sometimes_if(update)
}

fn count(draft: &mut Draft) -> String {
    let count = draft.accumulator("count");
    let condition = if draft.percent(30) { format!("({})", draft.rare_condition()) } else { draft.condition() };
    match draft.random.u32(..6) {
        0 => format!("{count} += {condition} ? 1 : 0;"),
        1 => format!("if {condition} {count} += {};", draft.fixed(Type::Int)),
        2 => format!("if {condition} {count}--;"),
        _ => format!("if {condition} {count}++;"),
    }
}

/// The shapes that have instructions of their own, with every mix of signed and unsigned operands.
fn over_two_inputs(draft: &mut Draft) -> String {
    let first = draft.first_input();
    let second = draft.new_input(first.ty);
    let ty = if first.ty == Type::Long { Type::Long } else { Type::Int };
    let [x, y] = [first, second].map(|input| match input.ty {
        Type::Byte if draft.percent(50) => format!("({input} & 0xff)"),
        Type::Short if draft.percent(20) => format!("({input} & 0xffff)"),
        _ => input.to(ty),
    });
    let term = draft.pick(&[
        format!("Math.abs({x} - {y})"),
        format!("{x} > {y} ? {x} - {y} : {y} - {x}"),
        format!("{x} * {y}"),
        format!("(long) {x} * {y}"),
        format!("({x} - {y}) * ({x} - {y})"),
        format!("{}.bitCount({x} ^ {y})", ty.box_class()),
    ]);
    format!("{} += {term};", draft.accumulator("sum"))
}

fn extreme(draft: &mut Draft) -> String {
    let value = draft.any_expression();
    let best = draft.started_variable(value.ty, "best");
    let order = draft.pick(&["<", ">", "<=", ">="]);
    match draft.random.u32(..5) {
        0 | 1 => {
            let update = format!("{best} = Math.{}({best}, {value});", draft.pick(&["min", "max"]));
            draft.sometimes_if(update)
        }
        2 => format!("{best} = {best} {order} {value} ? {best} : {value};"),
        _ => format!("if ({value} {order} {best}) {best} = {value};"),
    }
}

fn position_of_extreme(draft: &mut Draft) -> String {
    let (i, order) = (draft.index.clone(), draft.pick(&["<", ">", ">", "<=", ">="]));
    if draft.checked && draft.percent(8) {
        draft.hard("hard: reads at a carried index");
        let (sequence, x) = draft.inputs[0].clone();
        let place = draft.variable(Type::Int, "place", "0");
        return format!("if ({} {order} {}) {place} = {i};", x.number(), sequence.get(&place).number());
    }
    let value = draft.any_expression();
    let (best, place) = (draft.started_variable(value.ty, "best"), draft.variable(Type::Int, "place", "-1"));
    format!("if ({value} {order} {best}) {{ {best} = {value}; {place} = {i}; }}")
}

fn bitwise(draft: &mut Draft) -> String {
    let bits = draft.accumulator("bits");
    let update = format!("{bits} {}= {};", draft.pick(&["&", "|", "^"]), draft.addend(&bits));
    draft.sometimes_if(update)
}

fn flag(draft: &mut Draft) -> String {
    let (flag, condition) = (draft.started_variable(Type::Boolean, "flag"), draft.rare_condition());
    draft.pick(&[
        format!("{flag} |= {condition};"),
        format!("{flag} &= !({condition});"),
        format!("{flag} ^= {condition};"),
        format!("if ({condition}) {flag} = true;"),
    ])
}

fn polynomial(draft: &mut Draft) -> String {
    let hash = draft.accumulator("hash");
    let (term, wide) = (draft.addend(&hash), hash.ty.promoted());
    let next = match draft.random.u32(..8) {
        0 => format!("(({hash} << 5) {} {hash} + {term})", draft.pick(&["+", "-"])),
        1 => format!("(({hash} + {term}) * {})", draft.constant(wide)),
        2 => format!("({hash} * {} - {term})", draft.fixed(wide)),
        _ => format!("({} * {hash} + {term})", draft.pick(&["31", "31", "37", "2", "256", "-3", "1000003"])),
    };
    format!("{hash} = {};", Value::new(next, wide).to(hash.ty))
}

fn adler(draft: &mut Draft) -> String {
    let low = draft.accumulator("low");
    let high = draft.started_variable(low.ty, "high");
    let mut updates = [format!("{low} += {};", draft.addend(&low)), format!("{high} += {low};")];
    if draft.percent(25) {
        updates.reverse();
    }
    updates.join("\n")
}

fn with_remainder(draft: &mut Draft) -> String {
    let (ty, modulus) = (draft.integer_type(), draft.pick(&["65521", "255", "1000003", "1073741823"]));
    let (low, mask) = (draft.variable(ty, "low", "1"), draft.pick(&["0xff", "0xff", "1", "0xffff", "0x3fffffff"]));
    let update = format!("{low} = ({low} + ({} & {mask})) % {modulus};", draft.element().to(Type::Int));
    if draft.percent(50) {
        return update;
    }
    let high = draft.variable(ty, "high", "0");
    format!("{update}\n{high} = ({high} + {low}) % {modulus};")
}

fn previous_element(draft: &mut Draft) -> String {
    let value = draft.any_expression();
    let (previous, changes) = (draft.started_variable(value.ty, "previous"), draft.accumulator("changes"));
    format!("if ({value} {} {previous}) {changes}++;\n{previous} = {value};", draft.pick(&["!=", "<", ">="]))
}

fn last_assignment(draft: &mut Draft) -> String {
    let value = if draft.percent(50) { Value::new(&draft.index, Type::Int) } else { draft.any_expression() };
    let last = draft.started_variable(value.ty, "last");
    match draft.random.u32(..3) {
        0 => format!("{last} = {value};"),
        1 => format!("if ({}) {last} = {value};", draft.rare_condition()),
        _ => format!("if {} {last} = {value};", draft.condition()),
    }
}

fn by_switch(draft: &mut Draft) -> String {
    let (depth, others) = (draft.accumulator("depth"), draft.accumulator("others"));
    let [up, also_up, down] = draft.pick(&[["'['", "'{'", "']'"], ["1", "2", "3"], ["-1", "'a'", "0"]]);
    format!(
        "switch ((int) {}) {{
             case {up}: case {also_up}: {depth}++; {}
             case {down}: {depth} -= 3; break;
             default: {others}++;
         }}",
        draft.element().to(Type::Int),
        draft.pick(&["break;", ""]),
    )
}

/// A field of `other` can be hoisted, or kept in a register, only while `other` is not the holder itself.
fn aliased_field(draft: &mut Draft) -> String {
    let (name, other, class) = (draft.name("total"), draft.name("other"), draft.class.clone());
    let own = draft.field(Type::Int, &name, "3");
    draft.before_loop(format!("{class} {other} = t.aliasing() ? {} : t.watch(new {class}());", draft.holder()));
    let value = draft.expression(Type::Int);
    draft.pick(&[
        format!("{own} += {value} ^ {other}.{name};"),
        format!("if ({value} > {other}.{name}) {own}++;"),
        format!("{own} += {value};\n{other}.{name} ^= {value};"),
    ])
}

/// Recurrences that look like the ones above, and give another result when they are reordered.
fn in_order_only(draft: &mut Draft) -> String {
    draft.hard("hard: ordered recurrence");
    if draft.percent(30) {
        let ty = draft.pick(&[Type::Float, Type::Double]);
        return format!("{} {}= {};", draft.started_variable(ty, "sum"), draft.pick(&["+", "*"]), draft.expression(ty));
    }
    let (h, value, condition) =
        (draft.started_variable(Type::Int, "h"), draft.expression(Type::Int), draft.condition());
    draft.pick(&[
        format!("{h} = ({h} ^ {value}) * 0x01000193;"),
        format!("{h} = ({h} >>> 1) + {value};"),
        format!("{h} = ({h} + {value}) % 65521;"),
        format!("{h} = {value} - {h};"),
        format!("{h} *= {value} | 1;"),
        format!("{h} = Math.max(0, {h} + {value});"),
        format!("{h} = {condition} ? {h} + 1 : 0;"),
        format!("if {condition} {h} = 31 * {h} + {value};"),
        format!("if {condition} {h} += {value};\nelse {h} ^= 1;"),
        format!("if ({value} > {h}) {h} = {value} - 1;"),
        format!("if ({h} < 1000) {h} += {value};"),
    ])
}
