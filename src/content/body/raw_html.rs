//! Keeps harmless HTML and turns the rest into text.
//!
//! No byte of the author's HTML is passed through. A tag on the list is written afresh from its
//! name and its listed attributes, and only when it is closed, so that `Vec<b>` is text and no
//! case can unbalance the page around it.

use std::fmt::Write;
use std::sync::LazyLock;

use pulldown_cmark::{CowStr, Event, Tag, TagEnd};
use regex::Regex;

use super::{Image, Link, LinkForm, Node, Spanned, text};
use crate::base::diagnostic::Span;
use crate::base::edit::{Edit, Offsets};
use crate::markdown::url;

const PAIRED: &[&str] = &[
    "a",
    "abbr",
    "b",
    "blockquote",
    "caption",
    "cite",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "i",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "pre",
    "q",
    "s",
    "samp",
    "small",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "u",
    "ul",
    "var",
];
const VOID: &[&str] = &["br", "hr", "img", "wbr"];
/// The attributes that are written out again.
const KEPT: &[&str] = &["align", "colspan", "open", "rowspan", "start", "title"];
/// The attributes that are read for links and pictures, or dropped because they only restyle the page.
const ACCEPTED: &[&str] =
    &["href", "src", "alt", "width", "height", "class", "loading", "markdown", "rel", "target"];

struct HtmlTag {
    name: &'static str,
    is_close: bool,
    attributes: Vec<(String, String)>,
    /// Whether it has an attribute that is in neither `KEPT` nor `ACCEPTED`.
    is_trimmed: bool,
}

enum Token {
    Node(Node),
    /// A tag and its source, which is shown as text if the tag turns out not to be closed.
    Tag(HtmlTag, String),
}

/// Whether `text` starts with one of the tags that are allowed.
pub fn starts_tag(text: &str) -> bool {
    HtmlTag::parse(&text[..text.floor_char_boundary(16 * 1024)]).is_some()
}

/// The name in a [`Node::Tag`].
pub fn name_of(tag: &str) -> &str {
    tag.trim_start_matches(['<', '/']).split([' ', '>']).next().unwrap_or_default()
}

/// 1 where a [`Node::Tag`] opens an element, and -1 where it closes one.
pub fn step(tag: &str) -> isize {
    if tag.starts_with("</") { -1 } else { isize::from(!VOID.contains(&name_of(tag))) }
}

pub fn apply(nodes: Vec<Spanned>, source: &str, links: &mut Vec<Link>) -> Vec<Spanned> {
    let is_html = |node: &Node| matches!(node, Node::Event(Event::Html(_) | Event::InlineHtml(_)));
    if !nodes.iter().any(|(node, _)| is_html(node)) {
        return nodes;
    }
    let tokens = tokenize(nodes, source);
    let closed = closed(&tokens);
    let mut nodes = Vec::with_capacity(tokens.len());
    // For each open `<a>`, whether it is a link and not only an anchor.
    let mut open_links = Vec::new();
    for ((token, span), is_closed) in tokens.into_iter().zip(closed) {
        let (tag, written) = match token {
            Token::Tag(tag, written) => (tag, written),
            Token::Node(node) => {
                nodes.push((node, span));
                continue;
            }
        };
        let anchors = tag.anchors();
        // An `<a id>` that only marks a place is often left open, so it needs no closing tag.
        let is_only_anchor = !anchors.is_empty() && tag.attribute("href").is_none();
        if !is_closed && !is_only_anchor {
            nodes.push((text(written), span));
            continue;
        }
        nodes.extend(anchors.into_iter().map(|id| (Node::Anchor(id), span.clone())));
        let mut has_node = !is_only_anchor;
        if tag.name == "a" && tag.is_close {
            has_node = open_links.pop().unwrap_or(false);
        } else if tag.name == "a" && is_closed {
            open_links.push(has_node);
        }
        if has_node {
            nodes.push((tag.into_node(&span, links), span));
        }
    }
    wrap_bare_blocks(nodes)
}

fn tokenize(nodes: Vec<Spanned>, source: &str) -> Vec<(Token, Span)> {
    let mut tokens = Vec::new();
    // The lines of a block are split together, since a tag or a comment may span several.
    let mut lines = Vec::new();
    for (node, span) in nodes {
        if let Node::Event(Event::Html(line)) = node {
            lines.push((line, span));
            continue;
        }
        split_lines(&std::mem::take(&mut lines), source, &mut tokens);
        match node {
            Node::Event(Event::InlineHtml(html)) => split_lines(&[(html, span)], source, &mut tokens),
            other => tokens.push((Token::Node(other), span)),
        }
    }
    tokens
}

/// Splits the HTML that `lines` make together. In a block quote or a list, the source has marks between
/// the lines that are no part of the HTML, so spans are carried back over them.
fn split_lines(lines: &[(CowStr, Span)], source: &str, tokens: &mut Vec<(Token, Span)>) {
    let Some((_, first)) = lines.first() else { return };
    let mut edits = Vec::new();
    let mut end = first.start;
    for (line, span) in lines {
        if span.start > end {
            edits.push(Edit::removal(end - first.start..span.start - first.start));
        }
        let span = span.start.max(end)..span.end.max(end);
        if source[span.clone()] != **line {
            edits.push(Edit {
                span: span.start - first.start..span.end - first.start,
                text: line.to_string(),
            });
        }
        end = span.end;
    }
    let mut offsets = Offsets::default();
    let html = offsets.apply(&source[first.start..end], &edits);
    for (token, span) in split(&html) {
        let span = offsets.in_original(span);
        tokens.push((token, first.start + span.start..first.start + span.end));
    }
}

/// Splits HTML into tags and text, and drops its comments.
fn split(html: &str) -> Vec<(Token, Span)> {
    let last_comment_end = html.rfind("-->");
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < html.len() {
        let rest = &html[at..];
        let is_comment = rest.starts_with("<!--") && last_comment_end.is_some_and(|end| end > at);
        if is_comment && let Some(end) = rest.find("-->") {
            at += end + "-->".len();
            continue;
        }
        let (token, length) = match HtmlTag::parse(rest) {
            Some((tag, length)) => (Token::Tag(tag, rest[..length].to_owned()), length),
            None => {
                let length = text_length(rest);
                (Token::Node(text(unescape(&rest[..length]))), length)
            }
        };
        tokens.push((token, at..at + length));
        at += length;
    }
    tokens
}

const REFERENCE: &str = "&#?[0-9A-Za-z]+;";

/// The length of the text that `html` starts with.
/// A line and a character reference each get a node of their own, so that spans stay exact.
fn text_length(html: &str) -> usize {
    static TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("^(?:{REFERENCE}|\n|.[^<&\n]*)")).expect("the pattern is valid")
    });
    TEXT.find(html).map_or(html.len(), |found| found.end())
}

/// Resolves character references by handing each to the Markdown parser, which knows them all.
fn unescape(html: &str) -> String {
    static REFERENCES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(REFERENCE).expect("the pattern is valid"));
    let resolve = |found: &regex::Captures| match pulldown_cmark::Parser::new(&found[0]).nth(1) {
        Some(Event::Text(text)) if !text.starts_with('&') || found[0].eq_ignore_ascii_case("&amp;") => {
            text.into_string()
        }
        _ => found[0].to_owned(),
    };
    REFERENCES.replace_all(html, resolve).into_owned()
}

/// For each token, whether it is a tag that needs no partner or has one in the same container.
fn closed(tokens: &[(Token, Span)]) -> Vec<bool> {
    /// How many unclosed tags a closing tag looks past, which keeps this linear.
    const REACH: usize = 16;
    let mut closed = vec![false; tokens.len()];
    let mut containers: Vec<Vec<(&str, usize)>> = vec![Vec::new()];
    for (index, (token, _)) in tokens.iter().enumerate() {
        match token {
            Token::Node(Node::Event(Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock))) => {}
            Token::Node(Node::Event(Event::Start(_))) => containers.push(Vec::new()),
            Token::Node(Node::Event(Event::End(_))) => {
                containers.pop();
            }
            Token::Node(_) => {}
            Token::Tag(tag, _) if VOID.contains(&tag.name) => closed[index] = !tag.is_close,
            Token::Tag(tag, _) => {
                let Some(open) = containers.last_mut() else { continue };
                if !tag.is_close {
                    open.push((tag.name, index));
                } else if let Some(back) =
                    open.iter().rev().take(REACH).position(|(name, _)| *name == tag.name)
                {
                    let position = open.len() - 1 - back;
                    (closed[open[position].1], closed[index]) = (true, true);
                    open.truncate(position);
                }
            }
        }
    }
    closed
}

/// Turns each HTML block that has text, and no allowed tag, into a paragraph.
fn wrap_bare_blocks(mut nodes: Vec<Spanned>) -> Vec<Spanned> {
    let mut start = 0;
    for index in 0..nodes.len() {
        match nodes[index].0 {
            Node::Event(Event::Start(Tag::HtmlBlock)) => start = index,
            Node::Event(Event::End(TagEnd::HtmlBlock)) => {
                let (mut has_words, mut has_tag) = (false, false);
                for (node, _) in &nodes[start + 1..index] {
                    match node {
                        Node::Event(Event::Text(text)) => has_words |= !text.trim().is_empty(),
                        Node::Tag(_) => has_tag = true,
                        _ => {}
                    }
                }
                if has_words && !has_tag {
                    nodes[start].0 = Node::Event(Event::Start(Tag::Paragraph));
                    nodes[index].0 = Node::Event(Event::End(TagEnd::Paragraph));
                }
            }
            _ => {}
        }
    }
    nodes
}

impl HtmlTag {
    /// The harmless tag at the start of `html`, and its length. Names must be in lower case, since
    /// `Box<S>` and `Vec<Table>` are types.
    fn parse(html: &str) -> Option<(Self, usize)> {
        const ATTRIBUTE: &str =
            r#"\s+([A-Za-z][A-Za-z0-9_:.-]*)(?:\s*=\s*(?:"([^"<]*)"|'([^'<]*)'|([^\s"'=<>`]+)))?"#;
        static TAG: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r"^<(/?)([a-z]+)((?:{ATTRIBUTE})*)\s*/?>")).expect("the pattern is valid")
        });
        static ATTRIBUTES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(ATTRIBUTE).expect("the pattern is valid"));

        let parts = TAG.captures(html)?;
        let name = PAIRED.iter().chain(VOID).find(|name| **name == &parts[2])?;
        let mut attributes = Vec::new();
        let mut is_trimmed = false;
        for found in ATTRIBUTES.captures_iter(&parts[3]) {
            let key = found[1].to_ascii_lowercase();
            // The value is in double quotation marks, in single ones, or in none.
            let value = (2..=4).find_map(|group| found.get(group)).map_or("", |value| value.as_str());
            let is_script = key == "href" && url::scheme(value).is_some() && !url::is_external(value);
            // Compare the name as written: `HREF` is read too, but counts as unlisted, so its dead link is
            // only a note.
            let is_listed = KEPT.contains(&&found[1]) || ACCEPTED.contains(&&found[1]);
            is_trimmed |= !is_listed;
            if !is_script {
                attributes.push((key, unescape(value)));
            }
        }
        Some((Self { name, is_close: !parts[1].is_empty(), attributes, is_trimmed }, parts[0].len()))
    }

    /// The names that an `<a>` gives to its place.
    fn anchors(&self) -> Vec<String> {
        if self.name != "a" || self.is_close {
            return Vec::new();
        }
        ["id", "name"].into_iter().filter_map(|key| self.attribute(key)).collect()
    }

    fn attribute(&self, name: &str) -> Option<String> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone())
    }

    fn into_node(self, span: &Span, links: &mut Vec<Link>) -> Node {
        let mut link = |key, is_picture| {
            let (url, title) =
                (self.attribute(key).unwrap_or_default(), self.attribute("title").unwrap_or_default());
            let form = if self.is_trimmed { LinkForm::Trimmed } else { LinkForm::Ordinary };
            links.push(Link { form, ..Link::new(url, title, is_picture, span.clone()) });
            links.len() - 1
        };
        match (self.name, self.is_close) {
            ("a", false) => Node::LinkStart(link("href", false)),
            ("a", true) => Node::LinkEnd,
            ("img", _) => Node::Picture(Box::new(Image {
                link: link("src", true),
                alt: self.attribute("alt").unwrap_or_default(),
                width: self.attribute("width"),
                height: self.attribute("height"),
            })),
            (name, true) => Node::Tag(format!("</{name}>")),
            (name, false) => {
                let mut tag = format!("<{name}");
                for (key, value) in self.attributes.iter().filter(|(key, _)| KEPT.contains(&key.as_str())) {
                    let _ = write!(tag, " {key}=\"");
                    let _ = pulldown_cmark_escape::escape_html(&mut tag, value);
                    tag.push('"');
                }
                Node::Tag(tag + ">")
            }
        }
    }
}
