//! Did C2 remove, keep or vectorise a method's loops? No log event tells, so this reads the compiled code.

mod fate;
mod graph;
mod source;
mod survey;

use std::time::Duration;

use anyhow::{Result, ensure};
use hotstub_report::experiment::{Fate, Findings};

use self::survey::MAX_METHODS;
pub use self::survey::Survey;
use crate::runner::Run;
use crate::{MethodPattern, Runner};

pub fn run(runner: &mut Runner, pattern: &MethodPattern) -> Result<Findings> {
    let (class, method) = pattern.last_two_names();
    let mut printed = vec![print_command(class, method)];
    runner.announce("running the program");
    let (run, mut survey) = observe(runner, &printed, pattern)?;
    runner.tolerate(&run, survey.has_loops())?;
    ensure!(
        !survey.found_disassembler,
        "this JVM has an hsdis library, and so prints text where the bytes of the code are needed; move it away"
    );

    // Only now are the callers known that inline the methods.
    if !survey.unprinted.is_empty() && !runner.is_over() {
        let hosts = survey.unprinted.iter().take(MAX_METHODS);
        printed.extend(hosts.map(|host| print_command(&host.class, &host.name)));
        runner.announce("running it again for the code of the callers");
        survey.update(observe(runner, &printed, pattern)?.1);
    }

    if survey.is_truncated {
        runner.note(format!("Only {MAX_METHODS} methods are shown; narrow them down with --method."));
    }
    let any_matches = survey.any_matches;
    let loops = survey.into_loops();
    if !any_matches {
        runner.note(format!("No method that matches {pattern} was compiled. Check the name, or run it for longer."));
    } else if loops.is_empty() {
        runner.note(format!("No method that matches {pattern} had run a loop of its own when it was compiled."));
    } else if loops.iter().any(|method| method.fate == Fate::NotCompiled) {
        runner.note(
            "C2 compiles a method after some 5,000 calls or 40,000 iterations, if the program lasts long enough.",
        );
    }
    Ok(Findings::Loops { loops })
}

fn observe(runner: &Runner, printed: &[String], pattern: &MethodPattern) -> Result<(Run, Survey)> {
    // The code goes to the log alone, with the bytecode that each instruction came from.
    let flags = ["-XX:-DisplayVMOutput", "-XX:+DebugNonSafepoints", "-XX:CompileCommand=quiet"].map(String::from);
    let (run, logs) = runner.run_logged(&[&flags, printed].concat(), Duration::MAX)?;
    runner.announce("reading the compiled code");
    Ok((run, Survey::of(logs.path(), pattern, &runner.jvm)?))
}

/// Prints at least the methods named. HotSpot takes a `*` only at the ends of a name, and stops at odd characters.
fn print_command(class: &str, method: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_$.".contains(character);
    let loosely = |name: &str| match name.split(|character| !is_plain(character)).find(|part| !part.is_empty()) {
        Some(part) if part == name => part.to_owned(),
        Some(part) => format!("*{part}*"),
        None => "*".to_owned(),
    };
    let class = loosely(class);
    format!("-XX:CompileCommand=print,{}{class}::{}", if class.starts_with('*') { "" } else { "*" }, loosely(method))
}

#[cfg(test)]
mod tests {
    use super::print_command;

    #[test]
    fn a_name_that_hotspot_would_refuse_is_widened() {
        assert_eq!(print_command("a.B$C", "sum"), "-XX:CompileCommand=print,*a.B$C::sum");
        assert_eq!(print_command("B$$Lambda/0x1", "<init>"), "-XX:CompileCommand=print,*B$$Lambda*::*init*");
        assert_eq!(print_command("*", "é*"), "-XX:CompileCommand=print,*::*");
    }
}
