//! The flag that loads hotstub's agent.

use std::path::Path;

use anyhow::{Context, Result, ensure};

#[derive(Debug, Clone)]
pub struct Agent {
    /// Up to the options.
    prefix: String,
    options: Vec<String>,
}

impl Agent {
    pub fn at(library: &Path) -> Result<Self> {
        let refusal = || format!("the JVM cannot load an agent from {}", library.display());
        let path = library.to_str().with_context(refusal)?;
        ensure!(!path.contains('='), "{}, as the path has a '='", refusal());
        Ok(Self { prefix: format!("-agentpath:{path}"), options: Vec::new() })
    }

    pub(super) fn from_flag(flag: &str) -> Option<Self> {
        let (prefix, options) = flag.split_once('=').unwrap_or((flag, ""));
        let is_ours = prefix == "-agentlib:hotstub"
            || prefix.strip_prefix("-agentpath:").is_some_and(|path| Path::new(path).ends_with("libhotstub.so"));
        is_ours.then(|| Self { prefix: prefix.into(), options: vec![options.into()] })
    }

    pub fn with_options(mut self, options: &[String]) -> Self {
        self.options.extend_from_slice(options);
        self
    }

    pub fn flag(&self) -> String {
        let options: Vec<_> = self.options.iter().map(String::as_str).filter(|option| !option.is_empty()).collect();
        if options.is_empty() { self.prefix.clone() } else { format!("{}={}", self.prefix, options.join(",")) }
    }
}
