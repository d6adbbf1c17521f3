//! One line of a compilation log. HotSpot writes at most one tag on a line, and a killed JVM leaves tags open, so
//! the log is read as lines and not as a document.

use std::borrow::Cow;
use std::io::{BufRead, Read, Result};
use std::str::FromStr;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attributes;

/// The rest of a longer line is skipped.
const MAX_LINE_BYTES: u64 = 1 << 16;

pub fn for_each_line(mut input: impl BufRead, mut action: impl FnMut(&str)) -> Result<()> {
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        action(String::from_utf8_lossy(&line).trim_end());
        line.clear();
    }
    Ok(())
}

pub struct Tag<'a> {
    /// With the slash, if it closes an element.
    pub name: &'a str,
    content: &'a str,
}

impl<'a> Tag<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let content = line.strip_prefix('<')?.strip_suffix('>')?.trim_end_matches('/');
        Some(Self { name: content.split(' ').next()?, content })
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let mut attributes = Attributes::new(self.content, self.name.len());
        let mut attributes = attributes.with_checks(false).map_while(|attribute| attribute.ok());
        let attribute = attributes.find(|attribute| attribute.key.as_ref() == key.as_bytes())?;
        Some(decode(&String::from_utf8_lossy(&attribute.value)))
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.parse().ok()
    }
}

/// Undoes XML's escapes, and the `\u00e9` that HotSpot writes in some names.
pub fn decode(text: &str) -> String {
    let text = unescape(text).unwrap_or(Cow::Borrowed(text));
    let mut pieces = text.split("\\u");
    let first = pieces.next().unwrap_or_default();
    if first.len() == text.len() {
        return text.into_owned();
    }
    let mut units: Vec<u16> = first.encode_utf16().collect();
    for piece in pieces {
        match piece.split_at_checked(4).and_then(|(digits, rest)| Some((u16::from_str_radix(digits, 16).ok()?, rest))) {
            Some((unit, rest)) => units.extend([unit].into_iter().chain(rest.encode_utf16())),
            None => units.extend("\\u".encode_utf16().chain(piece.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_are_unescaped() {
        let tag = Tag::parse(r"<method id='7' name='&lt;init&gt;' holder='Caf\u00e9\unix'/>").unwrap();
        assert_eq!((tag.name, tag.number("id"), tag.text("name").unwrap()), ("method", Some(7), "<init>".into()));
        assert_eq!(tag.text("holder").unwrap(), r"Café\unix");
        assert_eq!(tag.text("bytes"), None);
    }

    #[test]
    fn a_huge_line_is_cut_short() {
        let log = format!("{}\n<next/>", "x".repeat(1 << 20));
        let mut lengths = Vec::new();
        for_each_line(log.as_bytes(), |line| lengths.push(line.len())).unwrap();
        assert_eq!(lengths, [1 << 16, 7]);
    }
}
