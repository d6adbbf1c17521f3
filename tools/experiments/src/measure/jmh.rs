//! The table at the end of JMH's output.

/// The rows of the last table so far.
#[derive(Default)]
pub struct Table {
    is_open: bool,
    rows: Vec<Result<Score, String>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    pub value: f64,
    pub unit: String,
}

impl Score {
    pub fn is_rate(&self) -> bool {
        self.unit.starts_with("ops/")
    }
}

impl Table {
    pub fn add_line(&mut self, line: &str) {
        let words = Vec::from_iter(line.split_whitespace());
        match words[..] {
            ["Benchmark", .., "Score", "Error", "Units"] => *self = Self { is_open: true, rows: Vec::new() },
            // A name with a colon is a percentile, a profiler's figure or one thread's part of the row above.
            [name, ..] if self.is_open && name.contains(':') => {}
            [name, .., score, "±" | "?" | "\u{fffd}", _, unit] | [name, .., score, unit] if self.is_open => {
                // JMH never groups digits, so a comma is the locale's decimal sign.
                let value = score.replace(',', ".").parse().ok().filter(|it: &f64| it.is_normal() && *it > 0.0);
                let score = value.filter(|_| !words.contains(&"≈")).map(|value| Score { value, unit: unit.into() });
                self.rows.push(score.ok_or(format!("JMH's score for {name} is too small to read; give it `-tu ns`")));
            }
            _ => self.is_open = false,
        }
    }

    /// The geometric mean of all benchmarks, in the direction and under the unit of the first.
    pub fn score(self) -> Option<Result<Score, String>> {
        let scores = match self.rows.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(scores) => scores,
            Err(unreadable) => return Some(Err(unreadable)),
        };
        let first = scores.first()?;
        let power = |score: &Score| if score.is_rate() == first.is_rate() { 1.0 } else { -1.0 } / scores.len() as f64;
        Some(Ok(Score { value: scores.iter().map(|it| it.value.powf(power(it))).product(), ..first.clone() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(rows: &str) -> Option<Result<Score, String>> {
        let mut table = Table::default();
        format!("# Run complete\nBenchmark (size) Mode Cnt Score Error Units\n{rows}\n\nsaved to 1 file")
            .lines()
            .for_each(|line| table.add_line(line));
        table.score()
    }

    #[test]
    fn the_score_is_read_and_not_its_error_in_any_locale() {
        for row in ["11.900 ± 0.300", "11,900 ± 0,300", "11.900 ? 0.300", "11.900"] {
            let rows = format!("B.sum 10 avgt 5 {row} ns/op\nB.sum:gc.alloc.rate 10 avgt 5 7.0 ± 1.0 MB/sec");
            assert_eq!(score(&rows), Some(Ok(Score { value: 11.9, unit: "ns/op".into() })));
        }
    }

    #[test]
    fn several_benchmarks_give_their_geometric_mean() {
        let both = score("B.a 1 thrpt 5 16.0 ± 1.0 ops/s\nB.b 1 avgt 5 4.0 ± 1.0 s/op").unwrap().unwrap();
        assert!(both.is_rate() && both.value == 2.0, "{both:?}");
        assert!(score("B.a 1 avgt 5 ≈ 10⁻⁸ s/op").unwrap().is_err());
    }
}
