//! The effects of one method's code, given those of its callees.

use std::ops::BitOr;
use std::rc::Rc;

use hotstub_classfile::{
    Element, Error, Instruction, InvokeKind, Kind, Literal, MemberRef, MethodType, dotted, instructions,
};
use hotstub_program::{ClassId, FoundMethod, HOOK_CLASS, Program, find_field, find_method};

use crate::flow::{self, Step};
use crate::origin::Origin;
use crate::{Effects, Location, Mode, Target, Witness, builtin};

pub(crate) trait Callees {
    /// What is known or assumed of `callee` so far.
    fn effects(&mut self, callee: &FoundMethod) -> Rc<Effects>;
}

/// `None` if `fuel` runs out.
pub(crate) fn effects(
    program: &dyn Program,
    found: &FoundMethod,
    callees: &mut dyn Callees,
    fuel: &mut usize,
) -> Option<Effects> {
    let unknown =
        |action: &str| Effects::unknown(Witness { action: action.into(), method: found.to_string(), line: None });
    let method = found.method();
    let code = match &method.code {
        _ if method.access.is_synchronized() => return Some(unknown("takes a lock")),
        None if method.access.is_native() => return Some(unknown("runs native code")),
        None => return Some(unknown("runs whatever implements it")),
        Some(code) => code,
    };
    *fuel = fuel.checked_sub(code.bytes.len() + usize::from(code.max_locals))?;
    let locals = vec![Origin::NONE; code.max_locals.into()];
    let mut walk = Walk { program, found, callees, fuel, locals, bci: 0, effects: Effects::default(), changed: false };
    let outcome = flow::steps(code).and_then(|steps| walk.run(&steps));
    (*walk.fuel > 0)
        .then(|| outcome.map_or_else(|_| unknown("has code that the analysis cannot read"), |()| walk.effects))
}

/// Tracks where references point: for each stack slot at each instruction, and for each local over the whole method.
struct Walk<'a> {
    program: &'a dyn Program,
    found: &'a FoundMethod,
    callees: &'a mut dyn Callees,
    fuel: &'a mut usize,
    locals: Vec<Origin>,
    bci: u32,
    effects: Effects,
    /// Whether this pass has taught something to an instruction that it had already passed.
    changed: bool,
}

impl Walk<'_> {
    fn run(&mut self, steps: &[Step]) -> Result<(), Error> {
        let method = self.found.method();
        let arguments =
            MethodType::parse(&method.descriptor)?.parameter_slots() + usize::from(!method.access.is_static());
        self.locals.iter_mut().take(arguments).enumerate().for_each(|(slot, local)| *local = Origin::argument(slot));
        let mut stacks: Vec<Option<Vec<Origin>>> = vec![None; steps.len()];
        stacks[0] = Some(Vec::new());
        self.changed = true;
        while std::mem::take(&mut self.changed) && *self.fuel > 0 {
            for (index, step) in steps.iter().enumerate() {
                let Some(mut stack) = stacks[index].clone() else { continue };
                if !step.returns {
                    self.effects.acts_before_throwing = true;
                    continue;
                }
                if !self.spend((1 + stack.len()) * (1 + step.successors.len()) + step.handlers.len()) {
                    break;
                }
                self.execute(step, step.handlers.iter().any(|&handler| steps[handler].returns), &mut stack)?;
                let normal = step.successors.iter().map(|&next| (next, &stack[..]));
                for (next, incoming) in normal.chain(step.handlers.iter().map(|&next| (next, &[Origin::FIELD][..]))) {
                    self.changed |= merge(&mut stacks[next], incoming) && next <= index;
                }
            }
        }
        // A running JVM shows no exception tables, so its handlers look like dead code.
        for (step, _) in steps.iter().zip(&stacks).filter(|(_, stack)| stack.is_none()) {
            self.effects.acts_before_throwing = true;
            if step.returns {
                self.bci = step.bci;
                self.unknown("catches an exception".into());
                break;
            }
        }
        Ok(())
    }

    fn spend(&mut self, cost: usize) -> bool {
        *self.fuel = self.fuel.saturating_sub(cost);
        *self.fuel > 0
    }

    fn execute(&mut self, step: &Step, is_caught: bool, stack: &mut Vec<Origin>) -> Result<(), Error> {
        self.bci = step.bci;
        let (pops, pushes) = step.instruction.stack_effect(&self.found.class.pool)?;
        let operands = stack.split_off(stack.len().checked_sub(pops).ok_or(Error::BadInstruction(step.bci))?);
        if let Instruction::Stack(op) = step.instruction {
            stack.extend(op.shuffle().1.iter().map(|&from| operands[from]));
        } else {
            let result = self.evaluate(&step.instruction, &operands, is_caught)?;
            stack.resize(stack.len() + pushes, result);
        }
        Ok(())
    }

    /// Records what `instruction` does, and gives the origin of what it pushes.
    fn evaluate(&mut self, instruction: &Instruction, operands: &[Origin], is_caught: bool) -> Result<Origin, Error> {
        use Instruction::*;
        let pool = &self.found.class.pool;
        let invalid = Error::BadInstruction(self.bci);
        match *instruction {
            Load { kind: Kind::Reference, slot } => return self.locals.get(usize::from(slot)).copied().ok_or(invalid),
            Store { kind: Kind::Reference, slot } => {
                self.changed |= self.locals.get_mut(usize::from(slot)).ok_or(invalid)?.absorb(operands[0]);
            }
            Return(Some(Kind::Reference)) => drop(self.effects.result.absorb(operands[0])),
            CheckCast(_) => return Ok(operands[0]),
            Ldc(index) => match pool.literal(index)? {
                Literal::String(_) => return Ok(Origin::CONSTANT),
                Literal::Class(_) => return Ok(Origin::STATIC),
                Literal::Linked => return Ok(self.unknown("links a dynamic constant".into())),
                _ => {}
            },
            ArrayLoad(element) => {
                self.record(operands[0].locations(), Mode::Read, Target::Any, || {
                    format!("reads {}", an_element(element))
                });
                return Ok(operands[0].loaded());
            }
            ArrayStore(element) => {
                let action = || format!("writes {}", an_element(element));
                self.record(operands[0].locations(), Mode::Write, Target::Elements(element), action);
            }
            GetField(index) => return Ok(self.field(&pool.member(index)?, Some(operands[0]), Mode::Read)),
            PutField(index) => return Ok(self.field(&pool.member(index)?, Some(operands[0]), Mode::Write)),
            GetStatic(index) => return Ok(self.field(&pool.member(index)?, None, Mode::Read)),
            PutStatic(index) => return Ok(self.field(&pool.member(index)?, None, Mode::Write)),
            Invoke { kind, index } => return Ok(self.call(kind, &pool.member(index)?, operands, is_caught)),
            InvokeDynamic(_) => {
                return Ok(self.unknown("makes a lambda or concatenates strings (invokedynamic)".into()));
            }
            MonitorEnter | MonitorExit => return Ok(self.unknown("takes a lock".into())),
            New(index) => {
                let name = pool.class_name(index)?;
                match self.program.resolve(self.found.holder, &name) {
                    Some(class) => self.initialize(class),
                    None => drop(self.unknown(format!("needs {}, which is not available", dotted(&name)))),
                }
                return Ok(self.allocate());
            }
            NewArray(_) | NewReferenceArray(_) | NewMultiArray { .. } => return Ok(self.allocate()),
            _ => {}
        }
        Ok(Origin::NONE)
    }

    fn witness(&self, action: String) -> Witness {
        let line = self.found.method().code.as_ref().and_then(|code| code.line_at(self.bci));
        Witness { action, method: self.found.to_string(), line }
    }

    fn record(
        &mut self,
        locations: impl IntoIterator<Item = Location>,
        mode: Mode,
        target: Target,
        action: impl Fn() -> String,
    ) {
        let mut effects = std::mem::take(&mut self.effects);
        for location in locations {
            effects.add(location, mode, &target, || Rc::new(self.witness(action())));
        }
        self.effects = effects;
    }

    /// Gives the origin of whatever unknown code returns.
    fn unknown(&mut self, action: String) -> Origin {
        self.record([Location::Unknown], Mode::Write, Target::Any, || action.clone());
        Origin::FIELD
    }

    fn allocate(&mut self) -> Origin {
        for mode in [Mode::Read, Mode::Write] {
            self.record([Location::Inaccessible], mode, Target::Any, || "allocates".into());
        }
        Origin::LOCAL
    }

    /// The first use of a class runs its static initialiser.
    fn initialize(&mut self, class: ClassId) {
        if class != self.found.holder && !self.program.is_initialized(class) {
            self.unknown(format!("may initialise {}", dotted(&self.program.name(class))));
        }
    }

    /// `object` is `None` for a static field.
    fn field(&mut self, named: &MemberRef<'_>, object: Option<Origin>, mode: Mode) -> Origin {
        let verb = if mode == Mode::Read { "reads" } else { "writes" };
        let action = |adjective: &str| format!("{verb} the {adjective}field {}.{}", dotted(&named.class), named.name);
        let class = self.program.resolve(self.found.holder, &named.class);
        let Some(found) = class.and_then(|class| find_field(self.program, class, &named.name, &named.descriptor))
        else {
            return self.unknown(action("unavailable "));
        };
        if found.access.is_volatile() {
            return self.unknown(action("volatile "));
        }
        let target = Target::Field { holder: found.field.holder, name: named.name.as_ref().into() };
        if let Some(object) = object {
            self.record(object.locations(), mode, target, || action(""));
            return object.loaded();
        }
        self.initialize(found.field.holder);
        // `System.out` and its kin are final, and yet change.
        let is_constant = mode == Mode::Read && found.access.is_final() && named.class != "java/lang/System";
        self.record([if is_constant { Location::Constant } else { Location::Static }], mode, target, || {
            action("static ")
        });
        Origin::STATIC
    }

    fn call(&mut self, kind: InvokeKind, named: &MemberRef<'_>, arguments: &[Origin], is_caught: bool) -> Origin {
        let action = || format!("calls {}.{}", dotted(&named.class), named.name);
        if self.is_part_of_hook(named) {
            return Origin::NONE;
        }
        if let Some(accesses) = builtin::effects_of(named) {
            for (location, mode, target) in accesses {
                self.record(in_caller(*location, arguments), *mode, target.clone(), action);
            }
            return Origin::NONE;
        }
        let Some(callee) = self.resolve(kind, named) else {
            return self.unknown(format!("{}, whose code is not available", action()));
        };
        match kind {
            InvokeKind::Static => self.initialize(callee.holder),
            InvokeKind::Virtual | InvokeKind::Interface if !callee.is_final() && !self.is_final_class(&named.class) => {
                return self.unknown(format!("{}, which can be overridden", action()));
            }
            _ => {}
        }
        let effects = self.callees.effects(&callee);
        self.spend(effects.accesses.len());
        for ((location, mode, target), access) in &effects.accesses {
            in_caller(*location, arguments).for_each(|it| self.effects.add(it, *mode, target, || access.clone()));
        }
        self.effects.acts_before_throwing |= effects.acts_before_throwing;
        if is_caught && effects.acts_before_throwing {
            self.unknown(format!("{} and catches what it throws", action()));
        }
        effects.result.substitute(arguments)
    }

    /// A hook's calls do only what the loop behind them would.
    fn is_part_of_hook(&self, named: &MemberRef<'_>) -> bool {
        let previous_call = || {
            let earlier = instructions(&self.found.method().code.as_ref()?.bytes).map_while(Result::ok);
            let calls =
                earlier.take_while(|&(bci, _)| bci < self.bci).filter_map(|(_, instruction)| match instruction {
                    Instruction::Invoke { index, .. } => Some(index),
                    _ => None,
                });
            self.found.class.pool.member(calls.last()?).ok()
        };
        named.class == HOOK_CLASS
            || (named.name == "invokeExact"
                && previous_call().is_some_and(|call| call.class == HOOK_CLASS && call.name == "at"))
    }

    fn resolve(&self, kind: InvokeKind, named: &MemberRef<'_>) -> Option<FoundMethod> {
        let caller = self.found.holder;
        let mut class = self.program.resolve(caller, &named.class)?;
        // A `super` call searches from the direct superclass, whichever superclass it names.
        if kind == InvokeKind::Special
            && named.name != "<init>"
            && class != caller
            && !self.program.class(class)?.access.is_interface()
        {
            class = self.program.superclass(caller)?;
        }
        find_method(self.program, class, &named.name, &named.descriptor)
    }

    fn is_final_class(&self, name: &str) -> bool {
        let class = self.program.resolve(self.found.holder, name).and_then(|class| self.program.class(class));
        class.is_some_and(|class| class.access.is_final())
    }
}

/// Where a callee's access lands, given what its caller passed.
fn in_caller(location: Location, arguments: &[Origin]) -> impl Iterator<Item = Location> {
    let (passed, same) = match location {
        Location::Argument(slot) => (arguments.get(usize::from(slot)).copied().unwrap_or(Origin::FIELD), None),
        _ => (Origin::NONE, Some(location)),
    };
    passed.locations().chain(same)
}

/// Joins `incoming` into the stack before an instruction, and says whether that changed it.
fn merge(stack: &mut Option<Vec<Origin>>, incoming: &[Origin]) -> bool {
    match stack {
        Some(stack) => {
            stack.iter_mut().zip(incoming).map(|(slot, &origin)| slot.absorb(origin)).fold(false, bool::bitor)
        }
        None => stack.replace(incoming.to_vec()).is_none(),
    }
}

fn an_element(element: Element) -> &'static str {
    match element {
        Element::Int => "an element of an int[]",
        Element::Long => "an element of a long[]",
        Element::Float => "an element of a float[]",
        Element::Double => "an element of a double[]",
        Element::Reference => "an element of an object array",
        Element::Byte => "an element of a byte[] or boolean[]",
        Element::Char => "an element of a char[]",
        Element::Short => "an element of a short[]",
    }
}
