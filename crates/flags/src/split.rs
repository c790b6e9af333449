//! Command lines that are stored as text.

/// Splits at white space outside double quotes. A backslash is literal unless a quote follows, so that Windows paths
/// need no escaping.
pub fn split_line(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quoted = false;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if c.is_whitespace() && !quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match c {
            '"' => quoted = !quoted,
            '\\' => {
                let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&'\\')).count();
                let before_quote = chars.peek() == Some(&'"');
                word.extend(std::iter::repeat_n('\\', if before_quote { count / 2 } else { count }));
                if before_quote && count % 2 == 1 {
                    word.extend(chars.next());
                }
            }
            _ => word.push(c),
        }
    }
    words.extend(word);
    words
}

#[test]
fn quotes_and_backslashes() {
    let words = split_line(r#" -I C:\a\b "my dir\\" -DS=\"x\" "" \\host\share"#);
    assert_eq!(words, ["-I", r"C:\a\b", r"my dir\", r#"-DS="x""#, "", r"\\host\share"]);
}
