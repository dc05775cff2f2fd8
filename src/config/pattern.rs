//! One of the site's own patterns, from `[redact] patterns`.

use std::hash::{Hash, Hasher};

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::{Ast, ClassBracketed};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        if written.contains('\u{8}') {
            return Err(
                r"between double quotes, `\b` is a backspace; write the pattern between single quotes".into(),
            );
        }
        let explain = |error: regex::Error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{written}` is not a regular expression: {cause}")
        };
        Regex::new(&with_any_white_space(&written)).map(Self).map_err(explain)
    }
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_str().hash(state);
    }
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        &self.0
    }

    /// The same pattern for text that has lost its capitals, as an address has.
    pub fn ignoring_case(&self) -> Regex {
        RegexBuilder::new(self.0.as_str()).case_insensitive(true).build().unwrap_or_else(|_| self.0.clone())
    }
}

/// Makes each single space of a pattern match any run of white space, since editors and terminals
/// wrap lines between words.
fn with_any_white_space(pattern: &str) -> String {
    let Ok(tree) = regex_syntax::ast::parse::Parser::new().parse(pattern) else { return pattern.to_owned() };
    let mut widened = pattern.to_owned();
    for space in spaces(&tree, pattern).into_iter().rev() {
        widened.replace_range(space.clone(), &format!(r"(?:\s+|{})", &pattern[space]));
    }
    widened
}

/// Where the parts of a pattern are that stand for one space, in order: ` `, `\s`, or a class such as `[ -]`.
fn spaces(tree: &Ast, pattern: &str) -> Vec<std::ops::Range<usize>> {
    let span = tree.span().start.offset..tree.span().end.offset;
    let written = &pattern[span.clone()];
    let within = |parts: &[Ast]| parts.iter().flat_map(|part| spaces(part, pattern)).collect();
    match tree {
        Ast::Literal(literal) if literal.c == ' ' => vec![span],
        Ast::ClassPerl(_) if written == r"\s" => vec![span],
        Ast::ClassBracketed(class) if is_word_separator(class, written) => vec![span],
        Ast::Repetition(repetition) => spaces(&repetition.ast, pattern),
        Ast::Group(group) => spaces(&group.ast, pattern),
        Ast::Alternation(alternation) => within(&alternation.asts),
        Ast::Concat(concatenation) => within(&concatenation.asts),
        _ => Vec::new(),
    }
}

/// A class that also holds letters, as `[\w ]` does, would run on over every line that follows.
fn is_word_separator(class: &ClassBracketed, written: &str) -> bool {
    !class.negated && written.contains(' ') && !written.contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
        Some(Pattern::try_from(pattern.to_owned()).unwrap().regex().find(text)?.as_str())
    }

    #[test]
    fn a_space_matches_where_a_line_wraps() {
        for pattern in
            ["Blue Heron", r"Blue\sHeron", "Blue[ _-]?Heron", "(?i)(blue|red) +heron", r"Blue\ Heron"]
        {
            for name in ["Blue Heron", "Blue\nHeron", "Blue \r\n   Heron", "Blue\u{a0}Heron"] {
                assert_eq!(found(pattern, &format!("a {name} b")), Some(name), "{pattern}");
            }
        }
    }

    #[test]
    fn nothing_else_runs_past_the_end_of_a_line() {
        for pattern in ["id=.*", r"id=[\w ]+", "id=[^,\n]+", "(?x) id = .*"] {
            assert_eq!(found(pattern, "id=a b\nnext"), Some("id=a b"), "{pattern}");
        }
    }
}
