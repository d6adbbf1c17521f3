//! Finds the loops that might compile, and splices a dormant hook before each:
//!
//! ```java
//! hook: MethodHandle stub = HotstubHook.at(SITE);
//! if (stub != null) outputs = stub.invokeExact(inputs...);
//! while (...) {
//!     ...
//!     if (HotstubHook.resumes(SITE)) goto hook;
//! }
//! HotstubHook.left(SITE);
//! ```
//!
//! [`HookPlan::choosing`] decides which loops of a class get one, and [`HookPlan::splice`] rewrites the class.
//! [`LibraryUse`] does the same for calls of profiles and for intrinsics, and comes first.

mod code_hash;
mod find;
mod hook_code;
mod hooked;
mod intrinsics;
mod library_use;
mod limits;
mod parameters;
mod plan;
mod profiles;
mod recursion;
mod site;
mod skip;
mod splice;

pub use code_hash::code_hash;
pub use find::{Branch, Loop, LoopTree};
pub use hook_code::{HOOK_CLASS, REQUIRED_CLASSES};
pub use hooked::{Hooked, HookedMethod, MovedLoop};
pub use intrinsics::{INTRINSICS_CLASS, Intrinsic, intrinsic_handle_type, intrinsics};
pub use library_use::LibraryUse;
pub use limits::COMPILE_LIMIT;
pub use parameters::{MethodParameters, restore_parameters};
pub use plan::{Choice, HookPlan, LoopName};
pub use profiles::{PROFILES_CLASS, ProfileCall};
pub use site::{Returns, Site, Variable};
pub use skip::Skip;
