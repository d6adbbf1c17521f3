/// Escapes what could move a terminal's cursor or reorder its text. Class names and paths may hold any character.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            out.extend(character.escape_default());
        } else {
            out.push(character);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn control_characters_are_escaped_and_accents_kept() {
        assert_eq!(printable("Café\n\u{1b}[2J\u{202e}"), "Café\\n\\u{1b}[2J\\u{202e}");
    }
}
