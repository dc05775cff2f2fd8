//! An author's text, made to stand alone: each citation leads to a note, and nothing is folded away, kept in a
//! tooltip or fetched from elsewhere.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd, TextMergeStream};
use regex::Regex;

use super::notes::Notes;
use super::{ExportFormat, markdown, view};
use crate::archive::{Article, Destination, Origin, ResolvedLink, route};
use crate::base::diagnostic::Diagnostic;
use crate::content::Form;
use crate::content::body::{FootnoteNumbers, Node};
use crate::content::front_matter::RemarkKey;
use crate::markdown::split_at_code;
use crate::output::audit::Sent;
use crate::render::{self, Html};
use crate::workspace::Site;

pub type Events = Vec<Event<'static>>;

/// Writes each text of an export in its format, and keeps a record of them for the audit.
pub struct ExportWriter<'a> {
    pub site: &'a Site,
    pub articles: &'a [&'a Article],
    pub format: ExportFormat,
    pub notes: Notes<'a>,
    pub sent: Sent<'a>,
    pub pictures_left_out: usize,
    pub doubtful_pictures: Vec<String>,
}

impl<'a> ExportWriter<'a> {
    pub fn new(site: &'a Site, articles: &'a [&'a Article], format: ExportFormat) -> Self {
        let notes = Notes::new(site, articles);
        Self {
            site,
            articles,
            format,
            notes,
            sent: Sent::default(),
            pictures_left_out: 0,
            doubtful_pictures: Vec::new(),
        }
    }

    pub fn body(&mut self, article: &'a Article) -> Result<Html, Diagnostic> {
        let events = self.events(article, article.document.body.nodes())?;
        Ok(self.write(events, markdown::blocks))
    }

    /// A value of the front matter that may cite, and whose plain words are `text`.
    pub fn remark(&mut self, article: &'a Article, key: RemarkKey, text: &str) -> Result<Html, Diagnostic> {
        let Some(remark) = article.document.body.remark(key) else { return Ok(self.words(article, text)) };
        let events = self.events(article, remark.nodes())?;
        Ok(self.write(events, markdown::line))
    }

    /// Plain words from an article, in which only backticks are marks.
    pub fn words(&mut self, article: &'a Article, text: &str) -> Html {
        self.sent.of_articles.push((article, text.to_owned()));
        let mut events = Vec::new();
        for (plain, code) in split_at_code(text) {
            events.push(words(plain));
            events.extend(code.map(|code| Event::Code(code.to_owned().into())));
        }
        self.write(events, markdown::line)
    }

    /// The number of a reference's note in brackets, or its label if it can have no note.
    pub fn reference(&mut self, article: &'a Article, origin: Origin) -> Result<Option<Html>, Diagnostic> {
        let Some(cited) = article.cited(origin) else { return Ok(None) };
        let events = match self.notes.number(article, origin)? {
            Some(number) => self.note_mark(number),
            None => vec![words(&self.site.archive.label(cited, Some(article)))],
        };
        Ok(Some(self.write(events, markdown::line)))
    }

    fn write(&self, events: Events, as_markdown: fn(Events) -> String) -> Html {
        match self.format {
            ExportFormat::Html => render::write_markup(events.into_iter()),
            ExportFormat::Markdown => Html(as_markdown(events)),
        }
    }

    fn events(&mut self, article: &'a Article, nodes: Vec<Node>) -> Result<Events, Diagnostic> {
        let mut events = Vec::new();
        // The reference and the address that are open, each with the position at which its words start.
        let (mut citations, mut links) = (Vec::new(), Vec::new());
        let mut footnotes = FootnoteNumbers::default();
        let mut footnote_mark = |label: &str| {
            let (number, _) = footnotes.meet(label);
            [tag("<sup>"), words(&number.to_string()), tag("</sup>")]
        };
        let mut nodes = nodes.into_iter().peekable();
        while let Some(node) = nodes.next() {
            match node {
                _ if node.titled_alert(nodes.peek()).is_some() => {
                    events.push(Event::Start(Tag::BlockQuote(None)))
                }
                Node::Event(Event::FootnoteReference(label)) => events.extend(footnote_mark(&label)),
                Node::Event(Event::Start(Tag::FootnoteDefinition(label))) => {
                    let start = Event::Start(Tag::Paragraph);
                    let has_paragraph = nodes.next_if_eq(&Node::Event(start.clone())).is_some();
                    events.push(start);
                    events.extend(footnote_mark(&label));
                    events.push(if has_paragraph { words(" ") } else { Event::End(TagEnd::Paragraph) });
                }
                Node::Event(Event::End(TagEnd::FootnoteDefinition)) => {}
                Node::Event(event) => events.push(self.event(article, event)),
                Node::Tag(written) => events.push(tag(&in_plain_sight(&written))),
                Node::Excerpt(text) => events.extend(markdown::code_block(&text)),
                Node::CitationStart(index) => citations.push((index, events.len())),
                Node::CitationEnd => {
                    if let Some((index, start)) = citations.pop() {
                        self.end_citation(article, index, start, &mut events)?;
                    }
                }
                Node::Embed(index) => events.extend(self.embed(article, index)?),
                Node::LinkStart(index) => links.push((self.address(article.link(index)), events.len())),
                Node::LinkEnd => {
                    if let Some((Some(address), start)) = links.pop() {
                        let words = events.split_off(start);
                        events.extend(self.link(article, &address, words));
                    }
                }
                Node::Picture(picture) => events.extend(self.picture(article, &picture)?),
                Node::StatementEnd(position) if article.sentence_standing(position).is_disputed() => {
                    events.push(words(" (disputed)"));
                }
                Node::Anchor(_) | Node::ClaimEnd(_) | Node::StatementEnd(_) => {}
            }
        }
        let events: Events = TextMergeStream::new(events.into_iter()).collect();
        for event in &events {
            if let Event::Text(text) | Event::Code(text) = event {
                self.sent.of_articles.push((article, text.to_string()));
            }
        }
        Ok(events)
    }

    fn event(&self, article: &Article, event: Event<'static>) -> Event<'static> {
        // The title of an export is at the first level, and those of an incident's cases at the second.
        let is_case_of_incident = article.id != self.articles[0].id;
        let below_title = |level: HeadingLevel| {
            let level = (level as usize).max(2) + usize::from(is_case_of_incident);
            HeadingLevel::try_from(level).unwrap_or(HeadingLevel::H6)
        };
        match event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                let id = id.and_then(|id| self.anchor(article, &id)).map(Into::into);
                Event::Start(Tag::Heading {
                    level: below_title(level),
                    id,
                    classes: Vec::new(),
                    attrs: Vec::new(),
                })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below_title(level))),
            // What follows a block's language, such as a file's path, is never shown.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                let language: String = label.chars().take_while(char::is_ascii_alphanumeric).collect();
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
            }
            other => other,
        }
    }

    /// The `id` in this file of one of an article's headings, or else of its top. Markdown has none.
    pub fn anchor(&self, article: &Article, heading: &str) -> Option<String> {
        let part = self.articles.iter().position(|own| own.id == article.id)? + 1;
        let heading = article.document.body.headings.iter().position(|own| own.id == heading);
        (self.format == ExportFormat::Html).then(|| format!("part-{part}-{}", heading.map_or(0, |at| at + 1)))
    }

    /// A label gives way to its note's number, and an author's own words keep their place before it.
    fn end_citation(
        &mut self,
        article: &'a Article,
        index: usize,
        start: usize,
        events: &mut Events,
    ) -> Result<(), Diagnostic> {
        let Some(number) = self.notes.number(article, Origin::Citation(index))? else { return Ok(()) };
        if article.citation(index).written.form == Form::Label {
            events.truncate(start);
        } else {
            events.push(words(" "));
        }
        events.extend(self.note_mark(number));
        Ok(())
    }

    fn note_mark(&self, number: usize) -> Events {
        let mark = words(&format!("[{number}]"));
        match self.format {
            ExportFormat::Html => {
                vec![tag(&format!("<a class=\"note-mark\" href=\"#note-{number}\">")), mark, tag("</a>")]
            }
            ExportFormat::Markdown => vec![mark],
        }
    }

    fn embed(&mut self, article: &'a Article, index: usize) -> Result<Events, Diagnostic> {
        let citation = article.citation(index);
        let Some(cited) = citation.cited.filter(|cited| cited.transcript.is_some()) else {
            let label = words(&self.site.archive.written_label(citation));
            return Ok(vec![Event::Start(Tag::Paragraph), label, Event::End(TagEnd::Paragraph)]);
        };
        let messages = view::messages(self.site, &self.notes.embed(article, cited)?, &mut self.sent);
        let mut events = match self.format {
            ExportFormat::Html => {
                vec![Event::Html(self.site.theme.component("exported_messages", &messages, None)?.0.into())]
            }
            ExportFormat::Markdown => markdown::code_block(&messages.text),
        };
        events.extend(self.pictures_of_messages(cited)?);
        Ok(events)
    }

    /// Where a link leads from outside the site, if anywhere.
    pub fn address(&self, link: ResolvedLink) -> Option<String> {
        let archive = &self.site.archive;
        let in_site = match link.destination? {
            Destination::AsWritten(url) => return Some(url.clone()),
            Destination::Repository(path) => return archive.file_url(path),
            Destination::Picture(file) => route::encode(&route::picture(&file.path)),
            Destination::Internal(address) | Destination::StaticPicture(_, address) => address.clone(),
        };
        let (page, heading) = in_site.split_once('#').unwrap_or((&in_site, ""));
        if let Some(article) = self.articles.iter().find(|article| article.address() == page) {
            return Some(format!("#{}", self.anchor(article, heading)?));
        }
        Some(format!("{}{in_site}", archive.config.base_url.as_ref()?))
    }

    pub fn link(&mut self, article: &'a Article, address: &str, shown: Events) -> Events {
        let is_spelt_out = shown.iter().any(|event| matches!(event, Event::Text(text) if **text == *address));
        let (dest_url, title, id) = (address.to_owned().into(), "".into(), "".into());
        let mut events = vec![Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, id })];
        events.extend(shown);
        events.push(Event::End(TagEnd::Link));
        if address.starts_with('#') || is_spelt_out {
            return events;
        }
        // An address is sent too, so it is shown. Markdown's own text does that.
        match self.format {
            ExportFormat::Html => events.extend(aside(&format!(" ({address})"))),
            ExportFormat::Markdown => self.sent.of_articles.push((article, address.to_owned())),
        }
        events
    }
}

pub fn words(text: &str) -> Event<'static> {
    Event::Text(text.to_owned().into())
}

pub fn tag(html: &str) -> Event<'static> {
    Event::InlineHtml(html.to_owned().into())
}

pub fn aside(text: &str) -> [Event<'static>; 3] {
    [tag("<small>"), words(text), tag("</small>")]
}

/// An author's tag with no tooltip, and unfolded.
fn in_plain_sight(tag: &str) -> String {
    static UNSEEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#" (?:title|open)(?:="[^"]*")?"#).expect("the pattern is valid"));
    UNSEEN.replace_all(tag, "").replacen("<details", "<details open", 1)
}
