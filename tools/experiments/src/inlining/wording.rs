//! HotSpot's reasons in plain words, each with the limit behind it and a flag that lifts it.

use hotstub_report::experiment::{Call, Receiver};

use crate::log::{Compiler, Decision, Method, Outcome};
use crate::runner::Jvm;

/// Stands for the decision that C2 never made, on a call that it cut from the code.
pub const PRUNED: &str = "pruned";

/// What to change.
enum Remedy {
    None,
    /// Raise this option to the size of the callee's bytecode.
    FitBytecode(&'static str),
    /// Raise this option so that the callee's machine code is no more than this share of it.
    FitCode(&'static str, u32),
    Double(&'static str),
    /// Tell the compiler to inline the callee.
    Force,
}

fn refusal(reason: &str, compiler: Compiler) -> (&str, Remedy) {
    let by_compiler = |c1, c2| if compiler == Compiler::C1 { c1 } else { c2 };
    match reason {
        "too big" => ("too big for a call that is not hot", Remedy::FitBytecode("MaxInlineSize")),
        "hot method too big" => ("too big", Remedy::FitBytecode("FreqInlineSize")),
        "callee is too large" => ("too big for C1", Remedy::Force),
        "already compiled into a big method" => ("its compiled code is too big", Remedy::FitCode("InlineSmallCode", 1)),
        "already compiled into a medium method" => {
            ("its compiled code is too big for a call that is not hot", Remedy::FitCode("InlineSmallCode", 4))
        }
        "inlining too deep" => ("too deep", Remedy::Double(by_compiler("C1MaxInlineLevel", "MaxInlineLevel"))),
        "recursive inlining is too deep" | "recursive inlining too deep" => {
            ("recursive", Remedy::Double(by_compiler("C1MaxRecursiveInlineLevel", "MaxRecursiveInlineLevel")))
        }
        PRUNED | "never executed" | "call site not reached" => ("never reached", Remedy::None),
        "executed < MinInliningThreshold times" | "low call site frequency" => ("rarely reached", Remedy::Force),
        "size > DesiredMethodLimit" | "NodeCountInliningCutoff" | "total inlining too large" => {
            ("the caller has grown too big", Remedy::None)
        }
        "callee uses too much stack" => ("its frame is too big for C1", Remedy::Force),
        "inlining prohibited by policy" => ("left for C2", Remedy::None),
        "virtual call" | "no static binding" => ("the receiver is not known", Remedy::None),
        "native method" => ("native", Remedy::None),
        "don't inline by annotation" => ("forbidden by an annotation", Remedy::None),
        "disallowed by CompileCommand" => ("forbidden by a CompileCommand", Remedy::None),
        "exception method" | "don't inline Throwable constructors" => ("part of an exception", Remedy::None),
        "unloaded signature classes" => ("a class in its signature is not loaded", Remedy::None),
        "receiver not constant" | "member_name not constant" | "MemberName not constant" => {
            ("the method handle is not a constant", Remedy::None)
        }
        other => (other, Remedy::None),
    }
}

fn success(reason: &str) -> &str {
    match reason {
        "inline (hot)" => "hot or small enough",
        "inline" => "small enough",
        "force inline by annotation" => "forced by an annotation",
        "force inline by CompileCommand" => "forced by a CompileCommand",
        "late inline" => "its target became known",
        other => other,
    }
}

/// `code_bytes` is the size of the callee's own compiled code.
pub fn describe(decision: &Decision, compiler: Compiler, code_bytes: Option<u32>, jvm: &Jvm) -> Call {
    let mut call = Call {
        caller: decision.caller.to_string(),
        caller_descriptor: decision.caller.descriptor.clone(),
        bci: decision.bci,
        callee: decision.callee.to_string(),
        callee_descriptor: decision.callee.descriptor.clone(),
        inlined: !matches!(decision.outcome, Outcome::Refused(_)),
        compiler: if compiler == Compiler::C1 { "c1" } else { "c2" }.into(),
        count: decision.count,
        size: decision.callee_bytes.filter(|&bytes| bytes > 0),
        ..Call::default()
    };
    match &decision.outcome {
        Outcome::Inlined(reason) => (call.reason, call.hotspot_reason) = (success(reason).into(), reason.clone()),
        Outcome::Intrinsic(id) => {
            call.reason = "intrinsic".into();
            call.hotspot_reason = id.as_ref().map_or("intrinsic".into(), |id| format!("intrinsic {id}"));
        }
        Outcome::Refused(reason) if reason == "virtual call" && !decision.receivers.is_empty() => {
            call.hotspot_reason = reason.clone();
            describe_receivers(&mut call, decision, jvm);
        }
        Outcome::Refused(reason) => {
            let (words, remedy) = refusal(reason, compiler);
            (call.reason, call.hotspot_reason) = (words.into(), reason.clone());
            apply(remedy, &mut call, &decision.callee, code_bytes, jvm);
        }
    }
    call
}

fn apply(remedy: Remedy, call: &mut Call, callee: &Method, code_bytes: Option<u32>, jvm: &Jvm) {
    let set = |option: &str, value: Option<u32>| value.map(|value| format!("-XX:{option}={value}"));
    match remedy {
        Remedy::None => {}
        Remedy::FitBytecode(option) => (call.limit, call.flag) = (jvm.number(option), set(option, call.size)),
        Remedy::FitCode(option, share) => {
            call.size = code_bytes;
            call.limit = jvm.number(option).map(|limit| limit / share);
            // The size differs a little from run to run.
            call.flag = set(option, code_bytes.map(|bytes| bytes.saturating_add(bytes / 4).saturating_mul(share)));
        }
        Remedy::Double(option) => {
            call.limit = jvm.number(option);
            call.flag = set(option, call.limit.map(|limit| limit.max(1).saturating_mul(2)));
        }
        Remedy::Force => call.flag = Some(format!("-XX:CompileCommand=inline,{}::{}", callee.class, callee.name)),
    }
}

/// C2 inlines up to two receivers if there are no others, or one that takes most of the calls.
fn describe_receivers(call: &mut Call, decision: &Decision, jvm: &Jvm) {
    const OPTION: &str = "TypeProfileMajorReceiverPercent";
    let percent = |count: u64| (count.saturating_mul(100) / decision.count.unwrap_or(0).max(count).max(1)) as u32;
    let receivers = decision.receivers.iter();
    call.receivers =
        receivers.map(|(class, count)| Receiver { class: class.clone(), percent: percent(*count) }).collect();
    call.reason = "several receivers".into();
    call.size = None;
    call.limit = jvm.number(OPTION);
    let commonest = call.receivers[0].percent;
    if call.limit.is_some_and(|limit| commonest < limit) {
        // The shares differ a little from run to run.
        call.flag = Some(format!("-XX:{OPTION}={}", commonest * 9 / 10));
    }
}
