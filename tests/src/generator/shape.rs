//! The loop statement itself: its direction, its bounds, and where its index moves.

use super::draft::Draft;
use super::sequence::Use;
use super::types::{Type, Value};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    For,
    Backward,
    ForEach,
    While,
    DoWhile,
    CountDown,
    PostDecrement,
    Strided,
    Chunked,
    Unbounded,
}

pub struct Outline {
    form: Form,
    from: String,
    to: String,
    /// Whether the `for` statement declares the index, so that it is dead after the loop.
    owns_index: bool,
}

impl Outline {
    /// Also makes the first input. Every iteration reads it, so bad bounds end in an exception, never in a long wait.
    pub fn draw(draft: &mut Draft) -> Self {
        use Form::*;
        let (form, feature) = draft.weighted(&[
            (36, (For, "shape: for")),
            (12, (Backward, "shape: backward")),
            (12, (ForEach, "shape: for-each")),
            (14, (While, "shape: while")),
            (6, (DoWhile, "shape: do-while")),
            (7, (CountDown, "shape: count-down")),
            (4, (PostDecrement, "shape: i-- > from")),
            (3, (Strided, "shape: strided")),
            (4, (Chunked, "shape: nested in chunks")),
            (2, (Unbounded, "shape: no bound")),
        ]);
        draft.feature(feature);
        draft.ranged = form != ForEach && draft.percent(60);
        draft.reach = if form == ForEach { 0 } else { draft.weighted(&[(6, 0), (3, 1), (1, 3)]) };
        draft.allows_continue = matches!(form, For | Backward | PostDecrement | Strided | Chunked | Unbounded);

        let element = draft.element_type();
        let first = if form == ForEach || form == Unbounded {
            draft.array(element, 1)
        } else {
            draft.sequence(element, 1, Use::Read)
        };
        let (from, to) = match (draft.ranged, draft.reach) {
            (true, _) => (draft.invariant("int", "from", "t.range.from"), draft.invariant("int", "to", "t.range.to")),
            (false, 0) => ("0".into(), first.length.clone()),
            (false, reach) => (reach.to_string(), format!("{} - {reach}", first.length)),
        };
        draft.inputs.push((first, Value::new("x", element)));

        let owns_index = draft.allows_continue && draft.percent(60);
        if !owns_index {
            let start = if draft.allows_continue { "0" } else { &from };
            draft.index = draft.variable(Type::Int, "i", start);
        }
        Self { form, from, to, owns_index }
    }

    pub fn around(&self, draft: &mut Draft, statements: &str) -> String {
        let Self { from, to, .. } = self;
        let i = draft.index.clone();
        let start = if self.owns_index { format!("int {i}") } else { i.clone() };
        let reads: Vec<String> = draft
            .inputs
            .iter()
            .map(|(sequence, local)| format!("{} {local} = {};\n", local.ty, sequence.get(&i)))
            .collect();
        let body = reads.concat() + statements;
        match self.form {
            Form::For => {
                let mut tests = vec![format!("{i} < {to}"), format!("{to} > {i}"), format!("{i} <= {to} - 1")];
                tests.extend([tests[0].clone(), format!("{i} != {to}")]);
                format!("for ({start} = {from}; {}; {i}++) {{\n{body}\n}}", draft.pick(&tests))
            }
            Form::Backward => format!("for ({start} = {to} - 1; {i} >= {from}; {i}--) {{\n{body}\n}}"),
            Form::PostDecrement => format!("for ({start} = {to}; {i}-- > {from}; ) {{\n{body}\n}}"),
            Form::While => format!("while ({i} < {to}) {{\n{body}\n{i}++;\n}}"),
            Form::DoWhile => format!("if ({i} < {to}) do {{\n{body}\n}} while (++{i} < {to});"),
            Form::ForEach => {
                let (first, x) = &draft.inputs[0];
                let array = first.array.as_ref().expect("a for-each loop is given an array");
                format!("for ({} {x} : {array}) {{\n{}{statements}\n{i}++;\n}}", x.ty, reads[1..].concat())
            }
            Form::CountDown => {
                let left = draft.variable(Type::Int, "left", &format!("{to} - {from}"));
                format!("while ({left}-- > 0) {{\n{body}\n{i}++;\n}}")
            }
            Form::Strided => {
                let step = draft.pick(&[2, 2, 3, 4]);
                if step == 3 {
                    draft.hard("hard: stride 3");
                }
                format!("for ({start} = {from}; {i} < {to}; {i} += {step}) {{\n{body}\n}}")
            }
            Form::Chunked => format!(
                "for (long chunk = {from}; chunk < {to}; chunk += {size}) {{
                     int end = (int) Math.min(chunk + {size}, {to});
                     for ({start} = (int) chunk; {i} < end; {i}++) {{\n{body}\n}}
                 }}",
                size = draft.pick(&[100, 512, 3800]),
            ),
            // Only the first input's end stops this loop, and that is past the end of what `Unsafe` may read.
            Form::Unbounded if !draft.checked => format!("for ({start} = {from}; {i} < {to}; {i}++) {{\n{body}\n}}"),
            // The `if` keeps javac from calling the statements after the loop unreachable.
            Form::Unbounded => format!("if (t != null) for ({start} = {from}; ; {i}++) {{\n{body}\n}}"),
        }
    }
}
