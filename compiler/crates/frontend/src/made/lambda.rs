//! A lambda that the iteration makes. Calling it casts, boxes and unboxes as `LambdaMetafactory` specifies, and any other
//! conversion ends the path.
//!
//! Java may not have linked the site yet. That cannot be seen, if each class that it would load or initialise is so already.

use std::rc::Rc;

use hotstub_classfile::{InvokeKind, LambdaSite, MemberRef, MethodType, Type};
use hotstub_ir::{ClassId, Elem, Rejection};
use hotstub_program::{FoundMethod, find_method, supertypes};

use super::{Lambda, MadeObject, Sort};
use crate::library::boxed_type;
use crate::operands::{ty_of, unsupported, value_of};
use crate::pass::Pass;
use crate::state::{Slot, State, malformed};

fn elem_of(ty: &Type) -> Option<Elem> {
    Elem::from_descriptor(&ty.descriptor())
}

fn pop_arguments(state: &mut State, types: &[Type]) -> Result<Vec<Slot>, Rejection> {
    let last_first = types.iter().rev().map(|ty| Ok(state.pop_slots(ty.kind().slots().into())?[0]));
    let mut slots = last_first.collect::<Result<Vec<_>, Rejection>>()?;
    slots.reverse();
    Ok(slots)
}

impl Lambda {
    pub fn implements(&self, member: &MemberRef<'_>) -> bool {
        self.site.name == member.name && self.site.descriptors.iter().any(|it| *it == member.descriptor)
    }

    /// As if any receiver were a parameter, and a constructor returned its object.
    fn target_type(&self) -> Result<MethodType, Rejection> {
        let LambdaSite { kind, target, .. } = &self.site;
        let mut signature = MethodType::parse(&target.descriptor).map_err(malformed)?;
        match kind {
            None => signature.result = Some(Type::Object(target.class.to_string())),
            Some(InvokeKind::Static) => {}
            Some(_) => signature.parameters.insert(0, Type::Object(target.class.to_string())),
        }
        Ok(signature)
    }
}

impl Pass<'_> {
    pub fn make_lambda(&mut self, maker: &FoundMethod, index: u16, state: &mut State) -> Result<Slot, Rejection> {
        let program = self.program;
        let site = LambdaSite::read(&maker.class.pool, index, |number| program.bootstrap(maker.holder, number));
        let Some(site) = site else { return unsupported("joins strings, or has another use for invokedynamic") };
        let lambda =
            Lambda { interface: self.resolve_class(maker.holder, &site.interface)?, maker: maker.clone(), site };
        let (site, target) = (&lambda.site, lambda.target_type()?);
        let erased = site.descriptors.iter().map(|it| MethodType::parse(it).map_err(malformed));
        let erased = erased.collect::<Result<Vec<_>, _>>()?;
        let types =
            erased.iter().chain([&target, &site.instantiated]).flat_map(|it| it.parameters.iter().chain(&it.result));
        for ty in types.chain(&site.captured) {
            self.require_loaded(maker.holder, ty)?;
        }
        for interface in supertypes(program, lambda.interface) {
            if FoundMethod::declared_in(program, interface, "<clinit>", "()V").is_some() {
                self.require_initialized(interface)?;
            }
        }
        let named = self.resolve_class(maker.holder, &site.target.class)?;
        let count = site.instantiated.parameters.len();
        let links = match find_method(program, named, &site.target.name, &site.target.descriptor) {
            Some(found) => program.may_access(maker.holder, named, found.holder, found.method().access),
            // Without a JVM the JDK's classes are only names.
            None => program.class(named).is_none(),
        };
        let fits = target.parameters.len() == site.captured.len() + count
            && erased.iter().all(|it| it.parameters.len() == count);
        if !(links && fits) {
            return unsupported("makes a lambda that the JVM may refuse");
        }
        let captured = pop_arguments(state, &site.captured)?;
        state.make(Sort::Lambda(Rc::new(lambda)), captured)
    }

    fn require_loaded(&self, from: ClassId, ty: &Type) -> Result<(), Rejection> {
        match ty {
            Type::Object(name) => self.resolve_class(from, name).map(drop),
            Type::Array(element) => self.require_loaded(from, element),
            _ => Ok(()),
        }
    }

    /// The arguments of the call, which has the type `erased`, are on the stack. Says whether it can return.
    pub fn call_lambda(
        &mut self,
        (lambda, object): (&Lambda, &MadeObject),
        erased: &MethodType,
        bci: u32,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        let (Lambda { site, maker, .. }, target) = (lambda, lambda.target_type()?);
        let mut arguments = object.parts.clone();
        for (position, argument) in pop_arguments(state, &erased.parameters)?.into_iter().enumerate() {
            let (instantiated, wanted) = (&site.instantiated.parameters[position], &target.parameters[arguments.len()]);
            let argument = self.adapt(maker, state, argument, [&erased.parameters[position], instantiated])?;
            arguments.push(self.adapt(maker, state, argument, [instantiated, wanted])?);
        }
        state.stack.pop();
        if site.kind.is_none() {
            let made = self.make_instance(self.resolve_class(maker.holder, &site.target.class)?, state)?;
            state.stack.extend([made, made]);
        }
        arguments.into_iter().for_each(|argument| state.push_slot(self.graph, argument));
        self.findings.inlined.insert(maker.holder);
        if !self.call(maker, bci, site.kind.unwrap_or(InvokeKind::Special), &site.target, state)? {
            return Ok(false);
        }
        let returned = pop_arguments(state, target.result.as_slice())?.pop().zip(target.result.as_ref());
        match (returned, &erased.result) {
            (_, None) => {}
            (Some((result, from)), Some(to)) => {
                let result = self.adapt(maker, state, result, [from, to])?;
                state.push_slot(self.graph, result);
            }
            (None, Some(_)) => return Err(malformed("a lambda lacks its result")),
        }
        Ok(true)
    }

    fn adapt(
        &mut self,
        maker: &FoundMethod,
        state: &mut State,
        value: Slot,
        [from, to]: [&Type; 2],
    ) -> Result<Slot, Rejection> {
        let boxed = |ty: &Type| if let Type::Object(name) = ty { boxed_type(name) } else { None };
        let number = match (elem_of(from), elem_of(to)) {
            _ if from == to => return Ok(value),
            (Some(elem), _) => Some((value_of(self.graph, value, elem.ty())?, elem)),
            (None, Some(_)) => self.unbox(state, value).filter(|&(_, elem)| boxed(from) == Some(elem)),
            (None, None) => {
                let name = if let Type::Object(name) = to { name.clone() } else { to.descriptor() };
                return self.cast(state, value, self.resolve_class(maker.holder, &name)?).map(|()| value);
            }
        };
        match (number, elem_of(to)) {
            (Some((number, _)), Some(_)) => Ok(Slot::Value(self.graph.convert(ty_of(to.kind()), number))),
            (Some((number, elem)), None) if boxed(to).is_none_or(|it| it == elem) => self.make_box(state, number, elem),
            _ => unsupported("calls a lambda that converts its arguments"),
        }
    }
}
