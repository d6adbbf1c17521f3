//! Counts each sample of a Java thread to the innermost loop that it was in.

mod method;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use hotstub_jvm::{CompiledCode, Env, MethodId};
use hotstub_profiler::{CodeMap, Compiled, Place, Snapshot, Threads, Timers, this_thread};
use parking_lot::Mutex;

pub use self::method::SampledLoop;
use self::method::{LoopKey, SampledMethod};
use crate::loops::{HookedLoop, Loops};

/// Below this share of the time, a loop that has been unloaded is forgotten.
const MEMORABLE_SHARE: f64 = 0.001;

/// A nest has at most two levels of loops inside it.
const LEVELS: usize = 3;

#[derive(Default)]
pub struct TimeShares {
    timers: OnceLock<&'static Timers>,
    threads: Mutex<Option<Threads>>,
    code: Mutex<CodeMap<MethodId>>,
    /// JVMTI is called under this lock, but no Java runs.
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    millis: u64,
    loop_millis: u64,
    methods: HashMap<MethodId, Option<Arc<SampledMethod>>>,
    loops: HashMap<LoopKey, LoopTime>,
    /// By start, the end of each kernel and its loop.
    kernels: BTreeMap<usize, (usize, Arc<HookedLoop>)>,
    hits: Vec<Hit>,
}

#[derive(Clone, Default)]
pub struct LoopTime {
    pub hooked: Option<Arc<HookedLoop>>,
    /// `None` if every sample was in a kernel, or in a loop inside it.
    pub sampled: Option<SampledLoop>,
    pub samples: u64,
    pub millis: u64,
    /// The part of `millis` during which it had a stub.
    pub stub_millis: u64,
    /// The time of the loops inside it while none of them had a stub, which is no part of `millis`.
    pub inner_millis: u64,
}

/// A sample in a hooked loop's compiled Java, or in a loop inside it.
pub struct Hit {
    pub of: SampledLoop,
    /// The loops inside it that the sample was in.
    pub inner: Vec<SampledLoop>,
    pub millis: u32,
    pub pc: usize,
    /// The addresses of the compiled method that has the loop in it.
    pub code: Range<usize>,
    /// The start of a compiled method below it that the sample was in, outside any loop of that method.
    pub callee: Option<usize>,
}

pub struct Shares {
    pub millis: u64,
    pub loop_millis: u64,
    pub loops: Vec<LoopTime>,
}

impl TimeShares {
    pub fn start(&self) -> io::Result<()> {
        let timers = Timers::install()?;
        self.threads.lock().insert(Threads::new(self.timers.get_or_init(|| timers))).add(this_thread());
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

    pub fn waiting_samples(&self) -> usize {
        self.timers.get().map_or(0, |timers| timers.waiting())
    }

    pub fn add_code(&self, code: &CompiledCode) {
        let records = code.records().map(|(end, places)| (end, places.map(|(method, bci)| Place { method, bci })));
        let compiled = Compiled::new(code.bytes.as_ptr().addr(), code.bytes, records);
        self.code.lock().add(compiled);
    }

    pub fn remove_code(&self, start: usize) {
        self.code.lock().remove(start);
    }

    pub fn add_kernel(&self, addresses: Range<usize>, of: Arc<HookedLoop>) {
        self.tally.lock().kernels.insert(addresses.start, (addresses.end, of));
    }

    /// A method keeps its id when its class is redefined.
    pub fn forget_methods(&self) {
        self.tally.lock().methods.clear();
    }

    pub fn forget_unloaded(&self, env: &Env) {
        let Tally { millis, methods, loops, kernels, .. } = &mut *self.tally.lock();
        kernels.retain(|_, (_, of)| !of.class.is_unloaded(env));
        methods.retain(|_, method| method.as_ref().is_some_and(|it| !env.is_collected(&it.class)));
        let least = MEMORABLE_SHARE * *millis as f64;
        let is_loaded = |time: &LoopTime| time.sampled.as_ref().is_some_and(|it| !env.is_collected(&it.method.class));
        loops.retain(|_, time| (time.millis + time.inner_millis) as f64 >= least || is_loaded(time));
    }

    /// Returns the processor time of all Java threads so far, and the hits since the last call.
    pub fn take_hits(&self, env: &Env, loops: &Loops) -> (u64, Vec<Hit>) {
        let mut tally = self.tally.lock();
        self.catch_up(&mut tally, env, loops);
        (tally.millis, std::mem::take(&mut tally.hits))
    }

    pub fn shares(&self, env: &Env, loops: &Loops) -> Shares {
        let mut tally = self.tally.lock();
        self.catch_up(&mut tally, env, loops);
        Shares { millis: tally.millis, loop_millis: tally.loop_millis, loops: tally.loops.values().cloned().collect() }
    }

    fn catch_up(&self, tally: &mut Tally, env: &Env, loops: &Loops) {
        let Some(timers) = self.timers.get() else { return };
        for snapshot in (0..timers.waiting()).map_while(|_| timers.take()) {
            tally.millis += u64::from(snapshot.millis);
            self.count(tally, &snapshot, env, loops);
        }
    }

    fn count(&self, tally: &mut Tally, snapshot: &Snapshot, env: &Env, loops: &Loops) {
        let Tally { loop_millis, methods, loops: times, kernels, hits, .. } = tally;
        let frames = self.code.lock().walk(snapshot);
        let kernel = kernels.range(..=snapshot.pc).next_back().filter(|(_, (end, _))| snapshot.pc < *end);
        let mut loops_at = |code: &Compiled<MethodId>, pc| {
            let around = code.places(pc).flat_map(|Place { method, bci }| {
                let read = || SampledMethod::read(env, method, loops).map(Arc::new);
                methods.entry(method).or_insert_with(read).as_ref().map_or(Vec::new(), |it| it.loops_at(bci.into()))
            });
            Vec::from_iter(around)
        };
        let around = frames.iter().flat_map(|frame| {
            let mut found = loops_at(&frame.code, frame.pc);
            // C2 loses the places of instructions that it rearranges. Code between two parts of a loop is the loop's.
            if found.is_empty() && frame.pc == snapshot.pc {
                let nearest =
                    |pcs: Vec<usize>| pcs.into_iter().find_map(|pc| loops_at(&frame.code, pc).into_iter().next());
                if let [Some(before), Some(after)] = frame.code.neighbours(frame.pc).map(nearest) {
                    found.extend((before.key() == after.key()).then_some(after));
                }
            }
            found.into_iter().map(move |of| (frame, of))
        });
        let around = Vec::from_iter(around.take(LEVELS));
        for (level, (frame, of)) in
            around.iter().enumerate().skip(kernel.is_some().into()).filter(|(_, it)| it.1.hooked.is_some())
        {
            let (code, inner) =
                (frame.code.start..frame.code.start + frame.code.size, around[..level].iter().map(|it| it.1.clone()));
            let is_left_to_it = level > 0 && around[..level].iter().all(|(_, inner)| !inner.has_stub());
            if is_left_to_it {
                let time = times.entry(of.key()).or_default();
                (time.hooked, time.inner_millis) = (of.hooked.clone(), time.inner_millis + u64::from(snapshot.millis));
            }
            let below = frames.iter().take_while(|below| !std::ptr::eq(*below, *frame));
            let mut without_loop =
                below.filter(|below| around.iter().all(|(looping, _)| !std::ptr::eq(*looping, *below)));
            let callee = without_loop.next().map(|below| below.code.start);
            hits.push(Hit {
                of: of.clone(),
                inner: inner.collect(),
                millis: snapshot.millis,
                pc: frame.pc,
                code,
                callee,
            });
        }
        let time = if let Some((_, (_, hooked))) = kernel {
            let time = times.entry(LoopKey::Hooked(hooked.id)).or_default();
            time.hooked.get_or_insert_with(|| hooked.clone());
            time
        } else {
            let Some(innermost) = around.into_iter().next() else { return };
            let time = times.entry(innermost.1.key()).or_default();
            (time.hooked, time.sampled) = (innermost.1.hooked.clone(), Some(innermost.1));
            time
        };
        let millis = u64::from(snapshot.millis);
        *loop_millis += millis;
        time.samples += 1;
        time.millis += millis;
        if time.hooked.as_ref().is_some_and(|hooked| hooked.has_stub.load(Ordering::Relaxed)) {
            time.stub_millis += millis;
        }
    }
}
