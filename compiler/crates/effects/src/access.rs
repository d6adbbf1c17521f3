use std::fmt;
use std::rc::Rc;

use hotstub_classfile::Element;
use hotstub_program::ClassId;

/// Whose memory is accessed, from the most harmless to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// An object that the method allocated.
    Local,
    /// A `static final` field, or the characters of a string.
    Constant,
    /// State that no Java code can name: the allocator's, or the clock.
    Inaccessible,
    /// A field or element of the argument that starts in this slot.
    Argument(u8),
    /// An object that was reached through another object.
    Field,
    /// A static field, or an object that was reached from one.
    Static,
    /// Anything at all.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Read,
    Write,
}

/// What a write changes. Reads are not told apart, and are all `Any`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Field { holder: ClassId, name: Rc<str> },
    Elements(Element),
    ElementsOfAnyType,
    Any,
}

/// One instruction that has an effect, as a witness of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Witness {
    /// "writes the field Parser.position"
    pub action: String,
    /// The method that holds the instruction, which may be a callee.
    pub method: String,
    pub line: Option<u32>,
}

impl Location {
    /// Whether code outside the method could tell that it was accessed.
    pub fn is_observable(self) -> bool {
        self > Self::Constant
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (in {}", self.action, self.method)?;
        match self.line {
            Some(line) => write!(f, ", line {line})"),
            None => f.write_str(")"),
        }
    }
}
