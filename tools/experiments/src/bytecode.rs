//! The methods of a logged run, read from where its JVMs say that they loaded their classes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hotstub_classfile::{Class, Code, dotted};
use hotstub_classpath::{read_jdk, read_some};
use percent_encoding::percent_decode_str;

use crate::Jvm;
use crate::log::{self, CLASS_LOG};

/// It lacks the classes that were generated, or compiled from a source file by the launcher.
#[derive(Default)]
pub struct Bytecode(HashMap<String, Class>);

impl Bytecode {
    /// `classes` have dotted names.
    pub fn of(logs: &Path, classes: &BTreeSet<&str>, jvm: &Jvm) -> Result<Self> {
        let mut by_origin = BTreeMap::<Option<PathBuf>, BTreeSet<&str>>::new();
        for file in log::files(logs, CLASS_LOG)? {
            log::for_each_line(BufReader::new(File::open(file)?), |line| {
                if let Some((class, source)) = line.split_once(" source: ")
                    && let Some(class) = classes.get(class)
                {
                    by_origin.entry(origin(source)).or_default().insert(class);
                }
            })?;
        }
        let mut found = HashMap::new();
        for (origin, wanted) in by_origin {
            let simple: BTreeSet<_> = wanted.iter().filter_map(|class| class.rsplit('.').next()).collect();
            let files = match origin {
                Some(path) => read_some(&path, jvm.release, &|name| simple.contains(name)),
                None => read_jdk(jvm.home(), simple, &[]),
            };
            let parsed = files.into_iter().flat_map(|files| files.classes).flat_map(|(_, it)| Class::parse(&it));
            let named = parsed.map(|class| (dotted(&class.name), class));
            found.extend(named.filter(|(name, _)| wanted.contains(name.as_str())));
        }
        Ok(Self(found))
    }

    pub fn code(&self, class: &str, method: &str, descriptor: &str) -> Option<&Code> {
        self.0.get(class)?.method(method, descriptor)?.code.as_ref()
    }
}

/// The outermost file or folder in a URL. `None` stands for the JDK's image, which is also behind its shared archive.
fn origin(source: &str) -> Option<PathBuf> {
    let url = source.strip_prefix("jar:").unwrap_or(source);
    let path = url.strip_prefix("file:").or(url.strip_prefix("nested:"))?.split('!').next()?;
    Some(percent_decode_str(path.trim_end_matches('/')).decode_utf8_lossy().into_owned().into())
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn a_class_in_a_nested_jar_leads_to_the_outer_one() {
        for source in ["file:/a%20b.jar", "jar:file:/a%20b.jar!/lib/c.jar!/", "jar:nested:/a%20b.jar/!lib/c.jar!/"] {
            assert_eq!(origin(source), Some("/a b.jar".into()));
        }
        assert_eq!(origin("jrt:/java.base"), None);
    }
}
