//! Slack's markup as Markdown.
//!
//! Nothing within a word is escaped. An added backslash in `DB_PASSWORD=…` would hide the secret from
//! the redactor, and a message's Markdown leaves identifiers and paths alone already. Slack has no
//! escapes, so a word whose own backslash Markdown would drop is set as code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::directory::Directory;
use crate::markdown::fenced;

/// Code, a reference in angle brackets, a word with a backslash, a run of emoji, or a mark that may
/// open a style.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]+`|<[^<>]+>|(?:[^\s`<*~\\]*\\[*~]?)+[^\s`<*~]*|(?::[a-z0-9_+-]+:)+|[*~]")
        .expect("the pattern is valid")
});
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new("<([^<>]+)>").expect("the pattern is valid"));

pub struct MrkdwnConverter<'a> {
    directory: &'a Directory,
    /// The names of the people who have been mentioned.
    pub mentions: BTreeSet<String>,
}

impl<'a> MrkdwnConverter<'a> {
    pub fn new(directory: &'a Directory) -> Self {
        Self { directory, mentions: BTreeSet::new() }
    }

    pub fn markdown(&mut self, text: &str) -> String {
        let mut blocks = Vec::new();
        let mut rest = text;
        while let Some((prose, after)) = rest.split_once("```")
            && let Some((code, after)) = after.split_once("```")
        {
            blocks.extend([self.prose(prose), fenced("", &self.code(code))]);
            rest = after;
        }
        blocks.push(self.prose(rest));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }

    /// The content of a table's cell, which Markdown needs on one line.
    pub fn cell(&mut self, text: &str) -> String {
        self.inline(&text.trim().replace('\n', " ")).replace('|', "\\|")
    }

    /// Slack makes links even in code, where they show as they were typed.
    fn code(&mut self, code: &str) -> String {
        unescaped(&REFERENCE.replace_all(code, |reference: &Captures| self.label(&reference[1])))
    }

    fn prose(&mut self, text: &str) -> String {
        let mut markdown = String::new();
        let mut was_nested = false;
        let mut quotes_the_rest = false;
        for mut line in text.trim().lines() {
            if let Some(rest) = line.strip_prefix("&gt;&gt;&gt;") {
                (line, quotes_the_rest) = (rest, true);
            }
            let (prefix, rest) = if quotes_the_rest {
                ("> ", line.trim_start())
            } else if let Some(rest) = line.strip_prefix("&gt;").or(line.strip_prefix('>')) {
                ("> ", rest.trim_start())
            } else if let Some(rest) = line.strip_prefix("• ") {
                ("- ", rest)
            } else if let Some(rest) = line.trim_start().strip_prefix(['◦', '▪', '•']) {
                (if was_nested { "  - " } else { "- " }, rest.trim_start_matches(['\u{fe0e}', ' ']))
            } else {
                // Markdown would take an indented line for code.
                ("", line.trim_start())
            };
            // Markdown would draw a plain line into the quotation or the list above it.
            if was_nested && prefix.is_empty() && !rest.is_empty() {
                markdown.push('\n');
            }
            was_nested = !prefix.is_empty();
            let escape = if starts_block(rest) { "\\" } else { "" };
            markdown.extend([prefix, escape, &self.inline(rest), "\n"]);
        }
        markdown.trim_end().to_owned()
    }

    fn inline(&mut self, line: &str) -> String {
        let mut markdown = String::new();
        // Where the marks are that close the styles which are open.
        let mut closers = Vec::new();
        let mut from = 0;
        for token in TOKEN.find_iter(line) {
            let (before, text, after) = (&line[..token.start()], token.as_str(), &line[token.end()..]);
            markdown.push_str(&unescaped(&line[from..token.start()]));
            from = token.end();
            let starts_word =
                before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "([\"'*_~>".contains(c));
            if text.starts_with('`') {
                markdown.push_str(&self.code(text));
            } else if text.starts_with('<') {
                markdown.push_str(&self.reference(&text[1..text.len() - 1]));
            } else if text.contains('\\') {
                markdown.push_str(&with_backslashes_kept(&unescaped(text)));
            } else if text.starts_with(':') {
                let stands_alone = starts_word && !after.starts_with(char::is_alphanumeric);
                markdown.push_str(&if stands_alone { emoji(text) } else { text.to_owned() });
            } else if closers.contains(&token.start()) {
                markdown.extend([text, text]);
            } else if starts_word && let Some(length) = styled_length(after, text) {
                closers.push(token.end() + length);
                markdown.extend([text, text]);
            } else {
                markdown.push_str(text);
            }
        }
        markdown + &unescaped(&line[from..])
    }

    /// What was between angle brackets, as a link if it has an address and other words.
    fn reference(&mut self, inner: &str) -> String {
        let label = unescaped(&self.label(inner));
        let target = unescaped(inner.split('|').next().unwrap_or_default());
        if !target.contains("://") || target == label {
            return with_backslashes_kept(&label);
        }
        format!("[{}](<{target}>)", with_backslashes_kept(label.trim()))
    }

    /// The words that Slack shows for a reference.
    fn label(&mut self, inner: &str) -> String {
        let (target, label) = inner.split_once('|').unwrap_or((inner, ""));
        if let Some(user) = target.strip_prefix('@').and_then(|id| self.directory.user(id)) {
            let is_listed = user.name != target[1..];
            let name = if is_listed || label.is_empty() { user.name } else { label.to_owned() };
            if !user.is_bot {
                self.mentions.insert(name.clone());
            }
            return format!("@{name}");
        }
        match (target.strip_prefix('#'), label) {
            (Some(id), "") => format!("#{}", self.directory.channel(id).unwrap_or(id)),
            (Some(_), name) => format!("#{name}"),
            (None, "") => match target.strip_prefix('!') {
                Some(group) => format!("@{}", group.trim_start_matches("subteam^")),
                None if target.contains(':') => target.trim_start_matches("mailto:").to_owned(),
                // A program that posts `Vec<String>` may not have escaped it.
                None => format!("<{target}>"),
            },
            (None, label) => label.to_owned(),
        }
    }
}

/// Whether Markdown would take a line for a heading, a rule or a fence, which Slack has none of.
fn starts_block(line: &str) -> bool {
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let is_rule = ['-', '=', '_', '*']
        .iter()
        .any(|mark| line.starts_with(*mark) && line.trim_matches([*mark, ' ']).is_empty());
    is_heading || is_rule || line.starts_with("~~~") || line.starts_with("```")
}

/// How much of `text` is in the style that `mark` opened just before it, if that style is closed.
fn styled_length(text: &str, mark: &str) -> Option<usize> {
    let (styled, after) = text.split_once(mark)?;
    let is_tight = !styled.is_empty() && styled.trim() == styled;
    let ends_word = !after.starts_with(|c: char| c.is_alphanumeric() || c == '/') && !after.starts_with(mark);
    let is_within_code = styled.matches('`').count() % 2 == 1;
    (is_tight && ends_word && !is_within_code && !styled.ends_with('\\')).then_some(styled.len())
}

/// Markdown drops a backslash that stands before punctuation or at the end of a line, but not in code.
fn with_backslashes_kept(text: &str) -> String {
    let is_dropped = |after: &str| after.is_empty() || after.starts_with(|c: char| c.is_ascii_punctuation());
    if text.split('\\').skip(1).any(is_dropped) { format!("`{text}`") } else { text.to_owned() }
}

/// A run such as `:eyes::tada:`. A workspace's own emoji stay as their names.
fn emoji(run: &str) -> String {
    let mut text = String::new();
    for name in run.split(':').filter(|name| !name.is_empty() && !name.starts_with("skin-tone-")) {
        match emojis::get_by_shortcode(name) {
            Some(emoji) => text.push_str(emoji.as_str()),
            None => text.extend([":", name, ":"]),
        }
    }
    text
}

fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_reads_as_it_did_in_slack() {
        for (slack, markdown) in [
            ("*down* and ~up~, _maybe_", "**down** and ~~up~~, _maybe_"),
            ("2 * 3 * 4 in ~/a and ~/b, *.log *.txt", "2 * 3 * 4 in ~/a and ~/b, *.log *.txt"),
            (
                "see:```sh -c 'a &amp;&amp; *b*'\n<http://x.example|x.example>```then",
                "see:\n\n```\nsh -c 'a && *b*'\nx.example\n```\n\nthen",
            ),
            (
                "`*a* &lt;b&gt;` <https://x.example/?a&amp;b|the *run*>",
                "`*a* <b>` [the *run*](<https://x.example/?a&b>)",
            ),
            (
                r"*in C:\tmp\_old* or C:\tmp, \\host\*.log \",
                r"**in `C:\tmp\_old`** or C:\tmp, `\\host\*.log` `\`",
            ),
            ("&gt; it hangs\nno", "> it hangs\n\nno"),
            ("# of pods\n---\n• a\n    ◦ b", "\\# of pods\n\\---\n- a\n  - b"),
            ("<!here> <#C1|ops> <!subteam^S1|@db> <@U1>", "@here #ops @db @U1"),
            (":eyes::+1::skin-tone-2: :ours: at 10:100:3, std::x::y", "👀👍 :ours: at 10:100:3, std::x::y"),
        ] {
            assert_eq!(MrkdwnConverter::new(&Directory::default()).markdown(slack), markdown);
        }
    }
}
