//! Keeps a search for a loaded class from loading it.
//!
//! For the application's loader and the platform's, `JVM_FindLoadedClass` loads a class that it finds in a CDS archive.

use std::collections::{BTreeMap, HashSet};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use crate::env::jni;
use crate::{Env, Object, sys};

const LOADERS_WITH_ARCHIVES: [&str; 2] =
    ["jdk/internal/loader/ClassLoaders$AppClassLoader", "jdk/internal/loader/ClassLoaders$PlatformClassLoader"];

/// For each of those loaders, the signatures of its classes when they were last listed. It never loses one.
static LISTED: Mutex<BTreeMap<String, Arc<HashSet<String>>>> = Mutex::new(BTreeMap::new());

impl Env {
    /// `loader` is a class loader.
    pub(crate) fn could_load_from_archive(&self, loader: &Object, name: &str) -> bool {
        let Ok(kind) = self.class_of(loader).and_then(|class| self.class_name(&class)) else { return true };
        // The search for an array class loads nothing.
        if !LOADERS_WITH_ARCHIVES.contains(&kind.as_str()) || name.starts_with('[') {
            return false;
        }
        let signature = format!("L{name};");
        // The lock is not held while the JVM is called, which may suspend the thread.
        let known = LISTED.lock().ok().and_then(|listed| listed.get(&kind).cloned()).unwrap_or_default();
        if known.contains(&signature) {
            return false;
        }
        let Some(fresh) = self.signatures_if_more_than(known.len(), loader) else { return true };
        let is_loaded = fresh.contains(&signature);
        if let Ok(mut listed) = LISTED.lock() {
            listed.insert(kind, Arc::new(fresh));
        }
        !is_loaded
    }

    fn signatures_if_more_than(&self, count: usize, loader: &Object) -> Option<HashSet<String>> {
        let jvmti = self.jvmti();
        // SAFETY: `loader` is a class loader, and the references to its classes are used only within their frame.
        unsafe {
            if jni!(self, PushLocalFrame, 1) != sys::JNI_OK {
                return self.check().ok().and(None);
            }
            let classes = jvmti.get_classloader_classes(loader.raw()).ok().filter(|classes| classes.len() > count);
            let signature = |class| jvmti.get_class_signature(class).ok().map(|(signature, _)| signature);
            let signatures = classes.map(|classes| classes.into_iter().filter_map(signature).collect());
            jni!(self, PopLocalFrame, null_mut());
            signatures
        }
    }
}
