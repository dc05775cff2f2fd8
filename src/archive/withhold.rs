//! Keeps back the names and titles that would give away what `publish = "cited"` leaves out.
//!
//! A tool makes a conversation's title from its first prompt, a stored transcript may be named after
//! either, and a subagent is named after its parent. A transcript with such a name goes out under a
//! stand-in, and the author may cite it by either name.

use std::collections::{BTreeMap, BTreeSet};

use super::stand_in::{self, SUBAGENT_MARK, topmost_name};
use super::{Archive, Article, Destination, LinkedTranscript, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{fingerprint, slug};
use crate::config::{Config, Publish};
use crate::logs::name::is_made_from;
use crate::transcript::{Message, Number};

impl Archive {
    /// Comes after every check, so that diagnostics use the names that the author knows.
    pub fn withhold_names(&mut self, problems: &mut Vec<Diagnostic>) {
        let stand_ins = self.stand_ins(problems).unwrap_or_else(|unreadable_log| {
            problems.push(unreadable_log);
            BTreeMap::new()
        });
        for transcript in &mut self.transcripts {
            let topmost = topmost_name(&transcript.citation_name);
            if let Some(stand_in) = stand_ins.get(topmost) {
                transcript.name = transcript.citation_name.replacen(topmost, stand_in, 1);
            }
            transcript.title = public_title(transcript, &self.config).unwrap_or(&transcript.name).to_owned();
            transcript.revision =
                fingerprint::of(&(transcript.revision, &transcript.name, &transcript.title));
        }
        for article in &mut self.articles {
            redirect_links(article, &stand_ins);
        }
    }

    /// The stand-in for each name that must not go out. Subagents follow their topmost parent.
    fn stand_ins(&self, problems: &mut Vec<Diagnostic>) -> Result<BTreeMap<String, String>, Diagnostic> {
        let going_out: BTreeSet<_> =
            self.listed_transcripts().map(|transcript| topmost_name(&self[transcript].name)).collect();
        let mut taken: BTreeSet<_> =
            self.transcripts.iter().map(|transcript| transcript.name.clone()).collect();
        let mut stand_ins = BTreeMap::new();
        for transcript in &self.transcripts {
            if transcript.exposure.publish == Publish::All || !going_out.contains(transcript.name.as_str()) {
                continue;
            }
            if transcript.source.name_may_quote_log
                && !is_named_after_published_text(transcript, &self.config)?
            {
                self.refuse_folders_named_after(transcript, problems);
            } else if !self.is_unnamed_parent(transcript) && !is_named_after_missing_parent(transcript) {
                continue;
            }
            let mut name = stand_in::of(&transcript.source)?;
            // One conversation may be in the site twice.
            while !taken.insert(name.clone()) {
                name += stand_in::COPY;
            }
            stand_ins.insert(transcript.name.clone(), name);
        }
        Ok(stand_ins)
    }

    /// Whether only its subagents go out. An author who gives a case the parent's name has chosen to
    /// publish that name.
    fn is_unnamed_parent(&self, transcript: &LinkedTranscript) -> bool {
        let mut in_slugs = self.articles.iter().flat_map(|article| article.document.slug.split('/'));
        !transcript.is_listed() && !in_slugs.any(|name| name == transcript.name)
    }

    /// A case finds its transcript by the name of its folder, and that folder is in its address.
    fn refuse_folders_named_after(&self, transcript: &LinkedTranscript, problems: &mut Vec<Diagnostic>) {
        let has_folder =
            |path: &str| path.rsplit('/').skip(1).any(|name| slug::segment(name) == transcript.name);
        let pages = self.articles.iter().map(|article| (article.address(), &article.document.source.path));
        let pictures = self.pictures.iter().map(|(address, file)| (address.clone(), &file.path));
        for (address, file) in pages.chain(pictures) {
            if has_folder(&address) && has_folder(file) {
                let LinkedTranscript { name, path, .. } = transcript;
                let message = format!(
                    "the address `{address}` holds the name of `{path}`, which may come from a message that is not published"
                );
                let hint = format!(
                    "rename the folder, and set `transcript: {name}` in its cases; or, to publish the name, \
                     add `title = \"{name}\"` under `[transcripts.named.{name}]`"
                );
                problems.push(Diagnostic::new(Code::RevealingName, file, message).hint(hint));
            }
        }
    }
}

/// The title in the settings, or else one from the log that tells of no withheld or edited prompt.
fn public_title<'a>(transcript: &'a LinkedTranscript, config: &'a Config) -> Option<&'a str> {
    let chosen = config.transcripts.named(&transcript.citation_name).and_then(|own| own.title.as_deref());
    let header = &transcript.outline.header;
    // A transcript that no tool recorded has the title that a person gave it.
    let is_handmade = header.source.is_none() && !transcript.source.name_may_quote_log;
    let may_go_out = transcript.exposure.publish == Publish::All
        || is_handmade
        || published_first_prompt(transcript, config).is_some();
    let own = header.title.as_deref().filter(|_| may_go_out && !transcript.source.has_edited_prompt);
    let task = transcript.outline.task.as_ref().filter(|task| transcript.is_published(task.number));
    chosen.or(own).or(task.map(|task| task.title.as_str()))
}

/// The number of the conversation's first prompt, if that is published.
fn published_first_prompt(transcript: &LinkedTranscript, config: &Config) -> Option<Number> {
    let messages = &transcript.outline.messages;
    let position = messages.iter().position(|message| message.is_prompt() && message.has_text)?;
    let number = messages[position].number;
    // A message that is missing before it, because it was deleted or never imported, may have been a prompt.
    let start = config.transcripts.first(&transcript.citation_name);
    let is_first = number.saturating_sub(start) as usize <= position;
    (is_first && transcript.is_published(number)).then_some(number)
}

/// Whether the name says no more than a random ID, or than a title or a prompt that goes out.
fn is_named_after_published_text(transcript: &LinkedTranscript, config: &Config) -> Result<bool, Diagnostic> {
    let prompt = match published_first_prompt(transcript, config) {
        Some(number) => transcript.read_one(number)?,
        None => None,
    };
    // The ID of a channel may be its name.
    let is_random = |id: &&str| id.split(|c: char| !c.is_ascii_hexdigit()).any(|digits| digits.len() >= 8);
    let id = transcript.outline.header.id.as_deref().filter(is_random);
    let mut texts = prompt.iter().flat_map(Message::texts).chain(public_title(transcript, config)).chain(id);
    Ok(texts.any(|text| slug::segment(text) == transcript.name || is_made_from(&transcript.name, text)))
}

/// `import` puts a parent's name in its subagent's file name, which stays when the parent is deleted.
fn is_named_after_missing_parent(transcript: &LinkedTranscript) -> bool {
    let file_name = transcript.path.rsplit('/').next().unwrap_or(&transcript.path);
    transcript.outline.header.parent.is_some() && file_name.contains(SUBAGENT_MARK)
}

fn redirect_links(article: &mut Article, stand_ins: &BTreeMap<String, String>) {
    for link in article.destinations.values_mut() {
        if let Destination::Internal(address) = link
            && let Some((section, rest)) =
                address.split_at_checked(address.find('/').map_or(0, |end| end + 1))
            && [route::TRANSCRIPTS, route::SERIES].contains(&section)
            && let Some((name, _)) = rest.split_once('/')
            && let Some(stand_in) = stand_ins.get(topmost_name(name))
        {
            *address = format!("{section}{stand_in}{}", &rest[topmost_name(name).len()..]);
        }
    }
}
