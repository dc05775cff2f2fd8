//! The body of a case or an incident as HTML.

use std::collections::HashSet;

use pulldown_cmark::{Event, Tag, TagEnd};
use serde::Serialize;

use super::claim_mark::MarkWriter;
use super::html::{Html, attribute, escape};
use super::message::MessageWriter;
use super::view::CurrentPage;
use super::{Rendered, markup};
use crate::archive::route;
use crate::archive::{Article, Cited, Destination, LinkedCitation, ResolvedLink};
use crate::content::Form;
use crate::content::body::{FootnoteNumbers, Image, Link, LinkForm, Node};
use crate::content::front_matter::RemarkKey;
use crate::transcript::Kind;

const LONGEST_UNBROKEN_LABEL: usize = 16;

pub fn html(view: &CurrentPage, article: &Article) -> Rendered<Html> {
    let nodes = article.document.body.nodes();
    let mut writer = Writer::new(view, article, Marks::Shown);
    let (text, footnotes) = set_footnotes_aside(&nodes);
    let mut events = writer.events(text.into_iter())?;
    if !footnotes.is_empty() {
        events.extend(writer.footnotes(footnotes)?);
    }
    Ok(markup::write(events.into_iter()))
}

/// Whether quotations and sentences get their marks. Each has an `id`, so a text may have them once on a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    Shown,
    Hidden,
}

/// A value of the front matter, whose plain words are `text`.
pub fn remark(
    view: &CurrentPage,
    article: &Article,
    key: RemarkKey,
    text: &str,
    marks: Marks,
) -> Rendered<Html> {
    let Some(remark) = article.document.body.remark(key) else { return Ok(Html(escape(text))) };
    let nodes = remark.nodes();
    Ok(markup::write(Writer::new(view, article, marks).events(nodes.iter())?.into_iter()))
}

/// The same with no links, for use inside one or in a list.
pub fn plain_remark(article: &Article, key: RemarkKey, text: &str) -> Html {
    let Some(remark) = article.document.body.remark(key) else { return Html(escape(text)) };
    let event = |node| match node {
        Node::Event(event) => Some(event),
        Node::StatementEnd(position) if article.sentence_standing(position).is_disputed() => {
            Some(Event::InlineHtml(" <span class=\"badge failed\">disputed</span>".into()))
        }
        _ => None,
    };
    markup::write(remark.nodes().into_iter().filter_map(event))
}

#[derive(Serialize)]
struct CitationView {
    /// Absent when there is no transcript to link to.
    url: Option<String>,
    /// Whether the words are `msg 12`, and not the author's.
    is_label: bool,
    /// Whether the words might not fit on one line of a phone.
    is_long: bool,
    preview: Option<String>,
    kind: Option<Kind>,
    meaning: Option<&'static str>,
}

/// A footnote's label and its content.
type Footnote<'a> = (&'a str, Vec<&'a Node>);

fn set_footnotes_aside(nodes: &[Node]) -> (Vec<&Node>, Vec<Footnote<'_>>) {
    let (mut text, mut footnotes) = (Vec::with_capacity(nodes.len()), Vec::new());
    let mut open: Vec<Footnote> = Vec::new();
    for node in nodes {
        match node {
            Node::Event(Event::Start(Tag::FootnoteDefinition(label))) => open.push((label, Vec::new())),
            Node::Event(Event::End(TagEnd::FootnoteDefinition)) => footnotes.extend(open.pop()),
            _ => open.last_mut().map_or(&mut text, |(_, content)| content).push(node),
        }
    }
    (text, footnotes)
}

struct Writer<'a> {
    view: &'a CurrentPage<'a>,
    article: &'a Article,
    kinds_shown: HashSet<Cited>,
    footnotes: FootnoteNumbers,
    heading: &'a str,
    marks: Option<MarkWriter<'a>>,
}

fn raw<'a>(html: impl Into<String>) -> Event<'a> {
    Event::Html(html.into().into())
}

impl<'a> Writer<'a> {
    fn new(view: &'a CurrentPage<'a>, article: &'a Article, marks: Marks) -> Self {
        let marks = if marks == Marks::Shown { Some(MarkWriter::new(view, article)) } else { None };
        Self {
            view,
            article,
            kinds_shown: HashSet::new(),
            footnotes: FootnoteNumbers::default(),
            heading: "",
            marks,
        }
    }

    fn events(&mut self, nodes: impl Iterator<Item = &'a Node>) -> Rendered<Vec<Event<'a>>> {
        let mut events = Vec::new();
        let mut nodes = nodes.peekable();
        // For each open link its closing tag, and for each open citation where its words start.
        let (mut links, mut citations) = (Vec::new(), Vec::new());
        while let Some(node) = nodes.next() {
            let event = match node {
                _ if let Some(kind) = node.titled_alert(nodes.peek().copied()) => {
                    raw(markup::untitled_alert(kind))
                }
                Node::Event(event) => self.event(event),
                Node::Tag(tag) => Event::InlineHtml(tag.as_str().into()),
                Node::Excerpt(text) => raw(self.view.theme.component("excerpt", text, None)?.0),
                Node::Anchor(id) => raw(
                    match nodes
                        .next_if(|next| matches!(next, Node::Event(Event::Start(Tag::Paragraph | Tag::Item))))
                    {
                        Some(Node::Event(Event::Start(Tag::Item))) => format!("<li id=\"{id}\">"),
                        Some(_) => format!("<p id=\"{id}\">"),
                        None => format!("<span id=\"{id}\"></span>"),
                    },
                ),
                Node::CitationStart(index) => {
                    citations.push((self.article.citation(*index), events.len()));
                    continue;
                }
                Node::CitationEnd => {
                    let Some((citation, start)) = citations.pop() else { continue };
                    let mut words = markup::write(events.drain(start..));
                    if citation.written.is_named_label() {
                        words = Html(escape(&self.view.archive.written_label(citation)));
                    }
                    raw(self.citation(citation, words)?.0)
                }
                Node::Embed(index) => raw(self.embed(self.article.citation(*index))?.0),
                Node::LinkStart(index) => {
                    let (opening, closing) = self.link(self.article.link(*index));
                    links.push(closing);
                    raw(opening)
                }
                Node::LinkEnd => raw(links.pop().unwrap_or_default()),
                Node::ClaimEnd(index) => match &mut self.marks {
                    Some(marks) => raw(marks.of_claim(*index)?.0),
                    None => continue,
                },
                Node::StatementEnd(index) => match &mut self.marks {
                    Some(marks) => raw(marks.of_statement(*index)?.0),
                    None => continue,
                },
                Node::Picture(picture) => raw(self.picture(picture)),
            };
            events.push(event);
        }
        Ok(events)
    }

    fn event(&mut self, event: &'a Event<'static>) -> Event<'a> {
        match event {
            Event::Text(text) => Event::Text((**text).into()),
            Event::Start(Tag::Heading { id, .. }) => {
                self.heading = id.as_deref().unwrap_or_default();
                event.clone()
            }
            Event::End(TagEnd::Heading(level)) => raw(format!(
                "<a class=\"anchor\" href=\"#{}\" aria-label=\"Link to this section\"></a></{level}>\n",
                self.heading
            )),
            Event::FootnoteReference(label) => {
                let (number, is_first) = self.footnotes.meet(label);
                let id = if is_first { format!(" id=\"footnote-{number}-use\"") } else { String::new() };
                raw(format!(
                    "<sup class=\"footnote-reference\"><a{id} href=\"#footnote-{number}\">{number}</a></sup>"
                ))
            }
            other => other.clone(),
        }
    }

    fn footnotes(&mut self, footnotes: Vec<Footnote<'a>>) -> Rendered<Vec<Event<'a>>> {
        let mut written = Vec::new();
        for (label, content) in footnotes {
            written.push((label, self.events(content.into_iter())?));
        }
        let mut numbered: Vec<_> =
            written.into_iter().map(|(label, content)| (self.footnotes.take(label), content)).collect();
        numbered.sort_by_key(|(number, _)| (number.is_none(), *number));

        let mut events = vec![raw("<ol class=\"footnotes\">")];
        for (number, content) in numbered {
            events.push(raw(number.map_or("<li>".into(), |number| format!("<li id=\"footnote-{number}\">"))));
            events.extend(content);
            events.extend(number.map(|number| {
                raw(format!("<a href=\"#footnote-{number}-use\" aria-label=\"Back to the text\">↩</a>"))
            }));
            events.push(raw("</li>"));
        }
        events.push(raw("</ol>"));
        Ok(events)
    }

    fn citation(&mut self, citation: LinkedCitation, words: Html) -> Rendered<Html> {
        let Some(cited) = citation.cited else { return Ok(words) };
        let message = self.view.archive.outline(cited).filter(|_| cited.range.end().is_none());
        let kind = message.and_then(|message| message.kind).filter(|_| self.kinds_shown.insert(cited));
        let citation = CitationView {
            url: self.view.cited(cited),
            is_label: matches!(citation.written.form, Form::Label | Form::Embed),
            is_long: words.0.chars().count() > LONGEST_UNBROKEN_LABEL,
            preview: self.view.preview_id(cited),
            kind,
            meaning: kind.map(Kind::meaning),
        };
        self.view.theme.component("citation", &citation, Some(&words))
    }

    fn embed(&mut self, citation: LinkedCitation) -> Rendered<Html> {
        if let Some(cited) = citation.cited
            && let Some(embed) = MessageWriter::embed(self.view, cited)?
        {
            return self.view.theme.component("embed", &embed, None);
        }
        let label = Html(escape(&self.view.archive.written_label(citation)));
        Ok(Html(format!("<p>{}</p>\n", self.citation(citation, label)?.0)))
    }

    /// What goes before a link's words, and what goes after them.
    fn link(&self, link: ResolvedLink) -> (String, &'static str) {
        match (self.href(link), link.written.form) {
            (Some(href), _) => (
                format!("<a{}{}>", attribute("href", &href), attribute("title", &link.written.title)),
                "</a>",
            ),
            (None, _) if let Some(Destination::Repository(path)) = link.destination => {
                (format!("<code{}>", attribute("title", path)), "</code>")
            }
            (None, LinkForm::Wiki { .. }) => (escape(&before_wiki_label(link.written)), "]]"),
            (None, _) => ("<span class=\"dead-link\">".into(), "</span>"),
        }
    }

    fn href(&self, link: ResolvedLink) -> Option<String> {
        Some(match link.destination? {
            Destination::AsWritten(url) => url.clone(),
            Destination::Internal(address) | Destination::StaticPicture(_, address) => {
                self.view.href(address)
            }
            Destination::Picture(file) => self.view.href(&route::encode(&route::picture(&file.path))),
            Destination::Repository(path) => {
                let fragment = link.written.url.find('#').map_or("", |start| &link.written.url[start..]);
                self.view.archive.file_url(path)? + fragment
            }
        })
    }

    /// The width and the height that the author gave, with whichever is missing taken from the file.
    fn dimensions(&self, picture: &Image, link: ResolvedLink) -> (Option<String>, Option<String>) {
        let own = match link.destination {
            Some(Destination::Picture(file) | Destination::StaticPicture(file, _)) => {
                self.view.archive.picture_sizes.get(&file.path).copied()
            }
            _ => None,
        };
        let pixels = |length: &Option<String>| length.as_ref().map(|length| length.parse::<u32>());
        let size = match (own, pixels(&picture.width), pixels(&picture.height)) {
            (Some(own), None, None) => own,
            (Some(own), Some(Ok(width)), None) => own.with_width(width),
            (Some(own), None, Some(Ok(height))) => own.with_height(height),
            _ => return (picture.width.clone(), picture.height.clone()),
        };
        (Some(size.width.to_string()), Some(size.height.to_string()))
    }

    fn picture(&self, picture: &Image) -> String {
        let link = self.article.link(picture.link);
        let Some(source) = self.href(link) else {
            if matches!(link.written.form, LinkForm::Wiki { .. }) {
                return escape(&wiki_picture_as_typed(link.written, picture));
            }
            let name = escape(if picture.alt.is_empty() { &link.written.url } else { &picture.alt });
            return format!("<span class=\"missing-picture\">Missing picture: {name}</span>");
        };
        let alt = match link.written.form {
            _ if !picture.alt.is_empty() => attribute("alt", &picture.alt),
            LinkForm::Wiki { .. } => attribute("alt", &link.written.url),
            LinkForm::Ordinary | LinkForm::Trimmed => " alt=\"\"".to_owned(),
        };
        let (width, height) = self.dimensions(picture, link);
        let optional =
            [("title", Some(&link.written.title)), ("width", width.as_ref()), ("height", height.as_ref())];
        let optional: String =
            optional.into_iter().filter_map(|(name, value)| Some(attribute(name, value?))).collect();
        format!("<img{}{alt}{optional} loading=\"lazy\">", attribute("src", &source))
    }
}

/// The start of a wiki link as it was typed, up to the words that it would show.
fn before_wiki_label(link: &Link) -> String {
    let LinkForm::Wiki { is_embed, has_label } = link.form else { return String::new() };
    let opening = if is_embed { "![[" } else { "[[" };
    if has_label { format!("{opening}{}|", link.url) } else { opening.to_owned() }
}

fn wiki_picture_as_typed(link: &Link, picture: &Image) -> String {
    let label = match (&picture.width, &picture.height) {
        (Some(width), Some(height)) => format!("{width}x{height}"),
        (Some(width), None) => width.clone(),
        _ if picture.alt.is_empty() => link.url.clone(),
        _ => picture.alt.clone(),
    };
    format!("{}{label}]]", before_wiki_label(link))
}
