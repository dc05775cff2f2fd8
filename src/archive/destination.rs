//! Where an article's links and pictures lead.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;

use super::wiki_names::WikiNames;
use super::{Sources, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::base::{display, slug};
use crate::content::body::{Link, LinkForm};
use crate::content::{Document, Purpose};
use crate::logs::folder;
use crate::markdown::url;
use crate::store::NamedTranscript;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// Another site, or a place on the same page.
    AsWritten(String),
    /// An address relative to the site's root.
    Internal(String),
    /// A picture under `content/`.
    Picture(SourceFile),
    /// A picture under `static/`, with its address.
    StaticPicture(SourceFile, String),
    /// A file or a folder of the repository, by its redacted path from the top. It is never published.
    Repository(String),
}

#[derive(Clone, Copy)]
enum LinkTarget<'a> {
    Document(&'a Document),
    Attachment(&'a SourceFile),
    Static(&'a SourceFile),
    Transcript(&'a NamedTranscript),
}

/// Everything that a link can lead to, by its path in the site and by its address.
pub struct Targets<'a> {
    sources: &'a Sources,
    /// Made on first use, since few sites have wiki links.
    wiki_names: OnceLock<WikiNames<'a>>,
    by_path: HashMap<String, LinkTarget<'a>>,
    by_address: HashMap<String, LinkTarget<'a>>,
    /// The addresses of the published tags.
    tags: HashSet<String>,
}

impl<'a> Targets<'a> {
    pub fn new(sources: &'a Sources, documents: impl Iterator<Item = &'a Document>) -> Self {
        let mut targets = Self {
            sources,
            wiki_names: OnceLock::new(),
            by_path: HashMap::new(),
            by_address: HashMap::new(),
            tags: HashSet::new(),
        };
        for document in documents {
            targets.add(
                &document.source.path,
                Some(route::document(document)),
                LinkTarget::Document(document),
            );
        }
        for transcript in sources.transcripts.all.iter().rev() {
            targets.add(
                &transcript.path,
                Some(route::transcript(&transcript.name)),
                LinkTarget::Transcript(transcript),
            );
        }
        for file in &sources.statics {
            targets.add(&file.path, Some(file.path["static/".len()..].to_owned()), LinkTarget::Static(file));
        }
        for file in &sources.attachments {
            targets.add(&file.path, None, LinkTarget::Attachment(file));
        }
        let published = sources
            .documents
            .iter()
            .filter(|document| !document.front.draft && document.purpose != Purpose::Introduction);
        let tags: BTreeSet<_> = published.flat_map(|document| &document.front.tags).collect();
        targets.tags.extend(tags.into_iter().map(|tag| route::tag(&slug::tag(tag))));
        targets
    }

    /// A path or an address also works in another letter case, unless another target is spelled that way.
    fn add(&mut self, path: &str, address: Option<String>, target: LinkTarget<'a>) {
        for (index, name) in [(&mut self.by_path, Some(path.to_owned())), (&mut self.by_address, address)] {
            let Some(name) = name else { continue };
            index.entry(slug::fold(&name)).or_insert(target);
            index.insert(name, target);
        }
    }

    /// `None` if the link leads nowhere.
    pub fn resolve(
        &self,
        from: &Document,
        link: &Link,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Destination> {
        match link.form {
            LinkForm::Wiki { .. } => self.resolve_name(from, link, problems),
            LinkForm::Ordinary | LinkForm::Trimmed => self.resolve_address(from, link, problems),
        }
    }

    /// For a wiki link, which names a file and perhaps a heading.
    fn resolve_name(
        &self,
        from: &Document,
        link: &Link,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Destination> {
        let (written_name, written_heading) = name_and_heading(link.written_url.for_lookup());
        let (name, heading) = name_and_heading(&link.url);
        let (message, hint) = match self.named(from, written_name)[..] {
            [LinkTarget::Document(to)] if to.front.draft && !from.front.draft => (
                format!("`{name}` is a draft, so this link is text once published"),
                "publish the draft, or remove the link".to_owned(),
            ),
            [LinkTarget::Document(to)] if !link.is_picture => {
                return Some(place_in(to, [written_heading, heading], from, link, problems));
            }
            [LinkTarget::Attachment(file)] => return Some(Destination::Picture(file.clone())),
            [_, _, ..] => (
                format!("more than one file is named `{name}`, so this is shown as text"),
                format!(
                    "add a folder, to choose among {}",
                    display::list(self.wiki_names().paths(written_name).iter().copied())
                ),
            ),
            _ => (
                format!(
                    "no {} is named `{name}`, so this is shown as text",
                    if link.is_picture { "picture" } else { "case or incident" }
                ),
                "write the name of a file under `content/`; if this is no link, put it in backticks"
                    .to_owned(),
            ),
        };
        problems.push(finding(from, link, message).hint(hint));
        None
    }

    /// The documents and pictures that a wiki link's name may mean. One beside `from` comes before any other.
    fn named<'b>(&'b self, from: &'b Document, name: &str) -> Vec<LinkTarget<'b>> {
        /// Enough to tell one from several, and a name that thousands of files have costs no more.
        const MOST: usize = 50;
        if name.is_empty() {
            return vec![LinkTarget::Document(from)];
        }
        let folder = folder_of(from);
        let beside = join(folder, name).map_or(&[][..], |path| self.wiki_names().paths(&path));
        let paths =
            if beside.is_empty() { self.wiki_names().paths(name.trim_start_matches('/')) } else { beside };
        let mut targets: Vec<_> =
            paths.iter().take(MOST).filter_map(|path| self.by_path.get(*path).copied()).collect();
        // Starting a draft must not break a published link.
        let is_draft =
            |target: &LinkTarget| matches!(target, LinkTarget::Document(document) if document.front.draft);
        if !targets.iter().all(is_draft) {
            targets.retain(|target| !is_draft(target));
        }
        targets
    }

    fn wiki_names(&self) -> &WikiNames<'a> {
        self.wiki_names.get_or_init(|| {
            let documents = self.sources.documents.iter().map(|document| document.source.path.as_str());
            let may_go_out = |file: &&SourceFile| file.is_picture() && !file.path.starts_with(folder::FOLDER);
            WikiNames::new(
                documents,
                self.sources.attachments.iter().filter(may_go_out).map(|file| file.path.as_str()),
            )
        })
    }

    fn resolve_address(
        &self,
        from: &Document,
        link: &Link,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Destination> {
        let mut warn = |message: String, hint: &str| problems.push(finding(from, link, message).hint(hint));

        let is_inline_picture = link.is_picture
            && ["png", "jpeg", "gif", "webp"]
                .iter()
                .any(|kind| link.url.starts_with(&format!("data:image/{kind};")));
        if url::is_external(&link.url) || is_inline_picture {
            return Some(Destination::AsWritten(link.url.clone()));
        } else if url::scheme(link.written_url.for_lookup()).is_some() {
            let scheme = url::scheme(&link.url).unwrap_or_default();
            warn(
                format!("a `{scheme}:` address is not linked"),
                "link to a file in the site, or use `https:`",
            );
            return None;
        } else if link.url.is_empty() {
            return None;
        }

        // What the link names is found by the address as written. All that is shown is redacted.
        let (written_path, written_fragment) = path_and_fragment(link.written_url.for_lookup());
        let (path, fragment) = path_and_fragment(&link.url);
        let suffix = &link.url[link.url.find(['?', '#']).unwrap_or(link.url.len())..];
        let target = if written_path.is_empty() {
            Some(LinkTarget::Document(from))
        } else {
            self.find(from, &written_path)
        };
        match target {
            Some(LinkTarget::Document(to)) if to.front.draft && !from.front.draft => {
                warn(
                    format!("`{path}` is a draft, so this link leads nowhere once published"),
                    "publish the draft, or remove the link",
                );
            }
            Some(LinkTarget::Document(to)) if !link.is_picture => {
                return Some(place_in(to, [&written_fragment, &fragment], from, link, problems));
            }
            Some(LinkTarget::Transcript(transcript)) if !link.is_picture => {
                return Some(Destination::Internal(route::transcript(&transcript.name)));
            }
            Some(LinkTarget::Static(file)) => {
                let address = route::encode(&file.path["static/".len()..]) + suffix;
                return Some(if link.is_picture {
                    Destination::StaticPicture(file.clone(), address)
                } else {
                    Destination::Internal(address)
                });
            }
            Some(LinkTarget::Attachment(file)) if file.path.starts_with(folder::FOLDER) => {
                warn(
                    format!("`{path}` is among the transcripts, whose files are never copied"),
                    "copy it beside this file, or embed its message with `![msg N]`",
                );
            }
            Some(LinkTarget::Attachment(file)) if file.is_picture() => {
                return Some(Destination::Picture(file.clone()));
            }
            Some(_) => warn(
                format!("`{path}` is not a picture, so it is not published"),
                "move it to `static/` to publish it as it is, unredacted",
            ),
            None => {
                if let Some(address) = join(&route::document(from), &written_path)
                    && let Some(address) = self.generated_page(address, &written_fragment)
                {
                    return Some(Destination::Internal(address + suffix));
                }
                if let Some(path) = self.in_repository(from, link) {
                    return Some(Destination::Repository(path));
                }
                warn(format!("there is nothing at `{path}`"), "write the path relative to this file");
            }
        }
        None
    }

    /// The redacted path that a relative link leads to in the repository, outside the site's own content.
    fn in_repository(&self, from: &Document, link: &Link) -> Option<String> {
        let checkout = self.sources.checkout.as_ref().filter(|_| !link.is_picture)?;
        let folder = format!("{}{}", checkout.site, folder_of(from));
        let [written, redacted] = [link.written_url.for_lookup(), &link.url].map(|url| {
            let (path, _) = path_and_fragment(url);
            if path.starts_with('/') { None } else { join(&folder, &path.replace('\\', "/")) }
        });
        let written = written?;
        let is_content = format!("{written}/").starts_with(&format!("{}content/", checkout.site));
        redacted.filter(|_| !is_content && checkout.has(&written))
    }

    /// The address with any final `/`, if it is that of a page which no one source file gives.
    fn generated_page(&self, address: String, fragment: &str) -> Option<String> {
        if [route::ARCHIVE_JSON, route::LLMS].contains(&address.as_str())
            || (self.sources.config.base_url.is_some()
                && [route::FEED, route::SITEMAP].contains(&address.as_str()))
        {
            return Some(address);
        }
        let is_messages = self.is_page_of_messages(&address, fragment);
        let folder = as_folder(address);
        // Whether the transcript has a series is settled once every case is linked.
        let may_be_series = folder.strip_prefix(route::SERIES).is_some_and(|name| {
            name.is_empty() || self.by_address.contains_key(&format!("{}{name}", route::TRANSCRIPTS))
        });
        if is_messages
            || may_be_series
            || route::SECTIONS.contains(&folder.as_str())
            || self.tags.contains(&folder)
        {
            Some(folder)
        } else {
            None
        }
    }

    /// Whether an address such as `transcripts/a/100` exists, and has the message that `fragment` names.
    fn is_page_of_messages(&self, address: &str, fragment: &str) -> bool {
        let Some((front, page)) = address.rsplit_once('/') else { return false };
        let Some(LinkTarget::Transcript(transcript)) = self.by_address.get(&format!("{front}/")) else {
            return false;
        };
        let Ok(numbers) = page.parse().map(route::page_of) else { return false };
        let mut messages = transcript.outline.within(numbers).iter();
        numbers.first.to_string() == page
            && messages.any(|message| fragment.is_empty() || fragment == format!("m{}", message.number))
    }

    /// Tries `path` as a file beside the document, then as an address beside its page.
    fn find(&self, from: &Document, path: &str) -> Option<LinkTarget<'a>> {
        let path = path.replace('\\', "/");
        let folder = folder_of(from);
        let get = |index: &HashMap<String, LinkTarget<'a>>, name: &str| {
            index.get(name).or_else(|| index.get(&slug::fold(name))).copied()
        };
        // Zola writes `@/` for the content folder.
        let from_root =
            path.strip_prefix("@/").or_else(|| path.strip_prefix('/')).and_then(|rest| join("content", rest));
        let mut endings = vec!["", ".md", "/index.md"];
        // `/cases/` is the address of a list, even if that folder has a README.
        let is_section = path.starts_with('/')
            && join("", &path).is_some_and(|address| route::SECTIONS.contains(&as_folder(address).as_str()));
        if !is_section {
            endings.push("/README.md");
        }
        let as_file = [join(folder, &path), from_root].into_iter().flatten().find_map(|file| {
            endings.iter().find_map(|ending| get(&self.by_path, &format!("{file}{ending}")))
        });
        let as_address = || {
            let address = join(&route::document(from), &path)?;
            get(&self.by_address, &address).or_else(|| get(&self.by_address, &as_folder(address)))
        };
        as_file.or_else(as_address)
    }
}

fn folder_of(document: &Document) -> &str {
    document.source.path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn finding(from: &Document, link: &Link, message: String) -> Diagnostic {
    let code = if link.is_picture { Code::MissingPicture } else { Code::DeadLink };
    from.source.diagnostic(code, link.span.clone(), message).with_severity(link.severity())
}

/// The heading or anchor of `to` that a fragment names, or else its top. The fragment is given as
/// written and as redacted.
fn place_in(
    to: &Document,
    [written, fragment]: [&str; 2],
    from: &Document,
    link: &Link,
    problems: &mut Vec<Diagnostic>,
) -> Destination {
    let page = route::document(to);
    if fragment.is_empty() {
        return Destination::Internal(page);
    }
    let anchors = [written, fragment].map(slug::anchor);
    let headings = || to.body.headings.iter();
    let ids = || headings().map(|heading| &heading.id).chain(&to.body.anchors).map(String::as_str);
    let by_id = ids().find(|id| *id == fragment || anchors.iter().any(|anchor| anchor == id));
    // A heading with an `id` of its own also answers to its words.
    let by_words =
        || Some(headings().find(|heading| anchors.contains(&slug::anchor(&heading.text)))?.id.as_str());
    if let Some(id) = by_id.or_else(by_words) {
        return Destination::Internal(format!("{page}#{id}"));
    }
    if !anchors.contains(&slug::anchor(&to.title)) {
        let problem = finding(from, link, format!("`{}` has no heading `#{fragment}`", to.source.path));
        problems.push(problem.suggest(
            fragment,
            ids(),
            "write the heading in lower case, with hyphens for spaces",
        ));
    }
    Destination::Internal(page)
}

/// The two parts of a wiki link's `Name#Section#Heading`. A block, as in `Name#^a1`, has no anchor here.
fn name_and_heading(text: &str) -> (&str, &str) {
    let (name, headings) = text.split_once('#').unwrap_or((text, ""));
    let heading = headings.rsplit('#').next().unwrap_or_default().trim();
    (name.trim(), if heading.starts_with('^') { "" } else { heading })
}

/// A URL's path and fragment, percent-decoded. Its query is dropped.
fn path_and_fragment(url: &str) -> (Cow<'_, str>, Cow<'_, str>) {
    let (rest, fragment) = url.split_once('#').unwrap_or((url, ""));
    let path = rest.split_once('?').map_or(rest, |(path, _)| path);
    (percent_decode_str(path).decode_utf8_lossy(), percent_decode_str(fragment).decode_utf8_lossy())
}

/// `path` relative to `folder`, unless that climbs above the root.
fn join(folder: &str, path: &str) -> Option<String> {
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}

fn as_folder(address: String) -> String {
    if address.is_empty() { address } else { address + "/" }
}
