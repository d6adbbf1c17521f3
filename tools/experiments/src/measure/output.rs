//! What a run printed: a digest to compare, and the number that `--metric` asks for.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::{Match, Regex};

use super::jmh::{Score, Table};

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

    /// The number at `found`, or the score before it if it is an error bar.
    fn number(&self, line: &str, found: Range<usize>) -> Result<f64, String> {
        static BEFORE_ERROR_BAR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(\d[\d.,]*)\s*(±|\+/-| \? )(\([\d.,]+%\))?\s*$").expect("a valid pattern"));
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(\B-)?\.?\d+([.,'_\u{a0}\u{202f}]\d+)*([eE][+-]?\d+)?").expect("a valid pattern")
        });
        let (text, score) = (line[found.clone()].trim(), BEFORE_ERROR_BAR.captures(&line[..found.start]));
        let text = score.as_ref().map_or(text, |score| &score[1]);
        // An expression that has a comma beside its group means that comma to part two numbers.
        let is_parted = |rest: &str, comma: &str, in_pattern| rest == comma && self.as_str().contains(in_pattern);
        let is_cut = |whole: &Match| {
            let (starts_inside, ends_inside) = (whole.start() < found.start, found.end < whole.end());
            whole.start() < found.end
                && found.start < whole.end()
                && (starts_inside && !is_parted(line.get(found.start - 1..found.start).unwrap_or(""), ",", ",(")
                    || ends_inside && !is_parted(line.get(found.end..found.end + 1).unwrap_or(""), ",", "),"))
        };
        const ADVICE: &str = "it takes a point and no grouping, as with -Duser.language=en and `%.3f`";
        if let Some(whole) = NUMBER.find_iter(line).find(is_cut).filter(|_| score.is_none()) {
            return Err(format!("--metric matched `{text}`, which is only a part of `{}`; {ADVICE}", whole.as_str()));
        }
        let number = text.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0);
        number.ok_or_else(|| format!("--metric matched `{text}`, which is not a positive number; {ADVICE}"))
    }
}

pub struct Printed {
    /// Of everything but the metric's numbers.
    pub digest: u64,
    /// The last, as the earlier ones are likely to be warm-up. An error quotes the program.
    pub number: Option<Result<f64, String>>,
    pub jmh: Option<Result<Score, String>>,
}

pub fn read(path: &Path, metric: Option<&Metric>) -> Result<Printed> {
    let mut reader = BufReader::new(File::open(path)?);
    let (mut hasher, mut number, mut line, mut table) = (DefaultHasher::new(), None, Vec::new(), Table::default());
    while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let text = String::from_utf8_lossy(&line);
        table.add_line(&text);
        let groups = metric.and_then(|metric| metric.0.captures(text.trim_end_matches(['\n', '\r'])));
        match metric.zip(groups.and_then(|groups| groups.get(1).or(groups.get(0)))) {
            Some((metric, found)) => {
                // Padding changes with the number's width.
                hasher.write(text[..found.start()].trim_end().as_bytes());
                hasher.write(text[found.end()..].trim_start().as_bytes());
                number = Some(metric.number(&text, found.range()));
            }
            None => hasher.write(&line),
        }
        line.clear();
    }
    Ok(Printed { digest: hasher.finish(), number, jmh: table.score() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(pattern: &str, text: &str) -> Printed {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path(), Some(&pattern.parse().unwrap())).unwrap()
    }

    fn number(pattern: &str, line: &str) -> Result<f64, String> {
        read_text(pattern, line).number.unwrap()
    }

    #[test]
    fn a_match_that_cuts_a_number_in_two_is_refused() {
        for line in ["11,9 ms", "1,234.5 ms", "1.5e3 ms", "1.5E-3 ms", "took -7 ms", "1'250 ms", "1\u{202f}250 ms"] {
            assert!(number(r"([0-9.]+) ms", line).unwrap_err().contains("only a part of"), "{line}");
        }
        assert!(number(r"took (\d+)", "took 11.9 ms").is_err() && number(r".*(\d+) ms", "119 ms").is_err());
        for (pattern, line) in [(r"(\d+) ms", "run-12 ms"), (r"took (\d+)", "took 12, or so."), (r",(\d+),", "7,12,9")]
        {
            assert_eq!(number(pattern, line), Ok(12.0), "{line}");
        }
    }

    #[test]
    fn an_error_bar_leads_to_its_score() {
        for line in ["B.a avgt 5 11.9 ± 0.3  ns/op", "  11.9 ±(99.9%) 0.3 ns/op [Average]", "11.9 ? 0.3 ns/op"] {
            assert_eq!(number(r"([0-9.]+) +ns/op", line), Ok(11.9), "{line}");
        }
    }

    #[test]
    fn the_last_number_counts_and_the_rest_of_its_line_is_still_compared() {
        let printed = |text| read_text(r"([\d.]+) ms", text);
        let first = printed("90 ms sum 1\n 5.5 ms sum 2\n");
        assert_eq!(first.number, Some(Ok(5.5)));
        assert_eq!(first.digest, printed("7 ms sum 1\n60 ms sum 2\n").digest);
        assert_ne!(first.digest, printed("90 ms sum 1\n 5.5 ms sum 3\n").digest);
    }
}
