//! Finds the comments of other tools, whose authors never meant them to be read: Obsidian's
//! `%%…%%`, Liquid's `{% comment %}…{% endcomment %}`, and an HTML comment that would show because
//! it is in plain text, or opens in one paragraph and closes in another.

use std::sync::LazyLock;

use pulldown_cmark::Event;
use regex::Regex;

use super::{Node, Syntax, markdown, plain_text, raw_html};
use crate::base::diagnostic::{Code, Diagnostic, Severity, Source, Span};
use crate::base::edit::Edit;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CommentMarkKind {
    Percents,
    Comment,
    EndComment,
    Raw,
    EndRaw,
    Html,
    EndHtml,
}

struct Mark {
    kind: CommentMarkKind,
    span: Span,
    /// Whether a page would show it as ordinary text, and not as code.
    is_in_text: bool,
    line: usize,
    starts_line: bool,
    follows_digit: bool,
    /// How many `%%` follow it on its line, outside code.
    later_on_line: usize,
    /// How many `%%` follow it in the file, outside code.
    later_in_file: usize,
    /// For a `{% comment %}`, how many marks lie between it and its `endcomment`.
    marks_inside: Option<usize>,
}

impl Mark {
    /// `%%` and `<!--` are also written for other reasons, as in `5%%` and `%%time`.
    fn is_meant_to_open(&self, text: &str) -> bool {
        match self.kind {
            CommentMarkKind::Comment => true,
            CommentMarkKind::Html => self.starts_line,
            CommentMarkKind::Percents => {
                self.starts_line && text[self.span.end..].starts_with(char::is_whitespace)
            }
            _ => false,
        }
    }
}

/// The edits that remove the comments after byte `start`.
pub fn find(source: &Source, start: usize, syntax: Syntax, problems: &mut Vec<Diagnostic>) -> Vec<Edit> {
    let text = source.text.as_str();
    let marks = marks(source, start, syntax);
    let mut removals: Vec<Edit> = Vec::new();
    let mut unclosed_marks = Vec::new();
    let mut next = 0;
    // Once a search for a closing mark has reached the end in vain, later ones of its kind would too.
    let (mut percents_may_close, mut raw_may_close, mut html_may_close) = (true, true, true);
    while let Some(opening) = marks.get(next) {
        next += 1;
        if !opening.is_in_text {
            continue;
        }
        let rest = &marks[next..];
        let closing = match opening.kind {
            CommentMarkKind::Percents if percents_may_close => {
                let closing = closing_percents(opening, rest, text);
                percents_may_close = closing.is_some();
                closing.filter(|at| !is_lone(opening, &rest[*at]))
            }
            CommentMarkKind::Comment => opening.marks_inside,
            CommentMarkKind::Html if html_may_close => {
                let closing =
                    rest.iter().position(|mark| mark.kind == CommentMarkKind::EndHtml && mark.is_in_text);
                html_may_close = closing.is_some();
                closing
            }
            CommentMarkKind::Raw if raw_may_close => {
                let end = rest.iter().position(|mark| mark.kind == CommentMarkKind::EndRaw);
                raw_may_close = end.is_some();
                next += end.unwrap_or(0);
                None
            }
            _ => None,
        };
        if let Some(closing) = closing {
            let floor = removals.last().map_or(start, |removal| removal.span.end);
            let comment = opening.span.start..rest[closing].span.end;
            removals.push(Edit::removal(with_own_lines(comment, floor, text)));
            next += closing + 1;
        } else if opening.is_meant_to_open(text) {
            unclosed_marks.push(opening);
        }
    }
    // The caller asks again until nothing is left to remove, so the finding waits for that last time.
    if removals.is_empty() {
        let worst = unclosed_marks.iter().find(|mark| mark.starts_line).or(unclosed_marks.first());
        problems.extend(worst.map(|opening| unclosed(source, opening)));
    }
    removals
}

/// The edits that remove the comments from a value of the front matter, outside its code spans.
pub fn in_value(value: &str) -> Vec<Edit> {
    static CODE_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)`[^`]*`|\s*<!--.*?-->|(?:^|\s+)%%.*?%%").expect("the pattern is valid")
    });
    let comments = CODE_OR_COMMENT.find_iter(value).filter(|found| !found.as_str().starts_with('`'));
    comments.map(|comment| Edit::removal(comment.range())).collect()
}

fn is_cut_short(comment: &str) -> bool {
    comment.strip_prefix("<!--").is_some_and(|inside| inside.contains("<!--") && inside.ends_with("-->"))
}

/// A mark that starts its line stops the build, since its author took what follows for hidden.
fn unclosed(source: &Source, opening: &Mark) -> Diagnostic {
    let closing = match opening.kind {
        CommentMarkKind::Percents => "%%",
        CommentMarkKind::Html => "-->",
        _ => "{% endcomment %}",
    };
    let message = "this comment is never closed, so it does not hide what follows";
    let problem = source.diagnostic(Code::UnclosedComment, opening.span.clone(), message);
    let problem = problem.hint(format!("end it with `{closing}`, or make it code to show it"));
    if opening.starts_line { problem.with_severity(Severity::Error) } else { problem }
}

fn marks(source: &Source, start: usize, syntax: Syntax) -> Vec<Mark> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%%|<!--|-->|\{%-?\s*(comment|endcomment|raw|endraw)(?:\s[^%]*)?-?%\}")
            .expect("the pattern is valid")
    });
    let text = source.text.as_str();
    if !MARK.is_match(&text[start..]) {
        return Vec::new();
    }
    let shielded = shielded(source, start, syntax);
    let mut marks = Vec::new();
    for found in MARK.captures_iter(&text[start..]) {
        let kind = match found.get(1).unwrap_or(found.get_match()).as_str() {
            "%%" => CommentMarkKind::Percents,
            "<!--" => CommentMarkKind::Html,
            "-->" => CommentMarkKind::EndHtml,
            "comment" => CommentMarkKind::Comment,
            "endcomment" => CommentMarkKind::EndComment,
            "raw" => CommentMarkKind::Raw,
            _ => CommentMarkKind::EndRaw,
        };
        let span = start + found.get_match().start()..start + found.get_match().end();
        let before = &text[..span.start];
        let shield = shielded.get(shielded.partition_point(|shield| shield.end <= span.start));
        let is_shielded = shield.is_some_and(|shield| {
            // Markdown ends a comment at the first `-->`, even if that closes another comment inside it.
            let opens_outer_comment = shield.start == span.start && is_cut_short(&text[shield.clone()]);
            shield.contains(&span.start) && !opens_outer_comment
        });
        marks.push(Mark {
            kind,
            is_in_text: !before.ends_with('\\') && !is_shielded,
            line: source.line_at(span.start),
            starts_line: before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n'),
            follows_digit: before.ends_with(|c: char| c.is_ascii_digit()),
            later_on_line: 0,
            later_in_file: 0,
            marks_inside: None,
            span,
        });
    }
    pair_tags(&mut marks);
    let mut in_file = 0;
    for on_one_line in marks.chunk_by_mut(|a, b| a.line == b.line).rev() {
        let percents = on_one_line
            .iter_mut()
            .rev()
            .filter(|mark| mark.kind == CommentMarkKind::Percents && mark.is_in_text);
        for (on_line, mark) in percents.enumerate() {
            (mark.later_on_line, mark.later_in_file) = (on_line, in_file);
            in_file += 1;
        }
    }
    marks
}

/// The spans of code and of HTML comments, in order. No comment is sought inside these, since cutting the end
/// off an HTML comment would publish its start.
pub(super) fn shielded(source: &Source, start: usize, syntax: Syntax) -> Vec<Span> {
    static HTML_COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?s)<!--.*?-->").expect("the pattern is valid"));
    let mut spans = Vec::new();
    let nodes = match syntax {
        Syntax::PlainText => plain_text::read(&source.text, start, Some("")),
        Syntax::Markdown => {
            let nodes = markdown::read(source, start, &mut Vec::new());
            for (node, span) in &nodes {
                if let Node::Event(Event::Start(pulldown_cmark::Tag::HtmlBlock) | Event::InlineHtml(_)) = node
                {
                    let comments = HTML_COMMENT.find_iter(&source.text[span.clone()]);
                    spans.extend(comments.map(|found| span.start + found.start()..span.start + found.end()));
                }
            }
            raw_html::apply(nodes, &source.text, &mut Vec::new())
        }
    };
    let mut code_depth = 0_usize;
    for (node, span) in nodes {
        code_depth = code_depth.saturating_add_signed(node.code_step());
        match node {
            Node::Event(Event::Code(_)) | Node::Excerpt(_) => spans.push(span),
            Node::Event(Event::Text(_)) if code_depth > 0 => spans.push(span),
            _ => {}
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// The position in `rest` of the next `%%` that could close `opening`.
fn closing_percents(opening: &Mark, rest: &[Mark], text: &str) -> Option<usize> {
    rest.iter().position(|mark| {
        // A comment on lines of its own may hold a stray fence, which makes its end look like code.
        let ends_line =
            text[mark.span.end..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n');
        let ends_block = opening.starts_line && ends_line && !mark.follows_digit;
        mark.kind == CommentMarkKind::Percents && (mark.is_in_text || ends_block)
    })
}

/// Whether a `%%` is plain text, although another follows it. Pairing it with the start of a real comment
/// would publish that comment.
fn is_lone(mark: &Mark, next: &Mark) -> bool {
    // `from 5%% to 90%%` is how a format string writes percentages.
    if mark.follows_digit {
        return mark.line != next.line || next.follows_digit || next.later_on_line > 0;
    }
    if mark.line == next.line {
        return false;
    }
    let one_is_left_over = mark.later_in_file.is_multiple_of(2);
    let next_has_partner = !next.later_on_line.is_multiple_of(2);
    if mark.starts_line {
        one_is_left_over && next_has_partner
    } else {
        next_has_partner || (one_is_left_over && next.starts_line)
    }
}

/// Finds the `endcomment` of each `{% comment %}`. Liquid's comments nest, and one may end inside code.
fn pair_tags(marks: &mut [Mark]) {
    let mut open = Vec::new();
    for position in 0..marks.len() {
        match marks[position].kind {
            CommentMarkKind::Comment if marks[position].is_in_text => open.push(position),
            CommentMarkKind::EndComment if let Some(opening) = open.pop() => {
                marks[opening].marks_inside = Some(position - opening - 1);
            }
            _ => {}
        }
    }
}

/// A comment's span, widened to whole lines if it has them to itself, since an empty line would break a list
/// or a table. It never starts before `floor`.
pub(super) fn with_own_lines(comment: Span, floor: usize, text: &str) -> Span {
    let before = text[floor..comment.start].trim_end_matches([' ', '\t']);
    let start = floor + before.len();
    let after = text[comment.end..].trim_start_matches([' ', '\t']);
    if (start == 0 || text[..start].ends_with('\n')) && after.starts_with('\n') {
        start..text.len() - after.len() + 1
    } else {
        comment
    }
}
