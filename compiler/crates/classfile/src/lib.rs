//! Reads and writes Java class files. No input makes the reader panic.
//!
//! [`layout`] finds the parts of a class file without copying them, for code on the class-loading path.
//! [`Class`] is the owned model, [`decode`] reads one instruction, [`ControlFlow`] connects them, and [`write`]
//! builds new classes.
//! Class names are in internal form (`java/lang/String`) throughout.

mod access;
pub mod annotations;
mod class;
mod control_flow;
mod decode;
mod descriptor;
mod error;
mod instruction;
pub mod jdk;
mod kind;
mod lambda;
pub mod layout;
pub mod opcode;
mod pool;
mod put;
mod reader;
mod source_map;
pub mod stack_map;
pub mod write;

pub use access::AccessFlags;
pub use class::{Class, Code, Field, Line, LocalVariable, Method};
pub use control_flow::{BlockId, ControlFlow};
pub use decode::{decode, instruction_length, instructions};
pub use descriptor::{MethodType, Type, dotted};
pub use error::{Error, Result};
pub use instruction::{Condition, Constant, Instruction, InvokeKind, Operator, StackOp, Switch, Unordered};
pub use kind::{Element, Kind};
pub use lambda::{Bootstrap, LambdaSite};
pub use layout::Handler;
pub use pool::{ConstantPool, Literal, MemberRef, Pool};
pub use reader::Reader;
pub use source_map::own_line;

/// The newest major version that this crate knows: Java 27.
pub const NEWEST_VERSION: u16 = 71;

/// How the dotted names of the JDK's classes begin.
pub const JDK_PACKAGES: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];

/// The longest new array that a stub may keep in variables.
pub const MAX_CELLS: i32 = 16;
