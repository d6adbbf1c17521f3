//! Asks the compiler about a hot loop as it is, which costs the program no recompilation.

use std::cmp::max_by_key;

use hotstub_compiler::{LoopSite, Outlook, Preview, Program, is_exact};
use hotstub_hook::{LoopName, Site, Skip, code_hash};
use hotstub_jvm::{Class, Env, MethodId};
use hotstub_profiler::Trace;
use hotstub_program::FoundMethod;
use hotstub_report::Status;

use super::builder::{loop_site, target};
use crate::agent::{Active, Agent};
use crate::error::{Error, Result};
use crate::jdk_policy;
use crate::live::LiveProgram;
use crate::time_shares::SampledLoop;

/// A stub that leaves Java a greater share of the iterations hardly ever wins.
const RARE_SHARE: f64 = 1.0 / 16.0;

pub struct Screened {
    pub name: LoopName,
    pub outlook: Outlook,
    pub calls_back: bool,
    pub break_even: Option<u32>,
    /// For the report, until it is tried.
    pub status: Status,
    pub reason: String,
}

/// Fails if the loop can never have a stub.
pub fn screen(
    agent: &Agent,
    active: &Active,
    env: &Env,
    sampled: &SampledLoop,
    traces: Vec<Trace<MethodId>>,
) -> Result<Screened> {
    active.runtime.require_room(env)?;
    let (mut program, method) = (LiveProgram::new(env, active), &sampled.method);
    program.traces = traces;
    let class = method.class(env).ok_or(Error::Unloaded)?;
    if sampled.number().is_none() {
        require_hookable(agent, active, env, &class, &method.class_name)?;
    }
    let class = program.id_of(class).ok_or(Error::Unloaded)?;
    let found =
        FoundMethod::declared_in(&program, class, &method.name, &method.descriptor).ok_or(Error::CodeChanged)?;
    if program.is_intrinsic_candidate(&found) && !is_exact(&method.class_name, &method.name) {
        return Err(Error::NoHook("HotSpot has code of its own for its method"));
    }
    let (code, pool) = (found.method().code.as_ref().ok_or(Error::CodeChanged)?, &found.class.pool);
    let hash = code_hash(&code.bytes, pool).map_err(Skip::from)?;
    let site = match sampled.moved() {
        Some(moved) => moved.site.clone()?,
        None => match method.tree.site(sampled.header, pool) {
            Err(Skip::AlreadyHooked) => return Err(Error::CodeChanged),
            site => Site { method: method.name.clone(), descriptor: method.descriptor.clone(), ..site? },
        },
    };
    let (own, shares) = (
        loop_site(&program, class, &site, method.hooked.as_ref().map_or(hash, |it| it.code_hash))?,
        sampled.jump_shares(env),
    );
    let is_rare = |bci, taken| shares.get(&bci).map(|&share| if taken { share } else { 1.0 - share } < RARE_SHARE);
    let look = |program: &LiveProgram| {
        let own =
            LoopSite { calls_back: own.calls_back && !program.traces.iter().all(Trace::is_one_frame), ..own.clone() };
        let looks_numeric = site.looks_numeric || site.calls_back;
        hotstub_compiler::outlook(&own, looks_numeric, program, target(agent, active), &is_rare)
    };
    let mut best = look(&program);
    // Each sample may have been in another function.
    for _ in 1..if site.calls_back { program.traces.len() } else { 0 } {
        program.traces.rotate_left(1);
        best = if best.0 < Outlook::Open { max_by_key(look(&program), best, |it| it.0) } else { best };
    }
    let (outlook, verdict) = best;
    let break_even = verdict.as_ref().ok().and_then(|preview| preview.break_even);
    let (status, reason) = match (outlook, verdict) {
        (Outlook::None, Err(rejection)) if !site.calls_back => return Err(rejection.into()),
        // Java runs up to three times slower beside such a hook, so the judge would see a gain where there is none.
        _ if site.has_private_cells && outlook != Outlook::CompilesWhole => {
            return Err(Error::NoHook(
                "a hook would keep C2 from holding its small arrays in registers; use variables in their place",
            ));
        }
        (_, Ok(Preview { summary, .. })) => {
            (Status::NotTried, format!("it compiles ({summary}), and has yet to pay for a try"))
        }
        (Outlook::Open, Err(rejection)) => {
            (Status::NotTried, format!("it has yet to pay for a try; without the samples of one, {rejection}"))
        }
        (_, Err(rejection)) => (Status::Rejected, rejection.to_string()),
    };
    let code_hash = method.hooked.as_ref().map_or(hash, |it| it.plain_hash);
    let name = LoopName { method: site.method, descriptor: site.descriptor, code_hash, header: sampled.id.header };
    Ok(Screened { name, outlook, calls_back: site.calls_back, break_even, status, reason })
}

fn require_hookable(agent: &Agent, active: &Active, env: &Env, class: &Class, name: &str) -> Result<()> {
    let is_the_jdks = match env.class_loader(class)? {
        Some(loader) => jdk_policy::may_be_the_jdks(name) && active.runtime.is_jdk_class(env, &loader, name)?,
        None => true,
    };
    let obstacle = if !agent.options().selects(name) {
        Some("the options include and exclude leave its class out")
    } else if !env.is_modifiable(class) {
        Some("its class is hidden, and the JVM lets no agent change it")
    } else {
        jdk_policy::obstacle(name).filter(|_| is_the_jdks)
    };
    obstacle.map_or(Ok(()), |why| Err(Error::NoHook(why)))
}
