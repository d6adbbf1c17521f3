//! The code that HotSpot has generated for the functions of `Math`.

use std::ffi::{CStr, c_char, c_void};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use jvmti_bindings::sys::jvmti::{JVMTI_EVENT_DYNAMIC_CODE_GENERATED, jvmtiEnv};

use crate::flags::{is_off, is_on, text};
use crate::memory::Memory;
use crate::{Vm, sys};

/// While they are being listed, the name, start and length of each piece of the JVM's own code.
static GENERATED: Mutex<Vec<(String, usize, usize)>> = Mutex::new(Vec::new());

/// HotSpot calls it as a C function. One that has a single argument ignores the second.
pub type MathCode = extern "C" fn(f64, f64) -> f64;

pub(crate) unsafe extern "system" fn generated(
    _: *mut jvmtiEnv,
    name: *const c_char,
    at: *const c_void,
    size: sys::jint,
) {
    // SAFETY: JVMTI passes a string that lasts as long as the callback.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
    GENERATED.lock().unwrap_or_else(PoisonError::into_inner).push((name, at.expose_provenance(), size as usize));
}

/// JDK 17 and 21 say `libmExp`, 25 says `dexp`, and 27 `dexp_stub (stub gen)`.
fn is_named(stub: &str, function: &str) -> bool {
    let name = stub.strip_prefix("libm").or(stub.strip_prefix('d')).unwrap_or_default();
    name.strip_suffix("_stub (stub gen)").unwrap_or(name).eq_ignore_ascii_case(function)
}

/// Whether a flag could have some compiled method run other code than the interpreter does.
fn may_differ_by_method() -> bool {
    let names_intrinsics = |commands: String| commands.to_lowercase().contains("intrinsic");
    [c"InlineIntrinsics", c"InlineNatives", c"InlineMathNatives"].into_iter().any(is_off)
        || is_on(c"UseJVMCICompiler")
        || [c"CompileCommandFile", c"CompilerDirectivesFile"].into_iter().any(|flag| text(flag).is_some())
        || text(c"CompileCommand").is_some_and(names_intrinsics)
}

impl Vm {
    /// Whether every method runs the same code for a function of `Math` as the interpreter does.
    pub fn runs_math_alike(&self) -> bool {
        !may_differ_by_method()
    }

    /// What runs for the method of `Math` that has this name, and its length in bytes. HotSpot generates none under
    /// `-XX:-UseLibmIntrinsic`, or if `DisableIntrinsic` or `ControlIntrinsic` turns it off.
    pub fn math_code(&self, function: &str) -> Option<(MathCode, usize)> {
        self.runs_math_alike().then_some(())?;
        self.watch(&[JVMTI_EVENT_DYNAMIC_CODE_GENERATED], true).ok()?;
        let listed = self.jvmti().generate_events(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
        self.watch(&[JVMTI_EVENT_DYNAMIC_CODE_GENERATED], false).ok().and(listed.ok())?;
        let all = std::mem::take(&mut *GENERATED.lock().unwrap_or_else(PoisonError::into_inner));
        let (_, start, length) = all.into_iter().find(|(stub, ..)| is_named(stub, function))?;
        let start = std::ptr::with_exposed_provenance::<()>(start);
        // SAFETY: such a stub is a leaf that follows the C convention and needs no Java thread. It is never freed.
        Some((unsafe { std::mem::transmute::<*const (), MathCode>(start) }, length))
    }

    /// Reads the process's memory. It gives `None` unless the whole range is mapped.
    pub fn memory_reader(&self) -> impl Fn(Range<u64>) -> Option<Vec<u8>> + use<> {
        let memory = Memory::open();
        move |range| memory.as_ref()?.bytes(range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stub_is_known_by_the_name_that_each_release_gives_it() {
        for stub in ["libmLog", "dlog", "dlog_stub (stub gen)"] {
            assert!(is_named(stub, "log") && !is_named(stub, "log10"), "{stub}");
        }
        assert!(!is_named("libmLog10", "log") && !is_named("dsinh", "sin") && !is_named("log", "log"));
    }
}
