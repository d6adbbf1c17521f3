//! A method with loops, in which a sample has been taken.

use std::collections::HashMap;
use std::sync::Arc;

use hotstub_classfile::{Code, ConstantPool, dotted};
use hotstub_hook::{HookedMethod, LoopTree, MovedLoop, code_hash};
use hotstub_jvm::{BranchProfile, Class, Env, MethodId, Weak};

use crate::live::source_lines;
use crate::loops::{LoopId, Loops, code_text};

/// The runtime's classes and the adapters, whose time belongs to the loop that called them.
const OWN_CLASSES: &str = "java/lang/Hotstub";

pub struct SampledMethod {
    pub id: MethodId,
    class: Weak,
    pub class_name: String,
    pub name: String,
    pub descriptor: String,
    code: Code,
    pub tree: LoopTree,
    /// If its code is what the agent's hooks made of it.
    pub hooked: Option<Arc<HookedMethod>>,
    /// Whether it counts as a loop itself, around its others.
    pub is_block: bool,
}

#[derive(Clone)]
pub struct SampledLoop {
    pub id: LoopId,
    pub method: Arc<SampledMethod>,
    /// In the code that the method has now.
    pub header: u32,
}

fn hash_of(env: &Env, class: &Class, bytecode: &[u8]) -> Option<u64> {
    let (count, pool) = env.constant_pool(class).ok()?;
    code_hash(bytecode, &ConstantPool::parse(count, &pool).ok()?).ok()
}

impl SampledMethod {
    /// `None` if it has no loop.
    pub fn read(env: &Env, id: MethodId, loops: &Loops) -> Option<Self> {
        let (class, method) = env.method_if(id, LoopTree::may_have_loops)?;
        let class_name = env.class_name(&class).ok().filter(|name| !name.starts_with(OWN_CLASSES))?;
        let (tree, loader) = (LoopTree::of(&method.bytecode).ok()?, env.class_loader(&class).ok()?);
        let hooked = loops.hooked_method(env, &class_name, loader.as_ref(), &method.name, &method.descriptor);
        let hooked = hooked.filter(|hooked| hash_of(env, &class, &method.bytecode) == Some(hooked.code_hash));
        let has_own_site =
            |it: &Arc<HookedMethod>| it.loops.iter().any(|it| it.site.as_ref().is_ok_and(|it| it.is_method));
        let is_block = hooked.as_ref().map_or(tree.is_block(), has_own_site);
        (is_block || tree.headers().next().is_some()).then_some(())?;
        let lines = source_lines(&method, &env.source_map(&class));
        Some(Self {
            is_block,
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

    /// `None` once it has been unloaded.
    pub fn class(&self, env: &Env) -> Option<Class> {
        env.as_class(env.upgrade(&self.class)?).ok()
    }

    pub fn is_unloaded(&self, env: &Env) -> bool {
        env.is_collected(&self.class)
    }

    pub fn branch_profile(&self, env: &Env) -> Option<BranchProfile> {
        env.branch_profile(&env.upgrade(&self.class)?, self.id, self.code.bytes.len())
    }

    /// A hook makes a loop of its own around the one behind it, and counts for that.
    pub fn loop_at(self: &Arc<Self>, header: u32) -> SampledLoop {
        let moved = self.hooked.iter().flat_map(|it| &it.loops).find(|it| it.entry.contains(&header));
        let own = moved.and_then(|moved| self.tree.headers().filter(|it| moved.entry.contains(it)).last());
        let id = LoopId { method: self.id, header: moved.map_or(header, |it| it.plain_header) };
        SampledLoop { id, method: self.clone(), header: own.unwrap_or(header) }
    }

    pub fn loops(self: &Arc<Self>) -> Vec<SampledLoop> {
        self.distinct(self.tree.headers().chain(self.is_block.then_some(0)))
    }

    /// The loops around an instruction, innermost first.
    pub fn loops_at(self: &Arc<Self>, bci: u32) -> Vec<SampledLoop> {
        self.distinct(self.tree.headers_around(bci).chain(self.is_block.then_some(0)))
    }

    pub fn distinct(self: &Arc<Self>, headers: impl Iterator<Item = u32>) -> Vec<SampledLoop> {
        let mut loops = Vec::from_iter(headers.map(|header| self.loop_at(header)));
        loops.dedup_by_key(|found| found.id);
        loops
    }
}

/// What HotSpot counted before it gave a loop to C2.
#[derive(Clone, Copy)]
pub struct Trips {
    pub count: u64,
    pub iterations: u64,
    pub mean_length: f64,
}

impl SampledLoop {
    /// Where the method's hooks have put it.
    pub fn moved(&self) -> Option<&MovedLoop> {
        self.method.hooked.as_ref()?.loops.iter().find(|it| it.plain_header == self.id.header)
    }

    /// Of its hook.
    pub fn number(&self) -> Option<i32> {
        self.moved()?.number
    }

    /// A row for the report that says only where the loop is.
    pub fn row(&self, env: &Env) -> hotstub_report::Loop {
        let without_hooks = self.method.hooked.as_ref().map(|hooked| hooked.plain_hash);
        let hash = without_hooks.or_else(|| hash_of(env, &self.method.class(env)?, &self.method.code.bytes));
        hotstub_report::Loop {
            class: dotted(&self.method.class_name),
            method: self.method.name.clone(),
            descriptor: self.method.descriptor.clone(),
            code: hash.map(code_text),
            line: self.method.code.line_at(self.header),
            ..Default::default()
        }
    }

    pub fn is_method(&self) -> bool {
        self.method.is_block && self.id.header == 0
    }

    pub fn trips(&self, env: &Env) -> Option<Trips> {
        self.trips_in(&self.method.branch_profile(env)?)
    }

    pub fn trips_in(&self, profile: &BranchProfile) -> Option<Trips> {
        let (mut iterations, mut count) = (0, 0);
        for branch in self.method.tree.branches(self.header) {
            let Some(counts) = profile.at(branch.bci) else { continue };
            count += branch.leaves_if_taken.map_or(0, |taken| if taken { counts.taken } else { counts.not_taken });
            if branch.is_own {
                iterations = iterations.max(counts.taken + counts.not_taken);
            }
        }
        (iterations > 0).then(|| Trips { count, iterations, mean_length: iterations as f64 / count.max(1) as f64 })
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
}
