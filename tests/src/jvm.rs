//! Compiles Java and runs it in a JVM of its own.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use hotstub_report::Report;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::project::{self, Build};

/// Only a JVM that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Jdk {
    pub version: u32,
    home: PathBuf,
}

impl Jdk {
    pub fn find(version: u32) -> Self {
        Self { version, home: project::script_output("find-jdk", &[&version.to_string()]).into() }
    }

    /// A runtime that `jlink` made from this JDK.
    pub fn linked(&self, home: &Path, modules: &str) -> Self {
        self.run_tool("jlink", ["--add-modules".as_ref(), modules.as_ref(), "--output".as_ref(), home.as_os_str()]);
        Self { version: self.version, home: home.into() }
    }

    /// The JDKs that every behaviour is tested on, the oldest first. `HOTSTUB_TEST_JDK` replaces the second.
    pub fn supported() -> &'static [Self] {
        static JDKS: LazyLock<[Jdk; 2]> = LazyLock::new(|| {
            let newer = std::env::var("HOTSTUB_TEST_JDK").map_or(25, |it| it.parse().expect("a JDK's version"));
            [Jdk::find(17), Jdk::find(newer)]
        });
        &*JDKS
    }

    pub fn oldest() -> &'static Self {
        &Self::supported()[0]
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// Runs one of the JDK's tools, which must succeed.
    pub fn run_tool<S: AsRef<OsStr>>(&self, name: &str, arguments: impl IntoIterator<Item = S>) -> Finished {
        Process::start(Command::new(self.tool(name)).args(arguments)).finish().assert_success()
    }

    pub fn compile(&self, sources: &[PathBuf], classes: &Path, flags: &[&str]) {
        let mut javac = Command::new(self.tool("javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-proc:none", "-encoding", "UTF-8"]);
        Process::start(javac.args(flags).arg("-d").arg(classes).args(sources)).finish().assert_success();
    }

    pub fn java(&self, class_path: &[&Path]) -> Java {
        let class_path = std::env::join_paths(class_path).expect("paths without a colon");
        Java {
            launcher: self.tool("java"),
            flags: vec!["-cp".into(), class_path],
            variables: Vec::new(),
            agent_options: None,
            build: Build::Release,
        }
    }
}

/// The Eclipse compiler puts a loop's test at the bottom, and can still write old class files.
pub fn compile_with_ecj(sources: &[PathBuf], classes: &Path, level: &str) {
    let mut ecj = Command::new(Jdk::oldest().tool("java"));
    ecj.args(["-XX:TieredStopAtLevel=1", "-jar"]).args(project::jars("ecj"));
    ecj.args(["-source", level, "-target", level, "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d"]);
    Process::start(ecj.arg(classes).args(sources)).finish().assert_success();
}

/// A `java` command before its main class.
#[derive(Clone)]
pub struct Java {
    launcher: PathBuf,
    flags: Vec<OsString>,
    variables: Vec<(String, String)>,
    agent_options: Option<String>,
    build: Build,
}

impl Java {
    pub fn flags<S: AsRef<OsStr>>(mut self, flags: impl IntoIterator<Item = S>) -> Self {
        self.flags.extend(flags.into_iter().map(|flag| flag.as_ref().to_owned()));
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Chooses the build of an agent that is added later.
    pub fn build(self, build: Build) -> Self {
        Self { build, ..self }
    }

    /// Adds the agent with these options, and with a report that `Finished::report` reads.
    pub fn agent(mut self, options: &str) -> Self {
        self.agent_options = Some(options.into());
        self
    }

    /// Adds the agent with exactly these options.
    pub fn bare_agent(self, options: &str) -> Self {
        let separator = if options.is_empty() { "" } else { "=" };
        let library = project::agent_library(self.build).display();
        self.flags([format!("-agentpath:{library}{separator}{options}")])
    }

    pub fn start<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Process {
        let java = match self.agent_options.as_deref() {
            None => self.clone(),
            Some("") => self.clone().bare_agent(&format!("report={REPORT}")),
            Some(options) => self.clone().bare_agent(&format!("report={REPORT},{options}")),
        };
        Process::start(Command::new(&java.launcher).envs(java.variables).args(&java.flags).args(arguments))
    }

    pub fn run<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Finished {
        self.start(arguments).finish()
    }
}

const REPORT: &str = "report.json";

/// A running program. It works in a new empty folder, and is killed if a test gives up on it.
pub struct Process {
    child: KilledOnDrop,
    command: String,
    folder: TempDir,
    streams: TempDir,
    log_lines_seen: usize,
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        // Both fail only if the child is gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self::start_with_input(command, Stdio::null())
    }

    pub fn start_with_input(command: &mut Command, input: Stdio) -> Self {
        let [folder, streams] = [(); 2].map(|()| TempDir::new().expect("a temporary folder"));
        let [stdout, stderr] = ["out", "err"].map(|name| File::create(streams.path().join(name)).expect("a new file"));
        let description = format!("{command:?}");
        for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
            if command.get_envs().all(|(name, _)| name != variable) {
                command.env_remove(variable);
            }
        }
        command.env("LC_ALL", "C.UTF-8").current_dir(&folder).stdin(input).stdout(stdout).stderr(stderr);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {description}: {error}"));
        Self { child: KilledOnDrop(child), command: description, folder, streams, log_lines_seen: 0 }
    }

    /// The working folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn id(&self) -> u32 {
        self.child.0.id()
    }

    pub fn wait_for_output(&mut self, text: &str) {
        self.wait_for_line("out", 0, &[text]);
    }

    /// Waits for a line on stderr that has all the words, and comes after the line that the last call found.
    pub fn wait_for_log(&mut self, words: &[&str]) {
        self.log_lines_seen = self.wait_for_line("err", self.log_lines_seen, words) + 1;
    }

    fn wait_for_line(&mut self, stream: &str, skipped: usize, words: &[&str]) -> usize {
        let step = Duration::from_millis(10);
        for _ in 0..PATIENCE.as_millis() / step.as_millis() {
            let exited = self.child.0.wait_timeout(step).expect("a child to wait for").is_some();
            let has_words = |line: &str| words.iter().all(|word| line.contains(word));
            if let Some(position) = self.stream(stream).lines().skip(skipped).position(has_words) {
                return skipped + position;
            }
            if exited {
                break;
            }
        }
        panic!("{} did not print {words:?}:\n{}{}", self.command, self.stream("out"), self.stream("err"));
    }

    /// Creates the file that a program's `Cue` waits for.
    pub fn cue(&self, name: &str) {
        File::create(self.folder.path().join(name)).expect("a new file");
    }

    /// Sends a signal, named as for `kill`, to this process alone.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &script]).status().expect("a shell").success());
    }

    pub fn finish(mut self) -> Finished {
        let status = self.child.0.wait_timeout(PATIENCE).expect("a child to wait for");
        let (stdout, stderr) = (self.stream("out"), self.stream("err"));
        Finished { status, stdout, stderr, command: self.command, folder: self.folder }
    }

    fn stream(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.streams.path().join(name)).expect("a captured stream")).into_owned()
    }
}

pub struct Finished {
    /// `None` if it hung.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
    pub command: String,
    /// Its working folder.
    pub folder: TempDir,
}

impl Finished {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert_eq!(self.code(), Some(0), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        let path = self.folder.path().join(REPORT);
        Report::read(&path).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.command, self.stderr))
    }
}
