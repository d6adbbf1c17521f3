//! Threads, as the JVM sees them.

use std::ffi::CStr;
use std::ptr::null_mut;

use crate::env::jni;
use crate::memory::Memory;
use crate::{Env, Error, MethodId, Object, Result, Value, Vm, sys};

/// Frames below these are not seen.
const MOST_FRAMES: i32 = 4096;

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
    /// The kernel's ids of the platform threads that run Java, and whose ids can be read.
    pub fn thread_ids(&self) -> Result<Vec<i32>> {
        let memory = Memory::open().ok_or(Error::Missing("readable memory"))?;
        let class = self.jdk_class("java/lang/Thread")?;
        let fields = self.fields(&class)?;
        let address =
            fields.iter().find(|field| field.name() == "eetop").ok_or(Error::Missing("threads' addresses"))?;
        let id = |thread: Object| {
            let Value::Long(thread) = self.read(Some(&thread), address)? else { return None };
            let of_system =
                [c"JavaThread", c"Thread"].into_iter().find_map(|it| memory.field(thread as u64, it, c"_osthread"));
            Some(memory.field(of_system?, c"OSThread", c"_thread_id")? as i32)
        };
        // SAFETY: JVMTI returns fresh local references.
        let threads = self.jvmti().get_all_threads()?.into_iter().filter_map(|thread| unsafe { self.adopt(thread) });
        Ok(threads.filter_map(id).collect())
    }

    /// The frames of each platform thread, newest first, as their methods and bytecode indices. It takes a safepoint, and
    /// fails if a stack is too deep to see whole.
    pub fn stacks(&self) -> Result<Vec<Vec<(MethodId, u32)>>> {
        let stacks = self.jvmti().get_all_stack_traces(MOST_FRAMES)?;
        // SAFETY: each is a fresh local reference, which is not used again.
        stacks.iter().for_each(|stack| unsafe { jni!(self, DeleteLocalRef, stack.thread) });
        if stacks.iter().any(|stack| stack.frames.len() >= MOST_FRAMES as usize) {
            return Err(Error::Missing("room for the whole of a stack"));
        }
        let frames =
            stacks.iter().map(|stack| stack.frames.iter().map(|it| (MethodId::new(it.method), it.location as u32)));
        Ok(frames.map(Iterator::collect).collect())
    }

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
