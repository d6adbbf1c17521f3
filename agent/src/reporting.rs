//! Joins the agent's findings and the loops' shares of the time into a report.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hotstub_jvm::Env;
use hotstub_report::{Loop, Origin, Report, Status};

use crate::agent::Agent;
use crate::findings::Listing;
use crate::log;
use crate::loops::LoopId;
use crate::origin::ORIGIN;
use crate::time_shares::{LoopTime, Shares};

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

/// Whether a loop is listed for its time alone.
pub fn is_listed(time: &LoopTime, shares: &Shares) -> bool {
    let has = |part: u64, share: f64, whole: u64| part > 0 && part as f64 >= share * whole as f64;
    let is_hot = has(time.millis, LEAST_SHARE, shares.millis) || has(time.recent[0], LEAST_SHARE, shares.recent_millis);
    is_hot && time.samples >= LEAST_SAMPLES || has(time.inner_millis, LEAST_SHARE_INSIDE, shares.millis)
}

/// What is known of a loop, if anything.
pub fn listing(agent: &Agent, env: &Env, id: LoopId, shares: &Shares) -> Option<Listing> {
    let (sampled, time) = shares.loops.get(&id).cloned().unwrap_or_default();
    let unseen = || {
        let reason = "the compiler had not seen it yet".to_owned();
        Some(Loop { status: Status::NotTried, reason, ..sampled.as_ref()?.row(env) })
    };
    let mut row = agent.findings.current(env, id).or_else(unseen)?;
    let trips = sampled.filter(|_| is_listed(&time, shares)).and_then(|sampled| sampled.trips(env));
    (row.typical_trip, row.entries) = trips.map_or((None, 0), |it| (Some(it.mean_length.round() as u64), it.count));
    Some(Listing { header: id.header, row, time })
}

pub fn report(agent: &Agent, env: &Env) -> Report {
    let shares = agent.time_shares.shares(env, &agent.loops);
    let lacks_verdict =
        |(&id, (_, time)): (&LoopId, &(_, _))| is_listed(time, &shares) && agent.findings.row(id).is_none();
    if shares.loops.iter().any(lacks_verdict) {
        agent.worker.ask_for_verdicts();
    }
    without_waiting(agent, env, &shares)
}

/// Some loops may lack the compiler's verdict.
pub fn without_waiting(agent: &Agent, env: &Env, shares: &Shares) -> Report {
    let (is_eager, part) =
        (agent.options().eager, |part: u64, whole: u64| rounded(part as f64 / whole.max(1) as f64, 4));
    let share_of = |millis| part(millis, shares.millis);
    let had_stub =
        |row: &Loop| row.isa.is_some() || is_eager && !matches!(row.status, Status::NoHook | Status::NotTried);
    let (decided, mut listings) = agent.findings.loops();
    for id in BTreeSet::from_iter(decided.into_iter().chain(shares.loops.keys().copied())) {
        listing(agent, env, id, shares).into_iter().for_each(|it| it.add_to(&mut listings));
    }
    listings.retain(|it| had_stub(&it.row) || is_listed(&it.time, shares));
    let mut loops = Vec::from_iter(listings.into_iter().map(|Listing { row, time, .. }| Loop {
        time_share: Some(share_of(time.millis)),
        stub_share: had_stub(&row).then(|| share_of(time.stub_millis)),
        recent_share: Some(part(time.recent[0], shares.recent_millis)),
        recent_stub_share: had_stub(&row).then(|| part(time.recent[1], shares.recent_millis)),
        ..row
    }));
    for row in &mut loops {
        row.speed_up = row.speed_up.map(|speed_up| rounded(speed_up, 2));
        // HotSpot's profile is of the warm-up, and sees nothing of what a stub does.
        let by_stub = row.iterations.checked_div(row.stub_calls).filter(|_| row.status == Status::Accelerated);
        row.typical_trip = by_stub.or(row.typical_trip);
    }
    loops.sort_by(|one, other| other.time_share.unwrap_or(0.0).total_cmp(&one.time_share.unwrap_or(0.0)));

    let property = |name| agent.vm.property(name).unwrap_or_default();
    let brand = raw_cpuid::CpuId::new().get_processor_brand_string();
    let main_class = agent.active().and_then(|active| active.runtime.main_class(env));
    Report {
        origins: vec![Origin { main_class, ..ORIGIN.clone() }],
        jvm: format!("{} {}", property("java.vm.name"), property("java.vm.version")),
        cpu: brand.map(|brand| brand.as_str().trim().to_owned()).unwrap_or_default(),
        isa: agent.isa().map(|isa| isa.name().to_owned()),
        call_mechanism: agent.findings.call_mechanism().map(str::to_owned),
        note: [agent.findings.notes(), unmapped_note(shares)]
            .into_iter()
            .flatten()
            .reduce(|one, other| one + " " + &other),
        hooked_loops: agent.loops.count(),
        java_cpu_millis: agent.active().map(|_| shares.millis),
        recent_cpu_millis: agent.active().map(|_| shares.recent_millis),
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

fn unmapped_note(shares: &Shares) -> Option<String> {
    let share = shares.unmapped_millis as f64 / shares.millis.max(1) as f64;
    (share >= LEAST_SHARE_INSIDE).then(|| {
        format!(
            "{:.0}% of the time counts for no loop because its code was not mapped; report=FILE maps all.",
            100.0 * share
        )
    })
}
