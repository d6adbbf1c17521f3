//! What samplers and adapters have in common: constants in static finals, and a rehearsal of one call.

use hotstub_classfile::write::{Assembler, ClassBuilder};
use hotstub_classfile::{self as classfile, AccessFlags, Instruction, Kind, MethodType, StackOp};
use hotstub_ir::{ClassId, MethodId};

use crate::{Error, Result};

pub(crate) const OBJECT: &str = "java/lang/Object";
pub(crate) const CLASS: &str = "java/lang/Class";
pub(crate) const SITE: &str = "java/lang/HotstubSite";
pub(crate) const OPERATIONS: &str = "java/lang/HotstubOperations";
const LINKER: &str = "java/lang/HotstubLinker";
const HANDLE: &str = "java/lang/invoke/MethodHandle";
const WEAK_REFERENCE: &str = "java/lang/ref/WeakReference";

pub(crate) const FORCE_INLINE: &str = "Ljdk/internal/vm/annotation/ForceInline;";
pub(crate) const DONT_INLINE: &str = "Ljdk/internal/vm/annotation/DontInline;";

/// Does nothing, and has the type of the call that [`REHEARSE_METHOD`] makes.
pub const IDLE_METHOD: &str = "idle";

/// Takes a handle to [`IDLE_METHOD`] and calls it. The first call of each type makes the JDK load and generate
/// classes, which should neither delay the program's threads nor overflow their stacks.
pub const REHEARSE_METHOD: &str = "rehearse";

/// An object that a generated class needs when it is initialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// The loop's `HotstubSite`.
    Site,
    /// A handle that calls kernels of the stub's [`KernelShape`](crate::KernelShape).
    Kernel,
    /// A handle to the loop's sampler.
    Sampler,
    /// A handle for arguments of another shape: the previous adapter, or else the sampler.
    Fallback,
    /// A handle to a hoisted method, from `HotstubHoisted`.
    Method(MethodId),
    Class(ClassId),
    /// Passed like `Class`. The generated class keeps only a weak reference.
    WeakClass(ClassId),
}

impl Constant {
    fn class(self) -> &'static str {
        match self {
            Self::Site => SITE,
            Self::Kernel | Self::Sampler | Self::Fallback | Self::Method(_) => HANDLE,
            Self::Class(_) => CLASS,
            Self::WeakClass(_) => WEAK_REFERENCE,
        }
    }

    fn descriptor(self) -> String {
        format!("L{};", self.class())
    }
}

pub struct Generated {
    pub bytes: Vec<u8>,
    /// In the order in which the class asks `HotstubLinker` for them.
    pub constants: Vec<Constant>,
}

/// The static finals of the class being generated.
pub(crate) struct Constants {
    pub owner: &'static str,
    used: Vec<Constant>,
}

impl Constants {
    pub fn push(&mut self, code: &mut Assembler, constant: Constant) {
        let index = self.used.iter().position(|&used| used == constant).unwrap_or_else(|| {
            self.used.push(constant);
            self.used.len() - 1
        });
        code.get_static(self.owner, &field_name(index), &constant.descriptor());
        if matches!(constant, Constant::WeakClass(_)) {
            code.invoke_virtual(WEAK_REFERENCE, "get", "()Ljava/lang/Object;").check_cast(CLASS);
        }
    }
}

fn field_name(index: usize) -> String {
    format!("constant{index}")
}

pub(crate) struct HiddenClass {
    builder: ClassBuilder,
    constants: Constants,
}

impl HiddenClass {
    pub fn new(name: &'static str) -> Self {
        let builder = ClassBuilder::new(AccessFlags::FINAL | AccessFlags::SUPER, name, OBJECT);
        Self { builder, constants: Constants { owner: name, used: Vec::new() } }
    }

    /// Adds a static method, whose code `write` assembles.
    pub fn method(
        &mut self,
        name: &str,
        descriptor: &str,
        annotations: &[&str],
        write: impl FnOnce(&mut Assembler, &mut Constants) -> Result<()>,
    ) -> Result<()> {
        let mut code = self.builder.code();
        write(&mut code, &mut self.constants)?;
        let code = code.finish()?;
        if code.bytes.len() > hotstub_hook::COMPILE_LIMIT as usize {
            return Err(Error::TooLong);
        }
        Ok(self.builder.method(AccessFlags::STATIC, name, descriptor, annotations, Some(code))?)
    }

    /// `rehearsed` is the descriptor of the call to rehearse.
    pub fn finish(mut self, rehearsed: &str) -> Result<Generated> {
        self.add_rehearsal(rehearsed)?;
        let used = self.constants.used.clone();
        for (index, constant) in used.iter().enumerate() {
            self.builder.field(
                AccessFlags::STATIC | AccessFlags::FINAL,
                &field_name(index),
                &constant.descriptor(),
                &[],
            )?;
        }
        self.method("<clinit>", "()V", &[], |code, constants| {
            for (index, constant) in used.iter().enumerate() {
                let source = if matches!(constant, Constant::WeakClass(_)) { "weakConstant" } else { "constant" };
                code.int(index as i32).invoke_static(LINKER, source, "(I)Ljava/lang/Object;");
                code.check_cast(constant.class()).put_static(
                    constants.owner,
                    &field_name(index),
                    &constant.descriptor(),
                );
            }
            code.emit(Instruction::Return(None));
            Ok(())
        })?;
        Ok(Generated { bytes: self.builder.finish()?, constants: used })
    }

    fn add_rehearsal(&mut self, descriptor: &str) -> Result<()> {
        let call = MethodType::parse(descriptor)?;
        let result = call.result.as_ref().map(classfile::Type::kind);
        self.method(IDLE_METHOD, descriptor, &[], |code, _| {
            if let Some(kind) = result {
                code.constant(zero(kind));
            }
            code.emit(Instruction::Return(result));
            Ok(())
        })?;
        self.method(REHEARSE_METHOD, "(Ljava/lang/Object;)V", &[], |code, _| {
            code.load(Kind::Reference, 0).check_cast(HANDLE);
            for parameter in &call.parameters {
                code.constant(zero(parameter.kind()));
            }
            code.invoke_exact(descriptor);
            if let Some(kind) = result {
                code.emit(Instruction::Stack(if kind.slots() == 2 { StackOp::Pop2 } else { StackOp::Pop }));
            }
            code.emit(Instruction::Return(None));
            Ok(())
        })
    }
}

pub(crate) fn zero(kind: Kind) -> classfile::Constant {
    match kind {
        Kind::Int => classfile::Constant::Int(0),
        Kind::Long => classfile::Constant::Long(0),
        Kind::Float => classfile::Constant::Float(0.0),
        Kind::Double => classfile::Constant::Double(0.0),
        Kind::Reference => classfile::Constant::Null,
    }
}
