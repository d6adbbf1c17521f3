//! Runs the hook filter, the compiler and the effect analysis over a class.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};
use hotstub_classfile::{Class, dotted};
use hotstub_compiler::{Isa, Linkage, LoopSite, Rank, Rejection, Stub, Target, compile_ranked, loop_site};
use hotstub_effects::Analysis;
use hotstub_hook::{HookPlan, Loop};
use hotstub_program::{FoundMethod, OfflineProgram, Program};

use super::Arguments;
use super::findings::{EffectsFinding, Findings, LoopFinding, MethodName, Obstacle, Stage, Status, Verdict};
use super::selection::Selection;

pub struct Inspector<'a> {
    program: &'a OfflineProgram,
    arguments: &'a Arguments,
    target: Target,
    effects: Analysis<'a>,
}

impl<'a> Inspector<'a> {
    pub fn new(program: &'a OfflineProgram, arguments: &'a Arguments) -> Self {
        let isa = arguments.isa.or_else(Isa::detect).unwrap_or(Isa::Avx2);
        let target = Target { isa, linkage: Linkage::usual(arguments.jdk), jdk: arguments.jdk, eager: arguments.eager };
        Self { program, arguments, target, effects: Analysis::new(program) }
    }

    /// Adds what there is to say of the selected methods, and gives their number.
    pub fn class(&mut self, name: &str, selection: &Selection, findings: &mut Findings) -> Result<usize> {
        let bytes = self.program.bytes(name).context("the class is missing")?;
        let (plan, class, holder) = (HookPlan::of(bytes)?, Rc::new(Class::parse(bytes)?), self.program.id(name));
        let method = |index| FoundMethod { holder, class: class.clone(), index };
        let is_selected = |index: usize| selection.includes_method(&class.methods[index].name);
        for found in plan.loops().iter().filter(|found| is_selected(found.method_index)) {
            findings.loops.push(self.explain_loop(&method(found.method_index), found)?);
        }
        let selected: Vec<_> = (0..class.methods.len()).filter(|&index| is_selected(index)).collect();
        if self.arguments.effects {
            findings.effects.extend(selected.iter().map(|&index| self.explain_effects(&method(index))));
        }
        Ok(selected.len())
    }

    fn explain_loop(&self, method: &FoundMethod, found: &Loop) -> Result<LoopFinding> {
        let code = method.method().code.as_ref().context("the method has no code")?;
        let (mut ir, mut assembly) = (Vec::new(), None);
        let start = Instant::now();
        let outcome = found.site().map(|site| self.compile(&loop_site(method.holder, &code.bytes, site), &mut ir));
        let compile_micros = start.elapsed().as_micros();
        let verdict = match outcome {
            Err(skip) => Verdict { status: Status::NoHook, cause: Some(skip.name()), reason: skip.to_string() },
            Ok(Err(rejection)) => rejected(&rejection),
            Ok(Ok(stub)) => {
                assembly = self.arguments.asm.then(|| stub.assembly());
                Verdict { status: Status::Compiles, cause: None, reason: stub.summary }
            }
        };
        Ok(LoopFinding {
            method: name_of(method),
            line: code.line_at(found.header),
            bci: Some(found.header),
            time_share: None,
            speed_up: None,
            verdict,
            compile_micros,
            ir,
            assembly,
        })
    }

    fn compile(&self, site: &LoopSite, stages: &mut Vec<Stage>) -> Result<Stub, Rejection> {
        let mut trace = |stage: &str, text: &dyn std::fmt::Display| {
            stages.extend(self.arguments.ir.then(|| Stage { stage: stage.into(), text: text.to_string() }));
        };
        // As in the agent, a fault in the compiler costs only the loop that it met.
        catch_unwind(AssertUnwindSafe(|| {
            compile_ranked(site, self.program, None, self.target, Rank::Nth(self.arguments.rank), &mut trace)
        }))
        .unwrap_or_else(|_| Err(Rejection::Internal { detail: "the compiler panicked".into() }))
    }

    fn explain_effects(&mut self, method: &FoundMethod) -> EffectsFinding {
        let effects = self.effects.of(method);
        let obstacles = effects.obstacles().into_iter();
        let fields = effects.written().filter_map(|target| match target {
            hotstub_effects::Target::Field { holder, name } => {
                Some(format!("{}.{name}", dotted(&self.program.name(*holder))))
            }
            _ => None,
        });
        EffectsFinding {
            method: name_of(method),
            effects: effects.to_string(),
            obstacles: obstacles.map(|(prevents, access)| Obstacle { prevents, access: access.to_string() }).collect(),
            written_fields: fields.collect::<BTreeSet<_>>().into_iter().collect(),
        }
    }
}

fn name_of(found: &FoundMethod) -> MethodName {
    let method = found.method();
    MethodName { class: dotted(&found.class.name), method: method.name.clone(), descriptor: method.descriptor.clone() }
}

fn rejected(rejection: &Rejection) -> Verdict {
    let (status, cause, reason) = match rejection {
        Rejection::LeftToC2 => (Status::LeftToC2, None, rejection.to_string()),
        // Every class that is present counts as initialised.
        Rejection::ClassNotReady { class } => {
            (Status::Rejected, Some("missing-class"), format!("{class} was not found; name its jar with --class-path"))
        }
        _ => (Status::Rejected, Some(rejection.name()), rejection.to_string()),
    };
    Verdict { status, cause, reason }
}
