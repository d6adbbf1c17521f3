//! `Character`'s classes and cases, for ASCII. Any other character is an exit, as its tables differ between releases.

use std::ops::RangeInclusive;

use hotstub_ir::{BinaryOp, Condition, Graph, Node, Rule};

use crate::pass::Pass;
use crate::state::State;

type Ranges = &'static [RangeInclusive<u8>];

const UPPER: Ranges = &[b'A'..=b'Z'];
const LOWER: Ranges = &[b'a'..=b'z'];

/// `c` is ASCII, so a character below a range comes out of the mask at 128 or more, past the length of any range.
fn is_among(graph: &mut Graph, c: Node, ranges: Ranges) -> Node {
    ranges.iter().fold(graph.boolean(false), |earlier, range| {
        let past_start = graph.binary_with(BinaryOp::Sub, c, (*range.start()).into());
        let past_start = graph.binary_with(BinaryOp::And, past_start, 0xff);
        let is_within = graph.compare_with(Condition::Less, past_start, range.len() as i64);
        graph.or(earlier, is_within)
    })
}

impl Pass<'_> {
    pub(super) fn call_character(&mut self, name: &str, c: Node, state: &State) -> Option<Node> {
        let ranges: Ranges = match name {
            "isDigit" => &[b'0'..=b'9'],
            "isUpperCase" | "toLowerCase" => UPPER,
            "isLowerCase" | "toUpperCase" => LOWER,
            "isLetter" | "isAlphabetic" => &[b'A'..=b'Z', b'a'..=b'z'],
            "isLetterOrDigit" => &[b'0'..=b'9', b'A'..=b'Z', b'a'..=b'z'],
            "isWhitespace" => &[b'\t'..=b'\r', 0x1c..=b' '],
            _ => return None,
        };
        let past_ascii = self.graph.int(128);
        self.check_index(state, c, past_ascii);
        let is_among = is_among(self.graph, c, ranges);
        if name.starts_with("is") {
            self.graph.record(Rule::CharacterClass);
            return Some(self.as_int(is_among));
        }
        self.graph.record(Rule::CharacterCase);
        let other_case = self.graph.binary_with(BinaryOp::Xor, c, 0x20);
        Some(self.graph.select(is_among, other_case, c))
    }
}
