//! Compiles the Java classes that the library embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let runtime = "../java/runtime/src";
    compile(runtime, &["java/lang", "java/lang/invoke"], &["--patch-module", &format!("java.base={runtime}")]);
    compile("../java/events/src", &["hotstub/events"], &[]);
}

fn compile(sources: &str, packages: &[&str], flags: &[&str]) {
    println!("cargo::rerun-if-changed={sources}");
    let javac = env::var_os("JAVA_HOME").map_or_else(|| "javac".into(), |home| PathBuf::from(home).join("bin/javac"));
    let folders = packages.iter().map(|package| fs::read_dir(Path::new(sources).join(package)));
    let entries = folders.flat_map(|folder| folder.expect("the sources are in the repository"));
    let paths = entries.map(|entry| entry.expect("the sources are readable").path());
    let status = Command::new(&javac)
        // `--release` would hide the JDK's internal classes, which the runtime uses.
        .args(["-source", "17", "-target", "17", "-Xlint:all,-options", "-g:source,lines", "-encoding", "UTF-8"])
        .args(flags)
        .arg("-d")
        .arg(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
        .args(paths.filter(|path| path.is_file()))
        .status();
    match status {
        Ok(status) if status.success() => {}
        Ok(_) => println!("cargo::error={} could not compile {sources}; it must be JDK 17 or later", javac.display()),
        Err(error) => println!("cargo::error=cannot run {}: {error}; install a JDK or set JAVA_HOME", javac.display()),
    }
}
