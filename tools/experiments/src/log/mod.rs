//! Streams HotSpot's `LogCompilation` output, one compilation at a time.

mod code;
mod symbols;
mod tag;
mod task;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::code::{Code, Frame, Scope};
use self::tag::Tag;
pub use self::tag::for_each_line;
use self::task::TaskReader;
pub use self::task::{Decision, Outcome, Task};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Method {
    /// With dots.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

impl Method {
    /// `java.lang.String charAt (I)C`
    pub fn parse(text: &str) -> Option<Self> {
        let (class, rest) = text.split_once(' ')?;
        let (name, descriptor) = rest.split_at(rest.rfind(" (")?);
        Some(Self { class: class.into(), name: name.into(), descriptor: descriptor.trim_start().into() })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compiler {
    C1,
    C2,
}

/// Code that the JVM installed.
#[derive(Debug, Clone)]
pub struct Installed {
    pub id: u32,
    pub method: Method,
    pub compiler: Compiler,
    /// Whether it enters a loop that is already running.
    pub is_osr: bool,
    pub has_looped: bool,
    pub code_bytes: Option<u32>,
}

/// A log has all its `Installed` and `Code` records before its first `Task`.
pub enum Record {
    /// Another JVM's log starts, with ids of its own.
    Start,
    Installed(Installed),
    Code(Code),
    Task(Task),
}

/// The extensions of the two logs that each JVM writes.
pub const COMPILATION_LOG: &str = "log";
pub const CLASS_LOG: &str = "classes";

pub fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| path.extension().is_some_and(|found| found == extension)).collect())
}

pub fn read_folder(folder: &Path, mut action: impl FnMut(Record)) -> Result<()> {
    files(folder, COMPILATION_LOG)?.iter().try_for_each(|log| read_file(log, &mut action))
}

pub fn read_file(log: &Path, action: impl FnMut(Record)) -> Result<()> {
    read(BufReader::new(File::open(log)?), action).context("cannot read the compilation log")
}

fn read(input: impl BufRead, mut action: impl FnMut(Record)) -> io::Result<()> {
    action(Record::Start);
    let mut tasks = TaskReader::default();
    let mut code: Option<Code> = None;
    tag::for_each_line(input, |line| {
        let Some(tag) = Tag::parse(line) else {
            return code.iter_mut().for_each(|code| code.add_line(line));
        };
        let record = match tag.name {
            "nmethod" => installed(&tag).map(Record::Installed),
            "print_nmethod" => {
                code = tag.number("compile_id").filter(|_| compiler(&tag) == Some(Compiler::C2)).map(Code::new);
                None
            }
            "/print_nmethod" => code.take().map(Record::Code),
            _ => tasks.add(&tag).map(Record::Task),
        };
        record.into_iter().for_each(&mut action);
    })
}

fn compiler(tag: &Tag) -> Option<Compiler> {
    match tag.text("compiler")?.as_str() {
        "c1" => Some(Compiler::C1),
        "c2" => Some(Compiler::C2),
        _ => None,
    }
}

fn installed(tag: &Tag) -> Option<Installed> {
    let (start, end) = (tag.number::<u32>("insts_offset"), tag.number::<u32>("stub_offset"));
    Some(Installed {
        id: tag.number("compile_id")?,
        method: Method::parse(&tag.text("method")?)?,
        compiler: compiler(tag)?,
        is_osr: tag.text("compile_kind").is_some_and(|kind| kind == "osr"),
        has_looped: tag.text("backedge_count").is_some(),
        code_bytes: start.zip(end).and_then(|(start, end)| end.checked_sub(start)),
    })
}
