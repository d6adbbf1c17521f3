//! Runs generated loops with and without the agent, and compares everything that they did.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use hotstub_report::Loop;

use crate::generator::{GeneratedLoop, Generator};
use crate::jvm::{Finished, Java, Jdk, compile_with_ecj};
use crate::project::{self, Build};

/// Exceptions must keep their messages and traces however the JIT happens to compile the two runs. Once the
/// interpreter has run an `iload` before a `caload` it fuses them, and a null array there then has no message.
const JVM_FLAGS: [&str; 3] = ["-Xverify:all", "-XX:-OmitStackTraceInFastThrow", "-XX:-RewriteFrequentPairs"];

/// What javac writes by default. It overrides an earlier `-g`.
const WITHOUT_VARIABLES: &str = "-g:source,lines";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    /// With -g
    Javac,
    /// Without -g, so that messages name variables by their slots
    JavacPlain,
    /// Without -g, and with -parameters
    JavacParameters,
    Ecj,
}

/// Loops that are compiled together, and run in one JVM.
pub struct Batch {
    pub loops: Vec<GeneratedLoop>,
    seed: u64,
    trials: usize,
    folder: PathBuf,
}

/// For each class, the line that each of its trials printed.
type Outcomes = BTreeMap<String, Vec<String>>;

/// A batch on one JDK, with what it does there without the agent.
pub struct Baseline<'a> {
    batch: &'a Batch,
    java: Java,
    version: u32,
    outcomes: Outcomes,
}

pub struct Comparison<'a> {
    /// The report's entries, for the loops of a JVM that lived to write one.
    pub reported: Vec<(&'a GeneratedLoop, Vec<Loop>)>,
    /// The shortest loop first.
    pub failures: Vec<Failure<'a>>,
}

pub struct Failure<'a> {
    pub generated: &'a GeneratedLoop,
    baseline: &'a Baseline<'a>,
    options: String,
    fault: Fault,
}

enum Fault {
    Differs {
        trial: usize,
    },
    /// The JVM crashed or hung, or the compiler failed.
    Broke(String),
}

impl Batch {
    /// Leaves the sources and the classes in `folder`.
    pub fn compile(
        generate: Generator,
        seed: u64,
        numbers: Range<u32>,
        trials: usize,
        compiler: Compiler,
        folder: &Path,
    ) -> Self {
        let loops: Vec<_> = numbers.map(|number| generate(seed, number)).collect();
        fs::create_dir_all(folder).expect("a folder for the loops");
        let folder = fs::canonicalize(folder).expect("a folder for the loops");
        let mut sources = project::files_in(&project::root().join("tests/harness"), "java");
        for generated in &loops {
            let path = folder.join(&generated.class).with_extension("java");
            fs::write(&path, &generated.source).expect("a writable folder");
            sources.push(path);
        }
        let classes = folder.join("classes");
        let javac = |flags: &[&str]| {
            Jdk::oldest().compile(
                &sources,
                &classes,
                &[&["-J-Xmn400m", "-nowarn", "-XDignore.symbol.file"], flags].concat(),
            );
        };
        match compiler {
            Compiler::Javac => javac(&[]),
            Compiler::JavacPlain => javac(&[WITHOUT_VARIABLES]),
            Compiler::JavacParameters => javac(&[WITHOUT_VARIABLES, "-parameters"]),
            Compiler::Ecj => compile_with_ecj(&sources, &classes, "17"),
        }
        Self { loops, seed, trials, folder }
    }

    pub fn baseline(&self, jdk: &Jdk, build: Build, jvm_flags: &[String]) -> Baseline<'_> {
        let java = jdk.java(&[&self.folder.join("classes")]).build(build).flags(JVM_FLAGS).flags(jvm_flags);
        // C2 would take longer to compile the baseline than it saves.
        let without_c2 = java.clone().flags(["-XX:TieredStopAtLevel=1"]);
        let outcomes = outcomes(&self.run(&without_c2, &self.loops, None).assert_success());
        Baseline { batch: self, java, version: jdk.version, outcomes }
    }

    fn run(&self, java: &Java, loops: &[GeneratedLoop], detailed_trial: Option<usize>) -> Finished {
        let detailed = detailed_trial.map_or("-1".into(), |trial| trial.to_string());
        let start = ["harness.Main".into(), self.trials.to_string(), detailed];
        java.run(start.into_iter().chain(loops.iter().map(|generated| generated.class.clone())))
    }
}

impl Baseline<'_> {
    /// How many trials printed `text`.
    pub fn count(&self, text: &str) -> usize {
        self.outcomes.values().flatten().filter(|line| line.contains(text)).count()
    }

    /// `options` are for the agent.
    pub fn compare(&self, options: &str) -> Comparison<'_> {
        let options = format!("exclude=harness.*,{options}").trim_end_matches(',').to_owned();
        let java = self.java.clone().agent(&options);
        let mut comparison = Comparison { reported: Vec::new(), failures: Vec::new() };
        let mut remaining = &self.batch.loops[..];
        while !remaining.is_empty() {
            let run = self.batch.run(&java, remaining, None);
            let outcomes = outcomes(&run);
            let is_complete = |class| outcomes.get(class).is_some_and(|lines| lines.len() == self.batch.trials);
            let complete = remaining.iter().take_while(|generated| is_complete(&generated.class)).count();
            let report = (run.code() == Some(0)).then(|| run.report());
            let mut by_class: BTreeMap<&str, Vec<Loop>> = BTreeMap::new();
            for entry in report.iter().flat_map(|report| &report.loops) {
                by_class.entry(&entry.class).or_default().push(entry.clone());
            }
            let mut fail = |generated, fault| {
                comparison.failures.push(Failure { generated, baseline: self, options: options.clone(), fault });
            };

            for generated in &remaining[..complete] {
                let entries = by_class.remove(generated.class.as_str()).unwrap_or_default();
                let mut pairs = self.outcomes[&generated.class].iter().zip(&outcomes[&generated.class]);
                if let Some(trial) = pairs.position(|(expected, actual)| expected != actual) {
                    fail(generated, Fault::Differs { trial });
                } else if let Some(entry) = entries.iter().find(|entry| is_internal_error(&entry.reason)) {
                    fail(generated, Fault::Broke(entry.reason.clone()));
                }
                if report.is_some() {
                    comparison.reported.push((generated, entries));
                }
            }
            if report.is_none() || complete < remaining.len() {
                fail(&remaining[complete.min(remaining.len() - 1)], Fault::Broke(last_words(&run)));
            }
            remaining = remaining.get(complete + 1..).unwrap_or_default();
        }
        comparison.failures.sort_by_key(|failure| failure.generated.source.len());
        comparison
    }
}

fn is_internal_error(reason: &str) -> bool {
    reason.contains("internal error")
}

fn outcomes(run: &Finished) -> Outcomes {
    let mut outcomes = Outcomes::new();
    for (class, outcome) in run.stdout.lines().filter_map(|line| line.split_once('\t')) {
        outcomes.entry(class.into()).or_default().push(outcome.into());
    }
    outcomes
}

fn last_words(run: &Finished) -> String {
    let ending = run.status.map_or("the JVM hung".into(), |status| format!("the JVM ended with {status}"));
    let previous = run.stdout.lines().rfind(|line| line.contains('\t')).unwrap_or("none");
    let crash_header = run.stdout.lines().filter(|line| line.starts_with("# "));
    let messages: Vec<&str> = crash_header.take(8).chain(run.stderr.lines().take(12)).collect();
    format!("{ending}\n{}\nthe last trial that finished: {previous}", messages.join("\n"))
}

impl Failure<'_> {
    /// Runs the loop again, alone and with its arrays printed in full, to find the elements that differ.
    fn difference(&self, trial: usize) -> String {
        let Baseline { batch, java, .. } = self.baseline;
        let [expected, actual] = [java.clone(), java.clone().agent(&self.options)].map(|java| {
            let run = batch.run(&java, std::slice::from_ref(self.generated), Some(trial));
            outcomes(&run)
                .remove(&self.generated.class)
                .and_then(|lines| lines.into_iter().nth(trial))
                .unwrap_or_default()
        });
        if expected == actual {
            return format!("trial {trial} differs, but not when the loop runs alone");
        }
        let [expected, actual] = [&expected, &actual].map(|line| line.split('\t').skip(1).collect::<Vec<_>>());
        let mut text = format!("trial {trial} differs:");
        for position in 0..expected.len().max(actual.len()) {
            let [java, stub] = [&expected, &actual].map(|parts| parts.get(position).copied().unwrap_or("nothing"));
            let first = java.split(' ').zip(stub.split(' ')).position(|(a, b)| a != b).unwrap_or(0);
            text += &if java == stub {
                format!("\n           {}", excerpt(java, 0))
            } else {
                format!("\n  Java:    {}\n  hotstub: {}", excerpt(java, first), excerpt(stub, first))
            };
        }
        text
    }
}

/// An array is cut down to a few elements from the word `first` on. Anything else is kept whole.
fn excerpt(part: &str, first: usize) -> String {
    let Some((array, elements)) = part.split_once("]: ") else { return part.into() };
    let index = first.saturating_sub(array.split(' ').count());
    format!("{array}] from index {index}: {}", elements.split(' ').skip(index).take(16).collect::<Vec<_>>().join(" "))
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { generated, baseline, options, .. } = self;
        let what = match &self.fault {
            Fault::Differs { trial } => self.difference(*trial),
            Fault::Broke(text) => text.clone(),
        };
        writeln!(
            out,
            "{} of seed {} on JDK {} with {options}",
            generated.class, baseline.batch.seed, baseline.version
        )?;
        write!(out, "{what}\n\n{}", generated.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_starts_at_the_element_that_differs() {
        assert_eq!(excerpt("int[3]: 7 8 9", 2), "int[3] from index 1: 8 9");
        assert_eq!(excerpt("buffer at 0 byte[2]: 4 5", 5), "buffer at 0 byte[2] from index 1: 5");
        assert_eq!(excerpt("result 12", 1), "result 12");
    }
}
