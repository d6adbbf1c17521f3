//! Small changes to the statements of a loop, which keep them valid Java. Wrong results live next to the patterns
//! that the compiler looks for.

use fastrand::Rng;

/// The members of a group take and give the same types, or ones that the context accepts.
const OPERATORS: &[&[&str]] = &[
    &[" + ", " - ", " * "],
    &[" / ", " % "],
    &[" & ", " | ", " ^ "],
    &[" << ", " >> ", " >>> "],
    &[" < ", " <= ", " > ", " >= "],
    &[" == ", " != "],
    &[" && ", " || "],
    &[" += ", " -= ", " *= "],
    &[" &= ", " |= ", " ^= "],
    &[".min(", ".max("],
];
const CASTS: &[&str] = &["(byte) ", "(char) ", "(short) ", "(int) ", "(long) ", "(float) ", "(double) "];

/// Each way to change one line in one manner.
type Changes = fn(&str) -> Vec<String>;

const MUTATIONS: &[(&str, Changes)] = &[
    ("hard: mutated, an operand repeated", repeated_operands),
    ("hard: mutated, an operator changed", other_operators),
    ("hard: mutated, a constant changed", other_constants),
    ("hard: mutated, a type changed", other_types),
];
const SWAPPED: &str = "hard: mutated, statements swapped";

#[cfg(test)]
pub fn features() -> impl Iterator<Item = &'static str> {
    MUTATIONS.iter().map(|&(feature, _)| feature).chain([SWAPPED])
}

/// The statements with one change, and its name. `None` if they offer no place for any.
pub fn mutate(statements: &str, random: &mut Rng) -> Option<(String, &'static str)> {
    // The code around such a call keeps a NaN's unspecified bits from showing.
    if statements.contains("ToRaw") {
        return None;
    }
    let lines: Vec<&str> = statements.lines().map(str::trim).collect();
    let changed = |changes: Changes| {
        // Labels must stay distinct, and `+` may join strings.
        let open = lines.iter().enumerate().filter(|(_, line)| !line.contains("case ") && !line.contains("\"at "));
        let lines = &lines;
        let mutants = open.flat_map(|(at, line)| {
            changes(line).into_iter().map(move |new| [&lines[..at], &[&new], &lines[at + 1..]].concat().join("\n"))
        });
        Vec::from_iter(mutants)
    };
    let mutants = MUTATIONS.iter().map(|&(feature, changes)| (changed(changes), feature));
    let possible = mutants.chain([(swapped(&lines), SWAPPED)]).filter(|(mutants, _)| !mutants.is_empty());
    let (mutants, feature) = random.choice(Vec::from_iter(possible))?;
    Some((random.choice(mutants)?, feature))
}

/// For each place where `old` stands, the line with what `new` gives for that position.
fn replaced<'a>(
    line: &'a str,
    old: &'a str,
    new: impl Fn(usize) -> Option<String> + 'a,
) -> impl Iterator<Item = String> {
    line.match_indices(old)
        .filter_map(move |(at, _)| Some(format!("{}{}{}", &line[..at], new(at)?, &line[at + old.len()..])))
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_')
}

/// `h + x` becomes `h + h + x`, and `h += x` becomes `h += h + (x)`.
fn repeated_operands(line: &str) -> Vec<String> {
    let mut mutants = Vec::new();
    for operator in [" + ", " - ", " ^ ", " * "] {
        mutants.extend(replaced(line, operator, move |at| {
            let name = line[..at].rsplit(|c| !is_in_a_name(c)).next()?;
            name.starts_with(char::is_lowercase).then(|| format!("{operator}{name}{operator}"))
        }));
    }
    if let Some((name, rest)) = line.split_once(" += ").filter(|(name, _)| name.chars().all(is_in_a_name)) {
        mutants.push(format!("{name} += {name} + ({});", rest.trim_end_matches(';')));
    }
    mutants
}

fn other_operators(line: &str) -> Vec<String> {
    let pairs =
        OPERATORS.iter().flat_map(|group| group.iter().flat_map(|old| group.iter().map(move |new| (*old, *new))));
    pairs
        .filter(|(old, new)| old != new)
        .flat_map(|(old, new)| replaced(line, old, move |_| Some(new.into())))
        .collect()
}

fn other_constants(line: &str) -> Vec<String> {
    let (mut mutants, mut at) = (Vec::new(), 0);
    for word in line.split(|c| !is_in_a_name(c)) {
        let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        let (before, after) = (&line[..at], &line[at + word.len()..]);
        if let (Ok(old @ ..0x4000_0000), false) = (u32::from_str_radix(digits, radix), before.ends_with('\'')) {
            let others = [old + 1, old.saturating_sub(1), 2 * old].into_iter().filter(|&new| new != old);
            mutants.extend(others.map(|new| format!("{before}{new}{after}")));
        }
        at = line.len().min(at + word.len() + 1);
    }
    mutants
}

/// A value passes through another type on its way to a cast.
fn other_types(line: &str) -> Vec<String> {
    let pairs = CASTS.iter().flat_map(|outer| CASTS.iter().map(move |inner| (*outer, *inner)));
    let others = pairs.filter(|(outer, inner)| outer != inner);
    others.flat_map(|(outer, inner)| replaced(line, outer, move |_| Some(format!("{outer}{inner}")))).collect()
}

/// Of neighbouring lines that are whole statements and declare nothing.
fn swapped(lines: &[&str]) -> Vec<String> {
    let is_whole = |at: usize| {
        let first = lines[at].split([' ', '[']).next().unwrap_or_default();
        let declares = first == "boolean" || CASTS.contains(&format!("({first}) ").as_str());
        let is_part = ["else", "case", "default:", "}"].contains(&first)
            || lines.get(at + 1).is_some_and(|next| next.starts_with("else"));
        let is_closed = lines[at].ends_with(';') || lines[at].ends_with("; }");
        is_closed && !declares && !is_part
    };
    let places = (1..lines.len()).filter(|&at| is_whole(at - 1) && is_whole(at) && lines[at - 1] != lines[at]);
    places.map(|at| [&lines[..at - 1], &[lines[at], lines[at - 1]], &lines[at + 1..]].concat().join("\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_with_a_remainder_comes_to_feed_itself_twice() {
        assert_eq!(repeated_operands("h1 = (h1 + x) % 65521;"), ["h1 = (h1 + h1 + x) % 65521;"]);
        assert_eq!(repeated_operands("this.s += c ? 1 : 0;"), ["this.s += this.s + (c ? 1 : 0);"]);
    }

    #[test]
    fn only_whole_integers_change() {
        assert_eq!(other_constants("a1[0] = '7' + 0.5 + 3L;"), ["a1[1] = '7' + 0.5 + 3L;"]);
    }

    #[test]
    fn a_declaration_and_an_else_stay_in_place() {
        assert_eq!(swapped(&["int v = 1;", "s += v;", "n++;", "if (c) s++;", "else n++;"]).len(), 1);
    }
}
