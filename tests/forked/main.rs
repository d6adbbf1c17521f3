//! Tests that run the built agent in real JVMs, each on every supported JDK.

mod buffers;
mod callees;
mod calls;
mod class_files;
mod class_loaders;
mod configurations;
mod cuda;
mod faults;
mod generated_loops;
mod guards;
mod idioms;
mod intrinsics;
mod invisibility;
mod judge;
mod modules;
mod natives;
mod options;
mod other_agents;
mod platform;
mod profiles;
mod real_code;
mod report;
mod run_command;
mod size_limits;
mod support;
mod threads;
