//! `libhotstub_cuda.so`, which `hotstub.cuda` loads on first use. It is apart from the agent, and finds NVIDIA's
//! libraries only when they are needed.

#![allow(unsafe_code)]

mod compile;
mod device;
mod error;
mod exports;
mod link;
mod standard_headers;
mod toolkit;
