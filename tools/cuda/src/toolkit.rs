//! Finds an NVRTC and an nvJitLink that belong together.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;

use crate::error::Error;

/// 12 goes first, because its code also runs on the drivers of 13, and it still knows GPUs older than Turing.
const RELEASES: [c_int; 2] = [12, 13];

/// Where headers are, seen from NVRTC's folder: in a toolkit or pip's packages of 13, and in pip's packages of 12.
const HEADER_FOLDERS: [&str; 4] =
    ["../include", "../include/cccl", "../../cuda_runtime/include", "../../cuda_cccl/include"];

pub struct Toolkit {
    release: c_int,
    nvrtc: Library,
    linker: Library,
}

impl Toolkit {
    /// The first that knows the architecture. If none does, the one that is given has the better message.
    pub fn for_architecture(architecture: i32) -> Result<&'static Self, Error> {
        static OPENED: [OnceLock<Result<Toolkit, Option<String>>>; 2] = [const { OnceLock::new() }; 2];
        let opened = || OPENED.iter().zip(RELEASES).map(|(slot, release)| slot.get_or_init(|| Self::open(release)));
        let found = opened().flatten().find(|toolkit| toolkit.knows(architecture).unwrap_or(false));
        found.or_else(|| opened().flatten().next()).ok_or_else(|| {
            let half_there = opened().find_map(|outcome| outcome.as_ref().err()?.clone());
            Error::NoToolkit(half_there.unwrap_or("cannot load libnvrtc.so.12 or libnvrtc.so.13".into()))
        })
    }

    /// The error is `None` if the release is not there at all.
    fn open(release: c_int) -> Result<Self, Option<String>> {
        // SAFETY: NVIDIA's libraries need nothing of the process that loads them.
        let load = |name| unsafe { Library::new(format!("{name}.so.{release}")) };
        let nvrtc = load("libnvrtc").map_err(|_| None)?;
        let linker = load("libnvJitLink")
            .map_err(|_| format!("libnvrtc.so.{release} is there, but libnvJitLink.so.{release} cannot be loaded"))?;
        let toolkit = Self { release, nvrtc, linker };
        match toolkit.minor_versions() {
            Some((compiler, linker)) if linker < compiler => Err(Some(format!(
                "nvJitLink {release}.{linker} cannot link the code of the newer NVRTC {release}.{compiler}"
            ))),
            _ => Ok(toolkit),
        }
    }

    /// Of NVRTC and of nvJitLink, whose early releases do not tell.
    fn minor_versions(&self) -> Option<(c_uint, c_uint)> {
        type Version = unsafe extern "C" fn(*mut c_uint, *mut c_uint) -> c_int;
        let minor = |library: &Library, name: &str| {
            let (mut major, mut minor) = (0, 0);
            // SAFETY: both functions write two numbers of this size.
            (unsafe { library.get::<Version>(name.as_bytes()).ok()?(&mut major, &mut minor) } == 0).then_some(minor)
        };
        minor(&self.nvrtc, "nvrtcVersion").zip(minor(&self.linker, "nvJitLinkVersion"))
    }

    fn knows(&self, architecture: i32) -> Result<bool, Error> {
        type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
        let mut count = 0;
        // SAFETY: the type is both functions', and the list has the length that the first one gives.
        unsafe {
            self.compiler_function::<Query>("GetNumSupportedArchs")?(&mut count);
            let mut known = vec![0; count as usize];
            self.compiler_function::<Query>("GetSupportedArchs")?(known.as_mut_ptr());
            Ok(known.contains(&architecture))
        }
    }

    /// Those of the installation that NVRTC came from.
    pub fn header_folders(&self) -> Vec<PathBuf> {
        let library = self.nvrtc_path().and_then(|path| path.canonicalize().ok());
        let Some(folder) = library.as_deref().and_then(Path::parent) else { return Vec::new() };
        HEADER_FOLDERS.iter().filter_map(|relative| folder.join(relative).canonicalize().ok()).collect()
    }

    fn nvrtc_path(&self) -> Option<PathBuf> {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: the address is only looked up. On success `info` is filled, with the name of a library that stays.
        unsafe {
            let address = self.compiler_function::<*const c_void>("Version").ok()?;
            let is_found = libc::dladdr(address, info.as_mut_ptr()) != 0;
            Some(is_found.then(|| CStr::from_ptr(info.assume_init().dli_fname))?.to_str().ok()?.into())
        }
    }

    /// # Safety
    /// `F` must be the type that nvrtc.h gives the function.
    pub unsafe fn compiler_function<F: Copy>(&self, name: &str) -> Result<F, Error> {
        // SAFETY: the caller's.
        Ok(*unsafe { self.nvrtc.get::<F>(format!("nvrtc{name}").as_bytes()) }?)
    }

    /// # Safety
    /// `F` must be the type that nvJitLink.h gives the function.
    pub unsafe fn linker_function<F: Copy>(&self, name: &str) -> Result<F, Error> {
        // SAFETY: the caller's. Every release exports the names of its first minor version.
        Ok(*unsafe { self.linker.get::<F>(format!("__nvJitLink{name}_{}_0", self.release).as_bytes()) }?)
    }
}
