//! Finds the calls of `hotstub.profiles`, and passes the result of each through a filter of its own:
//!
//! ```java
//! int width = HotstubProfiles.filter(profile, profile.profile(value), NUMBER);
//! ```
//!
//! The library's method still runs, so its states and counts are as without the agent.

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::write::{Assembler, PoolBuilder};
use hotstub_classfile::{Instruction, InvokeKind, Kind, MethodType, Result, StackOp, Type, instructions};

use crate::site::erased;
use crate::splice::Insertion;

pub const PROFILES_CLASS: &str = "java/lang/invoke/HotstubProfiles";
pub(crate) const PACKAGE: &str = "hotstub/profiles/";

/// A loop's condition always goes both ways in the end.
const LOOP_PROFILES: &str = "LoopConditionProfile";

/// A call of a profile's `profile` or `enter`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProfileCall {
    pub method: String,
    pub line: Option<u32>,
    /// The simple name of the class that the call names.
    pub profile: String,
    /// What is profiled; `None` for a branch.
    pub value: Option<Type>,
    bci: u32,
    parameters: Vec<Kind>,
}

pub(crate) fn calls_in(class: &ClassLayout<'_>, method: &str, code: &CodeLayout<'_>) -> Result<Vec<ProfileCall>> {
    let mut calls = Vec::new();
    for decoded in instructions(code.bytes) {
        let (bci, Instruction::Invoke { kind: InvokeKind::Virtual, index }) = decoded? else { continue };
        let callee = class.pool.member(index)?;
        let profile = callee.class.strip_prefix(PACKAGE).filter(|name| !name.ends_with(LOOP_PROFILES));
        let Some(profile) = profile.filter(|_| matches!(&*callee.name, "profile" | "enter")) else { continue };
        let MethodType { parameters, result } = MethodType::parse(&callee.descriptor)?;
        // The filter's result for a reference is an `Object`, and must do wherever the call's did.
        if result.as_ref().is_none_or(|it| it.is_primitive() || it.descriptor() == erased(Kind::Reference)) {
            let (method, profile) = (method.to_owned(), profile.to_owned());
            let parameters = parameters.iter().map(Type::kind).collect();
            calls.push(ProfileCall { method, line: class.line_at(code, bci), profile, value: result, bci, parameters });
        }
    }
    Ok(calls)
}

impl ProfileCall {
    pub(crate) fn insertion(&self, number: i32, code: &CodeLayout<'_>, pool: &mut PoolBuilder) -> Result<Insertion> {
        // The arguments wait in new locals while the profile under them is duplicated.
        let mut free_slot = usize::from(code.max_locals);
        let mut waiting = Vec::new();
        for &kind in &self.parameters {
            waiting.push((kind, free_slot as u16));
            free_slot += usize::from(kind.slots());
        }
        let mut before = Assembler::new(pool);
        before.assume_stack(1 + free_slot - usize::from(code.max_locals));
        waiting.iter().rev().for_each(|&(kind, slot)| _ = before.store(kind, slot));
        before.emit(Instruction::Stack(StackOp::Dup));
        waiting.iter().for_each(|&(kind, slot)| _ = before.load(kind, slot));
        let before = before.finish()?.bytes;

        let value = self.value.as_ref().map(Type::kind);
        let mut after = Assembler::new(pool);
        after.assume_stack(1 + value.map_or(0, |kind| usize::from(kind.slots()))).int(number);
        match value.map(erased) {
            Some(value) => {
                after.invoke_static(PROFILES_CLASS, "filter", &format!("(Ljava/lang/Object;{value}I){value}"))
            }
            None => after.invoke_static(PROFILES_CLASS, "reached", "(Ljava/lang/Object;I)V"),
        };
        let after = after.finish()?.bytes;
        // The second copy of the profile, and the number.
        let max_stack = usize::from(code.max_stack) + 2;
        Ok(Insertion { at: self.bci, before, after, max_stack, max_locals: free_slot, ..Insertion::default() })
    }
}
