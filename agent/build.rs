//! Compiles the Java runtime, which the library embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let sources = Path::new("../java/runtime/src");
    println!("cargo::rerun-if-changed={}", sources.display());
    let javac = env::var_os("JAVA_HOME").map_or_else(|| "javac".into(), |home| PathBuf::from(home).join("bin/javac"));
    let folders = ["java/lang", "java/lang/invoke"].map(|package| fs::read_dir(sources.join(package)));
    let entries = folders.into_iter().flat_map(|folder| folder.expect("the runtime's sources are in the repository"));
    let paths = entries.map(|entry| entry.expect("the runtime's sources are readable").path());
    let status = Command::new(&javac)
        // `--release` would hide the JDK's internal classes, which the runtime uses.
        .args(["-source", "17", "-target", "17", "-Xlint:all,-options", "-g:source,lines", "-encoding", "UTF-8"])
        .arg("--patch-module")
        .arg(format!("java.base={}", sources.display()))
        .arg("-d")
        .arg(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .args(paths.filter(|path| path.is_file()))
        .status();
    match status {
        Ok(status) if status.success() => {}
        Ok(_) => {
            println!("cargo::error={} could not compile java/runtime; it must be JDK 17 or later", javac.display())
        }
        Err(error) => println!("cargo::error=cannot run {}: {error}; install a JDK or set JAVA_HOME", javac.display()),
    }
}
