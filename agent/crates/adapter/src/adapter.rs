//! The class that runs a stub:
//!
//! ```java
//! @ForceInline static R enter(inputs) {
//!     if (site.skipsStub()) return unchanged;
//!     the checks, up to the first bound;
//!     return bound < minimum ? unchanged : run(inputs);
//! }
//!
//! @DontInline static R run(inputs) {
//!     do {
//!         all checks;
//!         progress = kernel(arrays, count, scalars);
//!         write the fields; inputs = outputs;
//!     } while (progress == maximum || paused);    // the thread reaches a safepoint here
//!     site.ran(all progress);
//!     return outputs;
//! }
//! ```

use hotstub_classfile::write::{Frame, FrameType, Label};
use hotstub_classfile::{Condition, Element, Instruction, Kind, Operator, StackOp};
use hotstub_hook::{Returns, Site};
use hotstub_ir::{Check, Elem, Entry, GuardKind, Node};

use crate::class::{DONT_INLINE, FORCE_INLINE, HiddenClass, OPERATIONS, SITE};
use crate::hook_call::HookCall;
use crate::operators::{Local, arithmetic, convert, to_bits};
use crate::values::Values;
use crate::{Constant, Error, Generated, KernelShape, Layout, Result};

/// Has the hook's type.
pub const ENTER_METHOD: &str = "enter";
const RUN_METHOD: &str = "run";
const ADAPTER: &str = "java/lang/HotstubAdapter";

/// The length of the array that `HotstubOperations.scratch` returns.
const SCRATCH_LENGTH: usize = 32;

/// `kernel` is the first argument of each call through [`Constant::Kernel`]. A trip shorter than `minimum` stays in Java.
pub fn adapter(site: &Site, entry: &Entry, kernel: i64, minimum: u32, layout: &dyn Layout) -> Result<Generated> {
    let call = HookCall::of(site);
    if call.outputs.len().max(entry.results.len()) > SCRATCH_LENGTH {
        return Err(Error::TooManyResults);
    }
    let kernel_descriptor = KernelShape::of(entry).descriptor(|elem| layout.array_offset(elem));
    let minimum = minimum.clamp(1, entry.max_iterations).into();
    let adapter = Adapter { call: &call, entry, kernel, kernel_descriptor, minimum, calls_back: site.calls_back };
    let mut class = HiddenClass::new(ADAPTER);
    class.method(ENTER_METHOD, &call.descriptor, &[FORCE_INLINE], |code, constants| {
        adapter.enter(&mut Values::new(code, constants, &entry.graph, layout, &call))
    })?;
    class.method(RUN_METHOD, &call.descriptor, &[DONT_INLINE], |code, constants| {
        adapter.run(&mut Values::new(code, constants, &entry.graph, layout, &call))
    })?;
    class.finish(&adapter.kernel_descriptor)
}

struct Adapter<'a> {
    call: &'a HookCall,
    entry: &'a Entry,
    kernel: i64,
    kernel_descriptor: String,
    minimum: i64,
    calls_back: bool,
}

/// Where a method goes when a guard fails that another compilation could get past.
struct Misses {
    shape: Label,
    value: Label,
}

impl Misses {
    fn new(values: &mut Values) -> Self {
        Self { shape: values.code.label(), value: values.code.label() }
    }

    fn target(&self, guard: GuardKind, values: &Values) -> Label {
        match guard {
            GuardKind::Safety => values.bail_out,
            GuardKind::Shape => self.shape,
            GuardKind::Value => self.value,
        }
    }
}

impl Adapter<'_> {
    fn enter(&self, values: &mut Values) -> Result<()> {
        let (misses, unchanged) = (Misses::new(values), values.bail_out);
        // The trips of other functions pass on at once, and are not timed.
        let checks = &self.entry.checks;
        let last_shape = checks.iter().rposition(|check| matches!(check, Check::Guard(_, GuardKind::Shape)));
        let early = last_shape.filter(|_| self.calls_back).map_or(0, |last| last + 1);
        for &check in &checks[..early] {
            let Check::Guard(condition, guard) = check else { continue };
            values.require(condition, true, misses.target(guard, values))?;
        }
        values.push_constant(Constant::Site);
        match self.calls_back {
            true => values.code.int(0).invoke_virtual(SITE, "skipsFittingStub", "(I)Z"),
            false => values.code.invoke_virtual(SITE, "skipsStub", "()Z"),
        };
        values.code.if_zero(Condition::Ne, unchanged);
        for (position, &check) in checks.iter().enumerate() {
            match check {
                Check::Guard(..) if position < early => {}
                Check::Guard(condition, guard) => values.require(condition, true, misses.target(guard, values))?,
                Check::Bound(bound) => {
                    values.evaluate(bound)?.load(values.code);
                    values.code.long(self.minimum);
                    values.branch_if(Kind::Long, Condition::Lt, unchanged);
                    break;
                }
            }
        }
        self.call.push_inputs(values.code);
        self.call.return_top(values.code.invoke_static(ADAPTER, RUN_METHOD, &self.call.descriptor));
        self.call.return_outputs(values.code.bind(unchanged, self.call.frame()), None);
        self.forward_misses(values, &misses, &self.call.frame(), |_| {});
        Ok(())
    }

    fn run(&self, values: &mut Values) -> Result<()> {
        let mut frame = self.call.frame();
        let no_scratch = values.code.label();
        let scratch = (self.entry.returns_through_memory() || self.call.returns == Returns::Array).then(|| {
            values.code.invoke_static(OPERATIONS, "scratch", "()[J");
            let scratch = values.keep(Kind::Reference);
            scratch.load(values.code);
            values.code.if_null(true, no_scratch);
            frame.locals.push(FrameType::Object("[J".into()));
            scratch
        });
        values.code.long(0);
        let total = values.keep(Kind::Long);
        frame.locals.push(FrameType::Long);

        let (misses, done) = (Misses::new(values), values.bail_out);
        let [again, out_of_memory] = [(); 2].map(|()| values.code.label());
        values.code.bind(again, frame.clone());
        let [count, progress, returned] = self.round(values, &misses, scratch, out_of_memory)?;
        let iterations = self.entry.java_iterations.map_or(Ok(progress), |node| values.evaluate(node))?;
        total.load(values.code);
        iterations.load(values.code);
        convert(values.code, Kind::Int, Kind::Long);
        arithmetic(values.code, Kind::Long, Operator::Add);
        total.store(values.code);
        if self.entry.pauses {
            returned.load(values.code);
            convert(values.code, Kind::Long, Kind::Int);
            progress.load(values.code);
            values.code.if_compare(Condition::Ne, again);
        }
        progress.load(values.code);
        if self.entry.has_loose_bound {
            count.load(values.code);
            convert(values.code, Kind::Long, Kind::Int);
        } else {
            values.code.int(self.entry.max_iterations as i32);
        }
        values.code.if_compare(Condition::Eq, again).goto(done);

        let thrown = vec![FrameType::Object("java/lang/Throwable".into())];
        values
            .code
            .bind(out_of_memory, Frame { stack: thrown, ..frame.clone() })
            .emit(Instruction::Stack(StackOp::Pop));
        values.code.bind(done, frame.clone());
        values.push_constant(Constant::Site);
        total.load(values.code);
        values.code.int(0).invoke_virtual(SITE, "ran", "(JI)V");
        self.call.return_outputs(values.code, scratch);

        // Whoever gets a miss may answer "no progress", so only a call that has made none is passed on.
        self.forward_misses(values, &misses, &frame, |values| {
            total.load(values.code);
            values.code.long(0);
            values.branch_if(Kind::Long, Condition::Ne, done);
        });
        self.call.return_outputs(values.code.bind(no_scratch, self.call.frame()), None);
        Ok(())
    }

    /// One call of the kernel with all that surrounds it. Returns its count, its progress and the kernel's result.
    fn round(
        &self,
        values: &mut Values,
        misses: &Misses,
        scratch: Option<Local>,
        out_of_memory: Label,
    ) -> Result<[Local; 3]> {
        let entry = self.entry;
        let acquired = self.acquire(values, misses)?;
        let count = self.count(values, misses)?;
        let arrays = entry.arrays.iter().map(|&(array, elem)| {
            // The checks have read its length, and so tested its type.
            let is_table = entry.holds_references(array) && elem == Elem::Int;
            Ok((if is_table { values.object_as_array(array) } else { values.array(array, Some(elem)) }?, elem))
        });
        let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
        for &object in &entry.objects {
            arrays.push((values.object_as_array(object)?, Elem::Int));
        }
        let classes = entry.classes.iter().map(|&class| values.class(class)).collect::<Result<Vec<_>>>()?;
        let result_array = scratch.filter(|_| entry.returns_through_memory());
        arrays.extend(result_array.map(|array| (array, Elem::Long)));
        let olds = entry.writes.iter().map(|write| &write.old);
        for &node in entry.scalars.iter().chain(&entry.before).chain(&entry.keep_alive).chain(olds) {
            values.evaluate(node)?;
        }
        acquired.into_iter().try_for_each(|(node, earlier)| values.require_unchanged(node, earlier))?;
        let cells = entry.writes.iter().map(|write| values.cell(write.old)).collect::<Result<Vec<_>>>()?;

        let returned = self.call_kernel(values, &arrays, count, out_of_memory);
        let kept = entry.keep_alive.iter().map(|&object| values.evaluate(object)).collect::<Result<Vec<_>>>()?;
        for object in kept.into_iter().chain(classes) {
            object.load(values.code);
            values.code.invoke_static("java/lang/ref/Reference", "reachabilityFence", "(Ljava/lang/Object;)V");
        }
        returned.load(values.code);
        convert(values.code, Kind::Long, Kind::Int);
        if entry.pauses {
            arithmetic(values.code.int(Entry::PAUSED as i32 - 1), Kind::Int, Operator::And);
        }
        let progress = values.keep(Kind::Int);
        progress.load(values.code);
        values.code.if_zero(Condition::Eq, values.bail_out);
        values.progress = Some(progress);
        for index in 0..entry.results.len() {
            if let Some(array) = result_array {
                array.load(values.code);
                values.code.int(index as i32).emit(Instruction::ArrayLoad(Element::Long));
            } else {
                returned.load(values.code);
                arithmetic(values.code.int(32), Kind::Long, Operator::Ushr);
            }
            let result = values.keep(Kind::Long);
            values.results.push(result);
        }

        for node in entry.roots_after() {
            values.evaluate(node)?;
        }
        entry.writes.iter().zip(cells).for_each(|(write, cell)| values.write_back(write, cell));
        for (&node, output) in entry.outputs.iter().zip(&self.call.outputs) {
            values.push(node);
            output.store(values.code);
        }
        Ok([count, progress, returned])
    }

    /// Reads the volatile fields, and what they belong to, ahead of all else. If each is the same afterwards, the call may
    /// count as coming after all of those reads.
    fn acquire(&self, values: &mut Values, misses: &Misses) -> Result<Vec<(Node, Local)>> {
        let reads = self.entry.volatile_reads();
        if !reads.is_empty() {
            self.count(values, misses)?;
        }
        let with_objects = reads.into_iter().flat_map(|read| self.entry.graph.op(read).operands().chain([read]));
        let acquired = with_objects.map(|node| Ok((node, values.evaluate(node)?))).collect();
        values.forget();
        acquired
    }

    /// Runs every check, and returns the least of the bounds.
    fn count(&self, values: &mut Values, misses: &Misses) -> Result<Local> {
        values.code.long(self.entry.max_iterations.into());
        let count = values.keep(Kind::Long);
        for &check in &self.entry.checks {
            match check {
                Check::Guard(condition, guard) => values.require(condition, true, misses.target(guard, values))?,
                Check::Bound(bound) => {
                    let bound = values.evaluate(bound)?;
                    bound.load(values.code);
                    values.code.long(self.minimum);
                    values.branch_if(Kind::Long, Condition::Lt, values.bail_out);
                    count.load(values.code);
                    bound.load(values.code);
                    values.code.invoke_static("java/lang/Math", "min", "(JJ)J");
                    count.store(values.code);
                }
            }
        }
        Ok(count)
    }

    fn call_kernel(&self, values: &mut Values, arrays: &[(Local, Elem)], count: Local, out_of_memory: Label) -> Local {
        let [start, end] = [(); 2].map(|()| values.code.label());
        values.push_constant(Constant::Kernel);
        values.code.long(self.kernel);
        for &(array, elem) in arrays {
            array.load(values.code);
            if let Some(offset) = values.layout.array_offset(elem) {
                values.code.long(offset);
            }
        }
        count.load(values.code);
        for &scalar in &self.entry.scalars {
            let kind = values.kind(scalar);
            values.push(scalar);
            to_bits(values.code, kind);
        }
        // Linking the call allocates. The kernel does not, so it has not run when this is thrown.
        values.code.mark(start).invoke_exact(&self.kernel_descriptor).mark(end);
        values.code.handler(start, end, out_of_memory, Some("java/lang/OutOfMemoryError"));
        values.keep(Kind::Long)
    }

    /// `first` writes what comes before each forwarded call.
    fn forward_misses(&self, values: &mut Values, misses: &Misses, frame: &Frame, first: impl Fn(&mut Values)) {
        values.code.bind(misses.shape, frame.clone());
        first(values);
        values.push_constant(Constant::Fallback);
        self.call.forward(values.code);

        values.code.bind(misses.value, frame.clone());
        first(values);
        values.push_constant(Constant::Site);
        values.code.invoke_virtual(SITE, "missedValue", "()V");
        values.push_constant(Constant::Sampler);
        self.call.forward(values.code);
    }
}
