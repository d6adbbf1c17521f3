//! NVRTC has no C library. These stand in for the headers that device code often includes.

use std::path::Path;

const INTEGERS: &str = include_str!("headers/integers.h");
const LIMITS: &str = include_str!("headers/limits.h");
const FUNCTIONS: &str = include_str!("headers/functions.h");

/// NVRTC declares what device code needs of them by itself.
const BUILT_IN: &str = "";

const HEADERS: [(&[&str], &str); 4] = [
    (&["stdint.h", "cstdint", "stddef.h", "cstddef"], INTEGERS),
    (&["limits.h", "climits", "float.h", "cfloat"], LIMITS),
    (&["math.h", "cmath", "stdio.h", "cstdio", "stdlib.h", "cstdlib", "string.h", "cstring"], FUNCTIONS),
    (
        &["assert.h", "cassert", "cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h"],
        BUILT_IN,
    ),
];

/// Names and texts, without those that the source's own folder has.
pub fn beside(own_folder: &Path) -> Vec<(&'static str, &'static str)> {
    let all = HEADERS.into_iter().flat_map(|(names, text)| names.iter().map(move |&name| (name, text)));
    all.filter(|(name, _)| !own_folder.join(name).exists()).collect()
}
