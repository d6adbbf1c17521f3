//! The classes that have hooks, and their loops by the numbers that the hooks pass.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use hotstub_classfile::dotted;
use hotstub_hook::{HookPlan, HookedMethod, LoopName, MethodParameters, Site};
use hotstub_jvm::{Class, Env, MethodId, Object, Weak};
use hotstub_policy::Judge;
use parking_lot::{Mutex, RwLock};

use crate::stalls::Stalls;

/// Stays the same while a loop gets and loses its hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId {
    pub method: MethodId,
    /// In the method without hooks.
    pub header: u32,
}

/// A class that may still be on its way into the JVM.
pub struct HookedClass {
    pub name: String,
    /// `None` is the boot loader.
    pub loader: Option<Weak>,
}

impl HookedClass {
    pub fn new(env: &Env, name: &str, loader: Option<&Object>) -> hotstub_jvm::Result<Self> {
        Ok(Self { name: name.to_owned(), loader: loader.map(|loader| env.downgrade(loader)).transpose()? })
    }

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

/// A loop that has had a hook. A frame of an older version of its class may have it still, so it keeps its number.
pub struct HookedLoop {
    /// Goes to another loop once this one has been unloaded.
    pub number: i32,
    pub class: Arc<HookedClass>,
    pub name: LoopName,
    /// In the latest version of its class that has the hook, with the hash of its method there.
    site: Mutex<(Site, u64)>,
    id: OnceLock<LoopId>,
    /// The program's threads time their trips here, while the loop has a stub.
    pub judging: Mutex<Option<Box<(Judge, Stalls)>>>,
}

impl HookedLoop {
    pub fn site(&self) -> (Site, u64) {
        self.site.lock().clone()
    }

    /// `None` if its class is not loaded.
    pub fn id(&self, env: &Env) -> Option<LoopId> {
        let LoopName { method, descriptor, header, .. } = &self.name;
        self.id.get().copied().or_else(|| {
            let method = env.method_id(&self.class.find(env)?, method, descriptor).ok()?;
            Some(*self.id.get_or_init(|| LoopId { method, header: *header }))
        })
    }

    /// A row for the report that says only where the loop is.
    pub fn row(&self) -> hotstub_report::Loop {
        hotstub_report::Loop {
            class: dotted(&self.class.name),
            method: self.name.method.clone(),
            descriptor: self.name.descriptor.clone(),
            code: Some(code_text(self.name.code_hash)),
            line: self.site.lock().0.line,
            ..Default::default()
        }
    }
}

/// The hash of a method, as the report gives it.
pub fn code_text(hash: u64) -> String {
    format!("{hash:016x}")
}

/// What each further version of a class is to get.
#[derive(Clone, Default)]
pub struct Changes {
    pub hooks: Vec<LoopName>,
    pub parameters: Vec<MethodParameters>,
    /// The first numbers of its profiles and its intrinsics, and how many there are of each.
    pub library_numbers: Option<([i32; 2], [usize; 2])>,
}

struct ChangedClass {
    class: Arc<HookedClass>,
    changes: Changes,
    loops: Vec<Arc<HookedLoop>>,
    /// Of its latest version with hooks.
    methods: Vec<Arc<HookedMethod>>,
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
    by_name: HashMap<String, Vec<ChangedClass>>,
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

    fn read<T>(
        &self,
        env: &Env,
        name: &str,
        loader: Option<&Object>,
        read: impl FnOnce(&ChangedClass) -> T,
    ) -> Option<T> {
        self.table.read().by_name.get(name)?.iter().find(|it| it.class.is_from(env, loader)).map(read)
    }

    pub fn changes(&self, env: &Env, name: &str, loader: Option<&Object>) -> Changes {
        self.read(env, name, loader, |it| it.changes.clone()).unwrap_or_default()
    }

    pub fn change(
        &self,
        env: &Env,
        name: &str,
        loader: Option<&Object>,
        change: impl FnOnce(&mut Changes),
    ) -> hotstub_jvm::Result<()> {
        entry(&mut self.table.write().by_name, env, name, loader).map(|it| change(&mut it.changes))
    }

    /// It may no longer be what the JVM runs, which its hash shows.
    pub fn hooked_method(
        &self,
        env: &Env,
        class: &str,
        loader: Option<&Object>,
        name: &str,
        descriptor: &str,
    ) -> Option<Arc<HookedMethod>> {
        let is_it = |method: &&Arc<HookedMethod>| method.name == name && method.descriptor == descriptor;
        self.read(env, class, loader, |it| it.methods.iter().find(is_it).cloned())?
    }

    /// With those that have been unloaded.
    pub fn count(&self) -> u64 {
        self.ever_added.load(Ordering::Relaxed)
    }

    /// Numbers the plan's loops. Returns the class file with their hooks, and the numbers.
    pub fn add(
        &self,
        env: &Env,
        (name, loader): (&str, Option<&Object>),
        plan: &HookPlan,
        capacity: usize,
    ) -> Result<(Vec<u8>, Vec<i32>), NotHooked> {
        let Table { by_number, first_free, by_name } = &mut *self.table.write();
        let changed = entry(by_name, env, name, loader)?;
        let is_free = |&number: &usize| by_number.get(number).is_none_or(Option::is_none);
        *first_free = (*first_free..capacity).find(is_free).unwrap_or(capacity);
        let mut free = (*first_free..capacity).filter(is_free);
        let number = |name: &LoopName| match changed.loops.iter().find(|known| known.name == *name) {
            Some(known) => Ok(known.number),
            None => free.next().map(|number| number as i32).ok_or(NotHooked::Full(capacity, "hooked loops")),
        };
        let numbers = plan.names().iter().map(number).collect::<Result<Vec<_>, _>>()?;
        let hooked = plan.splice(numbers.iter().copied())?;
        let hashes = hooked
            .methods
            .iter()
            .flat_map(|it| it.loops.iter().filter_map(|moved| moved.number.and(Some(it.code_hash))));
        for (((&number, name), site), hash) in numbers.iter().zip(plan.names()).zip(hooked.sites()).zip(hashes) {
            by_number.resize(by_number.len().max(number as usize + 1), None);
            if let Some(known) = &by_number[number as usize] {
                *known.site.lock() = (site.clone(), hash);
                continue;
            }
            let (class, name, site) = (changed.class.clone(), name.clone(), Mutex::new((site.clone(), hash)));
            let new =
                Arc::new(HookedLoop { number, class, name, site, id: OnceLock::new(), judging: Mutex::default() });
            changed.loops.push(by_number[number as usize].insert(new).clone());
            self.ever_added.fetch_add(1, Ordering::Relaxed);
        }
        changed.changes.hooks = plan.names().to_vec();
        changed.methods = hooked.methods.into_iter().map(Arc::new).collect();
        Ok((hooked.bytes, numbers))
    }

    /// Forgets the classes whose loader has been collected, and returns their loops.
    pub fn take_unloaded(&self, env: &Env) -> Vec<Arc<HookedLoop>> {
        let mut unloaded = Vec::new();
        self.table.write().by_name.retain(|_, classes| {
            unloaded.extend(classes.extract_if(.., |it| it.class.is_unloaded(env)).flat_map(|it| it.loops));
            !classes.is_empty()
        });
        unloaded
    }

    /// Frees the numbers of unloaded loops, whose sites are dormant again.
    pub fn free(&self, unloaded: &[Arc<HookedLoop>]) {
        let Table { by_number, first_free, .. } = &mut *self.table.write();
        for hooked in unloaded {
            by_number[hooked.number as usize] = None;
            *first_free = (*first_free).min(hooked.number as usize);
        }
    }
}

fn entry<'a>(
    by_name: &'a mut HashMap<String, Vec<ChangedClass>>,
    env: &Env,
    name: &str,
    loader: Option<&Object>,
) -> hotstub_jvm::Result<&'a mut ChangedClass> {
    let classes = by_name.entry(name.to_owned()).or_default();
    let position = classes.iter().position(|it| it.class.is_from(env, loader)).unwrap_or(classes.len());
    if position == classes.len() {
        let class = Arc::new(HookedClass::new(env, name, loader)?);
        classes.push(ChangedClass { class, changes: Changes::default(), loops: Vec::new(), methods: Vec::new() });
    }
    Ok(&mut classes[position])
}
