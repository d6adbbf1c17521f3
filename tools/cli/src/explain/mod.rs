//! `hotstub explain`: the agent's decisions about each loop, made without a JVM.

mod findings;
mod hot;
mod inspect;
mod selection;
mod text;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hotstub_classfile::{JDK_PACKAGES, dotted};
use hotstub_classpath::{ClassFiles, read_jdk, read_neighbours, read_path, usual_jdk};
use hotstub_compiler::Isa;
use hotstub_program::OfflineProgram;
use hotstub_report::Report;

use self::findings::Findings;
use self::inspect::Inspector;
use self::selection::Selection;
use crate::complain;

#[derive(clap::Args)]
pub struct Arguments {
    /// A jar, a war, a folder or a class file, or the name of a class or method of the JDK
    #[arg(required_unless_present = "report")]
    path: Option<PathBuf>,
    /// Only this class or method; the package may be left out
    #[arg(value_name = "CLASS[.METHOD]")]
    only: Option<String>,
    /// Only the hot loops of this report, with the verdicts that the agent reached
    #[arg(long, value_name = "FILE", conflicts_with = "only")]
    report: Option<PathBuf>,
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
    #[arg(long, value_name = "VERSION", default_value_t = 25, value_parser = clap::value_parser!(u32).range(17..=27))]
    jdk: u32,
    /// Also compile loops that would not pay, as the agent's `eager` option does
    #[arg(long)]
    eager: bool,
    /// Show the candidate that gets its turn after so many others have lost, or else the last
    #[arg(long, value_name = "N", default_value_t = 0)]
    rank: usize,
}

fn isa_parser() -> impl TypedValueParser<Value = Isa> {
    let names = PossibleValuesParser::new(Isa::ALL.map(Isa::name));
    names.try_map(|name| Isa::ALL.into_iter().find(|isa| isa.name() == name).ok_or("no such instruction set"))
}

/// If `path` is no file but looks like `java.util.BitSet.or`: that name, and the JDK's classes that it may need.
fn from_the_jdk(path: &Path) -> Result<Option<(&str, ClassFiles)>> {
    let is_name = |name: &&str| {
        JDK_PACKAGES.iter().any(|package| name.starts_with(package)) && !name.contains('/') && !name.ends_with(".jar")
    };
    let Some(name) = path.to_str().filter(|_| !path.exists()).filter(is_name) else { return Ok(None) };
    let home = usual_jdk().with_context(|| format!("{name} is no file, and there is no JDK; set JAVA_HOME"))?;
    Ok(Some((name, read_jdk(&home, name.rsplit('.').take(2), &["java.base"])?)))
}

/// Also returns what went wrong with single classes.
fn inspect(path: &Path, report: Option<&Report>, arguments: &Arguments) -> Result<(Findings, Vec<anyhow::Error>)> {
    let (jdk_class, only) = (from_the_jdk(path)?, arguments.only.as_deref());
    let only = jdk_class
        .as_ref()
        .map(|(name, _)| only.map_or(name.to_string(), |method| format!("{name}.{method}")))
        .or(only.map(Into::into));
    let ClassFiles { mut classes, mut failures } =
        jdk_class.map_or_else(|| read_path(path, arguments.jdk), |(_, files)| Ok(files))?;
    if classes.is_empty() {
        let nothing = || anyhow::anyhow!("{}: no class files", path.display());
        return Err(failures.into_iter().next().unwrap_or_else(nothing));
    }
    let selection = Selection::new(only.as_deref(), classes.keys()).with_context(|| path.display().to_string())?;
    for (name, bytes) in callee_sources(path, arguments)?.into_iter().flat_map(|others| others.classes) {
        classes.entry(name).or_insert(bytes);
    }

    let program = OfflineProgram::new(classes);
    let mut inspector = Inspector::new(&program, arguments);
    let (mut findings, mut methods) = (Findings::default(), 0);
    let is_wanted = |class: &&String| report.is_none_or(|it| it.loops.iter().any(|hot| hot.class == dotted(class)));
    for class in selection.classes().iter().filter(is_wanted) {
        match inspector.class(class, &selection, &mut findings) {
            Ok(selected) => methods += selected,
            Err(error) => failures.push(error.context(dotted(class))),
        }
    }
    if let Some(method) = selection.method() {
        ensure!(methods > 0 || !failures.is_empty(), "{}: the class has no method named {method}", path.display());
    }
    Ok((findings, failures))
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let report = arguments.report.as_deref().map(Report::read).transpose()?;
    let inspected = arguments.path.as_deref().map(|path| inspect(path, report.as_ref(), arguments));
    let (mut findings, failures) = inspected.transpose()?.unwrap_or_default();
    if let Some(report) = &report {
        findings.loops = hot::findings(report, findings.loops, arguments.asm);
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
fn callee_sources(inspected: &Path, arguments: &Arguments) -> Result<Vec<ClassFiles>> {
    let paths = arguments.class_path.iter().flat_map(std::env::split_paths).filter(|path| !path.as_os_str().is_empty());
    paths.map(|path| read_path(&path, arguments.jdk)).chain([Ok(read_neighbours(inspected))]).collect()
}
