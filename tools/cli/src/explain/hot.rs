//! `explain --report`: the loops that a run found hot, with the agent's own verdicts.

use hotstub_report::{Loop, Report, Status as Outcome};

use super::findings::{LoopFinding, MethodName, Status, Verdict};

/// The agent knew the program's classes and values, and timed its stubs, so its verdict replaces that of `offline`.
pub fn findings(report: &Report, mut offline: Vec<LoopFinding>, with_assembly: bool) -> Vec<LoopFinding> {
    let finding = |hot: &Loop| {
        let method =
            MethodName { class: hot.class.clone(), method: hot.method.clone(), descriptor: hot.descriptor.clone() };
        let status = status(hot.status);
        // An outer loop can be on the line of its inner one.
        let is_same = |found: &LoopFinding| {
            found.method == method
                && found.line == hot.line
                && (found.verdict.status == Status::NoHook) == (status == Status::NoHook)
        };
        let found = offline.iter().position(is_same).map(|position| offline.remove(position));
        let cause = found.as_ref().filter(|it| it.verdict.reason == hot.reason).and_then(|it| it.verdict.cause);
        let (bci, ir, assembly) = found.map(|it| (it.bci, it.ir, it.assembly)).unwrap_or_default();
        LoopFinding {
            method,
            line: hot.line,
            bci,
            time_share: hot.time_share,
            speed_up: hot.speed_up,
            verdict: Verdict { status, cause, reason: hot.reason.clone() },
            compile_micros: hot.compile_micros.unwrap_or(0).into(),
            ir,
            assembly: hot.assembly.clone().filter(|_| with_assembly).or(assembly),
        }
    };
    report.loops.iter().filter(|listed| listed.is_hot()).map(finding).collect()
}

fn status(outcome: Outcome) -> Status {
    match outcome {
        Outcome::Accelerated => Status::Accelerated,
        Outcome::LeftToC2 => Status::LeftToC2,
        Outcome::Retired => Status::Retired,
        Outcome::Rejected => Status::Rejected,
        Outcome::NoHook => Status::NoHook,
        Outcome::NotTried => Status::NotTried,
    }
}
