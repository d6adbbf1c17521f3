//! `cargo install` keeps only executables, so for it the agent is built here and embedded in the command.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=HOTSTUB_EMBED_AGENT");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let embedded = out.join("embedded-agent");
    if env::var_os("HOTSTUB_EMBED_AGENT").is_some_and(|setting| setting == "no") {
        return fs::write(embedded, []);
    }
    for sources in ["../../compiler", "../../agent", "../../java/events", "../../java/runtime", "../../Cargo.lock"] {
        println!("cargo::rerun-if-changed={sources}");
    }
    let target = env::var("TARGET").expect("cargo sets TARGET");
    let status = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"))
        .args(["build", "--locked", "--release", "--package", "hotstub-agent", "--target", &target, "--target-dir"])
        .arg(&out)
        .stdout(Stdio::null())
        .status()?;
    if !status.success() {
        return Err(io::Error::other("the agent could not be built"));
    }
    fs::copy(out.join(target).join("release/libhotstub.so"), embedded).map(drop)
}
