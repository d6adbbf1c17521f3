//! What the JDK's native libraries offer beside JNI and JVMTI.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::OnceLock;

use crate::{Vm, sys};

/// Searches the JVM's own library, which a program that embeds Java need not have made global.
pub(crate) fn symbol(name: &CStr) -> Option<NonNull<c_void>> {
    // `dladdr` goes through all of a library's symbols, so the JVM's is found only once.
    static HANDLE: OnceLock<Option<usize>> = OnceLock::new();
    let open = || library_of(Vm::get().code_address()).map(|handle| handle.as_ptr().expose_provenance());
    let handle = std::ptr::with_exposed_provenance_mut((*HANDLE.get_or_init(open))?);
    // SAFETY: the handle is never closed.
    NonNull::new(unsafe { libc::dlsym(handle, name.as_ptr()) })
}

/// Searches the library that holds `address`, and those that it depends on.
pub(crate) fn symbol_beside(address: *const c_void, name: &CStr) -> Option<NonNull<c_void>> {
    let handle = library_of(address)?;
    // SAFETY: the handle is an extra one, of a library that stays loaded.
    unsafe {
        let address = libc::dlsym(handle.as_ptr(), name.as_ptr());
        libc::dlclose(handle.as_ptr());
        NonNull::new(address)
    }
}

fn library_of(address: *const c_void) -> Option<NonNull<c_void>> {
    let mut library = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `library` is read only after dladdr has filled it. Nothing is loaded.
    unsafe {
        (libc::dladdr(address, library.as_mut_ptr()) != 0).then_some(())?;
        NonNull::new(libc::dlopen(library.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD))
    }
}

impl Vm {
    /// Whether the JDK's debugging agent has been loaded, before this agent or after it.
    pub fn has_debugger(&self) -> bool {
        // SAFETY: with RTLD_NOLOAD nothing is loaded or run, and the extra handle is closed again.
        unsafe {
            let handle = libc::dlopen(c"libjdwp.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            !handle.is_null() && libc::dlclose(handle) == 0
        }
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
