//! The calling thread, as the JVM sees it.

use std::ffi::CStr;
use std::ptr::null_mut;

use crate::{Env, Error, Object, Result, Vm, sys};

impl Vm {
    /// Makes the calling thread a daemon of `group` while `work` runs.
    pub fn attached<T>(&self, name: &CStr, group: &Object, work: impl FnOnce(&Env) -> T) -> Result<T> {
        let mut arguments =
            sys::JavaVMAttachArgs { version: sys::JNI_VERSION_1_8, name: name.as_ptr().cast_mut(), group: group.raw() };
        let mut raw = null_mut();
        // SAFETY: the arguments outlive the call, and the JVM checks that it can still take threads.
        let status =
            unsafe { ((**self.raw).AttachCurrentThreadAsDaemon)(self.raw, &mut raw, (&raw mut arguments).cast()) };
        if status != sys::JNI_OK {
            return Err(Error::Jni(status));
        }
        // SAFETY: the JVM has just given this thread its `JNIEnv`.
        let result = work(&unsafe { Env::from_raw(raw.cast()) });
        // SAFETY: the thread has no Java frames, and `work` could not keep the `Env`.
        unsafe { ((**self.raw).DetachCurrentThread)(self.raw) };
        Ok(result)
    }
}

impl Env {
    pub fn thread_name(&self) -> Result<String> {
        // SAFETY: null names the calling thread. The references in the result end with the JVM's call of the agent.
        Ok(unsafe { self.jvmti().get_thread_info(null_mut()) }?.name.unwrap_or_default())
    }

    /// The thread group in which the JVM keeps its own threads.
    pub fn system_thread_group(&self) -> Result<Object> {
        let groups = self.jvmti().get_top_thread_groups()?;
        // SAFETY: JVMTI returned fresh local references.
        let groups: Vec<_> = groups.into_iter().filter_map(|group| unsafe { self.adopt(group) }).collect();
        groups.into_iter().next().ok_or(Error::Missing("thread group"))
    }
}
