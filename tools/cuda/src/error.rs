use cudarc::driver::DriverError;

/// Its text becomes the message of a `CudaException`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0}: install the CUDA toolkit 12 or 13, or `pip install nvidia-cuda-nvrtc nvidia-nvjitlink`, and add the \
         folder that holds both libraries to LD_LIBRARY_PATH"
    )]
    NoToolkit(String),
    #[error(
        "no NVIDIA GPU can be used ({0}): check the driver with nvidia-smi. To compile and link without a GPU, name an \
         architecture in CudaOptions"
    )]
    NoGpu(String),
    #[error("the kernel was compiled for another GPU; this one's architecture in CudaOptions is {0}, or 0")]
    OtherArchitecture(i32),
    /// What the compiler or the linker printed.
    #[error("{0}")]
    Log(String),
    #[error("the GPU's driver failed: {0}")]
    Driver(#[from] DriverError),
    #[error("CUDA source cannot contain a NUL character")]
    Nul(#[from] std::ffi::NulError),
    #[error("a library of the CUDA toolkit lacks a function: {0}")]
    Symbol(#[from] libloading::Error),
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
}

impl Error {
    pub fn from_log(log: &[u8]) -> Self {
        Self::Log(String::from_utf8_lossy(log).trim_end_matches(['\0', '\n']).to_owned())
    }
}
