//! Why a hot loop has no stub, or an intrinsic no function.

use hotstub_compiler::Rejection;
use hotstub_hook::Skip;
use hotstub_report::Status;

/// The text is the report's `reason`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Rejected(#[from] Rejection),
    #[error("its class has been unloaded")]
    Unloaded,
    #[error("another agent has changed its method")]
    CodeChanged,
    #[error("its samples gave a stub that it has already")]
    SameStub,
    #[error(transparent)]
    Skipped(#[from] Skip),
    #[error("{0}")]
    NoHook(&'static str),
    #[error("its class could not be retransformed: {0}")]
    Retransformation(hotstub_jvm::Error),
    #[error("stubs already fill the {0} MB that they may use")]
    CodeLimit(usize),
    #[error("the system gives no executable memory: {0}")]
    NoExecutableMemory(std::io::Error),
    #[error("its memory may fault, and a stub cannot handle that under -Xcheck:jni or libjsig")]
    NoRecovery,
    #[error("{0}")]
    NoCalls(&'static str),
    #[error(transparent)]
    Native(#[from] hotstub_native::Error),
    #[error("the option disable-intrinsic names it")]
    Disabled,
    #[error("the JVM denies its class native access: see --enable-native-access, or the security policy")]
    NativeAccessDenied,
    #[error("its stub could not be linked: {0}")]
    Adapter(#[from] hotstub_adapter::Error),
    #[error("its stub could not be linked: {0}")]
    Jvm(#[from] hotstub_jvm::Error),
}

impl Error {
    pub fn status(&self) -> Status {
        match self {
            Self::Rejected(Rejection::LeftToC2) => Status::LeftToC2,
            Self::Skipped(_) | Self::NoHook(_) | Self::Retransformation(_) => Status::NoHook,
            _ => Status::Rejected,
        }
    }

    pub fn may_pass_later(&self) -> bool {
        match self {
            Self::Rejected(rejection) => rejection.may_pass_later(),
            Self::SameStub => true,
            // Most likely the heap was full for a moment.
            Self::Jvm(hotstub_jvm::Error::Thrown(_) | hotstub_jvm::Error::FullHeap) => true,
            _ => false,
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
