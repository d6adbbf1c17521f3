//! Counts each sample to the innermost loop that it was in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use hotstub_jvm::{Env, MethodId};
use hotstub_profiler::{Activation, Calls, Clusters, Compiled, Place, Snapshot, Trace};

use super::recent::{Millis, Recent};
use super::{SampledLoop, SampledMethod, Shares};
use crate::loops::{LoopId, Loops};

/// A nest has at most three levels of loops inside it.
const LEVELS: usize = 4;

/// The samples that a worker which is busy, or a report without one, has yet to take.
const MOST_HITS: usize = 4096;

#[derive(Default)]
pub struct Tally {
    /// The processor time of all Java threads.
    pub millis: u64,
    loop_millis: u64,
    unmapped_millis: u64,
    polls_in_loops: Option<bool>,
    clusters: Clusters,
    /// Whether samples have gathered in code that is not mapped, since this was last cleared.
    pub has_cluster: bool,
    methods: HashMap<MethodId, Option<Arc<SampledMethod>>>,
    /// Of the methods with loops.
    pub activity: HashMap<MethodId, Activity>,
    /// A loop has no place if every sample was in its kernel.
    loops: HashMap<LoopId, (Option<SampledLoop>, LoopTime)>,
    recent: Recent<LoopId>,
    pub with_stubs: HashSet<LoopId>,
    /// By start, the end of each kernel and its loop.
    kernels: BTreeMap<usize, (usize, LoopId)>,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Copy, Default)]
pub struct LoopTime {
    pub samples: u64,
    pub millis: u64,
    /// The part of `millis` during which it had a stub.
    pub stub_millis: u64,
    /// The time of the loops inside it while none of them had a stub, which is no part of `millis`.
    pub inner_millis: u64,
    /// `millis` and `stub_millis` in the last minute, as of [`Tally::shares`].
    pub recent: Millis,
}

/// What samples have shown of a method's frames.
#[derive(Default)]
pub struct Activity {
    pub calls: Calls,
    /// Its time with its callees, and in its own instructions.
    pub millis: u64,
    pub own_millis: u64,
    /// The program's time at its latest sample, and the instruction.
    pub last_seen: (u64, u32),
    /// The most frames that it has had in one sample.
    pub depth: usize,
}

/// A sample in a loop, or in a loop inside it.
pub struct Hit {
    pub of: SampledLoop,
    /// The loops inside it that the sample was in.
    pub inner: Vec<SampledLoop>,
    pub outer: Vec<LoopId>,
    pub millis: u32,
    /// The method whose compiled code has the loop in it.
    pub compiled_into: MethodId,
    /// A compiled method below it that the sample was in, outside any loop of that method.
    pub callee: Option<MethodId>,
    /// From the top to the loop's frame.
    pub trace: Trace<MethodId>,
}

impl LoopTime {
    pub fn add(&mut self, other: Self) {
        self.samples += other.samples;
        self.millis += other.millis;
        self.stub_millis += other.stub_millis;
        self.inner_millis += other.inner_millis;
        self.recent = [0, 1].map(|kind| self.recent[kind] + other.recent[kind]);
    }
}

impl Tally {
    pub fn shares(&self) -> Shares {
        let Self { millis, loop_millis, unmapped_millis, .. } = *self;
        let (mut loops, recent) = (self.loops.clone(), self.recent.sums(Instant::now()));
        loops.iter_mut().for_each(|(&id, (_, time))| time.recent = recent.get(&Some(id)).copied().unwrap_or_default());
        Shares { millis, recent_millis: recent.values().map(|it| it[0]).sum(), loop_millis, unmapped_millis, loops }
    }

    pub fn add_kernel(&mut self, addresses: Range<usize>, of: LoopId) {
        self.kernels.insert(addresses.start, (addresses.end, of));
    }

    pub fn forget_methods(&mut self) {
        self.methods.clear();
    }

    pub fn forget_loop(&mut self, id: LoopId) {
        self.loops.remove(&id);
        self.with_stubs.remove(&id);
        self.activity.remove(&id.method);
        self.kernels.retain(|_, (_, of)| *of != id);
    }

    /// Forgets the methods that have been unloaded, and returns their loops that have had a sample.
    pub fn unloaded(&mut self, env: &Env) -> Vec<LoopId> {
        self.methods.retain(|_, method| method.as_ref().is_some_and(|it| !it.is_unloaded(env)));
        self.activity.retain(|id, _| self.methods.contains_key(id));
        let is_gone = |sampled: &SampledLoop| sampled.method.is_unloaded(env);
        self.loops.iter().filter(|(_, it)| it.0.as_ref().is_some_and(is_gone)).map(|(&id, _)| id).collect()
    }

    pub fn method(&mut self, env: &Env, id: MethodId, loops: &Loops) -> Option<Arc<SampledMethod>> {
        self.methods.entry(id).or_insert_with(|| SampledMethod::read(env, id, loops).map(Arc::new)).clone()
    }

    fn loops_at(&mut self, code: &Compiled<MethodId>, pc: usize, env: &Env, loops: &Loops) -> Vec<SampledLoop> {
        let around =
            |Place { method, bci }| self.method(env, method, loops).map_or(Vec::new(), |it| it.loops_at(bci.into()));
        code.places(pc).flat_map(around).collect()
    }

    /// An address whose places stand for those of the instruction at which a frame was interrupted, or from which it
    /// called one of HotSpot's routines. Neither has a record that the JVM needs, so C2 may have lost it.
    fn best_address(&mut self, frame: &Activation<MethodId>, env: &Env, loops: &Loops) -> usize {
        let Activation { code, pc, .. } = frame;
        let polls_in_loops = *self.polls_in_loops.get_or_insert_with(|| env.vm().polls_in_counted_loops());
        let turn = self.hits.len() + self.millis as usize / 3;
        let mut depth = |pc| self.loops_at(code, pc, env, loops).len();
        let [before, after] = code.neighbours(*pc);
        if code.has_only_safepoints {
            // The next safepoint is the loop's own, if it has one. If not, its checks name it, and the innermost loops
            // that any check names take turns.
            let all = Vec::from_iter(code.addresses().map(|pc| (depth(pc), pc)));
            let deepest = all.iter().map(|it| it.0).max().unwrap_or(0);
            let innermost = Vec::from_iter(all.into_iter().filter(|it| it.0 == deepest));
            let is_own = polls_in_loops && depth(*pc) > 0 || innermost.is_empty();
            return if is_own { *pc } else { innermost[turn % innermost.len()].1 };
        }
        if depth(*pc) > 0 {
            return *pc;
        }
        // Code between two parts of a loop is the loop's.
        let mut nearest = |pcs: Vec<usize>| {
            pcs.into_iter().find_map(|pc| Some((self.loops_at(code, pc, env, loops).first()?.id, pc)))
        };
        match [nearest(before), nearest(after)] {
            [Some((before, _)), Some((after, pc))] if before == after => pc,
            _ => *pc,
        }
    }

    pub(super) fn count(
        &mut self,
        snapshot: &Snapshot,
        frames: &[Activation<MethodId>],
        is_unmapped: bool,
        env: &Env,
        loops: &Loops,
    ) {
        let millis = u64::from(snapshot.millis);
        let kernel_at = |pc| self.kernels.range(..=pc).next_back().filter(|(_, (end, _))| pc < *end).map(|it| it.1.1);
        // A kernel may be in a routine for a batch, and that in the JVM's own.
        let callers =
            snapshot.return_addresses().take(if frames.first().is_some_and(|it| it.pc == snapshot.pc) { 0 } else { 2 });
        let kernel = [snapshot.pc].into_iter().chain(callers).find_map(kernel_at);
        self.millis += millis;
        self.unmapped_millis += if is_unmapped && frames.is_empty() { millis } else { 0 };
        self.has_cluster |= self.clusters.add(is_unmapped.then_some(snapshot.pc));

        let (mut around, mut callee) = (Vec::new(), None);
        let mut depths = HashMap::new();
        for (position, frame) in frames.iter().enumerate() {
            let is_top = position == 0 && kernel.is_none();
            let pc = if is_top { self.best_address(frame, env, loops) } else { frame.pc };
            for (inlining, Place { method, bci }) in frame.code.places(pc).enumerate() {
                if self.method(env, method, loops).is_none() {
                    continue;
                }
                let (depth, activity) = (depths.entry(method).or_insert(0), self.activity.entry(method).or_default());
                *depth += 1;
                (activity.depth, activity.last_seen) = (activity.depth.max(*depth), (self.millis, bci.into()));
                activity.millis += if *depth == 1 { millis } else { 0 };
                activity.own_millis += if is_top && inlining == 0 && pc == snapshot.pc { millis } else { 0 };
                match frame.frame() {
                    _ if method != frame.code.method => activity.calls.add_inlined(),
                    Some(addresses) => activity.calls.add(snapshot, addresses, self.millis),
                    None => {}
                }
            }
            let found = self.loops_at(&frame.code, pc, env, loops);
            callee = callee.or(found.is_empty().then_some(frame.code.method));
            around.extend(found.into_iter().map(|of| (of, position, callee)));
        }
        // In a recursion, loops are inside each other or themselves, and only the newest is taken to be running.
        let is_recursive = |method| depths.get(&method).is_some_and(|&depth| depth > 1);
        let levels =
            around.iter().position(|(of, ..)| is_recursive(of.id.method)).map_or(LEVELS, |at| LEVELS.min(at + 1));
        around.truncate(levels);

        for (level, (of, position, callee)) in around.iter().cloned().enumerate() {
            let inner = Vec::from_iter(around[..level].iter().map(|it| it.0.clone()));
            let (place, time) = self.loops.entry(of.id).or_default();
            *place = Some(of.clone());
            if level > 0 && kernel.is_none() && inner.iter().all(|inner| !self.with_stubs.contains(&inner.id)) {
                time.inner_millis += millis;
            }
            if self.hits.len() < MOST_HITS {
                let outer = around[level + 1..].iter().map(|it| it.0.id).collect();
                let (compiled_into, trace) = (frames[position].code.method, Trace::new(&frames[..=position]));
                self.hits.push(Hit { of, inner, outer, millis: snapshot.millis, compiled_into, callee, trace });
            }
        }
        let innermost = kernel.or(around.first().map(|(of, ..)| of.id));
        let stub_millis = if innermost.is_some_and(|id| self.with_stubs.contains(&id)) { millis } else { 0 };
        self.recent.add(Instant::now(), innermost, [millis, stub_millis]);
        if let Some(id) = innermost {
            self.loops.entry(id).or_default().1.add(LoopTime {
                samples: 1,
                millis,
                stub_millis,
                ..LoopTime::default()
            });
            self.loop_millis += millis;
        }
    }
}
