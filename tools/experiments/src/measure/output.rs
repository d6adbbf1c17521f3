//! What a run printed: a digest to compare, and the number that `--metric` asks for.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use regex_lite::Regex;

/// A longer line is taken in pieces.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// An expression whose first group, or else whose whole match, is a number.
#[derive(Debug, Clone)]
pub struct Metric(Regex);

impl FromStr for Metric {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Regex::new(text).map(Self)
    }
}

impl Metric {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

pub struct Printed {
    /// Of everything but the metric's numbers.
    pub digest: u64,
    /// The last, as the earlier ones are likely to be warm-up.
    pub number: Option<String>,
}

pub fn read(path: &Path, metric: Option<&Metric>) -> Result<Printed> {
    let mut reader = BufReader::new(File::open(path)?);
    let (mut hasher, mut number, mut line) = (DefaultHasher::new(), None, Vec::new());
    while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let text = String::from_utf8_lossy(&line);
        let groups = metric.and_then(|metric| metric.0.captures(text.trim_end_matches(['\n', '\r'])));
        match groups.and_then(|groups| groups.get(1).or(groups.get(0))) {
            Some(found) => {
                // Padding changes with the number's width.
                hasher.write(text[..found.start()].trim_end().as_bytes());
                hasher.write(text[found.end()..].trim_start().as_bytes());
                number = Some(found.as_str().trim().to_owned());
            }
            None => hasher.write(&line),
        }
        line.clear();
    }
    Ok(Printed { digest: hasher.finish(), number })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_number_counts_and_the_rest_of_its_line_is_still_compared() {
        let printed = |text: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            read(file.path(), Some(&r"([\d.]+) ms".parse().unwrap())).unwrap()
        };
        let first = printed("90 ms sum 1\n 5.5 ms sum 2\n");
        assert_eq!(first.number.as_deref(), Some("5.5"));
        assert_eq!(first.digest, printed("7 ms sum 1\n60 ms sum 2\n").digest);
        assert_ne!(first.digest, printed("90 ms sum 1\n 5.5 ms sum 3\n").digest);
    }
}
