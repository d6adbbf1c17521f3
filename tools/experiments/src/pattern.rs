//! The argument of `--method`.

use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

use crate::log::Method;

/// `Class.method`, `Class::method`, a class or a method. The package may be left out, and `*` stands for anything.
#[derive(Debug, Clone)]
pub struct MethodPattern {
    text: String,
    suffix: WildMatch,
}

impl FromStr for MethodPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace("::", ".");
        if text.is_empty() || text.ends_with('.') || text.contains('(') {
            return Err("expected a class, a method or Class.method, without parameters");
        }
        Ok(Self { suffix: WildMatch::new(&format!("*.{}", with_dots(&text))), text })
    }
}

fn with_dots(name: &str) -> String {
    name.replace(['/', '$'], ".")
}

impl MethodPattern {
    pub(crate) fn matches(&self, method: &Method) -> bool {
        let class = format!(".{}", with_dots(&method.class));
        self.suffix.matches(&class) || self.suffix.matches(&format!("{class}.{}", with_dots(&method.name)))
    }

    /// The simple class name and the method name, if the pattern has both.
    pub(crate) fn last_two_names(&self) -> (&str, &str) {
        let mut names = self.text.rsplit('.');
        let method = names.next().unwrap_or("*");
        (names.next().unwrap_or("*"), method)
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_from_the_right() {
        let method = Method::parse("com.example.Outer$Inner getSize ()I").unwrap();
        let matches = |pattern: &str| pattern.parse::<MethodPattern>().unwrap().matches(&method);
        for pattern in ["getSize", "Inner", "Outer.Inner::get*", "com/example/Outer$Inner.getSize", "com.example.*"] {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["Size", "get", "Outer.getSize", "example"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
