//! The compiler's view of a program's classes: a running JVM's, or those in some jars.

mod members;
mod offline;

use std::rc::Rc;

use hotstub_classfile::{AccessFlags, Bootstrap, Class};
pub use hotstub_ir::ClassId;
use hotstub_ir::{MathFunction, Routine};
pub use members::{
    FoundField, FoundMethod, find_field, find_method, is_subtype, select_method, superclasses, supertypes,
};
pub use offline::OfflineProgram;

/// What a hook calls first, in the code of a running program.
pub const HOOK_CLASS: &str = "java/lang/HotstubHook";

/// No method may load or initialise a class. Names are in internal form (`java/lang/String`).
pub trait Program {
    fn name(&self, class: ClassId) -> String;

    /// `None` if only the name is known, as for the JDK's classes when there is no JVM.
    fn class(&self, class: ClassId) -> Option<Rc<Class>>;

    /// The flags of a field that `class` itself declares. A search passes many classes whose code it does not need,
    /// so this and the next can be answered without reading it.
    fn field_access(&self, class: ClassId, name: &str, descriptor: &str) -> Option<AccessFlags> {
        Some(self.class(class)?.field(name, descriptor)?.access)
    }

    /// False only if `class` itself declares no such method.
    fn may_declare_method(&self, _class: ClassId, _name: &str, _descriptor: &str) -> bool {
        true
    }

    /// The class that code in `from` means by `name`, if it is loaded. That includes `from` itself when it is
    /// hidden, and the boot classes under `java/`, `jdk/` and `sun/` even if `from` has not used them yet.
    fn resolve(&self, from: ClassId, name: &str) -> Option<ClassId>;

    fn superclass(&self, class: ClassId) -> Option<ClassId>;

    /// The direct superinterfaces.
    fn interfaces(&self, class: ClassId) -> Vec<ClassId>;

    fn is_initialized(&self, class: ClassId) -> bool;

    /// Whether HotSpot may run code of its own in place of the method's bytecode. In doubt, it may.
    fn is_intrinsic_candidate(&self, method: &FoundMethod) -> bool;

    /// What the interpreter and the JIT compilers all run for the function. `None` if that is its bytecode, or unknown.
    fn routine(&self, function: MathFunction) -> Option<Routine>;

    /// Whether the JVM would link a reference from `from`, through the class `named`, to a member of `holder`.
    fn may_access(&self, from: ClassId, named: ClassId, holder: ClassId, member: AccessFlags) -> bool;

    /// Whether both have the same package name and the same loader.
    fn share_package(&self, first: ClassId, second: ClassId) -> bool;

    /// How often the JIT's profile has seen a branch jump and not jump, or a switch take its default and each case.
    fn branch_counts(&self, _method: &FoundMethod, _bci: u32) -> Option<Vec<u64>> {
        None
    }

    /// A row of the class's `BootstrapMethods`.
    fn bootstrap(&self, class: ClassId, number: u16) -> Option<Bootstrap>;

    /// Without samples, a subtype of `declared` to stand for the receiver of the last of `calls`. Each of those is an
    /// offset in a method, which the one before has called.
    fn likely_receiver(&self, declared: ClassId, calls: &[(&FoundMethod, u32)]) -> Option<ClassId>;
}

/// The JDK marks `Math.atan2` as an intrinsic, but neither C1 nor C2 has code for it: see `inline_math_native`.
pub fn is_never_replaced(method: &FoundMethod) -> bool {
    method.class.name == "java/lang/Math" && method.method().name == "atan2"
}
