//! Samples the Java threads, and keeps the map through which the samples are read.

mod method;
mod recent;
mod tally;

use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hotstub_jvm::{CompiledCode, Env, MethodId, Vm};
use hotstub_profiler::{CodeMap, Compiled, Place, Threads, Timers, this_thread};
use parking_lot::{Mutex, MutexGuard};

pub use self::method::{SampledLoop, SampledMethod};
pub use self::tally::{Hit, LoopTime, Tally};
use crate::loops::{LoopId, Loops};

#[derive(Default)]
pub struct TimeShares {
    timers: OnceLock<&'static Timers>,
    /// `None` while the agent is off.
    threads: Mutex<Option<Threads>>,
    code: Mutex<CodeMap<MethodId>>,
    is_mapping: AtomicBool,
    /// Whether the code that the JVM tells of now was compiled before the map was on.
    is_catching_up: AtomicBool,
    /// Of the code cache, and of the interpreter in it.
    code_ranges: OnceLock<Option<[Range<usize>; 2]>>,
    /// JVMTI is called under this lock, but no Java runs.
    tally: Mutex<Tally>,
}

pub struct Shares {
    pub millis: u64,
    pub recent_millis: u64,
    pub loop_millis: u64,
    pub unmapped_millis: u64,
    pub loops: HashMap<LoopId, (Option<SampledLoop>, LoopTime)>,
}

impl TimeShares {
    /// Starts or stops all timers.
    pub fn sample(&self, vm: &Vm, env: &Env, is_on: bool) -> Result<(), Box<dyn Error>> {
        let timers = Timers::install()?;
        *self.threads.lock() = is_on.then(|| Threads::new(self.timers.get_or_init(|| timers)));
        vm.watch_threads_and_collections(is_on)?;
        if is_on {
            self.watch_this_thread();
            let running = env.thread_ids()?;
            self.threads.lock().iter_mut().for_each(|threads| running.iter().for_each(|&thread| threads.add(thread)));
        }
        Ok(())
    }

    pub fn watch_this_thread(&self) {
        self.threads.lock().iter_mut().for_each(|threads| threads.add(this_thread()));
    }

    pub fn forget_this_thread(&self) {
        self.threads.lock().iter_mut().for_each(|threads| threads.remove(this_thread()));
    }

    /// Gives the timers to the threads that are busy. Returns whether all of those have always had one.
    pub fn review_threads(&self) -> bool {
        let mut threads = self.threads.lock();
        threads.iter_mut().for_each(Threads::review);
        threads.as_ref().is_none_or(|threads| !threads.has_missed_a_busy_one())
    }

    pub fn note_collection(&self) {
        self.timers.get().inspect(|timers| timers.note_collection());
    }

    pub fn waiting_samples(&self) -> usize {
        self.timers.get().map_or(0, |timers| timers.waiting())
    }

    pub fn is_mapping(&self) -> bool {
        self.is_mapping.load(Ordering::Relaxed)
    }

    /// While the map is on, the JIT compilers work harder, and each method that they compile leaks its id.
    pub fn map_code(&self, vm: &Vm, is_on: bool) -> hotstub_jvm::Result<()> {
        if self.is_mapping.swap(is_on, Ordering::Relaxed) == is_on {
            return Ok(());
        }
        self.is_catching_up.store(true, Ordering::Relaxed);
        let outcome = vm.watch_compilations(is_on);
        self.is_catching_up.store(false, Ordering::Relaxed);
        outcome
    }

    pub fn add_code(&self, code: &CompiledCode) {
        let (start, is_old) = (code.bytes.as_ptr().addr(), self.is_catching_up.load(Ordering::Relaxed));
        if is_old && self.code.lock().has(code.method, start, code.bytes.len()) {
            return;
        }
        let records = code.records().map(|(end, places)| (end, places.map(|(method, bci)| Place { method, bci })));
        let mut compiled = Compiled::new(code.method, start, code.bytes, records);
        compiled.has_only_safepoints = is_old;
        self.code.lock().add(compiled);
    }

    pub fn remove_code(&self, start: usize) {
        self.code.lock().remove(start);
    }

    /// How many bytes HotSpot must compile again once these methods have changed.
    pub fn code_size_with(&self, is_changed: impl Fn(MethodId) -> bool) -> usize {
        self.code.lock().size_depending_on(is_changed)
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock()
    }

    /// A method keeps its id when its class is redefined.
    pub fn forget_methods(&self) {
        self.tally().forget_methods();
    }

    /// As it is now. `None` if it has no loop.
    pub fn method(&self, env: &Env, id: MethodId, loops: &Loops) -> Option<Arc<SampledMethod>> {
        self.tally().method(env, id, loops)
    }

    pub fn shares(&self, env: &Env, loops: &Loops) -> Shares {
        self.catch_up(env, loops).shares()
    }

    /// Counts the samples that wait.
    pub fn catch_up(&self, env: &Env, loops: &Loops) -> MutexGuard<'_, Tally> {
        let mut tally = self.tally.lock();
        let Some(timers) = self.timers.get() else { return tally };
        let ranges = self.code_ranges.get_or_init(|| env.vm().code_ranges());
        ranges.iter().for_each(|[cache, _]| _ = timers.code_cache.set(cache.clone()));
        let is_compiled = |pc| match ranges {
            Some([cache, interpreter]) => cache.contains(&pc) && !interpreter.contains(&pc),
            None => true,
        };
        for snapshot in (0..timers.waiting()).map_while(|_| timers.take()) {
            let frames = self.code.lock().walk(&snapshot);
            let is_unmapped = frames.first().is_none_or(|top| top.pc != snapshot.pc)
                && !self.is_mapping()
                && is_compiled(snapshot.pc);
            tally.count(&snapshot, &frames, is_unmapped, env, loops);
        }
        tally
    }
}
