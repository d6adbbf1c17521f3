//! The `@argfiles` of the `java` launcher.

use std::ffi::OsString;
use std::iter::{Copied, Peekable};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::slice::Iter;

type Bytes<'a> = Peekable<Copied<Iter<'a, u8>>>;

pub fn parse(text: &[u8]) -> Vec<OsString> {
    let mut bytes = text.iter().copied().peekable();
    let mut arguments = Vec::new();
    let mut current: Option<Vec<u8>> = None;
    while let Some(byte) = bytes.next() {
        match byte {
            // The launcher also drops a word that runs into a comment.
            b'#' => {
                current = None;
                while bytes.next_if(|&byte| !is_line_end(byte)).is_some() {}
            }
            b'"' | b'\'' => read_quoted(&mut bytes, byte, current.get_or_insert_default()),
            _ if byte.is_ascii_whitespace() => arguments.extend(current.take()),
            _ => current.get_or_insert_default().push(byte),
        }
    }
    arguments.into_iter().chain(current).map(OsString::from_vec).collect()
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Reads up to the closing quote, or else to the end of the line.
fn read_quoted(bytes: &mut Bytes, quote: u8, out: &mut Vec<u8>) {
    while let Some(byte) = bytes.next_if(|&byte| !is_line_end(byte)).filter(|&byte| byte != quote) {
        if byte != b'\\' {
            out.push(byte);
            continue;
        }
        match bytes.next() {
            Some(b'\n' | b'\r') => while bytes.next_if(u8::is_ascii_whitespace).is_some() {},
            Some(b'n') => out.push(b'\n'),
            Some(b'r') => out.push(b'\r'),
            Some(b't') => out.push(b'\t'),
            Some(b'f') => out.push(b'\x0c'),
            other => out.extend(other),
        }
    }
}

pub fn format(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        text.push(b'"');
        for &byte in argument.as_bytes() {
            match byte {
                b'\n' => text.extend(b"\\n"),
                b'\r' => text.extend(b"\\r"),
                b'"' | b'\\' => text.extend([b'\\', byte]),
                _ => text.push(byte),
            }
        }
        text.extend(b"\"\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_comments_and_continued_lines_are_read_as_the_launcher_does() {
        let text = "# heap\n-Xmx1g -Da=\"b c\"d 'x#\\ty' \"lib:\\\n   more\" C:\\dir \"open\nMain";
        assert_eq!(parse(text.as_bytes()), ["-Xmx1g", "-Da=b cd", "x#\ty", "lib:more", "C:\\dir", "open", "Main"]);
    }

    #[test]
    fn any_arguments_survive_a_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut word = || (0..6).filter_map(|_| random.choice(*b"a \"'\\#\n\r\tn\xe9")).collect();
            let arguments = [OsString::from_vec(word()), OsString::from_vec(word())];
            assert_eq!(parse(&format(&arguments)), arguments);
        }
    }
}
