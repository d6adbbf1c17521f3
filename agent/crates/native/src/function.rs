//! Loading a library, and calling one of its functions.

use std::env::split_paths;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use hotstub_classfile::MethodType;
use hotstub_exec::{Executable, FloatMode, libraries};
use libloading::library_filename;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use crate::abi::{HOTSTUB_ABI_VERSION, HotstubHost};
use crate::thunk::{self, Arguments};
use crate::{DECLINED, outcome, take_was_result};

static HOST: HotstubHost = HotstubHost { abi_version: HOTSTUB_ABI_VERSION, decline: outcome::decline };

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not on java.library.path")]
    NoLibrary(String),
    #[error("its library does not load: {0}")]
    BadLibrary(#[from] libloading::Error),
    #[error("{library} exports no function {symbol}")]
    NoSymbol { library: String, symbol: String },
    #[error("the system gives no executable memory: {0}")]
    NoExecutableMemory(#[from] std::io::Error),
}

/// The address of a function in a library that stays loaded.
#[derive(Clone, Copy, Debug)]
pub struct Symbol(usize);

impl Symbol {
    /// Runs the library's initialisers, as `System.loadLibrary` would. `search_path` is a list of folders.
    ///
    /// # Safety
    /// The thread is attached to the JVM.
    pub unsafe fn find(library: &str, symbol: &str, search_path: &str) -> Result<Self, Error> {
        let file = library_filename(library);
        // Without a slash in its name, dlopen would search the system's folders.
        let mut candidates = split_paths(search_path)
            .map(|folder| Path::new(".").join(folder).join(&file).components().collect::<PathBuf>());
        let path =
            candidates.find(|path| path.is_file()).ok_or_else(|| Error::NoLibrary(file.display().to_string()))?;
        // SAFETY: the program named this library, and answers for it as for any JNI library. `hotstub_host` has the
        // type that hotstub.h gives it. Binding at once turns a missing dependency into an error and not a crash.
        unsafe {
            let loaded = ManuallyDrop::new(libraries::keeping_the_jvm_intact(|| {
                libraries::preload_if_stack_changes(&path);
                Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL)
            })?);
            if let Ok(host) = loaded.get::<*mut *const HotstubHost>(b"hotstub_host") {
                host.write(&HOST);
            }
            let address = loaded.get::<*const ()>(symbol.as_bytes()).ok().filter(|address| !address.is_null());
            let missing = || Error::NoSymbol { library: path.display().to_string(), symbol: symbol.to_owned() };
            address.map(|address| Self(*address as usize)).ok_or_else(missing)
        }
    }
}

/// A C function with the thunk that calls it.
pub struct Function(Executable);

impl Function {
    pub fn new(symbol: Symbol, signature: &MethodType, arguments: Arguments) -> Result<Self, Error> {
        Ok(Self(Executable::new(&thunk::emit(symbol.0, signature, arguments))?))
    }

    pub fn address(&self) -> usize {
        self.0.address()
    }

    /// `None` if the function declines.
    ///
    /// # Safety
    /// It was made for [`Arguments::InMemory`], and `words` are valid arguments for its signature.
    pub unsafe fn call(&self, words: &[i64]) -> Option<i64> {
        // SAFETY: the caller vouches for the thunk's kind and for the words.
        let thunk = unsafe { std::mem::transmute::<usize, extern "sysv64" fn(*const i64) -> i64>(self.address()) };
        let bits = FloatMode::kept(|| thunk(words.as_ptr()));
        (bits != DECLINED || take_was_result()).then_some(bits)
    }
}
