//! An audit as text for a person: the summary first, then what most needs a decision.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::redactions::{Kinds, Redactions};
use super::suspects::{Group, Suspect};
use super::{Audit, AuditPlace, News, TranscriptAudit};
use crate::base::display::{self, count, thousands};
use crate::base::terminal::{MARKED, QUIET, STRONG};
use crate::redact::suspects::SuspectKind;
use crate::text::excerpt;

/// The kind of redaction that replaces a user's name in a path. Most messages of most logs have one.
const HOME_FOLDER: &str = "user";
/// The kind of redaction that replaces a person's name. Every message of a thread has one.
const PERSON: &str = "person";
const KINDS: [SuspectKind; 3] = [SuspectKind::RandomString, SuspectKind::Email, SuspectKind::InternalHost];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The top of each list, and how much of it is left.
    Brief,
    Everything,
}

impl Detail {
    /// The items to show, and how many are left out. `most` is the limit for a brief report.
    fn cut<T>(self, items: &[T], most: usize) -> (&[T], usize) {
        // Show a last item in place of "and 1 more", which would take a line too.
        if self == Self::Everything || items.len() <= most + 1 {
            return (items, 0);
        }
        (&items[..most], items.len() - most)
    }
}

impl Audit {
    pub fn write(&self, out: &mut dyn Write, detail: Detail) -> io::Result<()> {
        self.write_summary(out)?;
        write_suspects(out, &self.suspects, |_| true, detail)?;
        self.write_people(out, detail)?;
        self.write_transcripts(out, detail)?;
        self.write_files(out, detail)?;
        writeln!(out, "\nRedaction finds secrets by their form, and cannot catch everything.")?;
        if detail == Detail::Brief {
            writeln!(out, "`casebook audit --all` lists every suspect, redaction and file.")?;
        }
        Ok(())
    }

    pub fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let totals = &self.published;
        writeln!(
            out,
            "{STRONG}To publish:{STRONG:#} {}, {}, and {} of {} in {}.",
            count(totals.cases, "case"),
            count(totals.incidents, "incident"),
            thousands(totals.messages),
            count(totals.messages + totals.withheld_messages, "message"),
            count(totals.transcripts, "transcript"),
        )?;
        self.write_findings(out)
    }

    pub(super) fn write_findings(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut suspects = Vec::new();
        for kind in KINDS {
            let groups = self.suspects.iter().filter(|group| group.kind == kind);
            let number = groups.map(|group| group.values.len()).sum();
            if number > 0 {
                let name = if number == 1 { singular(kind) } else { plural(kind) };
                suspects.push(format!("{} {name}", thousands(number)));
            }
        }
        writeln!(out, "{STRONG}Suspects in those:{STRONG:#} {}.", joined_or(&suspects, "none"))?;
        if !self.people.is_empty() {
            writeln!(out, "{STRONG}People named in those:{STRONG:#} {}.", thousands(self.people.len()))?;
        }
        let redacted = tally(&self.redacted, Detail::Brief);
        let home_folders = self.redacted.get(HOME_FOLDER);
        let otherwise = if home_folders.is_some() { "only home-folder names" } else { "nothing" };
        writeln!(out, "{STRONG}Redacted in those:{STRONG:#} {}.", joined_or(&redacted, otherwise))?;
        if let Some(number) = home_folders {
            writeln!(out, "{STRONG}Home-folder names:{STRONG:#} replaced {}.", count(*number, "time"))?;
        }
        if !self.unread_files.is_empty() {
            let files = count(self.unread_files.len(), "file");
            writeln!(out, "{STRONG}Not looked into:{STRONG:#} {files} (pictures and static files).")?;
        }
        Ok(())
    }

    pub(super) fn write_people(&self, out: &mut dyn Write, detail: Detail) -> io::Result<()> {
        const MOST: usize = 20;
        if self.people.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{MARKED}People{MARKED:#}")?;
        let (shown, left_out) = detail.cut(&self.people, MOST);
        for person in shown {
            let name = excerpt::clip(&person.name.replace(char::is_control, " "), 80);
            let wrote = if person.messages > 0 {
                format!("; wrote {}", count(person.messages, "message"))
            } else {
                String::new()
            };
            writeln!(
                out,
                "  {STRONG}{name}{STRONG:#}  in {}{wrote}",
                places_in_full(&person.places, detail)
            )?;
        }
        write_rest(out, "  ", left_out, "name")?;
        writeln!(out, "    {QUIET}to remove from their own transcripts:{QUIET:#} [redact] people = true")?;
        writeln!(out, "    {QUIET}to remove from anywhere else:{QUIET:#} [redact] patterns = ['NAME']")
    }

    fn write_transcripts(&self, out: &mut dyn Write, detail: Detail) -> io::Result<()> {
        const FEWEST: usize = 5;
        const MOST: usize = 12;
        if self.transcripts.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{MARKED}Transcripts{MARKED:#}")?;
        let mut transcripts: Vec<_> = self.transcripts.iter().collect();
        if detail == Detail::Brief {
            transcripts
                .sort_by_cached_key(|transcript| Reverse((points_to_check(transcript), transcript.messages)));
        }
        let to_check = transcripts.iter().filter(|transcript| points_to_check(transcript) > 0).count();
        let (shown, left_out) = detail.cut(&transcripts, to_check.clamp(FEWEST, MOST));
        for transcript in shown {
            writeln!(out, "{STRONG}{}: {}{STRONG:#}", transcript.name, scope(transcript, detail))?;
            write_redactions(out, &transcript.redactions, detail)?;
        }
        write_rest(out, "", left_out, "transcript")
    }

    fn write_files(&self, out: &mut dyn Write, detail: Detail) -> io::Result<()> {
        const MOST: usize = 10;
        let mut documents: Vec<_> = self.documents.iter().collect();
        documents.retain(|document| !worth_listing(&document.redactions, detail).is_empty());
        if documents.is_empty() && self.unread_files.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{MARKED}Files{MARKED:#}")?;
        let (shown, left_out) = detail.cut(&documents, MOST);
        for document in shown {
            writeln!(out, "{STRONG}{}{STRONG:#}", document.file)?;
            write_redactions(out, &document.redactions, detail)?;
        }
        write_rest(out, "", left_out, "redacted file")?;
        let (shown, left_out) = detail.cut(&self.unread_files, MOST);
        for path in shown {
            writeln!(out, "{STRONG}{path}{STRONG:#}: goes out as it is")?;
        }
        write_rest(out, "", left_out, "unread file")
    }
}

impl News {
    pub fn write(&self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        let lists = [(&self.cases, "case"), (&self.incidents, "incident"), (&self.transcripts, "transcript")];
        let [cases, incidents, transcripts] = lists.map(|(names, noun)| count(names.len(), noun));
        let (messages, suspects) = (count(self.messages, "message"), count(self.suspects.len(), "suspect"));
        writeln!(
            out,
            "{STRONG}Newly going out:{STRONG:#} {cases}, {incidents}, {transcripts}, {messages} and {suspects}."
        )?;
        for (names, noun) in lists {
            if !names.is_empty() {
                writeln!(out, "  {noun}s: {}", display::list(names.iter().map(String::as_str)))?;
            }
        }
        if self.withdraws_anything() {
            writeln!(out, "{STRONG}To withdraw:{STRONG:#}")?;
        }
        if !self.withdrawn_pages.is_empty() {
            writeln!(out, "  pages: {}", display::list(self.withdrawn_pages.iter().map(String::as_str)))?;
        }
        for (transcript, ranges) in &self.withdrawn_messages {
            let ranges: Vec<_> = ranges.iter().map(ToString::to_string).collect();
            writeln!(out, "  messages of `{transcript}`: {}", ranges.join(", "))?;
        }
        write_suspects(out, &audit.suspects, |suspect| self.suspects.contains(&suspect.value), Detail::Brief)
    }
}

/// Writes a separate list for each kind of suspect, so that many of one kind cannot hide another.
pub(super) fn write_suspects(
    out: &mut dyn Write,
    groups: &[Group],
    is_wanted: impl Fn(&Suspect) -> bool,
    detail: Detail,
) -> io::Result<()> {
    const MOST_GROUPS: usize = 8;
    for kind in KINDS {
        let mut wanted = Vec::new();
        for group in groups.iter().filter(|group| group.kind == kind) {
            let values: Vec<_> = group.values.iter().filter(|suspect| is_wanted(suspect)).collect();
            if !values.is_empty() {
                wanted.push((group, values));
            }
        }
        if wanted.is_empty() {
            continue;
        }
        writeln!(out, "\n{MARKED}Suspects: {}{MARKED:#}", plural(kind))?;
        let (shown, left_out) = detail.cut(&wanted, MOST_GROUPS);
        for (group, values) in shown {
            write_group(out, group, values, detail)?;
        }
        if left_out > 0 {
            let number: usize = wanted[shown.len()..].iter().map(|(_, values)| values.len()).sum();
            writeln!(out, "  {QUIET}and {} more{QUIET:#}", thousands(number))?;
        }
    }
    Ok(())
}

fn write_group(out: &mut dyn Write, group: &Group, values: &[&Suspect], detail: Detail) -> io::Result<()> {
    // One random string stands for its whole group, but each address or host may be a different person's.
    let most = if group.kind == SuspectKind::RandomString { 1 } else { 5 };
    let (shown, left_out) = detail.cut(values, most);
    for Suspect { masked, after, places, .. } in shown {
        let places = places_in_full(places, detail);
        writeln!(out, "  {QUIET}{after}{QUIET:#}{STRONG}{masked}{STRONG:#}  in {places}")?;
    }
    let others = if left_out > 0 { format!("and {} more; ", thousands(left_out)) } else { String::new() };
    writeln!(out, "    {QUIET}{others}to remove:{QUIET:#} [redact] {}", group.setting)
}

fn write_redactions(out: &mut dyn Write, redactions: &[Redactions], detail: Detail) -> io::Result<()> {
    const MOST: usize = 3;
    let listed = worth_listing(redactions, detail);
    let (shown, left_out) = detail.cut(&listed, MOST);
    for Redactions { place, kinds, published } in shown {
        let mark = if *published { "" } else { " (not published)" };
        writeln!(out, "  {}: {}{QUIET}{mark}{QUIET:#}", within_file(place), tally(kinds, detail).join(", "))?;
    }
    write_rest(out, "  ", left_out, "place")
}

/// How much in a transcript calls for a look. Where redaction found secrets, it may have missed one.
fn points_to_check(transcript: &TranscriptAudit) -> usize {
    let places = worth_listing(&transcript.redactions, Detail::Brief);
    let secrets = places.iter().filter(|place| place.published).count();
    let pictures = if transcript.pictures_published { transcript.pictures } else { 0 };
    secrets + pictures + usize::from(transcript.public_name.is_some() || transcript.title_withheld)
}

fn worth_listing(redactions: &[Redactions], detail: Detail) -> Vec<&Redactions> {
    let is_telling =
        |kind: &String| detail == Detail::Everything || ![HOME_FOLDER, PERSON].contains(&kind.as_str());
    redactions.iter().filter(|place| place.kinds.keys().any(is_telling)).collect()
}

fn write_rest(out: &mut dyn Write, indent: &str, left_out: usize, noun: &str) -> io::Result<()> {
    if left_out > 0 {
        writeln!(out, "{indent}{QUIET}and {}{QUIET:#}", count(left_out, &format!("more {noun}")))?;
    }
    Ok(())
}

/// How much of a transcript goes out: `3 of 9 messages (2–4), 1 picture left out`.
fn scope(transcript: &TranscriptAudit, detail: Detail) -> String {
    const MOST_RANGES: usize = 6;
    let total = count(transcript.messages + transcript.withheld_messages, "message");
    let mut scope = if !transcript.cited_only {
        format!("all {total}")
    } else if transcript.messages == 0 {
        format!("none of {total}")
    } else {
        let (ranges, left_out) = detail.cut(&transcript.published, MOST_RANGES);
        let ranges: Vec<_> = ranges.iter().map(ToString::to_string).collect();
        let rest = if left_out > 0 { ", …" } else { "" };
        format!("{} of {total} ({}{rest})", thousands(transcript.messages), ranges.join(", "))
    };
    if transcript.pictures > 0 {
        let fate = if transcript.pictures_published { "unredacted" } else { "left out" };
        scope += &format!(", {} {fate}", count(transcript.pictures, "picture"));
    }
    if let Some(name) = &transcript.public_name {
        scope += &format!(", as `{name}`");
    }
    if let Some(title) = &transcript.title_published {
        scope += &format!(", under its log's title {title:?}");
    }
    if transcript.title_withheld {
        scope += ", without its title";
    }
    scope
}

/// `password ×2` and so on. A brief report gives home-folder names a line of their own.
fn tally(kinds: &Kinds, detail: Detail) -> Vec<String> {
    let mut tally = Vec::new();
    for (kind, number) in kinds {
        if kind != HOME_FOLDER || detail == Detail::Everything {
            tally.push(if *number == 1 { kind.clone() } else { format!("{kind} ×{number}") });
        }
    }
    tally
}

fn singular(kind: SuspectKind) -> &'static str {
    match kind {
        SuspectKind::RandomString => "random-looking string",
        SuspectKind::Email => "e-mail address",
        SuspectKind::InternalHost => "internal host name",
    }
}

fn plural(kind: SuspectKind) -> &'static str {
    match kind {
        SuspectKind::RandomString => "random-looking strings",
        SuspectKind::Email => "e-mail addresses",
        SuspectKind::InternalHost => "internal host names",
    }
}

fn joined_or(items: &[String], otherwise: &str) -> String {
    if items.is_empty() { otherwise.to_owned() } else { items.join(", ") }
}

fn places_in_full(places: &[AuditPlace], detail: Detail) -> String {
    let (shown, left_out) = detail.cut(places, 1);
    let mut text = shown.iter().map(in_full).collect::<Vec<_>>().join(", ");
    if left_out > 0 {
        text += &format!(" and {}", count(left_out, "other place"));
    }
    text
}

/// A place as `casebook show` or an editor takes it.
fn in_full(place: &AuditPlace) -> String {
    match place {
        AuditPlace::Message { transcript, number } => format!("{transcript}:{number}"),
        AuditPlace::Title { transcript } => format!("the title of {transcript}"),
        AuditPlace::File { file, line: Some(line) } => format!("{file}:{line}"),
        AuditPlace::File { file, line: None } => file.clone(),
    }
}

fn within_file(place: &AuditPlace) -> String {
    match place {
        AuditPlace::Message { number, .. } => format!("msg {number}"),
        AuditPlace::Title { .. } => "title".into(),
        AuditPlace::File { line: Some(line), .. } => format!("line {line}"),
        AuditPlace::File { file, line: None } => file.clone(),
    }
}
