//! What the worker needs to link a stub.

use hotstub_ir::MethodRef;
use hotstub_jvm::Argument::Int;
use hotstub_jvm::{Class, Env, Field, Object, Result};

use super::{call_for_object, define};

/// Defines generated classes, and makes handles to their methods.
pub struct Linker {
    linker: Class,
    hoisted: Class,
    buffers: Class,
    jit: Class,
}

impl Linker {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "HotstubLinker$Apart")?;
        let linker = define!(env, "HotstubLinker")?;
        let (buffers, _) = (define!(env, "HotstubBuffers")?, define!(env, "HotstubOperations")?);
        // An initialiser that overflowed the stack of one of the program's threads would fail for good.
        for name in ["java/lang/HotstubBuffers", "java/lang/HotstubOperations"] {
            env.jdk_class(name)?;
        }
        Ok(Self {
            linker,
            hoisted: define!(env, "HotstubHoisted")?,
            buffers,
            jit: env.jdk_class("java/lang/invoke/HotstubJit")?,
        })
    }

    pub fn define_hidden(&self, env: &Env, bytes: &[u8], constants: &[Object]) -> Result<Class> {
        let (bytes, constants) = (env.new_byte_array(bytes)?, env.new_object_array(constants)?);
        env.as_class(call_for_object(env, &self.linker, "defineHidden", &[(&bytes).into(), (&constants).into()])?)
    }

    /// In a class loader of its own.
    pub fn define_apart(&self, env: &Env, bytes: &[u8]) -> Result<Class> {
        env.as_class(call_for_object(env, &self.linker, "defineApart", &[(&env.new_byte_array(bytes)?).into()])?)
    }

    pub fn handle(&self, env: &Env, class: &Object, method: &str) -> Result<Object> {
        call_for_object(env, &self.linker, "handle", &[class.into(), (&env.new_string(method)?).into()])
    }

    /// Readies a handle that the program's threads will call.
    pub fn customize(&self, env: &Env, handle: Object) -> Result<Object> {
        env.call_static::<()>(&self.jit, "customize", &[(&handle).into()]).map(|()| handle)
    }

    pub fn hoisted(&self, env: &Env, holder: &Object, method: &MethodRef) -> Result<Object> {
        let (name, descriptor) = (env.new_string(&method.name)?, env.new_string(&method.descriptor)?);
        let arguments = [holder.into(), (&name).into(), (&descriptor).into(), Int(method.is_static.into())];
        self.customize(env, call_for_object(env, &self.hoisted, "link", &arguments)?)
    }

    pub fn field_offset(&self, env: &Env, holder: &Object, name: &str) -> Result<i64> {
        env.call_static(&self.linker, "fieldOffset", &[holder.into(), (&env.new_string(name)?).into()])
    }

    pub fn static_field_offset(&self, env: &Env, field: &Field) -> Result<i64> {
        env.call_static(&self.linker, "staticFieldOffset", &[(&env.reflect(field)?).into()])
    }

    /// 32 bits of an object's header.
    pub fn header_word(&self, env: &Env, object: &Object, offset: i32) -> Result<i32> {
        env.call_static(&self.linker, "word", &[object.into(), Int(offset)])
    }

    pub fn is_plain_direct(&self, env: &Env, object: &Object) -> bool {
        env.call_static(&self.buffers, "isPlainDirect", &[object.into()]).unwrap_or(false)
    }
}
