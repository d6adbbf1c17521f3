//! Calls: finds the callee, under a class guard where it is virtual, and inlines it.

use std::mem;

use hotstub_classfile::{AccessFlags, InvokeKind, Kind, MemberRef, MethodType, dotted};
use hotstub_ir::{ClassId, Elem, GuardKind, Node, Op, Rejection, Ty};
use hotstub_program::{FoundMethod, HOOK_CLASS, find_method, is_subtype, select_method};

use crate::library::{self, Call};
use crate::made::Sort;
use crate::operands::{ty_of, unsupported, value_of};
use crate::pass::{Frame, Pass};
use crate::state::{Slot, State, malformed};

const MAX_DEPTH: usize = 24;

/// Of one method among the calls that lead to an instruction.
const MAX_REPEATS: usize = 4;

/// Their constructors do nothing, and are needed even where the JDK's classes are only names.
const EMPTY_CONSTRUCTORS: [&str; 3] = ["java/lang/Object", "java/lang/Record", "java/lang/Number"];

fn name_of(member: &MemberRef<'_>) -> String {
    format!("{}.{}", dotted(&member.class), member.name)
}

impl Pass<'_> {
    /// A loop runs the same with its hook off.
    fn call_hook(&mut self, caller: &FoundMethod, name: &str, state: &mut State) -> Result<(), Rejection> {
        state.pop_slots(1)?;
        match name {
            "left" => {}
            "at" => {
                let none = self.graph.constant(Ty::Ref, 0);
                state.push(self.graph, none);
            }
            "resumes" => {
                let no = self.graph.int(0);
                state.push(self.graph, no);
            }
            _ => return Err(self.repeats(caller, "has a loop of its own")),
        }
        Ok(())
    }

    /// Says whether the call can return.
    pub fn invoke(
        &mut self,
        caller: &FoundMethod,
        bci: u32,
        kind: InvokeKind,
        index: u16,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        self.call(caller, bci, kind, &caller.class.pool.member(index).map_err(malformed)?, state)
    }

    pub fn call(
        &mut self,
        caller: &FoundMethod,
        bci: u32,
        kind: InvokeKind,
        member: &MemberRef<'_>,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        if member.class == HOOK_CLASS {
            return self.call_hook(caller, &member.name, state).map(|()| true);
        }
        let signature = MethodType::parse(&member.descriptor).map_err(malformed)?;
        let has_receiver = kind != InvokeKind::Static;
        let made = state.made_under(signature.parameter_slots()).filter(|_| has_receiver);
        let made = made.map(|made| state.object(made)).transpose()?;
        if let Some(object) = &made
            && let Sort::Lambda(lambda) = &object.sort
            && lambda.implements(member)
        {
            return self.call_lambda((lambda, object), &signature, bci, state);
        }
        let slots = state.pop_slots(signature.parameter_slots() + usize::from(has_receiver))?;
        if made.is_some() && member.name == "<init>" && EMPTY_CONSTRUCTORS.contains(&&*member.class) {
            return Ok(true);
        }
        if let Some(result) = self.call_on_slots(caller, member, &slots, state)? {
            state.push_slot(self.graph, result);
            return Ok(true);
        }
        let receiver = (has_receiver && made.is_none()).then(|| value_of(self.graph, slots[0], Ty::Ref)).transpose()?;
        let arguments = &slots[usize::from(has_receiver)..];
        let mut call = Call { class: &member.class, name: &member.name, signature: &signature, receiver, arguments };
        if !has_receiver && self.call_library(caller.holder, &call, state)? {
            return Ok(true);
        }

        let named = self.resolve_class(caller.holder, &member.class)?;
        let resolved = find_method(self.program, named, &member.name, &member.descriptor);
        let links = |found: &FoundMethod| {
            let access = found.method().access;
            access.is_static() != has_receiver && self.program.may_access(caller.holder, named, found.holder, access)
        };
        if resolved.as_ref().is_some_and(|found| !links(found)) {
            return Err(Rejection::Call { callee: name_of(member), why: "it may not access".to_owned() });
        }
        receiver.into_iter().for_each(|receiver| self.require_non_null(receiver));
        let is_bound = resolved.as_ref().is_some_and(FoundMethod::is_final) && !library::models(&member.class);
        let callee = match (receiver, made.as_ref().map(|object| &object.sort)) {
            _ if member.name == "<init>" => resolved.filter(|found| found.holder == named),
            _ if kind == InvokeKind::Special => self.select_special(caller, named, resolved),
            (Some(receiver), _) if !is_bound => {
                let class = self.guard_receiver(receiver, named, member, bci)?;
                let class_name = self.program.name(class);
                call.class = &class_name;
                if self.call_library(class, &call, state)? {
                    return Ok(true);
                }
                let selected = self.select(class, resolved, member);
                // Without samples, a method that is only there to be overridden is as good as abstract.
                if let Some(callee) = selected.as_ref().filter(|it| self.samples.is_none() && self.only_throws(it)) {
                    return Err(Rejection::UnknownCallee { callee: callee.to_string(), is_abstract: true });
                }
                selected
            }
            (_, Some(&Sort::Instance(class, _))) if is_subtype(self.program, class, named) => {
                self.select(class, resolved, member)
            }
            (_, Some(Sort::Lambda(lambda))) if is_subtype(self.program, lambda.interface, named) => {
                let is_default = |found: &FoundMethod| found.class.access.has(AccessFlags::INTERFACE);
                self.select(lambda.interface, resolved.filter(is_default), member)
            }
            (_, Some(_)) => return unsupported(&format!("calls {} of a new array, box or lambda", member.name)),
            (_, None) => resolved,
        };
        let callee = callee.ok_or_else(|| Rejection::UnknownCallee { callee: name_of(member), is_abstract: false })?;
        self.inline(&callee, bci, slots, state)
    }

    /// `super.m()` starts its search at the direct superclass, whichever class the call names.
    fn select_special(
        &self,
        caller: &FoundMethod,
        named: ClassId,
        resolved: Option<FoundMethod>,
    ) -> Option<FoundMethod> {
        let is_direct = named == caller.holder
            || self.program.superclass(caller.holder) == Some(named)
            || self.program.interfaces(caller.holder).contains(&named);
        resolved.filter(|_| is_direct)
    }

    fn select(&self, class: ClassId, resolved: Option<FoundMethod>, member: &MemberRef<'_>) -> Option<FoundMethod> {
        match resolved {
            Some(resolved) => select_method(self.program, class, &resolved),
            // Without a JVM the JDK's interfaces are only names.
            None => {
                self.samples.is_none().then(|| find_method(self.program, class, &member.name, &member.descriptor))?
            }
        }
    }

    fn only_throws(&self, callee: &FoundMethod) -> bool {
        let flow = callee.method().code.as_ref().and_then(|code| self.context.flow(callee, code).ok());
        flow.is_some_and(|flow| flow.only_throws(0))
    }

    fn guard_receiver(
        &mut self,
        receiver: Node,
        named: ClassId,
        member: &MemberRef<'_>,
        bci: u32,
    ) -> Result<ClassId, Rejection> {
        let class = match self.samples {
            Some(_) => self
                .sampled_class(receiver)
                .filter(|&class| is_subtype(self.program, class, named))
                .ok_or_else(|| Rejection::NothingSampled { what: format!("the receiver of {}", member.name) })?,
            None => {
                let calls = self.methods.iter().map(|it| &it.0).zip(self.calls.iter().copied().chain([bci]));
                library::usual_receiver(member)
                    .and_then(|name| self.program.resolve(named, &name))
                    .or_else(|| self.program.likely_receiver(named, &Vec::from_iter(calls)))
                    .unwrap_or(named)
            }
        };
        self.require_class(receiver, class);
        Ok(class)
    }

    pub fn sampled_class(&self, object: Node) -> Option<ClassId> {
        self.samples?.heap.class_of(self.sampled(object)?)
    }

    /// An object that varies has been checked as it was followed.
    pub fn require_class(&mut self, object: Node, class: ClassId) {
        if !self.graph.varies(object) {
            let is_exactly = self.graph.make(Ty::Bool, Op::IsExactly(object, class));
            self.require(is_exactly, GuardKind::Shape);
        }
    }

    /// The arguments that are objects. A method that calls itself on others, as the stages of a pipeline do, may well end.
    fn objects_in(&self, arguments: &[Slot]) -> Vec<Slot> {
        let is_object = |slot: &Slot| match *slot {
            Slot::Value(node) => self.graph.ty(node) == Ty::Ref && !self.graph.varies(node),
            slot => matches!(slot, Slot::Made(_)),
        };
        arguments.iter().copied().filter(is_object).collect()
    }

    fn inline(
        &mut self,
        callee: &FoundMethod,
        bci: u32,
        arguments: Vec<Slot>,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        let method = callee.method();
        let why = if method.access.has(AccessFlags::SYNCHRONIZED) {
            Some("is synchronized".to_owned())
        } else if method.access.has(AccessFlags::NATIVE) {
            Some("is native".to_owned())
        } else if method.code.is_none() {
            return Err(Rejection::UnknownCallee { callee: callee.to_string(), is_abstract: true });
        } else {
            (self.calls.len() >= MAX_DEPTH).then(|| format!("is more than {MAX_DEPTH} calls deep"))
        };
        if let Some(why) = why {
            return Err(Rejection::Call { callee: callee.to_string(), why });
        }
        if method.access.is_static() {
            self.require_initialized(callee.holder)?;
        }
        let (objects, earlier) = (self.objects_in(&arguments), self.methods[1..].iter().filter(|it| it.0 == *callee));
        if earlier.clone().count() >= MAX_REPEATS || earlier.clone().any(|it| it.1 == objects) {
            return Err(self.repeats(callee, "is recursive"));
        }
        let invariant = self.invariant_call(callee, &arguments).filter(|_| !self.assumed.keeps_loops);
        if !library::is_exact(&callee.class.name, &method.name) && self.program.is_intrinsic_candidate(callee) {
            // A call that runs once, before the loop, is HotSpot's own.
            let hoisted = invariant.and_then(|call| self.hoist(callee, &call, state));
            let result = hoisted.ok_or_else(|| self.repeats(callee, Rejection::IS_REPLACED))?;
            state.push(self.graph, result);
            return Ok(true);
        }
        let Some(call) = invariant else { return self.run_inlined(callee, bci, arguments, state) };
        let (findings, mut inlined) = (self.findings.clone(), state.clone());
        let returns = self.run_inlined(callee, bci, arguments, &mut inlined)?;
        if self.findings.repeating.len() > findings.repeating.len() {
            let if_inlined = mem::replace(&mut self.findings, findings);
            if let Some(result) = self.hoist(callee, &call, state) {
                state.push(self.graph, result);
                return Ok(true);
            }
            self.findings = if_inlined;
        }
        *state = inlined;
        Ok(returns)
    }

    /// Why a path ends at a callee that cannot be inlined, though a call around it may run once before the loop.
    pub fn repeats(&mut self, callee: &FoundMethod, why: &str) -> Rejection {
        self.findings.repeating.push(callee.clone());
        Rejection::Call { callee: callee.to_string(), why: why.to_owned() }
    }

    fn run_inlined(
        &mut self,
        callee: &FoundMethod,
        bci: u32,
        arguments: Vec<Slot>,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        self.findings.inlined.insert(callee.holder);
        self.methods.push((callee.clone(), self.objects_in(&arguments)));
        let (locals, mut stack) = (mem::replace(&mut state.locals, arguments), mem::take(&mut state.stack));
        self.calls.push(bci);
        let returned = self.run_callee(callee, state.clone());
        self.calls.pop();
        self.methods.pop();
        let Some(mut returned) = returned? else { return Ok(false) };
        stack.append(&mut returned.stack);
        *state = State { locals, stack, ..returned };
        Ok(true)
    }

    /// Leaves only the result in the state, narrowed as `ireturn` does.
    pub fn prepare_return(
        &mut self,
        frame: &Frame<'_>,
        kind: Option<Kind>,
        state: &mut State,
    ) -> Result<(), Rejection> {
        state.locals.clear();
        let result =
            frame.method.method().descriptor.rsplit_once(')').and_then(|(_, result)| Elem::from_descriptor(result));
        match kind.map(ty_of).zip(result) {
            Some((ty, elem)) if ty == elem.ty() => {
                let value = self.pop(state, ty)?;
                let value = self.graph.narrow(elem, value);
                state.stack.clear();
                state.push(self.graph, value);
            }
            _ => state.stack = state.pop_slots(kind.map_or(0, Kind::slots).into())?,
        }
        Ok(())
    }
}
