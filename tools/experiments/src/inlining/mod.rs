//! Which calls did the JIT inline, and why not the others?

mod verdicts;
mod wording;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hotstub_report::experiment::{Call, Findings};

use self::verdicts::{MAX_VERDICTS, Verdicts};
use crate::lab::Jvm;
use crate::log::{self, Decision};
use crate::{Lab, MethodPattern};

const JDK_PACKAGES: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];

/// Reports the calls in or of the methods that match, or else all that are made outside the JDK.
pub fn run(lab: &mut Lab, pattern: Option<&MethodPattern>) -> Result<Findings> {
    lab.announce("running the program");
    let (run, logs) = lab.run_logged(&[], Duration::MAX)?;
    lab.require(&run)?;

    lab.announce("reading the compilation log");
    let (calls, is_truncated) = read_calls(logs.path(), pattern, &lab.jvm)?;
    if is_truncated {
        lab.note(format!("Only {MAX_VERDICTS} verdicts of each compiler are kept; narrow them down with --method."));
    }
    if calls.is_empty() {
        let calls = pattern.map_or("outside the JDK".into(), |pattern| format!("in or of {pattern}"));
        lab.note(format!("No call {calls} was compiled. A method is compiled only after some hundreds of calls."));
    } else if calls.iter().all(|call| call.compiler == "c1") {
        lab.note("C2 compiled none of these callers, so the verdicts are C1's. A longer run may reach C2.");
    }
    Ok(Findings::Inlining { calls })
}

/// The calls in a folder of compilation logs, and whether some were left out.
pub fn read_calls(logs: &Path, pattern: Option<&MethodPattern>, jvm: &Jvm) -> Result<(Vec<Call>, bool)> {
    let mut verdicts = Verdicts::new(|decision: &Decision| match pattern {
        Some(pattern) => pattern.matches(&decision.caller) || pattern.matches(&decision.callee),
        None => !JDK_PACKAGES.iter().any(|package| decision.caller.class.starts_with(package)),
    });
    log::read_folder(logs, |record| verdicts.add(record))?;
    let is_truncated = verdicts.is_truncated;
    Ok((verdicts.into_calls(jvm), is_truncated))
}
