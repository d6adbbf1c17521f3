//! Every hooked loop, by the number that its hook passes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use hotstub_classfile::dotted;
use hotstub_hook::{HookPlan, Site};
use hotstub_jvm::{Class, Env, Object, Weak};
use parking_lot::{Mutex, RwLock};

use crate::judge::{Judge, Stalls};

/// A class that may still be on its way into the JVM.
pub struct HookedClass {
    pub name: String,
    /// `None` is the boot loader.
    pub loader: Option<Weak>,
}

impl HookedClass {
    /// `None` once its loader has been collected.
    pub fn find(&self, env: &Env) -> Option<Class> {
        match &self.loader {
            Some(loader) => env.loaded_class(Some(&env.upgrade(loader)?), &self.name),
            None => env.loaded_class(None, &self.name),
        }
    }

    pub fn is_unloaded(&self, env: &Env) -> bool {
        self.loader.as_ref().is_some_and(|loader| env.is_collected(loader))
    }

    fn is_from(&self, env: &Env, loader: Option<&Object>) -> bool {
        match (&self.loader, loader) {
            (Some(own), Some(loader)) => env.refers_to(own, loader),
            (own, loader) => own.is_none() && loader.is_none(),
        }
    }
}

pub struct HookedLoop {
    /// Goes to another loop once this one has been unloaded.
    pub number: i32,
    /// Never used again.
    pub id: u64,
    pub class: Arc<HookedClass>,
    pub site: Site,
    pub has_stub: AtomicBool,
    /// The program's threads time their trips here, while the loop has a stub.
    pub judging: Mutex<Option<Box<(Judge, Stalls)>>>,
}

impl HookedLoop {
    /// A row for the report that says only where the loop is.
    pub fn row(&self) -> hotstub_report::Loop {
        hotstub_report::Loop {
            class: dotted(&self.class.name),
            method: self.site.method.clone(),
            descriptor: self.site.descriptor.clone(),
            line: self.site.line,
            ..Default::default()
        }
    }
}

#[derive(Default)]
pub struct Loops {
    table: RwLock<Table>,
    ever_added: AtomicU64,
}

#[derive(Default)]
struct Table {
    by_number: Vec<Option<Arc<HookedLoop>>>,
    /// No number below this is free.
    first_free: usize,
    by_class: HashMap<String, Vec<Arc<HookedLoop>>>,
}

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
        self.table.read().by_number.get(usize::try_from(number).ok()?).cloned()?
    }

    /// Oldest first, so a class that was redefined has its current loops last.
    pub fn of_class(&self, env: &Env, name: &str, loader: Option<&Object>) -> Vec<Arc<HookedLoop>> {
        let mut loops = self.table.read().by_class.get(name).cloned().unwrap_or_default();
        loops.retain(|hooked| hooked.class.is_from(env, loader));
        loops
    }

    /// With those that have been unloaded.
    pub fn count(&self) -> u64 {
        self.ever_added.load(Ordering::Relaxed)
    }

    /// Numbers the plan's loops. Returns the class file with their hooks, and the numbers.
    pub fn add(&self, class: HookedClass, plan: &HookPlan, capacity: usize) -> Result<(Vec<u8>, Vec<i32>), NotHooked> {
        let (mut table, wanted) = (self.table.write(), plan.sites().count());
        let free = (table.first_free..capacity).filter(|&it| table.by_number.get(it).is_none_or(Option::is_none));
        let numbers: Vec<_> = free.take(wanted).map(|number| number as i32).collect();
        if numbers.len() < wanted {
            table.first_free = numbers.first().map_or(capacity, |&first| first as usize);
            return Err(NotHooked::Full(capacity, "hooked loops"));
        }
        let (hooked, class) = (plan.splice(numbers.iter().copied())?, Arc::new(class));
        let first_id = self.ever_added.fetch_add(wanted as u64, Ordering::Relaxed);
        let Table { by_number, first_free, by_class } = &mut *table;
        let of_class = by_class.entry(class.name.clone()).or_default();
        for ((&number, site), id) in numbers.iter().zip(hooked.sites).zip(first_id..) {
            let (class, has_stub, judging) = (class.clone(), AtomicBool::new(false), Mutex::default());
            of_class.push(Arc::new(HookedLoop { number, id, class, site, has_stub, judging }));
            *first_free = number as usize + 1;
            by_number.resize(by_number.len().max(*first_free), None);
            by_number[number as usize] = of_class.last().cloned();
        }
        Ok((hooked.bytes, numbers))
    }

    /// The loops whose loader has been collected.
    pub fn unloaded(&self, env: &Env) -> Vec<Arc<HookedLoop>> {
        let all: Vec<_> = self.table.read().by_number.iter().flatten().cloned().collect();
        let classes = all.chunk_by(|one, next| Arc::ptr_eq(&one.class, &next.class));
        classes.filter(|loops| loops[0].class.is_unloaded(env)).flatten().cloned().collect()
    }

    /// Frees the numbers of unloaded loops, whose sites are dormant again.
    pub fn remove(&self, unloaded: &[Arc<HookedLoop>]) {
        let Table { by_number, first_free, by_class } = &mut *self.table.write();
        for hooked in unloaded {
            by_number[hooked.number as usize] = None;
            *first_free = (*first_free).min(hooked.number as usize);
        }
        by_class.retain(|_, loops| {
            loops.retain(|hooked| by_number[hooked.number as usize].is_some());
            !loops.is_empty()
        });
    }
}
