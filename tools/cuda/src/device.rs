//! Memory and launches on the first GPU, through the driver.

use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::LazyLock;

use cudarc::driver::result as driver;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};

use crate::error::Error;

/// Proof that the GPU's context is current on this thread.
pub struct Gpu {
    device: sys::CUdevice,
}

impl Gpu {
    pub fn enter() -> Result<Self, Error> {
        static OPENED: LazyLock<Result<(sys::CUdevice, usize), String>> = LazyLock::new(open);
        let (device, context) = OPENED.clone().map_err(Error::NoGpu)?;
        // SAFETY: the context is retained for the life of the process.
        unsafe { driver::ctx::set_current(context as sys::CUcontext) }?;
        Ok(Self { device })
    }

    /// The compute capability, as 90 for 9.0.
    pub fn architecture(&self) -> Result<i32, Error> {
        // SAFETY: the device came from the driver.
        let attribute = |which| unsafe { driver::device::get_attribute(self.device, which) };
        let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok(10 * major + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
    }

    pub fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        // SAFETY: Java writes the memory before it reads it. The driver refuses a size of 0.
        Ok(unsafe { driver::malloc_sync(bytes.max(1)) }?)
    }

    /// # Safety
    /// `address` came from `allocate`, and is not used again.
    pub unsafe fn free(&self, address: u64) -> Result<(), Error> {
        // SAFETY: the caller's.
        Ok(unsafe { driver::free_sync(address) }?)
    }

    /// # Safety
    /// The bytes at `address` are allocated.
    pub unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller's.
        Ok(unsafe { driver::memcpy_htod_sync(address, bytes) }?)
    }

    /// # Safety
    /// The bytes at `address` are allocated.
    pub unsafe fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; length];
        // SAFETY: the caller's.
        unsafe { driver::memcpy_dtoh_sync(&mut bytes, address) }?;
        Ok(bytes)
    }

    /// # Safety
    /// `cubin` is whole, as the linker gave it.
    pub unsafe fn load_module(&self, cubin: &[u8]) -> Result<sys::CUmodule, Error> {
        // SAFETY: the caller's.
        match unsafe { driver::module::load_data(cubin.as_ptr().cast()) } {
            Err(error) if error.0 == sys::CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU => {
                Err(Error::OtherArchitecture(self.architecture()?))
            }
            loaded => Ok(loaded?),
        }
    }

    /// # Safety
    /// `module` came from `load_module`, and is not used again.
    pub unsafe fn unload_module(&self, module: sys::CUmodule) -> Result<(), Error> {
        // SAFETY: the caller's.
        Ok(unsafe { driver::module::unload(module) }?)
    }

    /// Returns when the kernel has finished.
    ///
    /// # Safety
    /// `module` is loaded, and there is an argument for each parameter of `entry`, in the low bytes of its slot.
    pub unsafe fn launch(
        &self,
        module: sys::CUmodule,
        entry: &str,
        [blocks, threads]: [u32; 2],
        arguments: &mut [i64],
    ) -> Result<(), Error> {
        let mut pointers: Vec<*mut c_void> = arguments.iter_mut().map(|slot| ptr::from_mut(slot).cast()).collect();
        // SAFETY: the caller's.
        unsafe {
            let function = driver::module::get_function(module, CString::new(entry)?)?;
            driver::launch_kernel(function, (blocks, 1, 1), (threads, 1, 1), 0, ptr::null_mut(), &mut pointers)?;
        }
        Ok(driver::ctx::synchronize()?)
    }
}

fn open() -> Result<(sys::CUdevice, usize), String> {
    // SAFETY: this only tries to load the driver. Without the test, cudarc panics when it is missing.
    if !unsafe { sys::is_culib_present() } {
        return Err("libcuda.so.1 is not installed".into());
    }
    let opened = driver::init().and_then(|()| driver::device::get(0)).and_then(|device| {
        // SAFETY: the device came from the driver.
        Ok((device, unsafe { driver::primary_ctx::retain(device) }? as usize))
    });
    opened.map_err(|error| format!("{:?}", error.0))
}
