//! A method with loops, in which a sample has been taken.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hotstub_classfile::{Code, ConstantPool, dotted};
use hotstub_hook::{LoopTree, Skip};
use hotstub_jvm::{BranchProfile, Env, MethodId, Weak};

use crate::live::source_lines;
use crate::loops::{HookedLoop, Loops};

/// The runtime's classes and the adapters, whose time belongs to the loop that called them.
const OWN_CLASSES: &str = "java/lang/Hotstub";

pub struct SampledMethod {
    id: MethodId,
    pub class: Weak,
    pub class_name: String,
    name: String,
    descriptor: String,
    code: Code,
    tree: LoopTree,
    hooked: Vec<Arc<HookedLoop>>,
}

#[derive(Clone)]
pub struct SampledLoop {
    pub method: Arc<SampledMethod>,
    header: u32,
    pub hooked: Option<Arc<HookedLoop>>,
}

/// Tells loops apart. Those without a hook count together, whichever loaders define them.
#[derive(PartialEq, Eq, Hash)]
pub enum LoopKey {
    Hooked(u64),
    Unhooked(String),
}

impl SampledMethod {
    /// `None` if it has no loop.
    pub fn read(env: &Env, id: MethodId, loops: &Loops) -> Option<Self> {
        let (class, method) = env.method_if(id, LoopTree::may_have_loops)?;
        let class_name = env.class_name(&class).ok().filter(|name| !name.starts_with(OWN_CLASSES))?;
        let tree = LoopTree::of(&method.bytecode).ok()?;
        let mut hooked = loops.of_class(env, &class_name, env.class_loader(&class).ok()?.as_ref());
        hooked.retain(|it| it.site.method == method.name && it.site.descriptor == method.descriptor);
        let lines = source_lines(&method, &env.source_map(&class));
        Some(Self {
            id,
            class: env.downgrade(&class).ok()?,
            class_name,
            name: method.name,
            descriptor: method.descriptor,
            code: Code { bytes: method.bytecode, lines, ..Code::default() },
            tree,
            hooked,
        })
    }

    fn branch_profile(&self, env: &Env) -> Option<BranchProfile> {
        env.branch_profile(&env.upgrade(&self.class)?, self.id, self.code.bytes.len())
    }

    /// The loops around an instruction, innermost first. A hook counts for the loop behind it.
    pub fn loops_at(self: &Arc<Self>, bci: u32) -> Vec<SampledLoop> {
        let mut loops = Vec::from_iter(self.tree.headers_around(bci).map(|header| {
            let hooked = self.hooked.iter().rfind(|it| (it.site.hook..=it.site.header).contains(&header)).cloned();
            SampledLoop { method: self.clone(), header: hooked.as_ref().map_or(header, |it| it.site.header), hooked }
        }));
        loops.dedup_by_key(|found| found.header);
        loops
    }
}

/// What HotSpot counted before it gave a loop to C2.
#[derive(Clone, Copy)]
pub struct Trips {
    pub count: u64,
    pub mean_length: f64,
}

impl SampledLoop {
    pub fn key(&self) -> LoopKey {
        let SampledMethod { class_name, name, descriptor, .. } = &*self.method;
        match &self.hooked {
            Some(hooked) => LoopKey::Hooked(hooked.id),
            None => LoopKey::Unhooked(format!("{class_name}.{name}{descriptor}{}", self.header)),
        }
    }

    pub fn has_stub(&self) -> bool {
        self.hooked.as_ref().is_some_and(|hooked| hooked.has_stub.load(Ordering::Relaxed))
    }

    /// A row for the report that says only where the loop is.
    pub fn row(&self) -> hotstub_report::Loop {
        hotstub_report::Loop {
            class: dotted(&self.method.class_name),
            method: self.method.name.clone(),
            descriptor: self.method.descriptor.clone(),
            line: self.method.code.line_at(self.header),
            ..Default::default()
        }
    }

    pub fn trips(&self, env: &Env) -> Option<Trips> {
        let profile = self.method.branch_profile(env)?;
        let (mut iterations, mut count) = (0, 0);
        for branch in self.method.tree.branches(self.header) {
            let Some(counts) = profile.at(branch.bci) else { continue };
            count += branch.leaves_if_taken.map_or(0, |taken| if taken { counts.taken } else { counts.not_taken });
            if branch.is_own {
                iterations = iterations.max(counts.taken + counts.not_taken);
            }
        }
        (iterations > 0).then(|| Trips { count, mean_length: iterations as f64 / count.max(1) as f64 })
    }

    /// For each of its branches that has run, the share of the times that it jumped.
    pub fn jump_shares(&self, env: &Env) -> HashMap<u32, f64> {
        let Some(profile) = self.method.branch_profile(env) else { return HashMap::new() };
        let shares = self.method.tree.branches(self.header).into_iter().filter_map(|branch| {
            let counts = profile.at(branch.bci).filter(|counts| counts.taken + counts.not_taken > 0)?;
            Some((branch.bci, counts.taken as f64 / (counts.taken + counts.not_taken) as f64))
        });
        shares.collect()
    }

    /// What in the loop itself kept a hook from it.
    pub fn obstacle(&self, env: &Env) -> Option<Skip> {
        let (count, pool) = env.constant_pool(&env.as_class(env.upgrade(&self.method.class)?).ok()?).ok()?;
        self.method.tree.obstacle(self.header, &ConstantPool::parse(count, &pool).ok()?)
    }
}
