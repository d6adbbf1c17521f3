//! The JVMTI events that the agent listens to.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use jvmti_bindings::mutf8;
use jvmti_bindings::sys::jvmti::{
    JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
    JVMTI_EVENT_DATA_DUMP_REQUEST, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, JVMTI_EVENT_THREAD_END,
    JVMTI_EVENT_THREAD_START, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_VM_INIT, jvmtiAddrLocationMap, jvmtiEnv, jvmtiEvent,
    jvmtiEventCallbacks,
};

use crate::{CompiledCode, Env, Object, Result, Vm, critical, math, sys};

/// A class on its way into the JVM.
pub struct ClassFile<'a> {
    /// `None` for the boot loader.
    pub loader: Option<&'a Object>,
    /// `None` if whoever defines the class did not name it.
    pub name: Option<&'a str>,
    /// The class whose code these bytes are about to replace.
    pub redefines: Option<&'a Object>,
    pub bytes: &'a [u8],
}

/// A panic in a handler ends that handler and nothing else.
pub trait Events: Sync {
    fn started(&'static self, env: &Env);
    /// Returns other bytes for the JVM to use. Called only after [`Vm::watch_class_files`].
    fn class_file(&'static self, env: &Env, class: &ClassFile) -> Option<Vec<u8>>;
    fn exiting(&'static self, env: &Env);
    /// On a new platform thread. This and the next five are called only once they are watched.
    fn thread_started(&'static self);
    fn thread_ended(&'static self);
    /// While the JVM stands still, so it may call nothing of the JVM's.
    fn collected(&'static self);
    fn compiled(&'static self, code: &CompiledCode);
    fn discarded(&'static self, code_start: usize);
    /// After `jcmd PID JVMTI.data_dump`, and after SIGQUIT.
    fn dump_requested(&'static self, env: &Env);
}

/// Gives the handlers. It is first called once every agent has been loaded.
type Listener = fn(&'static Vm) -> &'static dyn Events;

static LISTENER: OnceLock<Listener> = OnceLock::new();

impl Vm {
    /// Must be called while the agent is being loaded, at start-up or later.
    pub fn listen(&self, listener: Listener) -> Result<()> {
        LISTENER.get_or_init(|| listener);
        let jvmti = self.jvmti();
        // Another JVM might run more slowly for capabilities that the agent will not use.
        if self.is_hotspot() {
            // A JVM that is running has dropped the source maps.
            let has_source_maps = jvmti.get_potential_capabilities()?.can_get_source_debug_extension();
            jvmti.add_capabilities_with(|can| {
                can.set_can_generate_garbage_collection_events(true);
                can.set_can_get_bytecodes(true);
                can.set_can_get_constant_pool(true);
                can.set_can_get_line_numbers(true);
                can.set_can_get_source_debug_extension(has_source_maps);
                can.set_can_tag_objects(true);
                can.set_can_generate_compiled_method_load_events(true);
                // Also to hear of other agents' retransformations, and to see class files after those agents.
                can.set_can_retransform_classes(true);
                can.set_can_generate_native_method_bind_events(true);
            })?;
        }
        let mut callbacks = jvmtiEventCallbacks::default();
        callbacks.VMInit = Some(started);
        callbacks.VMDeath = Some(exiting);
        callbacks.ClassFileLoadHook = Some(class_file);
        callbacks.NativeMethodBind = Some(critical::hide_twin);
        callbacks.ThreadStart = Some(thread_started);
        callbacks.ThreadEnd = Some(thread_ended);
        callbacks.GarbageCollectionFinish = Some(collected);
        callbacks.CompiledMethodLoad = Some(compiled);
        callbacks.CompiledMethodUnload = Some(discarded);
        callbacks.DynamicCodeGenerated = Some(math::generated);
        callbacks.DataDumpRequest = Some(dump_requested);
        jvmti.set_event_callbacks(callbacks)?;
        self.hide_critical_twins()?;
        Ok(jvmti.enable_events_global(&[JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH])?)
    }

    pub(crate) fn watch(&self, events: &[jvmtiEvent], is_on: bool) -> Result<()> {
        Ok(if is_on { self.jvmti().enable_events_global(events) } else { self.jvmti().disable_events_global(events) }?)
    }

    pub fn watch_dumps(&self) -> Result<()> {
        self.watch(&[JVMTI_EVENT_DATA_DUMP_REQUEST], true)
    }

    pub fn watch_threads_and_collections(&self, is_on: bool) -> Result<()> {
        self.watch(&[JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH], is_on)
    }

    /// Turning it on tells of the code that is there. While it is on, the JIT compilers also record the bytecode of
    /// instructions that are not safepoints. Code that is discarded is told of in any case.
    pub fn watch_compilations(&self, is_on: bool) -> Result<()> {
        self.watch(&[JVMTI_EVENT_COMPILED_METHOD_UNLOAD], true)?;
        self.watch(&[JVMTI_EVENT_COMPILED_METHOD_LOAD], is_on)?;
        if is_on {
            self.jvmti().generate_events(JVMTI_EVENT_COMPILED_METHOD_LOAD)?;
        }
        Ok(())
    }

    /// Call it once the JVM has started: any earlier would turn class data sharing off.
    pub fn watch_class_files(&self, is_on: bool) -> Result<()> {
        self.watch(&[JVMTI_EVENT_CLASS_FILE_LOAD_HOOK], is_on)
    }
}

/// # Safety
/// `env` is the one that the JVM passed to the running callback.
unsafe fn dispatch<T>(env: *mut sys::JNIEnv, handle: impl FnOnce(&'static dyn Events, &Env) -> T) -> Option<T> {
    // SAFETY: the caller vouches for `env`.
    let env = unsafe { Env::from_raw(env) };
    notify(|events| handle(events, &env))
}

fn notify<T>(handle: impl FnOnce(&'static dyn Events) -> T) -> Option<T> {
    let listener = LISTENER.get()?;
    catch_unwind(AssertUnwindSafe(|| handle(listener(Vm::get())))).ok()
}

extern "system" fn thread_started(_: *mut jvmtiEnv, _: *mut sys::JNIEnv, _: sys::jthread) {
    notify(|events| events.thread_started());
}

extern "system" fn thread_ended(_: *mut jvmtiEnv, _: *mut sys::JNIEnv, _: sys::jthread) {
    notify(|events| events.thread_ended());
}

extern "system" fn collected(_: *mut jvmtiEnv) {
    notify(|events| events.collected());
}

unsafe extern "system" fn compiled(
    _: *mut jvmtiEnv,
    method: sys::jmethodID,
    size: sys::jint,
    address: *const c_void,
    _: sys::jint,
    _: *const jvmtiAddrLocationMap,
    info: *const c_void,
) {
    // SAFETY: the JVM passed these, and keeps them valid during the callback.
    notify(|events| events.compiled(&unsafe { CompiledCode::new(method, address, size, info) }));
}

extern "system" fn discarded(_: *mut jvmtiEnv, _: sys::jmethodID, address: *const c_void) {
    notify(|events| events.discarded(address.addr()));
}

extern "system" fn dump_requested(_: *mut jvmtiEnv) {
    notify(|events| Vm::get().current_env().map(|env| events.dump_requested(&env)));
}

unsafe extern "system" fn started(_: *mut jvmtiEnv, env: *mut sys::JNIEnv, _: sys::jthread) {
    // SAFETY: the JVM passed `env`.
    unsafe { dispatch(env, |events, env| events.started(env)) };
}

unsafe extern "system" fn exiting(_: *mut jvmtiEnv, env: *mut sys::JNIEnv) {
    // SAFETY: the JVM passed `env`.
    unsafe { dispatch(env, |events, env| events.exiting(env)) };
}

unsafe extern "system" fn class_file(
    _: *mut jvmtiEnv,
    env: *mut sys::JNIEnv,
    redefines: sys::jclass,
    loader: sys::jobject,
    name: *const c_char,
    _protection_domain: sys::jobject,
    length: sys::jint,
    bytes: *const u8,
    new_length: *mut sys::jint,
    new_bytes: *mut *mut u8,
) {
    if bytes.is_null() {
        return;
    }
    // SAFETY: JVMTI keeps every argument valid during the callback, and takes over memory from its own allocator.
    unsafe {
        let name = (!name.is_null()).then(|| CStr::from_ptr(name)).and_then(|name| mutf8::decode_cstr_cow(name).ok());
        let (loader, redefines) = (Object::borrowed(loader), Object::borrowed(redefines));
        let class = ClassFile {
            loader: loader.as_deref(),
            name: name.as_deref(),
            redefines: redefines.as_deref(),
            bytes: std::slice::from_raw_parts(bytes, length as usize),
        };
        let Some(Some(changed)) = dispatch(env, |events, env| events.class_file(env, &class)) else { return };
        let Ok(changed_length) = sys::jint::try_from(changed.len()) else { return };
        let Ok(memory) = Vm::get().jvmti().allocate_raw(changed_length.into()) else { return };
        memory.copy_from_nonoverlapping(changed.as_ptr(), changed.len());
        new_bytes.write(memory);
        new_length.write(changed_length);
    }
}
