//! The `CLASS[.METHOD]` argument.

use anyhow::{Result, bail};
use hotstub_classfile::dotted;

pub struct Selection {
    classes: Vec<String>,
    method: Option<String>,
}

impl Selection {
    /// `wanted` names a class if it can, and otherwise a class and a method.
    pub fn new<'a>(wanted: Option<&str>, names: impl Iterator<Item = &'a String> + Clone) -> Result<Self> {
        let Some(wanted) = wanted else { return Ok(Self { classes: names.cloned().collect(), method: None }) };
        let with_method = wanted.rsplit_once('.').map(|(class, method)| (class, Some(method)));
        for (class, method) in [(wanted, None)].into_iter().chain(with_method) {
            let classes: Vec<_> = names.clone().filter(|name| is_called(name, class)).cloned().collect();
            if !classes.is_empty() {
                return Ok(Self { classes, method: method.map(String::from) });
            }
        }
        bail!("no class matches {wanted}")
    }

    /// Internal names.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    pub fn method(&self) -> Option<&str> {
        self.method.as_deref()
    }

    pub fn includes_method(&self, name: &str) -> bool {
        self.method().is_none_or(|wanted| wanted == name)
    }
}

/// Whether `wanted` is the end of the name, with a dot or a dollar sign before each nested class.
fn is_called(internal_name: &str, wanted: &str) -> bool {
    let with_dots = |name: &str| dotted(name).replace('$', ".");
    with_dots(internal_name).strip_suffix(&with_dots(wanted)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
