//! Joins the agent's findings and the loops' shares of the time into a report.

use std::path::PathBuf;

use hotstub_jvm::Env;
use hotstub_report::{Loop, Report, Status};

use crate::agent::Agent;
use crate::time_shares::{LoopTime, SampledLoop};
use crate::{jdk_policy, log};

/// A loop that had no stub is listed from this share of the time, and from this many samples.
const LEAST_SHARE: f64 = 0.005;
const LEAST_SAMPLES: u64 = 2;

/// A nest is also listed if its inner loops take this share without a stub, since its own reason then decides.
const LEAST_SHARE_INSIDE: f64 = 0.05;

pub fn write(agent: &Agent, env: &Env, paths: &[PathBuf]) {
    let report = report(agent, env);
    for path in paths {
        if let Err(error) = report.write(path) {
            log::line(format_args!("cannot write the report {}: {error}", path.display()));
        }
    }
}

pub fn report(agent: &Agent, env: &Env) -> Report {
    let shares = agent.time_shares.shares(env, &agent.loops);
    let share_of = |millis: u64| rounded(millis as f64 / shares.millis.max(1) as f64, 4);
    let mut decided = agent.findings.hot_loops(env);
    let was_run = |row: &Loop| agent.options.eager || matches!(row.status, Status::Accelerated | Status::Retired);
    let mut loops = Vec::new();
    for time in &shares.loops {
        let known = time.hooked.as_ref().and_then(|hooked| decided.remove(&hooked.id));
        let is_listed = known.as_ref().is_some_and(was_run)
            || share_of(time.millis) >= LEAST_SHARE && time.samples >= LEAST_SAMPLES
            || share_of(time.inner_millis) >= LEAST_SHARE_INSIDE;
        let Some(row) = is_listed.then(|| known.or_else(|| undecided(agent, env, time))).flatten() else { continue };
        let trips = time.sampled.as_ref().and_then(|sampled| sampled.trips(env));
        loops.push(Loop {
            time_share: Some(share_of(time.millis)),
            stub_share: was_run(&row).then(|| share_of(time.stub_millis)),
            typical_trip: trips.map(|trips| trips.mean_length.round() as u64),
            entries: trips.map_or(0, |trips| trips.count),
            ..row
        });
    }
    loops.extend(decided.into_values().filter(was_run).map(|row| Loop { time_share: Some(0.0), ..row }));
    for row in &mut loops {
        row.speed_up = row.speed_up.map(|speed_up| rounded(speed_up, 2));
        // HotSpot's profile is of the warm-up, and sees nothing of what a stub does.
        let by_stub = row.iterations.checked_div(row.stub_calls).filter(|_| row.status == Status::Accelerated);
        row.typical_trip = by_stub.or(row.typical_trip);
    }
    loops.sort_by(|one, other| other.time_share.unwrap_or(0.0).total_cmp(&one.time_share.unwrap_or(0.0)));

    let property = |name| agent.vm.property(name).unwrap_or_default();
    let brand = raw_cpuid::CpuId::new().get_processor_brand_string();
    Report {
        jvm: format!("{} {}", property("java.vm.name"), property("java.vm.version")),
        cpu: brand.map(|brand| brand.as_str().trim().to_owned()).unwrap_or_default(),
        isa: agent.active().map(|active| active.platform.isa.name().to_owned()),
        call_mechanism: agent.findings.call_mechanism().map(str::to_owned),
        note: agent.findings.notes(),
        hooked_loops: agent.loops.count(),
        java_cpu_millis: agent.active().map(|_| shares.millis),
        loop_share: agent.active().map(|_| share_of(shares.loop_millis)),
        loops,
        profiles: agent.profiles.rows(env),
        intrinsics: agent.intrinsics.rows(),
        ..Report::default()
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

fn undecided(agent: &Agent, env: &Env, time: &LoopTime) -> Option<Loop> {
    if let Some(hooked) = &time.hooked {
        let reason = "it had not yet run for long enough to pay for the recompilations of a try".to_owned();
        return Some(Loop { status: Status::NotTried, reason, ..hooked.row() });
    }
    let sampled = time.sampled.as_ref()?;
    let row = sampled.row();
    Some(Loop { status: Status::NoHook, reason: why_no_hook(agent, env, sampled, &row), ..row })
}

fn why_no_hook(agent: &Agent, env: &Env, sampled: &SampledLoop, row: &Loop) -> String {
    let name = &sampled.method.class_name;
    let class = env.upgrade(&sampled.method.class).and_then(|class| env.as_class(class).ok());
    let is_kept_from_hooks = class.and_then(|class| env.class_loader(&class).ok()).is_some_and(|loader| match loader {
        Some(it) => agent.active().is_some_and(|on| on.runtime.is_jdk_class(env, &it, name).unwrap_or(false)),
        None => !jdk_policy::allows_name(name),
    });
    if is_kept_from_hooks {
        "it is in a part of the JDK or of the boot class path that gets no hooks".to_owned()
    } else if !agent.options.selects(name) {
        "the options include and exclude leave its class out".to_owned()
    } else if let Some(skip) = sampled.obstacle(env).or_else(|| agent.findings.skip(row)) {
        skip.to_string()
    } else if jdk_policy::allows_name(name) {
        "its class of the JDK has intrinsics, or was loaded before the agent started".to_owned()
    } else {
        "its class is hidden, has been unloaded, or was left alone for a reason in the report's note".to_owned()
    }
}
