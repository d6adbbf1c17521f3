//! What a compiler decided about each call in one compilation.

use std::mem;
use std::rc::Rc;

use super::symbols::Symbols;
use super::tag::Tag;
use super::{Compiler, Method};

/// Far more than a real compilation has. It bounds the memory that a damaged log can take.
const MAX_TAGS: usize = 200_000;

pub struct Task {
    pub id: u32,
    pub root: Method,
    pub compiler: Compiler,
    /// Where it enters a running loop.
    pub osr_bci: Option<u32>,
    pub decisions: Vec<Decision>,
    /// The methods whose bytecode was inlined.
    pub inlined: Vec<Rc<Method>>,
    /// The branches that it came to.
    pub branches: Vec<(Rc<Method>, u32)>,
    /// Those of which it compiled only the side that the profile had seen.
    pub pruned: Vec<(Rc<Method>, u32)>,
}

#[derive(Debug, Clone)]
pub struct Decision {
    pub caller: Rc<Method>,
    pub bci: u32,
    pub callee: Rc<Method>,
    pub callee_bytes: Option<u32>,
    pub count: Option<u64>,
    /// The commonest classes at a virtual call, and how often each was seen.
    pub receivers: Vec<(String, u64)>,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// With HotSpot's reason.
    Inlined(String),
    Refused(String),
    /// With its id, which only C2 gives.
    Intrinsic(Option<String>),
}

/// A method that is being parsed.
struct Frame {
    method: Rc<Method>,
    bci: u32,
    /// The calls logged at this bytecode: the declared method, and then the targets that the profile predicts.
    calls: Vec<Decision>,
    /// Where this bytecode's decisions are in the task's.
    decided: Vec<usize>,
}

impl Frame {
    fn place(&self) -> (Rc<Method>, u32) {
        (Rc::clone(&self.method), self.bci)
    }
}

#[derive(Default)]
pub struct TaskReader {
    compiler: Option<Compiler>,
    task: Option<Task>,
    tags: usize,
    symbols: Symbols,
    frames: Vec<Frame>,
    /// The callee of a late inlining, until the next tag says where.
    late: Option<(Rc<Method>, Option<u32>)>,
}

impl TaskReader {
    /// Returns the task that this tag completes, if it succeeded.
    pub fn add(&mut self, tag: &Tag) -> Option<Task> {
        match tag.name {
            "start_compile_thread" => {
                let names = [("C1", Compiler::C1), ("C2", Compiler::C2)];
                let name = tag.text("name")?;
                self.compiler = names.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, it)| it);
            }
            "task" => *self = Self { compiler: self.compiler, task: self.start(tag), ..Self::default() },
            "task_done" => return self.task.take().filter(|_| tag.number("success") == Some(1)),
            _ if self.task.is_some() && self.tags < MAX_TAGS => {
                self.tags += 1;
                self.add_to_task(tag);
            }
            _ => {}
        }
        None
    }

    fn start(&self, tag: &Tag) -> Option<Task> {
        Some(Task {
            id: tag.number("compile_id")?,
            root: Method::parse(&tag.text("method")?)?,
            compiler: self.compiler?,
            osr_bci: tag.number("osr_bci"),
            decisions: Vec::new(),
            inlined: Vec::new(),
            branches: Vec::new(),
            pruned: Vec::new(),
        })
    }

    /// `None` if the tag makes no sense here, which is no reason to stop reading.
    fn add_to_task(&mut self, tag: &Tag) -> Option<()> {
        match tag.name {
            "klass" | "type" => self.symbols.define_type(tag)?,
            "method" => self.symbols.define_method(tag)?,
            "parse" => self.enter(tag)?,
            "/parse" => drop(self.frames.pop()),
            "bc" => {
                let frame = self.frames.last_mut()?;
                frame.bci = tag.number("bci")?;
                frame.calls.clear();
                frame.decided.clear();
            }
            "branch" => self.task.as_mut()?.branches.push(self.frames.last()?.place()),
            "uncommon_trap" if matches!(tag.text("reason")?.as_str(), "unstable_if" | "unreached") => {
                self.task.as_mut()?.pruned.push(self.frames.last()?.place());
            }
            "call" => self.call(tag)?,
            "inline_success" => match tag.text("reason")? {
                reason if reason == "intrinsic" => self.decide(Outcome::Intrinsic(None))?,
                reason => self.decide(Outcome::Inlined(reason))?,
            },
            "inline_fail" => self.decide(Outcome::Refused(tag.text("reason")?))?,
            "direct_call" | "virtual_call" if self.frames.last()?.decided.is_empty() => {
                self.decide(Outcome::Refused("not inlineable".into()))?;
            }
            "intrinsic" => self.decide(Outcome::Intrinsic(tag.text("id")))?,
            "late_inline" => self.late = self.symbols.method(tag),
            "jvms" => self.inline_late(tag)?,
            // C2 starts again, with an optimisation off.
            "failure" => {
                let task = self.task.as_mut()?;
                (task.decisions, task.inlined) = (Vec::new(), Vec::new());
                (task.branches, task.pruned) = (Vec::new(), Vec::new());
                self.frames.clear();
            }
            _ => {}
        }
        Some(())
    }

    fn enter(&mut self, tag: &Tag) -> Option<()> {
        let (method, _) = self.symbols.method(tag)?;
        let task = self.task.as_mut()?;
        if *method != task.root {
            task.inlined.push(Rc::clone(&method));
        }
        self.frames.push(Frame { method, bci: 0, calls: Vec::new(), decided: Vec::new() });
        Some(())
    }

    fn call(&mut self, tag: &Tag) -> Option<()> {
        let (callee, callee_bytes) = self.symbols.method(tag)?;
        let receiver = |(class, count)| Some((self.symbols.class(tag, class)?, tag.number(count)?));
        let receivers = [("receiver", "receiver_count"), ("receiver2", "receiver2_count")];
        let receivers = receivers.into_iter().filter_map(receiver).collect();
        let frame = self.frames.last_mut()?;
        frame.calls.push(Decision {
            caller: Rc::clone(&frame.method),
            bci: frame.bci,
            callee,
            callee_bytes,
            count: tag.number("count"),
            receivers,
            outcome: Outcome::Refused(String::new()),
        });
        Some(())
    }

    fn decide(&mut self, outcome: Outcome) -> Option<()> {
        let (frame, decisions) = (self.frames.last_mut()?, &mut self.task.as_mut()?.decisions);
        let call = match &outcome {
            Outcome::Refused(reason) if reason == "virtual call" => frame.calls.first()?,
            _ => frame.calls.last()?,
        };
        let earlier = frame.decided.iter().copied().find(|&index| decisions[index].callee == call.callee);
        match (earlier, outcome) {
            // C1 follows a success with remarks in the same form.
            (Some(_), Outcome::Inlined(_)) => {}
            (Some(index), outcome @ Outcome::Intrinsic(_)) => decisions[index].outcome = outcome,
            (Some(index), Outcome::Refused(reason)) if reason != "virtual call" => {
                decisions[index].outcome = Outcome::Refused(reason);
            }
            (_, outcome) => {
                frame.decided.push(decisions.len());
                decisions.push(Decision { outcome, ..call.clone() });
            }
        }
        Some(())
    }

    /// C2 comes back to a call once it knows the target, and overturns its refusal.
    fn inline_late(&mut self, tag: &Tag) -> Option<()> {
        let (callee, callee_bytes) = mem::take(&mut self.late)?;
        let ((caller, _), bci) = (self.symbols.method(tag)?, tag.number::<u32>("bci")?);
        let is_refusal =
            |it: &&mut Decision| it.bci == bci && it.caller == caller && matches!(it.outcome, Outcome::Refused(_));
        let refusal = self.task.as_mut()?.decisions.iter_mut().find(is_refusal)?;
        (refusal.callee, refusal.callee_bytes) = (callee, callee_bytes);
        refusal.outcome = Outcome::Inlined("late inline".into());
        Some(())
    }
}
