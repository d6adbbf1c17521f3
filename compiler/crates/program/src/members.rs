//! Resolution and selection of fields and methods (JVM specification, 5.4.3 and 5.4.6).

use std::fmt;
use std::rc::Rc;

use hotstub_classfile::{AccessFlags, Class, Method, dotted};
use hotstub_ir::FieldRef;

use crate::{ClassId, Program};

/// Class files from a jar may name each other as supertypes.
const MAX_SUPERTYPES: usize = 256;

#[derive(Clone)]
pub struct FoundField {
    pub field: FieldRef,
    pub access: AccessFlags,
}

#[derive(Clone, Debug)]
pub struct FoundMethod {
    pub holder: ClassId,
    pub class: Rc<Class>,
    /// Into `class.methods`.
    pub index: usize,
}

impl FoundMethod {
    pub fn declared_in(program: &dyn Program, holder: ClassId, name: &str, descriptor: &str) -> Option<FoundMethod> {
        let class = program.may_declare_method(holder, name, descriptor).then(|| program.class(holder))??;
        let index = class.methods.iter().position(|method| method.name == name && method.descriptor == descriptor)?;
        Some(FoundMethod { holder, class, index })
    }

    pub fn method(&self) -> &Method {
        &self.class.methods[self.index]
    }

    /// Whether no receiver can select another method.
    pub fn is_final(&self) -> bool {
        let access = self.method().access;
        access.has(AccessFlags::PRIVATE)
            || access.is_static()
            || access.has(AccessFlags::FINAL)
            || self.class.access.has(AccessFlags::FINAL)
    }

    fn can_override(&self) -> bool {
        !self.method().access.has(AccessFlags::PRIVATE) && !self.method().access.is_static()
    }
}

impl PartialEq for FoundMethod {
    fn eq(&self, other: &Self) -> bool {
        (self.holder, self.index) == (other.holder, other.index)
    }
}

impl fmt::Display for FoundMethod {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", dotted(&self.class.name), self.method().name)
    }
}

/// The class itself comes first.
pub fn superclasses(program: &dyn Program, class: ClassId) -> impl Iterator<Item = ClassId> {
    std::iter::successors(Some(class), |&class| program.superclass(class)).take(MAX_SUPERTYPES)
}

/// The class and all its supertypes, in the order in which fields are looked up.
pub fn supertypes(program: &dyn Program, class: ClassId) -> Vec<ClassId> {
    let (mut found, mut pending) = (Vec::new(), vec![class]);
    while let Some(class) = pending.pop().filter(|_| found.len() < MAX_SUPERTYPES) {
        if !found.contains(&class) {
            found.push(class);
            pending.extend(program.superclass(class));
            pending.extend(program.interfaces(class).into_iter().rev());
        }
    }
    found
}

pub fn is_subtype(program: &dyn Program, class: ClassId, supertype: ClassId) -> bool {
    supertypes(program, class).contains(&supertype)
}

pub fn find_field(program: &dyn Program, class: ClassId, name: &str, descriptor: &str) -> Option<FoundField> {
    let declared_in = |holder: ClassId| {
        let access = program.field_access(holder, name, descriptor)?;
        Some(FoundField {
            field: FieldRef { holder, name: name.to_owned(), descriptor: descriptor.to_owned() },
            access,
        })
    };
    declared_in(class).or_else(|| supertypes(program, class).into_iter().find_map(declared_in))
}

/// The method that a call names.
pub fn find_method(program: &dyn Program, class: ClassId, name: &str, descriptor: &str) -> Option<FoundMethod> {
    superclasses(program, class).find_map(|holder| FoundMethod::declared_in(program, holder, name, descriptor)).or_else(
        || {
            let mut candidates = most_specific_in_interfaces(program, class, name, descriptor);
            candidates.sort_by_key(|found| found.method().access.has(AccessFlags::ABSTRACT));
            candidates.into_iter().next()
        },
    )
}

/// The method that runs when `resolved` is called on an object of exactly the class `receiver`.
/// `None` where the JVM would throw, and where package-private overriding would need more care.
pub fn select_method(program: &dyn Program, receiver: ClassId, resolved: &FoundMethod) -> Option<FoundMethod> {
    if resolved.is_final() {
        return Some(resolved.clone());
    }
    let Method { name, descriptor, access, .. } = resolved.method();
    let in_class = superclasses(program, receiver)
        .filter_map(|holder| FoundMethod::declared_in(program, holder, name, descriptor))
        .find(FoundMethod::can_override);
    if let Some(found) = in_class {
        let overrides = if resolved.class.access.has(AccessFlags::INTERFACE) {
            found.method().access.has(AccessFlags::PUBLIC)
        } else {
            access.has(AccessFlags::PUBLIC)
                || access.has(AccessFlags::PROTECTED)
                || program.share_package(found.holder, resolved.holder)
        };
        return (overrides && !found.method().access.has(AccessFlags::ABSTRACT)).then_some(found);
    }
    let mut defaults = most_specific_in_interfaces(program, receiver, name, descriptor);
    defaults.retain(|found| !found.method().access.has(AccessFlags::ABSTRACT));
    defaults.pop().filter(|_| defaults.is_empty())
}

fn most_specific_in_interfaces(
    program: &dyn Program,
    class: ClassId,
    name: &str,
    descriptor: &str,
) -> Vec<FoundMethod> {
    let all: Vec<FoundMethod> = supertypes(program, class)
        .into_iter()
        .filter_map(|holder| FoundMethod::declared_in(program, holder, name, descriptor))
        .filter(|found| found.class.access.has(AccessFlags::INTERFACE) && found.can_override())
        .collect();
    let is_hidden = |found: &FoundMethod| {
        all.iter().any(|other| other.holder != found.holder && is_subtype(program, other.holder, found.holder))
    };
    all.iter().filter(|found| !is_hidden(found)).cloned().collect()
}
