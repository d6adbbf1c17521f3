/// Why some bytes could not be read or written as a class file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("not a class file")]
    NotAClassFile,
    #[error("the class file is truncated")]
    Truncated,
    #[error("class file version {0} is too new; the newest supported is {max} (Java 27)", max = crate::NEWEST_VERSION)]
    TooNew(u16),
    #[error("constant {0} is missing or of the wrong kind")]
    BadConstant(u16),
    #[error("invalid instruction at bytecode index {0}")]
    BadInstruction(u32),
    #[error("invalid descriptor {0:?}")]
    BadDescriptor(String),
    #[error("malformed {0}")]
    Malformed(&'static str),
    #[error("{0} would pass the class file format's limit")]
    TooLarge(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;
