//! Where threads are.

use jvmti_bindings::sys::jvmti::{JVMTI_THREAD_STATE_IN_NATIVE, JVMTI_THREAD_STATE_RUNNABLE};

use crate::{Env, Error, Object, Result, sys};

/// A place in a method. The method is only ever compared, since its id dies with its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub method: usize,
    pub bci: i64,
}

impl Env {
    pub fn current_thread(&self) -> Result<Object> {
        // SAFETY: JVMTI returns a fresh reference, or null.
        unsafe { self.adopt(self.jvmti().get_current_thread()?) }.ok_or(Error::Missing("current thread"))
    }

    /// The calling thread's newest frames, each with the size of its method's bytecode.
    pub fn own_frames(&self, count: usize) -> Result<Vec<(Frame, u32)>> {
        let with_size = |frame: Frame| {
            // SAFETY: a method on this thread's stack cannot be unloaded.
            let span = unsafe { self.jvmti().get_method_location(frame.method as sys::jmethodID) };
            (frame, span.map_or(0, |(_, last)| (last + 1) as u32))
        };
        Ok(self.frames_of(None, count)?.into_iter().map(with_size).collect())
    }

    /// Where another thread is at its next safepoint poll. `None` unless it is running Java.
    pub fn running_frame(&self, thread: &Object) -> Option<Frame> {
        // SAFETY: JVMTI checks that the reference is to a thread.
        let state = unsafe { self.jvmti().get_thread_state(thread.raw()) }.ok()?;
        let is_running =
            state & (JVMTI_THREAD_STATE_RUNNABLE | JVMTI_THREAD_STATE_IN_NATIVE) == JVMTI_THREAD_STATE_RUNNABLE;
        is_running.then(|| self.frames_of(Some(thread), 1).ok()?.pop())?
    }

    fn frames_of(&self, thread: Option<&Object>, count: usize) -> Result<Vec<Frame>> {
        // SAFETY: null names the calling thread, and JVMTI checks any other reference.
        let frames = unsafe { self.jvmti().get_stack_trace(Object::raw_or_null(thread), 0, count as i32) }?;
        Ok(frames.iter().map(|frame| Frame { method: frame.method as usize, bci: frame.location }).collect())
    }
}
