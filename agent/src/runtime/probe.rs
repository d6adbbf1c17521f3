//! Checks that a JDK which is newer than those tested still has the internals that the runtime uses.
#![allow(unsafe_code)]

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{MemberRef, dotted};
use hotstub_exec::Executable;
use hotstub_jvm::Argument::Int;
use hotstub_jvm::{Class, Env};

use super::{class_file, define};

const CLASS_FILES: [&[u8]; 13] = [
    class_file!("HotstubAgent"),
    class_file!("HotstubBuffers"),
    class_file!("HotstubCounters"),
    class_file!("HotstubHoisted"),
    class_file!("HotstubHook"),
    class_file!("HotstubIntrinsics"),
    class_file!("HotstubLinker"),
    class_file!("HotstubLoaders"),
    class_file!("HotstubOperations"),
    class_file!("HotstubSite"),
    class_file!("invoke/HotstubGuess"),
    class_file!("invoke/HotstubJit"),
    class_file!("invoke/HotstubProfiles"),
];

/// `lea rax, [rsi + 2 * rdx]; ret`, which is harmless whatever is in the registers.
const FIRST_PLUS_TWICE_SECOND: [u8; 5] = [0x48, 0x8d, 0x04, 0x56, 0xc3];

/// The error says what has changed. `also` is a further class that must exist.
pub fn probe(env: &Env, also: Option<&str>) -> Result<(), String> {
    for bytes in CLASS_FILES {
        let pool = ClassLayout::parse(bytes).map_err(|error| error.to_string())?.pool;
        let mut members = (1..pool.count()).filter_map(|index| pool.member(index).ok()).filter(is_in_the_jdk);
        if let Some(lost) = members.find(|it| !env.jdk_class(&it.class).is_ok_and(|class| has(env, &class, it))) {
            return Err(format!("it has no {}.{}", dotted(&lost.class), lost.name));
        }
    }
    if let Some(lost) = also.filter(|name| env.jdk_class(name).is_err()) {
        return Err(format!("it has no {}", dotted(lost)));
    }
    let code = Executable::new(&FIRST_PLUS_TWICE_SECOND).map_err(|error| error.to_string())?;
    let call = || {
        // SAFETY: the code touches no memory and one register, and is never unmapped.
        let handle = unsafe { env.handle_to_code("(JJ)J", code.leak()) }?;
        env.call_static::<i64>(&define!(env, "HotstubProbe")?, "call", &[(&handle).into(), Int(1000), Int(7)])
    };
    match call() {
        Ok(1014) => Ok(()),
        Ok(_) => Err("it passes arguments in other registers".into()),
        Err(error) => Err(format!("machine code cannot be called in it: {error}")),
    }
}

/// The invoking methods of a handle take any descriptor.
fn is_in_the_jdk(member: &MemberRef) -> bool {
    let is_polymorphic = member.class == "java/lang/invoke/MethodHandle" && member.name.starts_with("invoke");
    !(member.class.contains("/Hotstub") || member.class.starts_with('[') || is_polymorphic)
}

fn has(env: &Env, class: &Class, member: &MemberRef) -> bool {
    let is_it = |name: &str, descriptor: &str| name == member.name && descriptor == member.descriptor;
    let mut supertypes = env.superclass(class).into_iter().chain(env.interfaces(class).unwrap_or_default());
    env.method_signatures(class).is_ok_and(|all| all.iter().any(|(name, descriptor)| is_it(name, descriptor)))
        || env.fields(class).is_ok_and(|all| all.iter().any(|field| is_it(field.name(), field.descriptor())))
        || supertypes.any(|supertype| has(env, &supertype, member))
}
