//! Every hooked loop, by the number that its hook passes.

use std::sync::Arc;

use hotstub_classfile::dotted;
use hotstub_hook::{Plan, Site};
use hotstub_jvm::{Class, Env, Weak};
use parking_lot::{Mutex, RwLock};

use crate::heat::Heat;

/// A class that may still be on its way into the JVM.
pub struct HookedClass {
    pub name: String,
    pub loader: Weak,
}

impl HookedClass {
    /// `None` once its loader has been collected.
    pub fn find(&self, env: &Env) -> Option<Class> {
        env.loaded_class(Some(&env.upgrade(&self.loader)?), &self.name)
    }
}

pub struct HookedLoop {
    pub number: i32,
    pub class: Arc<HookedClass>,
    pub site: Site,
    pub heat: Mutex<Heat>,
}

impl HookedLoop {
    /// A row for the report that says only where the loop is.
    pub fn row(&self) -> hotstub_report::Loop {
        hotstub_report::Loop {
            class: dotted(&self.class.name),
            method: self.site.method.clone(),
            descriptor: self.site.descriptor.clone(),
            line: self.site.line,
            entries: self.heat.lock().entries(),
            ..Default::default()
        }
    }
}

#[derive(Default)]
pub struct Loops(RwLock<Vec<Arc<HookedLoop>>>);

#[derive(Debug, thiserror::Error)]
pub enum NotHooked {
    #[error("the limit of {0} {1} was reached")]
    Full(usize, &'static str),
    #[error("their loader does not give out {0}")]
    Refused(String),
    #[error(transparent)]
    Jvm(#[from] hotstub_jvm::Error),
    #[error("a hook did not fit: {0}")]
    Splice(#[from] hotstub_classfile::Error),
}

impl Loops {
    pub fn get(&self, number: i32) -> Option<Arc<HookedLoop>> {
        self.0.read().get(usize::try_from(number).ok()?).cloned()
    }

    /// The other loops of the same method, which have the numbers around this one's.
    pub fn siblings(&self, of: &HookedLoop) -> Vec<Arc<HookedLoop>> {
        let loops = self.0.read();
        let (before, from) = loops.split_at(of.number as usize);
        let is_sibling =
            |it: &&Arc<HookedLoop>| Arc::ptr_eq(&it.class, &of.class) && it.site.method_index == of.site.method_index;
        before.iter().rev().take_while(is_sibling).chain(from[1..].iter().take_while(is_sibling)).cloned().collect()
    }

    pub fn count(&self) -> usize {
        self.0.read().len()
    }

    /// Numbers the plan's loops, and returns the class file with their hooks.
    pub fn add(&self, class: HookedClass, plan: &Plan, capacity: usize) -> Result<Vec<u8>, NotHooked> {
        let mut loops = self.0.write();
        if loops.len() + plan.sites().count() > capacity {
            return Err(NotHooked::Full(capacity, "hooked loops"));
        }
        let first = loops.len() as i32;
        let (hooked, class) = (plan.splice(first)?, Arc::new(class));
        for (number, site) in (first..).zip(hooked.sites) {
            loops.push(Arc::new(HookedLoop { number, class: class.clone(), site, heat: Mutex::default() }));
        }
        Ok(hooked.bytes)
    }
}
