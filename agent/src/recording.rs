//! Events for JDK Flight Recorder. Their classes, from `java/events`, are defined only once that has started.

use std::sync::OnceLock;

use hotstub_jvm::Argument::{Boolean, Double, Int, Long};
use hotstub_jvm::{Class, Env, Result};
use hotstub_policy::Verdict;
use hotstub_report::{Loop, Status};

use crate::agent::Agent;
use crate::reporting;

/// It is loaded for the first recording.
const RECORDER: &str = "jdk/jfr/internal/PlatformRecorder";

macro_rules! classes {
    ($($name:literal),*) => {
        [$((
            concat!("hotstub/events/", $name),
            include_bytes!(concat!(env!("OUT_DIR"), "/hotstub/events/", $name, ".class")),
        )),*]
    };
}

/// Superclasses come first, and the class that the agent calls last.
const CLASSES: [(&str, &[u8]); 6] =
    classes!("StubEvent", "StubInstalled", "StubJudged", "StubRetired", "Gain", "Events");

pub enum StubEvent<'a> {
    /// With what the stub does.
    Installed(&'a str),
    Judged(Verdict),
    /// With the reason.
    Retired(&'a str),
}

#[derive(Default)]
pub struct Recording {
    /// `None` if they could not be defined.
    events: OnceLock<Option<Class>>,
}

impl Recording {
    /// Only the worker calls it.
    pub fn connect(&self, agent: &Agent, env: &Env) -> Option<&Class> {
        if self.events.get().is_none() {
            env.loaded_class(None, RECORDER)?;
            agent.active()?.runtime.require_room(env).ok()?;
        }
        let note = |error| agent.findings.note(format!("Flight recordings get no events, because {error}."));
        self.events.get_or_init(|| define(env).map_err(note).ok()).as_ref()
    }

    /// An event that fails is lost, and harms nothing else.
    pub fn tell(&self, agent: &Agent, env: &Env, row: &Loop, event: StubEvent) {
        let Some(events) = self.connect(agent, env) else { return };
        let commit = || -> Result<()> {
            let (place, code) = (env.new_string(&row.place())?, env.new_string(row.code.as_deref().unwrap_or(""))?);
            let call =
                |name, rest: &[_]| env.call_static(events, name, &[&[(&place).into(), (&code).into()], rest].concat());
            match event {
                StubEvent::Installed(summary) => {
                    let (summary, isa) = (env.new_string(summary)?, env.new_string(row.isa.as_deref().unwrap_or(""))?);
                    call("installed", &[(&summary).into(), (&isa).into(), Long(row.compile_micros.unwrap_or(0) as i64)])
                }
                StubEvent::Judged(verdict) => call("judged", &[Double(verdict.speed_up), Boolean(verdict.gains)]),
                StubEvent::Retired(reason) => call("retired", &[(&env.new_string(reason)?).into()]),
            }
        };
        let _ = commit();
    }

    /// On the recorder's own thread.
    pub fn tell_gain(&self, agent: &Agent, env: &Env) {
        let Some(Some(events)) = self.events.get() else { return };
        let report = reporting::without_waiting(agent, env, &agent.time_shares.shares(env, &agent.loops));
        let stubs = report.loops.iter().filter(|it| it.status == Status::Accelerated).count();
        let figures = [Double(report.estimated_gain()), Double(report.recent_gain()), Int(stubs as i32)];
        let _ = env.call_static::<()>(events, "gain", &figures);
    }
}

fn define(env: &Env) -> Result<Class> {
    let [others @ .., (name, bytes)] = CLASSES;
    others.into_iter().try_for_each(|(name, bytes)| env.define_boot_class(name, bytes).map(drop))?;
    let events = env.define_boot_class(name, bytes)?;
    env.call_static(&events, "start", &[]).map(|()| events)
}
