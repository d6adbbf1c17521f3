//! `hotstub explain`: the agent's decisions about each loop, made without a JVM.

mod findings;
mod inspect;
mod selection;
mod text;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hotstub_compiler::Isa;
use hotstub_program::OfflineProgram;

use self::findings::Findings;
use self::inspect::Inspector;
use self::selection::Selection;
use crate::complain;
use crate::offline::{ClassFiles, read_neighbours, read_path};

#[derive(clap::Args)]
pub struct Arguments {
    /// A jar, a folder of classes or a class file
    path: PathBuf,
    /// Only this class or method; the package may be left out
    #[arg(value_name = "CLASS[.METHOD]")]
    only: Option<String>,
    /// More jars and folders that hold callees, separated by colons
    #[arg(long, value_name = "PATHS")]
    class_path: Vec<OsString>,
    /// Show each loop's IR after each stage
    #[arg(long)]
    ir: bool,
    /// Show each stub's assembly
    #[arg(long)]
    asm: bool,
    /// Show the memory effects of each method
    #[arg(long)]
    effects: bool,
    /// Show only how many loops there are for each status and reason
    #[arg(long, conflicts_with_all = ["ir", "asm", "effects"])]
    summary: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The instruction set [default: this CPU's best, or else avx2]
    #[arg(long, value_parser = isa_parser())]
    isa: Option<Isa>,
    /// The JDK to assume, for multi-release jars, the cost of a call and what C2 vectorises
    #[arg(long, value_name = "VERSION", default_value_t = 25, value_parser = clap::value_parser!(u32).range(17..=25))]
    jdk: u32,
    /// Also compile loops that would not pay, as the agent's `eager` option does
    #[arg(long)]
    eager: bool,
}

fn isa_parser() -> impl TypedValueParser<Value = Isa> {
    let names = PossibleValuesParser::new([Isa::Avx2.name(), Isa::Avx512.name()]);
    names.map(|name| if name == Isa::Avx512.name() { Isa::Avx512 } else { Isa::Avx2 })
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let ClassFiles { mut classes, mut failures } = read_path(&arguments.path, arguments.jdk)?;
    if classes.is_empty() {
        let nothing = || anyhow::anyhow!("{}: no class files", arguments.path.display());
        return Err(failures.into_iter().next().unwrap_or_else(nothing));
    }
    let selection = Selection::new(arguments.only.as_deref(), classes.keys())
        .with_context(|| arguments.path.display().to_string())?;
    for (name, bytes) in callee_sources(arguments)?.into_iter().flat_map(|others| others.classes) {
        classes.entry(name).or_insert(bytes);
    }

    let program = OfflineProgram::new(classes);
    let mut inspector = Inspector::new(&program, arguments);
    let (mut findings, mut methods) = (Findings::default(), 0);
    for class in selection.classes() {
        match inspector.class(class, &selection, &mut findings) {
            Ok(selected) => methods += selected,
            Err(error) => failures.push(error.context(hotstub_classfile::dotted(class))),
        }
    }
    if let Some(method) = selection.method() {
        ensure!(
            methods > 0 || !failures.is_empty(),
            "{}: the class has no method named {method}",
            arguments.path.display()
        );
    }
    findings.count();
    if arguments.summary {
        findings.loops.clear();
    }

    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&findings)?)?;
    } else {
        text::write(&findings, &mut out)?;
    }
    out.flush()?;
    failures.iter().for_each(complain);
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A class in these that cannot be read is as good as missing, and a loop that needs it says so.
fn callee_sources(arguments: &Arguments) -> Result<Vec<ClassFiles>> {
    let paths = arguments.class_path.iter().flat_map(std::env::split_paths).filter(|path| !path.as_os_str().is_empty());
    paths.map(|path| read_path(&path, arguments.jdk)).chain([Ok(read_neighbours(&arguments.path))]).collect()
}
