//! Which calls did the JIT inline, and why not the others?

mod verdicts;
mod wording;

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hotstub_classfile::JDK_PACKAGES;
use hotstub_report::experiment::{Call, Findings};

use self::verdicts::{MAX_VERDICTS, Verdicts};
use crate::bytecode::Bytecode;
use crate::log::{self, Decision};
use crate::runner::Jvm;
use crate::{MethodPattern, Runner};

/// Reports the calls in or of the methods that match, or else all that are made outside the JDK.
pub fn run(runner: &mut Runner, pattern: Option<&MethodPattern>) -> Result<Findings> {
    runner.announce("running the program");
    let (run, logs) = runner.run_logged(&[], Duration::MAX)?;

    runner.announce("reading the compilation log");
    let (mut calls, is_truncated) = read_calls(logs.path(), pattern, &runner.jvm)?;
    runner.tolerate(&run, !calls.is_empty())?;
    add_lines(&mut calls, logs.path(), &runner.jvm)?;
    calls.sort_by_key(|call| (call.compiler == "c1", Reverse(call.count)));
    if is_truncated {
        runner.note(format!("Only {MAX_VERDICTS} verdicts of each compiler are kept; narrow them down with --method."));
    }
    if calls.is_empty() {
        let calls = pattern.map_or("outside the JDK".into(), |pattern| format!("in or of {pattern}"));
        runner.note(format!("No call {calls} was compiled. A method is compiled only after some hundreds of calls."));
    } else if calls.iter().all(|call| call.compiler == "c1") {
        runner.note("C2 compiled none of these callers, so the verdicts are C1's. A longer run may reach C2.");
    }
    Ok(Findings::Inlining { calls })
}

fn add_lines(calls: &mut [Call], logs: &Path, jvm: &Jvm) -> Result<()> {
    let classes = calls.iter().filter_map(|call| Some(call.caller.rsplit_once('.')?.0)).collect();
    let bytecode = Bytecode::of(logs, &classes, jvm)?;
    for call in calls {
        let caller = call.caller.rsplit_once('.');
        let code = caller.and_then(|(class, method)| bytecode.code(class, method, &call.caller_descriptor));
        call.line = code.and_then(|code| code.line_at(call.bci));
    }
    Ok(())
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
