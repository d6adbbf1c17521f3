//! A view as one page with no script, which loads nothing. The template escapes every value.

use askama::Template;
use hotstub_report::printable;

use super::chart::Chart;
use super::{Style, Tone, View};

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    view: &'a View,
}

impl View {
    pub fn to_html(&self) -> askama::Result<String> {
        Page { view: self }.render()
    }
}

impl Page<'_> {
    fn line(&self, text: &str) -> String {
        printable(text)
    }

    /// The parts between which a name may wrap.
    fn parts(&self, name: &str) -> Vec<String> {
        printable(name).split_inclusive(['.', '$', ',', '=']).map(str::to_owned).collect()
    }

    /// Prose in pieces, with whether each stood in backticks.
    fn pieces(&self, text: &str) -> Vec<(bool, String)> {
        let text = printable(text);
        if text.matches('`').count() % 2 == 1 {
            return vec![(false, text)];
        }
        [false, true].into_iter().cycle().zip(text.split('`').map(str::to_owned)).collect()
    }

    fn lines(&self, text: &str) -> String {
        text.lines().map(|line| printable(line) + "\n").collect()
    }
}

impl Style {
    fn class(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Number => "number",
            Self::Verdict => "verdict",
            Self::Prose => "prose",
        }
    }
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Notable => "notable",
        }
    }
}
