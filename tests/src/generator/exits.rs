//! Statements that end the loop early, or take a rare branch. Each says under which data it is rare.

use super::draft::{Calm, Draft, Kind, kind};
use super::types::{Type, Value};

pub const KINDS: &[Kind] = &[
    kind(14, "exit: on a value", on_value),
    kind(3, "exit: mismatch", mismatch),
    kind(2, "exit: unsorted", unsorted),
    kind(4, "exit: by table", by_table),
    kind(2, "exit: by switch", by_switch),
    kind(1, "exit: in a helper that throws", in_helper),
    kind(1, "exit: on a running sum", on_running_sum),
    kind(2, "rare branch: call", rare_call),
    kind(1, "rare branch: continue", rare_continue),
    kind(1, "rare branch: changes an invariant", rare_change),
    kind(1, "rare branch: swaps arrays", rare_swap),
    kind(1, "rare branch: catches an exception", rare_catch),
];

impl Draft {
    /// A condition that is false for nearly every element of the loop's calm data.
    pub fn rare_condition(&mut self) -> String {
        let element = self.element();
        if element.ty == Type::Boolean {
            self.calm_when(Calm::Quiet);
            return element.text;
        }
        let choice = self.random.u32(..12);
        self.calm_when(if choice < 5 { Calm::Keyless } else { Calm::Quiet });
        match choice {
            0..4 => {
                // A key that is wider than the elements must not be cut down to their width.
                let ty = self.pick(&[element.ty, element.ty, element.ty.promoted()]);
                format!("{element} == {}", self.invariant(ty, "key", &format!("({ty}) t.key()")))
            }
            4 => {
                let ty = self.integer_type();
                let key = self.invariant(ty, "key", &format!("({ty}) t.key()"));
                format!("{} == {key} + 77 && {}", self.expression(ty), self.condition())
            }
            5 => format!("{element} == '\"' || {element} == '\\\\' || {element} < 0x20"),
            6 => format!("{element} {}", self.pick(&["< 0", "<= ' '", "> 126", ">= 0x80", "== 0", "== '\\n'"])),
            7 => format!("!({element} >= '#' && {element} <= '~')"),
            8 if element.ty.is_real() => format!("{element} != {element}"),
            8 => format!("({element} & {}) != 0", self.pick(&["0x80", "~0x7f", "0xff00"])),
            9 => format!("{} && {element} < 32", self.condition()),
            10 => format!("{element} < 32 || {} > 126", self.element().number()),
            _ => {
                self.feature("call: static helper");
                let (ty, name) = (element.ty, self.name("isOdd"));
                self.member(format!("static boolean {name}({ty} v) {{ return v < ' ' || v > '~'; }}"));
                format!("{name}({element})")
            }
        }
    }

    fn leave(&mut self) -> String {
        match self.random.u32(..10) {
            0..5 => "break;".into(),
            5..9 => format!("{{ t.put({}); return; }}", self.index),
            _ => format!("throw new IllegalStateException(\"at \" + {});", self.index),
        }
    }

    fn leave_if(&mut self, condition: &str) -> String {
        format!("if ({condition}) {}", self.leave())
    }
}

fn on_value(draft: &mut Draft) -> String {
    let condition = draft.rare_condition();
    draft.leave_if(&condition)
}

fn mismatch(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Same);
    let x = draft.first_input();
    let other =
        if draft.percent(70) { draft.new_input(x.ty) } else { draft.inputs[0].0.clone().get(&draft.nearby_index()) };
    draft.leave_if(&format!("{x} != {other}"))
}

fn unsorted(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Sorted);
    let (sequence, x) = draft.inputs[0].clone();
    if draft.reach > 0 {
        let before = sequence.get(&format!("{} - 1", draft.index));
        return draft.leave_if(&format!("{} > {}", before.number(), x.number()));
    }
    let previous = draft.variable(x.ty.promoted(), "previous", "0");
    format!("{}\n{previous} = {};", draft.leave_if(&format!("{previous} > {}", x.number())), x.number())
}

fn by_table(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Quiet);
    let c = draft.element().to(Type::Int);
    let (length, guard, index) = match draft.random.u32(..6) {
        0..3 => (256, String::new(), format!("{c} & 0xff")),
        3..5 => (128, format!("{c} > 127 || "), c),
        _ => (draft.pick(&[127, 256, 65_536]), String::new(), c),
    };
    let element = draft.pick(&[Type::Int, Type::Int, Type::Byte, Type::Boolean, Type::Char]);
    let entry = draft.table(element, length, "mark").get(&index);
    let test = if element == Type::Boolean { "" } else { " != 0" };
    draft.leave_if(&format!("{guard}{entry}{test}"))
}

fn by_switch(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Quiet);
    // Close labels make a tableswitch, and far ones a lookupswitch.
    let labels = draft.pick(&["0, 1, 2", "'\\n', '\"', '\\\\'", "-1, 127, 128, 0x141"]);
    let c = draft.element().to(Type::Int);
    format!("switch ((int) {c}) {{\ncase {labels}: t.put({}); return;\ndefault:\n}}", draft.index)
}

fn in_helper(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Quiet);
    let element = draft.element();
    let (ty, name) = (element.ty.promoted(), draft.name("require"));
    draft.member(format!(
        "static void {name}({ty} v) {{ if (v < 0 || v > 127) throw new IllegalArgumentException(\"bad \" + v); }}"
    ));
    format!("{name}({});", element.number())
}

fn on_running_sum(draft: &mut Draft) -> String {
    draft.hard("hard: exit depends on a carried value");
    draft.calm_when(Calm::Quiet);
    let sum = draft.variable(Type::Int, "sum", "0");
    let addend = draft.element().to(Type::Int);
    format!("{sum} += {addend};\n{}", draft.leave_if(&format!("{sum} > 60000")))
}

fn rare_call(draft: &mut Draft) -> String {
    format!("if ({}) t.event({});", draft.rare_condition(), Value::new(&draft.index, Type::Int).to(Type::Long))
}

fn rare_continue(draft: &mut Draft) -> String {
    let skipped = draft.variable(Type::Int, "skipped", "0");
    let jump = if draft.allows_continue { " continue;" } else { "" };
    format!("if ({}) {{ {skipped}++;{jump} }}", draft.rare_condition())
}

/// The plain path only reads the variable, so a stub may treat it as invariant for one call and no longer.
fn rare_change(draft: &mut Draft) -> String {
    let (bias, sum) = (draft.variable(Type::Int, "bias", "1"), draft.accumulator("sum"));
    let (condition, element) = (draft.rare_condition(), draft.element().to(Type::Int));
    format!("if ({condition}) {{ t.event({bias}); {bias} *= 3; }}\n{sum} += {element} ^ {bias};")
}

/// As a parser does when its output buffer is full.
fn rare_swap(draft: &mut Draft) -> String {
    let x = draft.first_input();
    let (output, spare) = (draft.array(x.ty, 1), draft.array(x.ty, 1));
    let [used, unused] = [&output, &spare].map(|sequence| sequence.array.as_ref().expect("a bare array"));
    let (condition, held) = (draft.rare_condition(), draft.name("held"));
    let swap = format!("{}[] {held} = {used}; {used} = {unused}; {unused} = {held};", x.ty);
    format!("if ({condition}) {{ {swap} }}\n{}", output.set(&draft.index, &x))
}

fn rare_catch(draft: &mut Draft) -> String {
    draft.calm_when(Calm::Quiet);
    let (sum, index) = (draft.accumulator("sum"), draft.element().to(Type::Int));
    let entry = draft.table(Type::Int, 128, "refill").get(&index);
    let caught = draft.variable(Type::Int, "caught", "0");
    format!("try {{\n{sum}++;\n{sum} += {entry};\n}} catch (ArrayIndexOutOfBoundsException e) {{\n{caught}++;\n}}")
}
