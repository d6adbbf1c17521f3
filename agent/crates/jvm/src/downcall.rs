//! Method handles that jump straight to machine code, on JDK 19 and later.
//!
//! Beneath FFM's `Linker`, a downcall is `MethodHandle.linkToNative`, which jumps to the address in a
//! `NativeEntryPoint` with the arguments where compiled Java has them (`MethodHandles::jump_to_native_invoker`).
//! The JDK puts a stub there that calls C. Code that stays in Java mode can take that stub's place: no collection
//! starts while it runs, so it can use an array without pinning it.

use crate::env::jni;
use crate::{Class, Env, Error, Object, Result, sys};

const TYPE: &str = "Ljava/lang/invoke/MethodType;";
const FORM: &str = "Ljava/lang/invoke/LambdaForm;";
const ENTRY_POINT: &str = "jdk/internal/foreign/abi/NativeEntryPoint";

impl Env {
    /// It goes through JNI, which may use private members, and is ready long before reflection would be.
    ///
    /// # Safety
    /// `code` takes a call with this descriptor in HotSpot's convention for compiled Java, and stays mapped.
    pub unsafe fn handle_to_code(&self, descriptor: &str, code: usize) -> Result<Object> {
        let reference = |object: &Object| sys::jvalue { l: object.raw() };
        let (types, handles) =
            (self.jdk_class("java/lang/invoke/MethodType")?, self.jdk_class("java/lang/invoke/NativeMethodHandle")?);
        let (entry_points, descriptor) = (self.jdk_class(ENTRY_POINT)?, self.new_string(descriptor)?);
        // SAFETY: each call has the arguments that its descriptor names.
        unsafe {
            let parse = format!("(Ljava/lang/String;Ljava/lang/ClassLoader;){TYPE}");
            let arguments = [reference(&descriptor), sys::jvalue { j: 0 }];
            let method_type = self.produce(&types, "fromMethodDescriptorString", &parse, &arguments)?;
            let typed = reference(&method_type);
            let form = self.produce(&handles, "preparedLambdaForm", &format!("({TYPE}){FORM}"), &[typed])?;
            let arguments = [typed, sys::jvalue { j: code as i64 }];
            let entry_point = self.construct(&entry_points, &format!("({TYPE}J)V"), &arguments)?;
            let arguments = [typed, reference(&form), reference(&entry_point)];
            self.construct(&handles, &format!("({TYPE}{FORM}L{ENTRY_POINT};)V"), &arguments)
        }
    }

    /// # Safety
    /// The arguments fit the descriptor, whose result is a reference.
    unsafe fn produce(&self, class: &Class, name: &str, descriptor: &str, arguments: &[sys::jvalue]) -> Result<Object> {
        let method = self.static_method(class, name, descriptor)?;
        // SAFETY: the caller's. The result is a fresh reference or null.
        unsafe { self.adopt_new(jni!(self, CallStaticObjectMethodA, class.raw(), method, arguments.as_ptr())) }
    }

    /// # Safety
    /// The arguments fit the descriptor.
    unsafe fn construct(&self, class: &Class, descriptor: &str, arguments: &[sys::jvalue]) -> Result<Object> {
        // SAFETY: the caller's. The result is a fresh reference or null.
        unsafe {
            let constructor = self.jni().get_method_id(class.raw(), "<init>", descriptor);
            self.check()?;
            let constructor = constructor.ok_or(Error::Missing("such constructor"))?;
            self.adopt_new(jni!(self, NewObjectA, class.raw(), constructor, arguments.as_ptr()))
        }
    }
}
