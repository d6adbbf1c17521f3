//! The tables of `inlining` and `loops`.

use hotstub_experiments::shell_words;
use hotstub_report::experiment::{Call, CompiledLoops, Fate, MethodLoops, SourceLoop};

use super::Style::{Code, Number, Prose, Verdict};
use super::{Column, Row, Table, Tone, column, counted, or_blank, parameters};

/// `Class.method` without the package.
fn short(name: &str) -> &str {
    name.rmatch_indices('.').nth(1).map_or(name, |(dot, _)| &name[dot + 1..])
}

pub fn calls(calls: &[Call]) -> Table {
    const COLUMNS: &[Column] = &[
        column("Caller", Code),
        column("Callee", Code),
        column("Calls", Number),
        column("Bytes", Number),
        column("Inlined", Verdict),
        column("Why", Prose),
    ];
    Table { title: "Calls", columns: COLUMNS.into(), rows: calls.iter().map(call).collect() }
}

fn call(call: &Call) -> Row {
    let mut why = call.reason.clone();
    if !call.receivers.is_empty() {
        let simple = |class: &str| class.rsplit('.').next().unwrap_or(class).to_owned();
        let shares: Vec<_> = call.receivers.iter().map(|it| format!("{} {}%", simple(&it.class), it.percent)).collect();
        why += &format!(": {}", shares.join(", "));
        why += &or_blank(call.limit.map(|limit| format!("; one would need {limit}%")));
    } else {
        why += &or_blank(call.limit.map(|limit| format!("; the limit is {limit}")));
    }
    if call.compiled_in != call.caller {
        why += &format!(" (in {})", short(&call.compiled_in));
    }
    let verdict =
        format!("{}{}", if call.inlined { "yes" } else { "no" }, if call.compiler == "c1" { ", by C1" } else { "" });
    let place = call.line.map_or(format!("@{}", call.bci), |line| format!(":{line}"));
    let (caller, callee) = (format!("{}{place}", short(&call.caller)), short(&call.callee).to_owned());
    Row {
        cells: vec![caller, callee, or_blank(call.count), or_blank(call.size), verdict, why],
        tone: if call.inlined { Tone::Good } else { Tone::Notable },
        remarks: call.flag.iter().map(|flag| format!("try: {}", shell_words([flag]))).collect(),
        ..Row::default()
    }
}

pub fn loops(methods: &[MethodLoops]) -> Table {
    const COLUMNS: &[Column] =
        &[column("Method", Code), column("Loops", Verdict), column("In the compiled code", Prose)];
    let mut rows = Vec::new();
    for method in methods {
        let name = format!("{}{}", short(&method.method), parameters(&method.descriptor));
        if method.compilations.first().is_none_or(|first| first.inlined_in.is_some()) {
            let details = if method.fate == Fate::NotCompiled { "" } else { "C2 compiled it only inside its callers" };
            let cells = vec![name.clone(), method.fate.to_string(), details.into()];
            rows.push(Row { cells, tone: tone(method.fate), ..Row::default() });
        }
        for compiled in &method.compilations {
            rows.push(compilation(&name, compiled));
            rows.extend(compiled.source_loops.iter().filter(|_| compiled.source_loops.len() > 1).map(source_loop));
        }
    }
    Table { title: "Loops", columns: COLUMNS.into(), rows }
}

fn compilation(method: &str, compiled: &CompiledLoops) -> Row {
    let name = compiled.inlined_in.as_ref().map_or(method.into(), |caller| format!("  inlined in {}", short(caller)));
    let mut details = remains(compiled.fate, compiled.machine_loops);
    if !compiled.lines.is_empty() {
        let lines: Vec<_> = compiled.lines.iter().map(u32::to_string).collect();
        details += &format!(" from line {}", lines.join(", "));
    }
    details += &or_blank(compiled.vector_bits.map(|bits| format!(", with {bits}-bit vectors")));
    if compiled.osr {
        details += " (on-stack replacement)";
    }
    let is_mixed = compiled.source_loops.iter().any(|it| it.fate != compiled.fate);
    let cells = vec![name, if is_mixed { "each its own".into() } else { compiled.fate.to_string() }, details];
    Row { cells, tone: tone(compiled.fate), assembly: compiled.assembly.clone(), ..Row::default() }
}

fn source_loop(found: &SourceLoop) -> Row {
    let place = found.line.map_or(format!("    at bytecode {}", found.bci), |line| format!("    at line {line}"));
    let vectors = or_blank(found.vector_bits.map(|bits| format!(", with {bits}-bit vectors")));
    let cells = vec![place, found.fate.to_string(), remains(found.fate, found.machine_loops) + &vectors];
    Row { cells, tone: tone(found.fate), ..Row::default() }
}

fn remains(fate: Fate, machine_loops: usize) -> String {
    match (fate, machine_loops) {
        (Fate::Replaced, 0) => "a call of HotSpot's routine that fills arrays".into(),
        (Fate::CannotTell, 0) => "no loop was traced to it, but its work may remain".into(),
        (Fate::NotCompiled, 0) => "C2 left it out, since it had not been reached".into(),
        (_, 0) => "no loop".into(),
        (_, count) => counted(count, "loop"),
    }
}

fn tone(fate: Fate) -> Tone {
    match fate {
        Fate::Vectorised | Fate::Replaced => Tone::Good,
        Fate::Removed => Tone::Notable,
        Fate::Kept | Fate::CannotTell | Fate::NotCompiled => Tone::Plain,
    }
}
