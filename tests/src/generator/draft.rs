//! The class of one loop while it is being written: its arguments, variables and helpers.

use std::collections::BTreeSet;
use std::fmt::Display;

use fastrand::Rng;

use super::GeneratedLoop;
use super::expression::Leaves;
use super::sequence::Sequence;
use super::types::{Type, Value};

/// One kind of statement.
#[derive(Clone, Copy)]
pub struct Kind {
    pub weight: u32,
    pub name: &'static str,
    pub write: fn(&mut Draft) -> String,
}

pub const fn kind(weight: u32, name: &'static str, write: fn(&mut Draft) -> String) -> Kind {
    Kind { weight, name, write }
}

/// The data under which a loop's exits are rare, from the loosest to the strictest. See `harness.Pattern`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calm {
    Wild,
    Keyless,
    Quiet,
    Same,
    Sorted,
}

#[derive(Clone, Copy, PartialEq)]
enum Host {
    StaticMethod,
    InstanceMethod,
    Constructor,
}

pub struct Draft {
    pub random: Rng,
    pub class: String,
    /// The name of the index variable or field.
    pub index: String,
    /// How far to each side of the index the loop may read.
    pub reach: i32,
    /// Whether the bounds are arguments, which leaves room for offsets.
    pub ranged: bool,
    pub offsets: usize,
    pub allows_continue: bool,
    /// False once the loop uses `Unsafe` without a bounds check, so that it must get valid arguments.
    pub checked: bool,
    /// The sequences that are read at the index when an iteration starts, and the locals that hold what was read.
    pub inputs: Vec<(Sequence, Value)>,
    pub leaves: Leaves,
    pub should_compile: bool,
    host: Host,
    uses_fields: bool,
    has_fields: bool,
    calm: Calm,
    features: BTreeSet<&'static str>,
    names: u32,
    members: Vec<String>,
    parameters: Vec<String>,
    arguments: Vec<String>,
    prologue: Vec<String>,
    results: Vec<String>,
    /// The `int` parameters that the loop changes.
    changed_parameters: Vec<String>,
}

impl Draft {
    pub fn new(class: String, mut random: Rng) -> Self {
        let host = match random.u8(..10) {
            0 => Host::Constructor,
            1..=3 => Host::InstanceMethod,
            _ => Host::StaticMethod,
        };
        Self {
            uses_fields: random.u8(..10) < if host == Host::StaticMethod { 1 } else { 6 },
            features: (host == Host::Constructor).then_some("host: constructor").into_iter().collect(),
            random,
            class,
            host,
            index: "i".into(),
            reach: 0,
            ranged: false,
            offsets: 0,
            allows_continue: false,
            checked: true,
            inputs: Vec::new(),
            leaves: Leaves::Elements,
            has_fields: false,
            calm: Calm::Wild,
            should_compile: true,
            names: 0,
            members: Vec::new(),
            parameters: vec!["Trial t".into()],
            arguments: vec!["t".into()],
            prologue: Vec::new(),
            results: Vec::new(),
            changed_parameters: Vec::new(),
        }
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.random.u32(..100) < chance
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.u32(..choices.len() as u32) as usize].clone()
    }

    pub fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let tickets: Vec<T> = choices.iter().flat_map(|&(weight, choice)| vec![choice; weight as usize]).collect();
        self.pick(&tickets)
    }

    pub fn write_one_of(&mut self, kinds: &[Kind]) -> String {
        let kind = self.weighted(&kinds.iter().map(|kind| (kind.weight, kind)).collect::<Vec<_>>());
        self.feature(kind.name);
        (kind.write)(self)
    }

    pub fn feature(&mut self, name: &'static str) {
        self.features.insert(name);
    }

    /// Records a construct that the compiler may reject. The results must be the same either way.
    pub fn hard(&mut self, name: &'static str) {
        self.feature(name);
        self.should_compile = false;
    }

    pub fn calm_when(&mut self, calm: Calm) {
        self.calm = self.calm.max(calm);
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn member(&mut self, declaration: String) {
        if !self.members.contains(&declaration) {
            self.members.push(declaration);
        }
    }

    pub fn before_loop(&mut self, statement: String) {
        self.prologue.push(statement);
    }

    /// Declares a parameter of the loop's method. `argument` is evaluated in each trial.
    pub fn parameter(&mut self, ty: impl Display, stem: &str, argument: &str) -> String {
        let name = self.name(stem);
        self.parameters.push(format!("{ty} {name}"));
        self.arguments.push(argument.into());
        name
    }

    /// A value that the loop only reads: a parameter, or a field that is set from one.
    pub fn invariant(&mut self, ty: impl Display, stem: &str, argument: &str) -> String {
        let name = self.parameter(&ty, stem, argument);
        if self.wants_field() { self.field(ty, &name, &name) } else { name }
    }

    /// A local, a parameter or a field that the loop changes, and whose last value is compared.
    pub fn variable(&mut self, ty: Type, stem: &str, initial: &str) -> String {
        let argument = if initial.starts_with("from") { "t.range.from" } else { initial };
        if ty == Type::Int && matches!(argument, "0" | "t.range.from") && self.percent(25) {
            self.feature("variable: parameter");
            let name = self.parameter(ty, stem, argument);
            self.changed_parameters.push(name.clone());
            self.results.push(name.clone());
            return name;
        }
        let name = self.name(stem);
        if self.wants_field() {
            self.feature("variable: field");
            return self.field(ty, &name, initial);
        }
        self.before_loop(format!("{ty} {name} = {initial};"));
        self.results.push(name.clone());
        name
    }

    fn wants_field(&mut self) -> bool {
        self.uses_fields && self.percent(60)
    }

    /// The object that holds the fields.
    pub fn holder(&self) -> &'static str {
        if self.host == Host::StaticMethod { "self" } else { "this" }
    }

    pub fn field(&mut self, ty: impl Display, name: &str, initial: &str) -> String {
        self.has_fields = true;
        self.member(format!("private {ty} {name};"));
        let place = format!("{}.{name}", self.holder());
        self.before_loop(format!("{place} = {initial};"));
        place
    }

    pub fn finish(mut self, code: &str) -> GeneratedLoop {
        let class = self.class.clone();
        if self.has_fields && self.host == Host::StaticMethod {
            self.parameters.push(format!("{class} self"));
            self.arguments.push(format!("new {class}()"));
        }
        if self.has_fields {
            self.prologue.insert(0, format!("t.watch({});", self.holder()));
        }
        if self.host == Host::Constructor {
            self.member(format!("{class}() {{}}"));
        }
        let (head, call) = match self.host {
            Host::StaticMethod => ("static void loop".into(), "loop".into()),
            Host::InstanceMethod => ("void loop".into(), format!("new {class}().loop")),
            Host::Constructor => (class.clone(), format!("new {class}")),
        };
        let kind = match (self.ranged, self.offsets) {
            (false, _) => "WHOLE_ARRAY",
            (true, 0) => "ARGUMENTS",
            (true, _) => "ARGUMENTS_AND_OFFSETS",
        };
        let calm = format!("{:?}", self.calm).to_uppercase();
        let body = self.body(code);
        let source = format!(
            "import harness.*;\n\n\
             public final class {class} {{\n\
             public static final long SEED = {seed}L;\n\
             {members}\n\
             {head}({parameters}) {{\n{body}\n}}\n\n\
             public static void run(Trial t) {{\n\
             t.begin(Pattern.{calm}, Range.Kind.{kind}, {reach}, {checked});\n\
             {call}({arguments});\n\
             }}\n}}\n",
            seed = self.random.i64(..),
            members = self.members.iter().map(|member| format!("{member}\n")).collect::<String>(),
            parameters = self.parameters.join(", "),
            arguments = self.arguments.join(", "),
            reach = self.reach,
            checked = self.checked,
        );
        GeneratedLoop {
            class,
            source: indent(&source),
            features: self.features,
            should_compile: self.should_compile,
            reason_starts: "",
        }
    }

    fn body(&mut self, code: &str) -> String {
        let code = if self.percent(3) { &format!("synchronized (t) {{\n{code}\n}}") } else { code };
        let mut lines = self.prologue.clone();
        let report: String = self.results.iter().map(|result| format!(".put({result})")).collect();
        if report.is_empty() {
            lines.push(code.into());
        } else if self.percent(25) {
            // The handler sees the variables as they were when an iteration threw.
            lines.push(format!("try {{\n{code}\n}} finally {{\nt{report};\n}}"));
        } else {
            lines.push(format!("{code}\nt{report};"));
        }
        if let Some(parameter) = self.changed_parameters.first() {
            // Without a table of variables, how the exception's message names the index depends on the stores to it.
            lines.push(format!("t.put(Trial.NULL_ROWS[{parameter}].length);"));
        }
        lines.join("\n")
    }
}

fn indent(source: &str) -> String {
    let mut depth = 0;
    let mut text = String::new();
    for line in source.lines().map(str::trim) {
        depth -= usize::from(line.starts_with('}'));
        text += format!("{}{line}", "    ".repeat(depth)).trim_end();
        text.push('\n');
        depth += usize::from(line.ends_with('{'));
    }
    text
}
