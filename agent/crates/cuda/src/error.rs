use cudarc::driver::DriverError;
use cudarc::nvrtc::result::NvrtcError;

/// Its text becomes the message of a `CudaException`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot load {library}: install the CUDA 12 toolkit, or `pip install {package}`, and add the folder that \
         holds the library to LD_LIBRARY_PATH"
    )]
    NoToolkit { library: &'static str, package: &'static str },
    #[error(
        "no NVIDIA GPU can be used ({0}): check the driver with nvidia-smi. To compile and link without a GPU, name an \
         architecture in CudaOptions"
    )]
    NoGpu(String),
    /// What the compiler or the linker printed.
    #[error("{0}")]
    Log(String),
    #[error("NVRTC failed: {0}")]
    Nvrtc(#[from] NvrtcError),
    #[error("the GPU's driver failed: {0}")]
    Driver(#[from] DriverError),
    #[error("CUDA source cannot contain a NUL character")]
    Nul(#[from] std::ffi::NulError),
    #[error("nvJitLink is not the one from CUDA 12: {0}")]
    Symbol(#[from] libloading::Error),
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
}

impl Error {
    pub fn from_log(log: &[u8]) -> Self {
        Self::Log(String::from_utf8_lossy(log).trim_end_matches(['\0', '\n']).to_owned())
    }
}
