//! Where an article's links and pictures lead.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::content::Document;
use crate::content::body::Link;
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{self, File, Sources};
use crate::markdown::url;
use crate::{route, slug};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Another site, or a place on the same page.
    AsWritten(String),
    /// An address relative to the site's root.
    Internal(String),
    /// A picture under `content/`.
    Picture(File),
    /// Nothing. The link shows as its words.
    Dead,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Document(&'a Document),
    Attachment(&'a File),
    Static(&'a File),
    Transcript(&'a str),
}

/// Everything that a link can lead to, by its folded path in the site and by its address.
pub struct Targets<'a> {
    by_path: HashMap<String, Target<'a>>,
    by_address: HashMap<String, Target<'a>>,
}

impl<'a> Targets<'a> {
    pub fn new(sources: &'a Sources, documents: impl Iterator<Item = &'a Document>) -> Self {
        let (mut by_path, mut by_address) = (HashMap::new(), HashMap::new());
        for document in documents {
            by_path.insert(slug::fold(&document.source.path), Target::Document(document));
            by_address.insert(route::document(document), Target::Document(document));
        }
        for named in sources.transcripts.iter().rev() {
            by_path.insert(slug::fold(&named.path), Target::Transcript(&named.name));
            by_address.insert(route::transcript(&named.name), Target::Transcript(&named.name));
        }
        for file in &sources.statics {
            by_path.insert(slug::fold(&file.path), Target::Static(file));
            by_address.insert(slug::fold(&file.path["static/".len()..]), Target::Static(file));
        }
        by_path.extend(
            sources.attachments.iter().map(|file| (slug::fold(&file.path), Target::Attachment(file))),
        );
        Self { by_path, by_address }
    }

    pub fn resolve(&self, from: &Document, link: &Link, problems: &mut Vec<Diagnostic>) -> Destination {
        let code = if link.is_picture { Code::MissingPicture } else { Code::DeadLink };
        let mut warn = |message: String, hint: &str| {
            problems.push(from.source.diagnostic(code, link.span.clone(), message).hint(hint))
        };

        let is_inline_picture = link.is_picture
            && ["png", "jpeg", "gif", "webp"]
                .iter()
                .any(|kind| link.url.starts_with(&format!("data:image/{kind};")));
        if url::is_external(&link.url) || is_inline_picture {
            return Destination::AsWritten(link.url.clone());
        } else if let Some(scheme) = url::scheme(&link.url) {
            warn(
                format!("a `{scheme}:` address is not linked"),
                "link to a file in the site, or use `https:`",
            );
            return Destination::Dead;
        } else if link.url.is_empty() {
            return Destination::Dead;
        }

        let (path, fragment) = link.url.split_once('#').unwrap_or((&link.url, ""));
        let [path, fragment] = [path.split('?').next().unwrap_or(path), fragment]
            .map(|part| percent_decode_str(part).decode_utf8_lossy());
        let target = if path.is_empty() { Some(Target::Document(from)) } else { self.find(from, &path) };
        match target {
            Some(Target::Document(to)) if to.front.draft && !from.front.draft => {
                warn(
                    format!("`{path}` is a draft, so this link leads nowhere once published"),
                    "publish the draft, or remove the link",
                );
            }
            Some(Target::Document(to)) if !link.is_picture => {
                let heading = to
                    .body
                    .headings
                    .iter()
                    .find(|heading| heading.id == fragment || heading.id == slug::anchor(&fragment));
                if heading.is_none()
                    && !fragment.is_empty()
                    && slug::anchor(&to.title) != slug::anchor(&fragment)
                {
                    let ids = to.body.headings.iter().map(|heading| heading.id.as_str());
                    let problem = from.source.diagnostic(
                        code,
                        link.span.clone(),
                        format!("`{}` has no heading `#{fragment}`", to.source.path),
                    );
                    problems.push(problem.suggest(
                        &fragment,
                        ids,
                        "write the heading in lower case, with hyphens for spaces",
                    ));
                }
                return Destination::Internal(
                    route::document(to)
                        + &heading.map_or(String::new(), |heading| format!("#{}", heading.id)),
                );
            }
            Some(Target::Transcript(name)) if !link.is_picture => {
                return Destination::Internal(route::transcript(name));
            }
            Some(Target::Static(file)) => {
                return Destination::Internal(route::encode(&file.path["static/".len()..]));
            }
            Some(Target::Attachment(file)) if load::is_picture(file) => {
                return Destination::Picture(file.clone());
            }
            Some(_) => warn(
                format!("`{path}` is not a picture, so it is not published"),
                "move it to `static/` to publish it as it is, unredacted",
            ),
            None => match join(&route::document(from), &path)
                .map(as_folder)
                .filter(|address| route::SECTIONS.contains(&address.as_str()))
            {
                Some(section) => return Destination::Internal(section),
                None => warn(format!("there is nothing at `{path}`"), "write the path relative to this file"),
            },
        }
        Destination::Dead
    }

    /// Tries `path` as a file beside the document, then as an address beside its page.
    fn find(&self, from: &Document, path: &str) -> Option<Target<'a>> {
        let path = slug::fold(&path.replace('\\', "/"));
        let folder = slug::fold(from.source.path.rsplit_once('/').map_or("", |(folder, _)| folder));
        // Zola writes `@/` for the content folder.
        let from_root =
            path.strip_prefix("@/").or_else(|| path.strip_prefix('/')).and_then(|rest| join("content", rest));
        let as_file = [join(&folder, &path), from_root].into_iter().flatten().find_map(|file| {
            ["", ".md", "/index.md"].iter().find_map(|ending| self.by_path.get(&format!("{file}{ending}")))
        });
        let as_address = || {
            let address = join(&route::document(from), &path)?;
            self.by_address.get(&address).or_else(|| self.by_address.get(&as_folder(address)))
        };
        as_file.or_else(as_address).copied()
    }
}

/// `path` relative to `folder`, unless that climbs above the root.
fn join(folder: &str, path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').filter(|_| !path.starts_with('/')).chain(path.split('/')) {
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
