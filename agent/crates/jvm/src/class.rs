//! Looking into loaded classes. All of it goes through JVMTI, because JNI's look-ups initialise the class.

use std::ops::Deref;
use std::ptr::null_mut;

use jvmti_bindings::sys::jvmti::{JVMTI_CLASS_STATUS_INITIALIZED, jvmtiError};

use crate::env::jni;
use crate::{Env, Error, MethodId, Object, Result, Value, libjvm, sys};

const ACC_STATIC: u16 = 0x0008;

pub struct Class(Object);

impl Deref for Class {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

/// Borrows its class, because the JVM's id dies with the class.
pub struct Field<'class> {
    class: &'class Class,
    id: sys::jfieldID,
    name: String,
    descriptor: String,
    access: u16,
}

impl Field<'_> {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn descriptor(&self) -> &str {
        &self.descriptor
    }

    pub fn access(&self) -> u16 {
        self.access
    }

    pub fn is_static(&self) -> bool {
        self.access & ACC_STATIC != 0
    }
}

/// A copy of one method.
pub struct Method {
    pub name: String,
    pub descriptor: String,
    pub access: u16,
    pub max_locals: u16,
    /// Empty for abstract and native methods.
    pub bytecode: Vec<u8>,
    /// Pairs of bytecode index and source line.
    pub lines: Vec<(u16, u16)>,
}

impl Env {
    /// # Safety
    /// As for `adopt_new`, and `local` refers to a class.
    unsafe fn adopt_class(&self, local: sys::jclass) -> Result<Class> {
        // SAFETY: the caller vouches for `local`.
        unsafe { self.adopt_new(local) }.map(Class)
    }

    /// Loads and initialises one of the JDK's classes.
    pub fn jdk_class(&self, name: &str) -> Result<Class> {
        let class = self.jni().find_class(name).unwrap_or(null_mut());
        // SAFETY: FindClass returns a fresh reference to a class, or null.
        unsafe { self.adopt_class(class) }
    }

    pub fn define_boot_class(&self, name: &str, bytes: &[u8]) -> Result<Class> {
        // SAFETY: null names the boot loader, and DefineClass returns a fresh reference to a class, or null.
        unsafe { self.adopt_class(self.jni().define_class(name, null_mut(), bytes).unwrap_or(null_mut())) }
    }

    /// The class that `loader` (`None` for the boot loader) has already given the JVM for `name`.
    pub fn loaded_class(&self, loader: Option<&Object>, name: &str) -> Option<Class> {
        let find = libjvm::find_loaded_class()?;
        let loader_class = self.jdk_class("java/lang/ClassLoader").ok()?;
        let is_hopeless =
            |loader| !self.is_instance(loader, &loader_class) || self.could_load_from_archive(loader, name);
        if loader.is_some_and(is_hopeless) {
            return None;
        }
        let name = self.new_string(name).ok()?;
        // SAFETY: the arguments are a class loader or null, and a string. The result is a fresh class or null.
        unsafe { self.adopt_class(find(self.raw(), Object::raw_or_null(loader), name.raw())) }.ok()
    }

    /// Array classes included.
    pub fn loaded_classes(&self) -> Result<Vec<Class>> {
        // SAFETY: JVMTI returns fresh references to classes.
        self.jvmti().get_loaded_classes()?.into_iter().map(|class| unsafe { self.adopt_class(class) }).collect()
    }

    /// False for array classes and hidden ones.
    pub fn is_modifiable(&self, class: &Class) -> bool {
        // SAFETY: `class` is valid.
        unsafe { self.jvmti().is_modifiable_class(class.raw()) }.unwrap_or(false)
    }

    /// Sends the classes through [`Events::class_file`](crate::Events::class_file) again, and links them.
    pub fn retransform(&self, classes: &[Class]) -> Result<()> {
        let classes: Vec<_> = classes.iter().map(|class| class.raw()).collect();
        // SAFETY: the references are to classes, and outlive the call.
        Ok(unsafe { self.jvmti().retransform_classes(&classes) }?)
    }

    pub fn class_of(&self, object: &Object) -> Result<Class> {
        // SAFETY: `object` is valid, and the result is a fresh reference to a class.
        unsafe { self.adopt_class(jni!(self, GetObjectClass, object.raw())) }
    }

    /// Fails if `object` is not a `java.lang.Class`.
    pub fn as_class(&self, object: Object) -> Result<Class> {
        // SAFETY: JVMTI checks that the reference is to a class.
        unsafe { self.jvmti().get_class_status(object.raw()) }?;
        Ok(Class(object))
    }

    pub fn is_instance(&self, object: &Object, class: &Class) -> bool {
        // SAFETY: both references are valid, and the second is to a class.
        unsafe { self.jni().is_instance_of(object.raw(), class.raw()) }
    }

    pub fn is_subtype(&self, class: &Class, of: &Class) -> bool {
        // SAFETY: both references are to classes.
        unsafe { self.jni().is_assignable_from(class.raw(), of.raw()) }
    }

    /// The name as a class file spells it: `java/lang/String`, or `[B`.
    pub fn class_name(&self, class: &Class) -> Result<String> {
        // SAFETY: `class` is valid.
        let (signature, _) = unsafe { self.jvmti().get_class_signature(class.raw()) }?;
        Ok(signature.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(&signature).to_owned())
    }

    pub fn class_access(&self, class: &Class) -> Result<u16> {
        // SAFETY: `class` is valid.
        Ok(unsafe { self.jvmti().get_class_modifiers(class.raw()) }? as u16)
    }

    /// Its `SourceDebugExtension`, which most classes lack.
    pub fn source_map(&self, class: &Class) -> String {
        // SAFETY: `class` is valid.
        unsafe { self.jvmti().get_source_debug_extension(class.raw()) }.unwrap_or_default()
    }

    pub fn is_initialized(&self, class: &Class) -> bool {
        // SAFETY: `class` is valid.
        unsafe { self.jvmti().get_class_status(class.raw()) }
            .is_ok_and(|status| status & JVMTI_CLASS_STATUS_INITIALIZED != 0)
    }

    /// `None` for the boot loader.
    pub fn class_loader(&self, class: &Class) -> Result<Option<Object>> {
        // SAFETY: `class` is valid, and the result is a fresh reference or null.
        Ok(unsafe { self.adopt(self.jvmti().get_class_loader(class.raw())?) })
    }

    pub fn superclass(&self, class: &Class) -> Option<Class> {
        // SAFETY: `class` is valid, and the result is a fresh reference to a class, or null.
        unsafe { self.adopt_class(jni!(self, GetSuperclass, class.raw())) }.ok()
    }

    pub fn interfaces(&self, class: &Class) -> Result<Vec<Class>> {
        // SAFETY: `class` is valid, and JVMTI returns fresh references to classes.
        unsafe {
            let interfaces = self.jvmti().get_implemented_interfaces(class.raw())?;
            interfaces.into_iter().map(|interface| self.adopt_class(interface)).collect()
        }
    }

    /// The named module that `loader` has `package` in.
    pub fn named_module(&self, loader: &Object, package: &str) -> Result<Option<Object>> {
        // SAFETY: JVMTI checks that `loader` is a class loader. The result is a fresh reference or null.
        Ok(unsafe { self.adopt(self.jvmti().get_named_module(loader.raw(), package)?) })
    }

    /// The `constant_pool_count` and the entries, as in a class file.
    pub fn constant_pool(&self, class: &Class) -> Result<(u16, Vec<u8>)> {
        let jvmti = self.jvmti();
        let (mut count, mut length, mut bytes) = (0, 0, null_mut());
        // SAFETY: on success JVMTI hands over `length` bytes, which are copied and then freed.
        unsafe {
            // The library's wrapper drops the count.
            let get = (*(*jvmti.raw()).functions).GetConstantPool.ok_or(Error::Missing("GetConstantPool"))?;
            let status = get(jvmti.raw(), class.raw(), &mut count, &mut length, &mut bytes);
            if status != jvmtiError::NONE {
                return Err(status.into());
            }
            let copy =
                if bytes.is_null() { Vec::new() } else { std::slice::from_raw_parts(bytes, length as usize).to_vec() };
            jvmti.deallocate_raw(bytes)?;
            Ok((count as u16, copy))
        }
    }

    /// Of the methods that `class` itself declares. A method keeps its id when its class is redefined.
    pub fn method_ids(&self, class: &Class) -> Result<Vec<MethodId>> {
        // SAFETY: `class` is valid.
        Ok(unsafe { self.jvmti().get_class_methods(class.raw()) }?.into_iter().map(MethodId::new).collect())
    }

    /// Its name and its descriptor.
    pub fn method_signature(&self, id: MethodId) -> Result<(String, String)> {
        // SAFETY: JVMTI checks an id that it gave out.
        let (name, descriptor, _) = unsafe { self.jvmti().get_method_name(id.raw()) }?;
        Ok((name, descriptor))
    }

    pub fn method_signatures(&self, class: &Class) -> Result<Vec<(String, String)>> {
        self.method_ids(class)?.into_iter().map(|id| self.method_signature(id)).collect()
    }

    pub fn method_id(&self, class: &Class, name: &str, descriptor: &str) -> Result<MethodId> {
        let is_it = |&id: &MethodId| self.method_signature(id).is_ok_and(|it| it.0 == name && it.1 == descriptor);
        self.method_ids(class)?.into_iter().find(is_it).ok_or(Error::Missing("such method"))
    }

    pub fn methods(&self, class: &Class) -> Result<Vec<Method>> {
        // SAFETY: `class` is valid, and keeps the ids of its methods valid.
        unsafe { self.jvmti().get_class_methods(class.raw())?.into_iter().map(|id| self.copy_method(id)).collect() }
    }

    /// The content of the `RuntimeVisibleAnnotations` of a method that `class` declares, if it has any. This loads the
    /// classes of its parameters and its result.
    pub fn method_annotations(&self, class: &Class, name: &str, descriptor: &str) -> Result<Option<Vec<u8>>> {
        let (jvmti, id) = (self.jvmti(), self.method_id(class, name, descriptor)?.raw());
        // SAFETY: `class` keeps the id valid, and the reflected method is a fresh reference or null.
        let reflected = unsafe {
            let is_static = jvmti.get_method_modifiers(id)? as u16 & ACC_STATIC != 0;
            self.adopt_new(jni!(self, ToReflectedMethod, class.raw(), id, is_static.into()))?
        };
        match self.read_named(Some(&reflected), &self.class_of(&reflected)?, "annotations", "[B") {
            Some(Value::Reference(Some(bytes))) => {
                let bytes = self.copy_elements(&self.as_array(&bytes).ok_or(Error::Missing("annotations"))?)?;
                Ok(Some(Vec::from_iter((0..bytes.length()).map(|index| bytes.bits(index) as u8))))
            }
            Some(_) => Ok(None),
            None => Err(Error::Missing("annotations")),
        }
    }

    /// `None` if it has been unloaded.
    pub fn declaring_class(&self, id: MethodId) -> Option<Class> {
        // SAFETY: JVMTI checks an id that it gave out.
        unsafe { self.adopt_class(self.jvmti().get_method_declaring_class(id.raw()).ok()?).ok() }
    }

    /// A method with its class, if it is still loaded and its bytecode is wanted.
    pub fn method_if(&self, id: MethodId, is_wanted: impl FnOnce(&[u8]) -> bool) -> Option<(Class, Method)> {
        let (jvmti, class) = (self.jvmti(), self.declaring_class(id)?);
        // SAFETY: the class keeps the id valid.
        unsafe {
            is_wanted(&jvmti.get_bytecodes(id.raw()).ok()?)
                .then(|| self.copy_method(id.raw()).ok())?
                .map(|it| (class, it))
        }
    }

    /// # Safety
    /// The caller holds the method's class.
    unsafe fn copy_method(&self, id: sys::jmethodID) -> Result<Method> {
        let jvmti = self.jvmti();
        // SAFETY: the class keeps `id` valid.
        unsafe {
            let (name, descriptor, _) = jvmti.get_method_name(id)?;
            let access = jvmti.get_method_modifiers(id)? as u16;
            if jvmti.is_method_native(id)? {
                return Ok(Method { name, descriptor, access, max_locals: 0, bytecode: vec![], lines: vec![] });
            }
            let lines = jvmti.get_line_number_table(id).unwrap_or_default();
            let lines = lines.iter().map(|entry| (entry.start_location as u16, entry.line_number as u16)).collect();
            let max_locals = jvmti.get_max_locals(id)? as u16;
            Ok(Method { name, descriptor, access, max_locals, bytecode: jvmti.get_bytecodes(id)?, lines })
        }
    }

    /// The fields that `class` itself declares.
    pub fn fields<'class>(&self, class: &'class Class) -> Result<Vec<Field<'class>>> {
        let jvmti = self.jvmti();
        // SAFETY: `class` is valid, and the ids are its own.
        unsafe {
            let describe = |id| {
                let (name, descriptor, _) = jvmti.get_field_name(class.raw(), id)?;
                let access = jvmti.get_field_modifiers(class.raw(), id)? as u16;
                Ok(Field { class, id, name, descriptor, access })
            };
            jvmti.get_class_fields(class.raw())?.into_iter().map(describe).collect()
        }
    }

    /// The field as a `java.lang.reflect.Field`. This loads the class of its type.
    pub fn reflect(&self, field: &Field) -> Result<Object> {
        // SAFETY: the id is of a field of that class, and the result is a fresh reference or null.
        unsafe { self.adopt_new(jni!(self, ToReflectedField, field.class.raw(), field.id, field.is_static().into())) }
    }

    /// Like [`Env::read`], for a field that `holder` declares.
    pub fn read_named(&self, object: Option<&Object>, holder: &Class, name: &str, descriptor: &str) -> Option<Value> {
        let fields = self.fields(holder).ok()?;
        self.read(object, fields.iter().find(|field| field.name == name && field.descriptor == descriptor)?)
    }

    /// Reads a field of `object`, or a static one without an object. `None` if the two do not belong together.
    pub fn read(&self, object: Option<&Object>, field: &Field) -> Option<Value> {
        let holder = match object {
            Some(object) if !field.is_static() && self.is_instance(object, field.class) => object.raw(),
            None if field.is_static() => field.class.raw(),
            _ => return None,
        };
        macro_rules! get {
            ($instance:ident, $static:ident) => {
                // SAFETY: the holder has the field, and the function is the one for the field's descriptor.
                unsafe {
                    if field.is_static() {
                        jni!(self, $static, holder, field.id)
                    } else {
                        jni!(self, $instance, holder, field.id)
                    }
                }
            };
        }
        Some(match field.descriptor.as_str() {
            "Z" => Value::Int(get!(GetBooleanField, GetStaticBooleanField).into()),
            "B" => Value::Int(get!(GetByteField, GetStaticByteField).into()),
            "C" => Value::Int(get!(GetCharField, GetStaticCharField).into()),
            "S" => Value::Int(get!(GetShortField, GetStaticShortField).into()),
            "I" => Value::Int(get!(GetIntField, GetStaticIntField)),
            "J" => Value::Long(get!(GetLongField, GetStaticLongField)),
            "F" => Value::Float(get!(GetFloatField, GetStaticFloatField)),
            "D" => Value::Double(get!(GetDoubleField, GetStaticDoubleField)),
            _ => {
                let local = get!(GetObjectField, GetStaticObjectField);
                // SAFETY: `local` is a fresh reference or null.
                Value::Reference(unsafe { self.adopt(local) })
            }
        })
    }
}
