//! The methods marked `@hotstub.Intrinsic`, and what became of each. The worker links one when it is first called.

pub mod check;
pub mod copies;

use std::sync::{Arc, OnceLock};

use hotstub_classfile::{self as classfile, MethodType, dotted};
use hotstub_hook::{Intrinsic, LibraryUse};
use hotstub_jvm::{Env, Object};
use hotstub_native::{Function, Symbol};
use parking_lot::RwLock;

use crate::agent::Agent;
use crate::error::Error;
use crate::loops::{HookedClass, NotHooked};
use crate::runtime::{IntrinsicRuntime, define_apart};

#[derive(Default)]
pub struct Intrinsics {
    runtime: OnceLock<IntrinsicRuntime>,
    methods: RwLock<Vec<Arc<Method>>>,
}

pub struct Method {
    pub class: Arc<HookedClass>,
    /// The class as it was before the agent changed it, for the effect analysis.
    pub original: Arc<classfile::Class>,
    pub declared: Intrinsic,
    /// The error says why the Java body runs.
    pub linked: OnceLock<Result<Linked, String>>,
    /// The first call on which the two versions disagreed.
    difference: OnceLock<String>,
}

pub struct Linked {
    pub function: Function,
    /// Set if the function gets copies: for each parameter, whether the Java body can write to it.
    pub writable: Option<Vec<bool>>,
    /// How it is called, for the report.
    pub reason: &'static str,
}

impl Intrinsics {
    /// Numbers the class's intrinsics, and returns the first number.
    pub fn add(&self, agent: &Agent, env: &Env, class: HookedClass, found: &LibraryUse) -> Result<i32, NotHooked> {
        let runtime = define_apart(agent, env, &self.runtime, IntrinsicRuntime::define)?;
        let (class, original) = (Arc::new(class), Arc::new(classfile::Class::parse(found.class().bytes)?));
        let mut methods = self.methods.write();
        let first = methods.len();
        if first + found.intrinsics().len() > runtime.capacity {
            return Err(NotHooked::Full(runtime.capacity, "intrinsics"));
        }
        methods.extend(found.intrinsics().iter().cloned().map(|declared| {
            let (class, original) = (class.clone(), original.clone());
            Arc::new(Method { class, original, declared, linked: OnceLock::new(), difference: OnceLock::new() })
        }));
        Ok(first as i32)
    }

    pub fn get(&self, number: i32) -> Option<Arc<Method>> {
        self.methods.read().get(usize::try_from(number).ok()?).cloned()
    }

    fn runtime(&self) -> hotstub_jvm::Result<&IntrinsicRuntime> {
        self.runtime.get().ok_or(hotstub_jvm::Error::Missing("intrinsics"))
    }

    /// Loads the method's library, if the JVM lets its class use native code.
    #[allow(unsafe_code)]
    pub fn find_symbol(&self, env: &Env, method: &Method, search_path: &str) -> crate::error::Result<Symbol> {
        let (class, declared) = (method.class.find(env).ok_or(Error::Unloaded)?, &method.declared);
        if !self.runtime()?.may_link(env, &class, &declared.method, &declared.library)? {
            return Err(Error::NativeAccessDenied);
        }
        // SAFETY: a thread that has an `Env` is attached.
        Ok(unsafe { Symbol::find(&declared.library, &declared.symbol, search_path) }?)
    }

    /// Sends the method's calls to `handle`.
    pub fn install(&self, env: &Env, number: i32, handle: &Object) -> hotstub_jvm::Result<()> {
        self.runtime()?.install(env, number, handle)
    }

    pub fn rows(&self) -> Vec<hotstub_report::Intrinsic> {
        self.methods.read().iter().map(|method| method.row()).collect()
    }
}

impl Method {
    pub fn signature(&self) -> Option<&MethodType> {
        self.declared.signature.as_ref().ok()
    }

    pub fn name(&self) -> String {
        format!("{}.{}", dotted(&self.class.name), self.declared.method)
    }

    pub fn row(&self) -> hotstub_report::Intrinsic {
        let Intrinsic { method, descriptor, library, symbol, critical, signature, .. } = self.declared.clone();
        let (status, reason) = match (signature, self.linked.get()) {
            (Err(why), _) => ("java", why),
            (_, Some(Err(why))) => ("java", why.as_str()),
            (_, Some(Ok(linked))) => ("native", linked.reason),
            (_, None) => ("unused", "it was never called"),
        };
        hotstub_report::Intrinsic {
            class: dotted(&self.class.name),
            method,
            descriptor,
            library,
            symbol,
            critical,
            status: status.to_owned(),
            reason: reason.to_owned(),
            difference: self.difference.get().cloned(),
        }
    }
}
