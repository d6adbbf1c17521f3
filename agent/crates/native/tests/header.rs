//! The header is checked in, so that building the agent does not need cbindgen.

use std::path::Path;

/// A stale header is also brought up to date, ready to be committed.
#[test]
fn the_header_is_what_cbindgen_generates() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let header = cbindgen::Builder::new().with_config(config).with_src(root.join("src/abi.rs")).generate().unwrap();
    let was_stale = header.write_to_file(root.join("include/hotstub.h"));
    assert!(!was_stale, "include/hotstub.h has been regenerated");
}
