//! The JVM of this process, and one thread's connection to it.

use std::ptr::null_mut;
use std::sync::OnceLock;

use jvmti_bindings::env::{JniEnv, Jvmti};
use jvmti_bindings::sys::jvmti::jvmtiEnv;

use crate::{Error, Result, sys};

/// Calls an entry of the JNI function table. Needs an `unsafe` block.
macro_rules! jni {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env.raw()).$function)($env.raw() $(, $argument)*)
    };
}
pub(crate) use jni;

static VM: OnceLock<Vm> = OnceLock::new();

pub struct Vm {
    pub(crate) raw: *mut sys::JavaVM,
    jvmti: *mut jvmtiEnv,
}

// SAFETY: a JavaVM and a JVMTI environment may be used from any thread.
unsafe impl Send for Vm {}
// SAFETY: as above.
unsafe impl Sync for Vm {}

impl Vm {
    /// # Safety
    /// `raw` is the pointer that the JVM passed to `Agent_OnLoad` or `Agent_OnAttach`.
    pub unsafe fn connect(raw: *mut sys::JavaVM) -> Result<&'static Self> {
        // SAFETY: the caller vouches for `raw`.
        let jvmti = unsafe { Jvmti::from_java_vm_raw(raw) }.map_err(Error::Jni)?.raw();
        Ok(VM.get_or_init(|| Self { raw, jvmti }))
    }

    pub(crate) fn get() -> &'static Self {
        VM.get().expect("only a connected agent is called by the JVM")
    }

    pub(crate) fn jvmti(&self) -> Jvmti {
        // SAFETY: the environment is never disposed of.
        unsafe { Jvmti::from_raw(self.jvmti) }
    }

    /// The address of some function inside the JVM's library.
    pub(crate) fn code_address(&self) -> *const libc::c_void {
        // SAFETY: the invocation table lives as long as the process.
        unsafe { (**self.raw).GetEnv as *const libc::c_void }
    }

    /// The Java release, such as 17. JVMTI's major version has followed it since Java 11.
    pub fn java_release(&self) -> Result<u32> {
        Ok((self.jvmti().get_version_number()? as u32 >> 16) & 0xfff)
    }

    /// One of the `java.vm.*` system properties.
    pub fn property(&self, name: &str) -> Result<String> {
        Ok(self.jvmti().get_system_property(name)?)
    }

    /// The calling thread's connection, if the JVM knows the thread.
    pub fn current_env(&self) -> Option<Env> {
        let mut raw = null_mut();
        // SAFETY: GetEnv may be called from any thread, and only writes `raw`.
        let status = unsafe { ((**self.raw).GetEnv)(self.raw, &mut raw, sys::JNI_VERSION_1_8) };
        (status == sys::JNI_OK).then(|| Env { raw: raw.cast() })
    }
}

/// The calling thread's connection to the JVM. No method leaves a Java exception pending.
pub struct Env {
    raw: *mut sys::JNIEnv,
}

impl Env {
    /// # Safety
    /// `raw` is the calling thread's `JNIEnv`, and the result does not outlive the native call that got it.
    pub unsafe fn from_raw(raw: *mut sys::JNIEnv) -> Self {
        Self { raw }
    }

    pub(crate) fn raw(&self) -> *mut sys::JNIEnv {
        self.raw
    }

    pub(crate) fn jni(&self) -> JniEnv {
        // SAFETY: `raw` belongs to this thread, because `Env` is not `Send`.
        unsafe { JniEnv::from_raw(self.raw) }
    }

    /// For [`Vm::connect`].
    pub fn java_vm(&self) -> *mut sys::JavaVM {
        let mut vm = null_mut();
        // SAFETY: the call only writes `vm`, and cannot fail on a thread that the JVM knows.
        unsafe { jni!(self, GetJavaVM, &mut vm) };
        vm
    }

    pub fn vm(&self) -> &'static Vm {
        Vm::get()
    }

    pub(crate) fn jvmti(&self) -> Jvmti {
        Vm::get().jvmti()
    }

    /// Turns a pending exception into an error.
    pub(crate) fn check(&self) -> Result<()> {
        if !self.jni().exception_check() {
            return Ok(());
        }
        let thrown = self.jni().exception_occurred().unwrap_or(null_mut());
        self.jni().exception_clear();
        // SAFETY: `thrown` is a fresh local reference or null.
        let thrown = unsafe { self.adopt(thrown) };
        // Only the name: asking for the message could run the program's code.
        let name = thrown.and_then(|thrown| self.class_name(&self.class_of(&thrown).ok()?).ok());
        Err(Error::Thrown(name.map_or_else(|| "an exception".to_owned(), |name| name.replace('/', "."))))
    }
}
