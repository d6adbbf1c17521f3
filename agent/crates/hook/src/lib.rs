//! Finds the innermost loops that might compile, and splices a dormant hook before each:
//!
//! ```java
//! MethodHandle stub = HotstubHook.at(SITE, hint);
//! if (stub != null) outputs = stub.invokeExact(inputs...);
//! ```
//!
//! [`Plan::of`] decides about every loop of a class, and [`Plan::splice`] rewrites the class.

mod find;
mod hook_code;
mod plan;
mod site;
mod skip;
mod splice;

pub use hook_code::{HOOK_CLASS, HOOK_DESCRIPTOR, HOOK_METHOD, REQUIRED_CLASSES};
pub use plan::{Loop, Plan};
pub use site::{Returns, Site, Variable, code_hash};
pub use skip::Skip;
pub use splice::Hooked;
