//! Symbols that HotSpot's library exports beside JNI and JVMTI.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::OnceLock;

use crate::{Vm, sys};

/// Searches the JVM's own library, which a program that embeds Java need not have made global.
pub(crate) fn symbol(name: &CStr) -> Option<NonNull<c_void>> {
    let mut library = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `library` is read only after dladdr has filled it. The JVM's library is never unloaded, so its symbols
    // outlive this extra handle.
    unsafe {
        if libc::dladdr(Vm::get().code_address(), library.as_mut_ptr()) == 0 {
            return None;
        }
        let handle = NonNull::new(libc::dlopen(library.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD))?;
        let address = libc::dlsym(handle.as_ptr(), name.as_ptr());
        libc::dlclose(handle.as_ptr());
        NonNull::new(address)
    }
}

type FindLoadedClass = unsafe extern "system" fn(*mut sys::JNIEnv, sys::jobject, sys::jstring) -> sys::jclass;

/// The function behind `ClassLoader.findLoadedClass`. Unlike that method, it also answers for the boot loader.
pub(crate) fn find_loaded_class() -> Option<FindLoadedClass> {
    static FUNCTION: OnceLock<Option<FindLoadedClass>> = OnceLock::new();
    *FUNCTION.get_or_init(|| {
        let address = symbol(c"JVM_FindLoadedClass")?;
        // SAFETY: this is the signature that jvm.h declares.
        Some(unsafe { std::mem::transmute::<*mut c_void, FindLoadedClass>(address.as_ptr()) })
    })
}
