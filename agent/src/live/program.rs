//! The loaded classes, with their bytecode read back from the JVM.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use hotstub_classfile::jdk::INTRINSIC_CANDIDATE;
use hotstub_classfile::{self as classfile, AccessFlags, Bootstrap, Code, ConstantPool, Line, annotations, own_line};
use hotstub_compiler::Program;
use hotstub_ir::{ClassId, FieldRef, MathFunction, Routine};
use hotstub_jvm::{BranchProfile, Class, Env, MethodId, Object};
use hotstub_profiler::{Place, Trace};
use hotstub_program::FoundMethod;
use memchr::memmem;

use crate::agent::Active;
use crate::routines::Routines;
use crate::runtime::{HookRuntime, Linker};

pub struct LiveClass {
    pub class: Class,
    name: String,
    loader: Option<Object>,
    model: OnceCell<Option<Rc<classfile::Class>>>,
    fields: OnceCell<Option<Vec<classfile::Field>>>,
    signatures: OnceCell<Option<Vec<(String, String)>>>,
}

impl LiveClass {
    fn fields(&self, env: &Env) -> Option<&[classfile::Field]> {
        let model = |field: &hotstub_jvm::Field| classfile::Field {
            name: field.name().to_owned(),
            descriptor: field.descriptor().to_owned(),
            access: AccessFlags(field.access()),
        };
        self.fields.get_or_init(|| Some(env.fields(&self.class).ok()?.iter().map(model).collect())).as_deref()
    }

    fn package(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// JVMTI spells a hidden class's name as the one in its class file, a dot and an address.
    fn is_hidden(&self) -> bool {
        self.name.contains('.')
    }

    fn calls_itself(&self, name: &str) -> bool {
        match self.name.split_once('.') {
            Some((declared, address)) => name == declared || name.rsplit_once('+') == Some((declared, address)),
            None => name == self.name,
        }
    }
}

pub struct LiveProgram<'a> {
    env: &'a Env,
    runtime: &'a HookRuntime,
    routines: &'a Routines,
    has_known_math: bool,
    classes: RefCell<Vec<Rc<LiveClass>>>,
    resolved: RefCell<HashMap<(ClassId, String), Option<ClassId>>>,
    /// By class and position, whether a method is an intrinsic candidate.
    candidates: RefCell<HashMap<(ClassId, usize), bool>>,
    profiles: RefCell<HashMap<(ClassId, usize), Option<BranchProfile>>>,
    /// What stands in for samples of a loop's arguments, with the most trusted first.
    pub traces: Vec<Trace<MethodId>>,
}

impl<'a> LiveProgram<'a> {
    pub fn new(env: &'a Env, Active { runtime, routines, platform, .. }: &'a Active) -> Self {
        let (classes, resolved, candidates, profiles) = Default::default();
        Self {
            env,
            runtime,
            routines,
            has_known_math: platform.has_known_math,
            classes,
            resolved,
            candidates,
            profiles,
            traces: Vec::new(),
        }
    }

    pub fn id_of(&self, class: Class) -> Option<ClassId> {
        let name = self.env.class_name(&class).ok()?;
        let mut classes = self.classes.borrow_mut();
        let known = classes.iter().position(|known| known.name == name && self.env.is_same(&known.class, &class));
        if known.is_none() {
            let loader = self.env.class_loader(&class).ok()?;
            classes.push(Rc::new(LiveClass {
                class,
                name,
                loader,
                model: OnceCell::new(),
                fields: OnceCell::new(),
                signatures: OnceCell::new(),
            }));
        }
        Some(ClassId(known.unwrap_or(classes.len() - 1) as u32))
    }

    pub fn get(&self, id: ClassId) -> Rc<LiveClass> {
        self.classes.borrow()[id.0 as usize].clone()
    }

    /// Shows the class as `model` has it, whatever code the JVM runs.
    pub fn assume(&self, id: ClassId, model: classfile::Class) {
        self.get(id).model.get_or_init(|| Some(Rc::new(model)));
    }

    /// Whether the class can never be unloaded.
    pub fn is_permanent(&self, id: ClassId) -> bool {
        let class = self.get(id);
        !class.is_hidden() && self.runtime.is_built_in(self.env, class.loader.as_ref())
    }

    /// The offset for `Unsafe`, from the object or, for a static field, from its class.
    pub fn field_offset(&self, linker: &Linker, field: &FieldRef, is_static: bool) -> Option<i64> {
        // The JVM looks the field up by name alone, and obfuscators give one name to several fields.
        let holder = self.get(field.holder);
        let named: Vec<_> = holder.fields(self.env)?.iter().filter(|declared| declared.name == field.name).collect();
        let is_that_field =
            matches!(named[..], [only] if only.descriptor == field.descriptor && only.access.is_static() == is_static);
        let by_name = is_that_field.then(|| linker.field_offset(self.env, &holder.class, &field.name).ok())?;
        by_name.or_else(|| is_static.then(|| self.reflected_offset(linker, field))?)
    }

    /// From JDK 26 on, a static field's offset takes reflection (JDK-8361300), which must not load the field's type.
    fn reflected_offset(&self, linker: &Linker, field: &FieldRef) -> Option<i64> {
        if let Some(class) = field.descriptor.trim_start_matches('[').strip_prefix('L') {
            self.resolve(field.holder, class.strip_suffix(';')?)?;
        }
        let holder = self.get(field.holder);
        let fields = self.env.fields(&holder.class).ok()?;
        linker.static_field_offset(self.env, fields.iter().find(|declared| declared.name() == field.name)?).ok()
    }

    fn read(&self, id: ClassId) -> Option<classfile::Class> {
        let (env, live) = (self.env, self.get(id));
        let ((count, pool), source_map) = (env.constant_pool(&live.class).ok()?, env.source_map(&live.class));
        Some(classfile::Class {
            name: live.name.clone(),
            access: AccessFlags(env.class_access(&live.class).ok()?),
            super_name: self.superclass(id).map(|superclass| self.name(superclass)),
            interfaces: self.interfaces(id).into_iter().map(|interface| self.name(interface)).collect(),
            pool: ConstantPool::parse(count, &pool).ok()?,
            fields: live.fields(env)?.to_vec(),
            methods: env.methods(&live.class).ok()?.into_iter().map(|it| method_model(it, &source_map)).collect(),
        })
    }

    fn look_up(&self, from: ClassId, name: &str) -> Option<ClassId> {
        let user = self.get(from);
        if user.calls_itself(name) {
            return Some(from);
        }
        // Another loader might refuse one of the JDK's classes, or answer with a class of its own.
        let asks_boot_loader = || {
            ["java/", "jdk/internal/", "sun/misc/"].iter().any(|prefix| name.starts_with(prefix))
                && self.runtime.is_built_in(self.env, user.loader.as_ref())
        };
        let class = self.env.loaded_class(user.loader.as_ref(), name);
        self.id_of(class.or_else(|| asks_boot_loader().then(|| self.env.loaded_class(None, name))?)?)
    }

    fn may_name(&self, from: ClassId, named: ClassId) -> bool {
        let (user, used) = (self.get(from), self.get(named));
        // JVMTI gives a nested class's flags as in the source, and a protected one is public in its class file.
        let is_public = self
            .env
            .class_access(&used.class)
            .is_ok_and(|flags| AccessFlags(flags).has(AccessFlags::PUBLIC | AccessFlags::PROTECTED));
        self.share_package(from, named) || is_public && self.runtime.modules_allow(self.env, &user.class, &used.class)
    }

    fn are_nest_mates(&self, first: ClassId, second: ClassId) -> bool {
        let (one, other) = (self.get(first), self.get(second));
        // The JVM would load the host to answer, so it is asked only if the outermost class is there.
        let outermost = one.name.split_once('$').map_or(&*one.name, |(outermost, _)| outermost);
        self.resolve(first, outermost).is_some() && self.runtime.are_nest_mates(self.env, &one.class, &other.class)
    }

    /// A class's model lists its methods as JVMTI does.
    fn method_id(&self, found: &FoundMethod) -> Option<MethodId> {
        self.env.method_ids(&self.get(found.holder).class).ok()?.get(found.index).copied()
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        self.env.is_subtype(&self.get(class).class, &self.get(of).class)
    }
}

pub fn source_lines(method: &hotstub_jvm::Method, source_map: &str) -> Vec<Line> {
    let own = |&(start, line): &(u16, u16)| Line { start: start.into(), line: own_line(source_map, line.into()) };
    method.lines.iter().map(own).collect()
}

/// JVMTI gives no exception tables. A stub needs none, since it stops before any iteration that would throw.
fn method_model(method: hotstub_jvm::Method, source_map: &str) -> classfile::Method {
    let lines = source_lines(&method, source_map);
    let code = Code { max_locals: method.max_locals, bytes: method.bytecode, lines, ..Code::default() };
    classfile::Method {
        name: method.name,
        descriptor: method.descriptor,
        access: AccessFlags(method.access),
        code: (!code.bytes.is_empty()).then_some(code),
    }
}

impl Program for LiveProgram<'_> {
    fn name(&self, class: ClassId) -> String {
        self.get(class).name.clone()
    }

    fn class(&self, class: ClassId) -> Option<Rc<classfile::Class>> {
        self.get(class).model.get_or_init(|| self.read(class).map(Rc::new)).clone()
    }

    fn field_access(&self, class: ClassId, name: &str, descriptor: &str) -> Option<AccessFlags> {
        let live = self.get(class);
        Some(live.fields(self.env)?.iter().find(|field| field.name == name && field.descriptor == descriptor)?.access)
    }

    fn may_declare_method(&self, class: ClassId, name: &str, descriptor: &str) -> bool {
        let live = self.get(class);
        let signatures = || live.signatures.get_or_init(|| self.env.method_signatures(&live.class).ok());
        live.model.get().is_some()
            || signatures().as_ref().is_none_or(|all| all.iter().any(|it| it.0 == name && it.1 == descriptor))
    }

    fn resolve(&self, from: ClassId, name: &str) -> Option<ClassId> {
        *self.resolved.borrow_mut().entry((from, name.to_owned())).or_insert_with(|| self.look_up(from, name))
    }

    fn superclass(&self, class: ClassId) -> Option<ClassId> {
        self.id_of(self.env.superclass(&self.get(class).class)?)
    }

    fn interfaces(&self, class: ClassId) -> Vec<ClassId> {
        let interfaces = self.env.interfaces(&self.get(class).class).unwrap_or_default();
        interfaces.into_iter().filter_map(|interface| self.id_of(interface)).collect()
    }

    fn routine(&self, function: MathFunction) -> Option<Routine> {
        self.routines.get(self.env, function)
    }

    fn is_initialized(&self, class: ClassId) -> bool {
        self.env.is_initialized(&self.get(class).class)
    }

    /// HotSpot has intrinsics only for the JDK's loaders, so the reflection here loads none of the program's classes.
    fn is_intrinsic_candidate(&self, found: &FoundMethod) -> bool {
        let (live, pool, method) = (self.get(found.holder), &found.class.pool, found.method());
        let is_marked = || match self.env.method_annotations(&live.class, &method.name, &method.descriptor) {
            Ok(None) => false,
            Ok(Some(all)) => !matches!(annotations::find(pool, &all, INTRINSIC_CANDIDATE), Ok(None)),
            Err(_) => true,
        };
        *self.candidates.borrow_mut().entry((found.holder, found.index)).or_insert_with(|| {
            memmem::find(pool.bytes(), INTRINSIC_CANDIDATE.as_bytes()).is_some()
                && self.runtime.is_built_in(self.env, live.loader.as_ref())
                && !(self.has_known_math && hotstub_program::is_never_replaced(found))
                && is_marked()
        })
    }

    fn may_access(&self, from: ClassId, named: ClassId, holder: ClassId, member: AccessFlags) -> bool {
        let inherits = || {
            self.is_subtype(from, holder)
                && (member.is_static() || self.is_subtype(named, from) || self.is_subtype(from, named))
        };
        self.may_name(from, named)
            && if member.has(AccessFlags::PUBLIC) || from == holder {
                true
            } else if member.has(AccessFlags::PRIVATE) {
                self.share_package(from, holder) && self.are_nest_mates(from, holder)
            } else {
                self.share_package(from, holder) || member.has(AccessFlags::PROTECTED) && inherits()
            }
    }

    fn branch_counts(&self, found: &FoundMethod, bci: u32) -> Option<Vec<u64>> {
        let (class, length) = (&self.get(found.holder).class, found.method().code.as_ref()?.bytes.len());
        let mut profiles = self.profiles.borrow_mut();
        let read = || self.env.branch_profile(class, self.method_id(found)?, length);
        let profile = profiles.entry((found.holder, found.index)).or_insert_with(read).as_ref()?;
        profile.at(bci).map(|it| vec![it.taken, it.not_taken]).or_else(|| profile.of_switch(bci))
    }

    fn bootstrap(&self, class: ClassId, number: u16) -> Option<Bootstrap> {
        self.env.bootstrap(&self.get(class).class, number).map(|(method, arguments)| Bootstrap { method, arguments })
    }

    fn likely_receiver(&self, declared: ClassId, calls: &[(&FoundMethod, u32)]) -> Option<ClassId> {
        self.traces.first()?;
        let place =
            |&(found, bci): &(&FoundMethod, u32)| Some(Place { method: self.method_id(found)?, bci: bci as u16 });
        let calls = calls.iter().map(place).collect::<Option<Vec<_>>>()?;
        let (_, callee) = self.traces.iter().rev().filter_map(|trace| trace.callee(&calls)).max_by_key(|it| it.0)?;
        self.id_of(self.env.declaring_class(callee)?).filter(|&holder| self.is_subtype(holder, declared))
    }

    fn share_package(&self, first: ClassId, second: ClassId) -> bool {
        let (first, second) = (self.get(first), self.get(second));
        first.package() == second.package()
            && match (&first.loader, &second.loader) {
                (Some(first), Some(second)) => self.env.is_same(first, second),
                (first, second) => first.is_none() && second.is_none(),
            }
    }
}
