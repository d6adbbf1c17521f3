use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Origin;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub format_version: u32,
    /// The release that wrote the report.
    pub hotstub_version: String,
    /// One for each JVM that it tells of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
    /// The JVM's name and version.
    pub jvm: String,
    pub cpu: String,
    /// The widest instruction set that stubs could use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isa: Option<String>,
    /// How Java calls a stub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_mechanism: Option<String>,
    /// Why nothing was compiled, or what was left alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// How many loops got a hook, hot or not.
    pub hooked_loops: u64,
    /// The processor time of the Java threads in user mode, of which each `time_share` is a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub java_cpu_millis: Option<u64>,
    /// So much of it was in the last minute. Each `recent_share` is a part of this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recent_cpu_millis: Option<u64>,
    /// The part of `java_cpu_millis` which was in any loop, listed or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_share: Option<f64>,
    pub loops: Vec<Loop>,
    pub profiles: Vec<Profile>,
    pub intrinsics: Vec<Intrinsic>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            hotstub_version: env!("CARGO_PKG_VERSION").into(),
            origins: Vec::new(),
            jvm: String::new(),
            cpu: String::new(),
            isa: None,
            call_mechanism: None,
            note: None,
            hooked_loops: 0,
            java_cpu_millis: None,
            recent_cpu_millis: None,
            loop_share: None,
            loops: Vec::new(),
            profiles: Vec::new(),
            intrinsics: Vec::new(),
        }
    }
}

impl Report {
    /// Gives what to put after a loop's place: the start of its `code` if it has a namesake with other code.
    pub fn marks(&self) -> impl Fn(&Loop) -> String + use<> {
        let name = |it: &Loop| [&it.class, &it.method, &it.descriptor].map(String::clone);
        let mut versions = HashMap::<_, HashSet<_>>::new();
        self.loops.iter().for_each(|it| _ = versions.entry(name(it)).or_default().insert(it.code.clone()));
        move |it| match &it.code {
            Some(code) if versions.get(&name(it)).is_some_and(|all| all.len() > 1) => format!(" #{code:.6}"),
            _ => String::new(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loop {
    /// With dots, as `Class.getName` gives it.
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// A hash of the method's bytecode, which tells generated classes of one name apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// `None` if the class has no line numbers.
    pub line: Option<u32>,
    pub status: Status,
    pub reason: String,
    /// From 0 to 1, with its stubs and with callees that are in no loop of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_share: Option<f64>,
    /// The part of the Java threads' time that the loop took while it had a stub. It is included in `time_share`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stub_share: Option<f64>,
    /// The same two for the last minute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recent_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recent_stub_share: Option<f64>,
    /// The mean number of iterations for each entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_trip: Option<u64>,
    /// The time of a trip in Java over that of a trip with the stub, as last measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_up: Option<f64>,
    /// How often the loop was entered while it was being counted.
    pub entries: u64,
    pub stub_calls: u64,
    /// The iterations that stubs ran in place of Java.
    pub iterations: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_micros: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_to_running_millis: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub isa: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assembly: Option<String>,
}

impl Loop {
    /// A report without time shares also lists loops whose method had no room for a hook, though they may never have run.
    pub fn is_hot(&self) -> bool {
        self.time_share.is_some() || self.entries > 0 || self.status != Status::Rejected
    }

    /// `com.example.Parser.skip:42`
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}.{}{line}", self.class, self.method)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// A stub runs the loop.
    Accelerated,
    /// HotSpot vectorises the loop itself.
    LeftToC2,
    /// A stub was compiled, and did not win.
    Retired,
    /// The loop does not compile.
    #[default]
    Rejected,
    /// The loop has no hook, so nothing was tried.
    NoHook,
    /// The loop has a hook, and has not run for long enough to pay for a try.
    NotTried,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accelerated => "accelerated",
            Self::LeftToC2 => "left-to-c2",
            Self::Retired => "retired",
            Self::Rejected => "rejected",
            Self::NoHook => "no-hook",
            Self::NotTried => "not-tried",
        })
    }
}

/// A call of one of the profiles in `hotstub.profiles`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub class: String,
    pub method: String,
    pub line: Option<u32>,
    /// The profile's class.
    pub profile: String,
    /// `constant`, `exact-class`, `reached` or `generic`.
    pub state: String,
    /// What the call site speculates on, or last did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// What ended the speculation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken_by: Option<String>,
    /// The profile's own state and counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
}

/// A method that is marked `@hotstub.Intrinsic`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Intrinsic {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub library: String,
    pub symbol: String,
    pub critical: bool,
    /// `native` if calls went to the function, `java` if they went to the Java body, or else `unused`.
    pub status: String,
    pub reason: String,
    /// Where the two versions first disagreed, without the values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
}
