//! Tests that run the built agent in real JVMs, each on every supported JDK.

mod generated_loops;
