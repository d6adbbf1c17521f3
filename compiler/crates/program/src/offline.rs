//! The compiler's view of a set of class files: one loader, in which every class counts as initialised.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use hotstub_classfile::jdk::INTRINSIC_CANDIDATE;
use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{AccessFlags, Bootstrap, Class, annotations};
use hotstub_ir::{MathFunction, Routine};

use crate::{ClassId, FoundMethod, Program};

const OBJECT: &str = "java/lang/Object";

/// How many subtypes to weigh as a call's receiver.
const MAX_CANDIDATES: usize = 16;

/// What usually stands behind the JDK's abstract sequences.
const USUAL_RECEIVERS: [(&str, &str); 2] =
    [("java/lang/CharSequence", "java/lang/String"), ("java/nio/ByteBuffer", "java/nio/HeapByteBuffer")];

pub struct OfflineProgram {
    files: BTreeMap<String, Vec<u8>>,
    /// By id. Classes are numbered when first named, and parsed when first needed.
    classes: RefCell<Vec<Rc<Entry>>>,
    ids: RefCell<HashMap<String, ClassId>>,
    direct_subtypes: OnceCell<HashMap<String, Vec<String>>>,
    pub routines: fn(MathFunction) -> Option<Routine>,
}

struct Entry {
    name: String,
    parsed: OnceCell<Option<Rc<Class>>>,
}

/// Without a JVM there is no code to call, so a stub that has this can be shown but not run.
fn unknown_routine(function: MathFunction) -> Routine {
    extern "C" fn unknown(_: f64, _: f64) -> f64 {
        f64::NAN
    }
    Routine { function, scalar: unknown, batched: 0, batch_step: 4, scalar_cycles: 25.0, batched_cycles: 6.0 }
}

impl OfflineProgram {
    pub fn new(files: BTreeMap<String, Vec<u8>>) -> Self {
        let (classes, ids, direct_subtypes) = Default::default();
        Self { files, classes, ids, direct_subtypes, routines: |function| Some(unknown_routine(function)) }
    }

    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.files.get(name).map(Vec::as_slice)
    }

    pub fn id(&self, name: &str) -> ClassId {
        *self.ids.borrow_mut().entry(name.to_owned()).or_insert_with(|| {
            let mut classes = self.classes.borrow_mut();
            classes.push(Rc::new(Entry { name: name.to_owned(), parsed: OnceCell::new() }));
            ClassId(classes.len() as u32 - 1)
        })
    }

    fn entry(&self, class: ClassId) -> Rc<Entry> {
        self.classes.borrow()[class.0 as usize].clone()
    }

    /// The class itself and then its subtypes, the nearest first.
    fn concrete_subtypes(&self, name: &str) -> Vec<ClassId> {
        let direct = self.direct_subtypes.get_or_init(|| self.index_subtypes());
        let (mut pending, mut seen, mut concrete) = (VecDeque::from([name]), HashSet::new(), Vec::new());
        while let Some(name) = pending.pop_front().filter(|_| concrete.len() < MAX_CANDIDATES) {
            let id = self.id(name);
            if self.class(id).is_some_and(|class| is_concrete(&class)) {
                concrete.push(id);
            }
            let subtypes = direct.get(name).into_iter().flatten().map(String::as_str);
            pending.extend(subtypes.filter(|&subtype| seen.insert(subtype)));
        }
        concrete
    }

    fn index_subtypes(&self) -> HashMap<String, Vec<String>> {
        let mut subtypes: HashMap<_, Vec<_>> = HashMap::new();
        for (name, bytes) in &self.files {
            let Ok(layout) = ClassLayout::parse(bytes) else { continue };
            let supertypes = layout.interfaces.iter().chain([&layout.super_class]);
            for supertype in supertypes.filter_map(|&index| layout.pool.class_name(index).ok()) {
                subtypes.entry(supertype.into_owned()).or_default().push(name.clone());
            }
        }
        subtypes
    }
}

fn is_concrete(class: &Class) -> bool {
    !class.access.has(AccessFlags::ABSTRACT | AccessFlags::INTERFACE)
}

/// A class that holds other objects is likely to pass calls on to them, and each of those would be another guess.
fn holds_objects(class: &Class) -> bool {
    class.fields.iter().any(|field| !field.access.is_static() && field.descriptor.contains('L'))
}

fn is_in_jdk(name: &str) -> bool {
    ["java/", "javax/", "jdk/", "sun/"].iter().any(|package| name.starts_with(package))
}

impl Program for OfflineProgram {
    fn name(&self, class: ClassId) -> String {
        self.entry(class).name.clone()
    }

    fn class(&self, class: ClassId) -> Option<Rc<Class>> {
        let entry = self.entry(class);
        entry.parsed.get_or_init(|| Class::parse(self.bytes(&entry.name)?).ok().map(Rc::new)).clone()
    }

    fn resolve(&self, _from: ClassId, name: &str) -> Option<ClassId> {
        (self.files.contains_key(name) || is_in_jdk(name) || name.starts_with('[')).then(|| self.id(name))
    }

    fn superclass(&self, class: ClassId) -> Option<ClassId> {
        match self.class(class) {
            Some(parsed) => parsed.super_name.as_deref().map(|name| self.id(name)),
            None => (self.name(class) != OBJECT).then(|| self.id(OBJECT)),
        }
    }

    fn interfaces(&self, class: ClassId) -> Vec<ClassId> {
        self.class(class).map_or_else(Vec::new, |parsed| parsed.interfaces.iter().map(|name| self.id(name)).collect())
    }

    fn routine(&self, function: MathFunction) -> Option<Routine> {
        (self.routines)(function)
    }

    fn is_initialized(&self, _class: ClassId) -> bool {
        true
    }

    fn is_intrinsic_candidate(&self, method: &FoundMethod) -> bool {
        let is_marked = || {
            let class = ClassLayout::parse(self.bytes(&method.class.name)?).ok()?;
            Some(annotations::of_member(&class, class.methods.get(method.index)?, INTRINSIC_CANDIDATE).ok()?.is_some())
        };
        is_in_jdk(&method.class.name) && !crate::is_never_replaced(method) && is_marked().unwrap_or(true)
    }

    /// A Java compiler has checked this already, and nothing runs here.
    fn may_access(&self, _from: ClassId, _named: ClassId, _holder: ClassId, _member: AccessFlags) -> bool {
        true
    }

    fn share_package(&self, first: ClassId, second: ClassId) -> bool {
        let package = |class| self.name(class).rsplit_once('/').map(|(package, _)| package.to_owned());
        package(first) == package(second)
    }

    fn bootstrap(&self, class: ClassId, number: u16) -> Option<Bootstrap> {
        Bootstrap::read(&ClassLayout::parse(self.bytes(&self.name(class))?).ok()?, number)
    }

    /// The nearest concrete subtype that is no wrapper, or else the nearest wrapper.
    fn likely_receiver(&self, declared: ClassId, _calls: &[(&FoundMethod, u32)]) -> Option<ClassId> {
        if self.class(declared).is_some_and(|class| is_concrete(&class)) {
            return Some(declared);
        }
        let declared = self.name(declared);
        if let Some((_, usual)) = USUAL_RECEIVERS.iter().find(|(name, _)| *name == declared) {
            return Some(self.id(usual));
        }
        let subtypes = self.concrete_subtypes(&declared);
        let is_leaf = |&&subtype: &&ClassId| self.class(subtype).is_some_and(|class| !holds_objects(&class));
        subtypes.iter().find(is_leaf).or(subtypes.first()).copied()
    }
}
