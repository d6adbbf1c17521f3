//! Puts hooks into a class that is loaded, and takes them out again.

use std::collections::BTreeMap;

use hotstub_classfile::ConstantPool;
use hotstub_compiler::Program;
use hotstub_hook::{LoopName, MethodParameters, Skip, code_hash};
use hotstub_jvm::{Class, Env};

use crate::agent::{Active, Agent};
use crate::error::{Error, Result};
use crate::hooking;
use crate::live::LiveProgram;

/// From here on the JVM keeps the names of parameters in a class that is retransformed.
const FIRST_RELEASE_WITH_PARAMETERS: u32 = 20;

/// Retransforms the class with the hooks that `change` leaves. Returns those that it cannot have.
pub fn change_hooks(
    agent: &'static Agent,
    active: &Active,
    env: &Env,
    class: &Class,
    change: impl FnOnce(&mut Vec<LoopName>),
) -> Result<Vec<(LoopName, Skip)>> {
    active.runtime.require_room(env)?;
    let (name, loader) = (env.class_name(class)?, env.class_loader(class)?);
    if !hooking::sees_hooks(agent, active, env, loader.as_ref()) {
        return Err(Error::NoHook("its class loader does not give out what a hook needs"));
    }
    let parameters = parameters_to_keep(active, env, class)?;
    let before = plain_hashes(agent, active, env, class);
    agent.loops.change(env, &name, loader.as_ref(), |changes| {
        changes.parameters = parameters;
        change(&mut changes.hooks);
    })?;
    let outcome = env.retransform(std::slice::from_ref(class));
    agent.time_shares.forget_methods();
    // Other agents see the class too, and one may change it only now.
    if plain_hashes(agent, active, env, class) != before {
        agent.retire_code_of(env, class);
        agent.redefinitions.finish(env, class);
    }
    outcome.map_err(Error::Retransformation).map(|()| hooking::REFUSED.take())
}

fn parameters_to_keep(active: &Active, env: &Env, class: &Class) -> Result<Vec<MethodParameters>> {
    if active.platform.release >= FIRST_RELEASE_WITH_PARAMETERS {
        return Ok(Vec::new());
    }
    let (count, pool) = env.constant_pool(class)?;
    if !MethodParameters::are_named_in(&pool) {
        return Ok(Vec::new());
    }
    let pool = ConstantPool::parse(count, &pool).map_err(Skip::from)?;
    let parameter =
        |[name, flags]: [u16; 2]| Some((if name == 0 { None } else { Some(pool.utf8(name).ok()?.into()) }, flags));
    let of_method = |(id, parameters): (_, Vec<_>)| {
        let (method, descriptor) = env.method_signature(id).ok()?;
        Some(MethodParameters {
            method,
            descriptor,
            parameters: parameters.into_iter().map(parameter).collect::<Option<_>>()?,
        })
    };
    let all = env.method_parameters(class).and_then(|all| all.into_iter().map(of_method).collect());
    all.ok_or(Error::NoHook("this JDK would lose the names of its class's parameters in adding a hook"))
}

/// Of each method, as it would be without hooks.
fn plain_hashes(
    agent: &Agent,
    active: &Active,
    env: &Env,
    class: &Class,
) -> Option<BTreeMap<[String; 2], Option<u64>>> {
    let (program, loader) = (LiveProgram::new(env, active), env.class_loader(class).ok()?);
    let model = program.class(program.id_of(env.as_class(env.retain(class).ok()?).ok()?)?)?;
    let hashes = model.methods.iter().map(|method| {
        let hash = method.code.as_ref().and_then(|code| code_hash(&code.bytes, &model.pool).ok());
        let hooked = agent.loops.hooked_method(env, &model.name, loader.as_ref(), &method.name, &method.descriptor);
        let plain = hooked.filter(|it| hash == Some(it.code_hash)).map(|it| it.plain_hash);
        ([method.name.clone(), method.descriptor.clone()], plain.or(hash))
    });
    Some(hashes.collect())
}
