//! A Slack export: lists of people and channels, and beside them `CHANNEL/YYYY-MM-DD.json`.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::ExportEntry;
use super::bundle::{self, Bundle};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::TRANSCRIPT_BYTES;
use crate::import::session::{Location, Session};
use crate::logs;
use crate::redact::Redactor;
use crate::transcript::formats::Reading;
use crate::transcript::formats::slack::{self, Channel, Directory};

const USER_LISTS: [&str; 2] = ["org_users.json", "users.json"];
const CHANNEL_LISTS: [&str; 4] = ["channels.json", "groups.json", "mpims.json", "dms.json"];

/// The channels in an export. One with a day that cannot be read is listed all the same, and refused
/// when it is chosen.
pub fn sessions(bundle: &mut Bundle, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Vec<Session> {
    let mut directories = HashMap::new();
    let mut sessions = Vec::new();
    for folder in channel_folders(bundle) {
        let (workspace, name) = split(&folder);
        let directory = directories.entry(workspace.to_owned()).or_insert_with(|| {
            let mut directory = Directory::default();
            problems.extend(add_channels(bundle, workspace, &mut directory).err());
            directory
        });
        let mut times = BTreeSet::new();
        problems.extend(add_times(bundle, &folder, redactor, &mut times).err());
        let header = directory.header(name);
        sessions.push(Session {
            id: header.id.unwrap_or_default(),
            title: header.title,
            first_request: None,
            parent: None,
            called: Vec::new(),
            is_approval_review: false,
            is_continuation: false,
            name_may_quote_log: false,
            name_source: Default::default(),
            started: times.first().copied(),
            updated: times.last().copied(),
            messages: times.len(),
            project: None,
            location: Location::Export { path: bundle.path.clone(), entry: ExportEntry::Channel { folder } },
        });
    }
    sessions
}

pub fn read(bundle: &mut Bundle, folder: &str, redactor: &Redactor) -> Result<Reading, Diagnostic> {
    let (workspace, name) = split(folder);
    let mut directory = Directory::default();
    add_channels(bundle, workspace, &mut directory)?;
    // An export of several workspaces lists its people at the top.
    for above in BTreeSet::from(["", workspace]) {
        for list in USER_LISTS {
            read_list(bundle, &format!("{above}{list}"), |user| directory.add_user(user))?;
        }
    }
    let header = directory.header(name);
    let mut channel = Channel::new(directory);
    let mut length = 0;
    for (_, file) in days(bundle, folder) {
        let day = bundle.text(&file)?;
        length += day.len();
        if length > TRANSCRIPT_BYTES {
            return Err(bundle::too_large(bundle.label(folder), "the channel"));
        }
        channel
            .add_day(&day)
            .map_err(|problem| logs::diagnostic(&bundle.label(&file), &day, problem, redactor))?;
    }
    Ok(Reading::new(channel.finish(header), Vec::new()))
}

pub fn has_message(bundle: &mut Bundle, folder: &str, time: Timestamp) -> bool {
    let date = TimeZone::UTC.to_datetime(time).date();
    // An export's days are not those of UTC.
    let is_near = |day: Date| day.duration_since(date).as_hours().abs() <= 24;
    days(bundle, folder).into_iter().filter(|(day, _)| is_near(*day)).any(|(_, file)| {
        bundle.text(&file).is_ok_and(|day| slack::times(&day).is_ok_and(|times| times.contains(&time)))
    })
}

pub fn is_own_name(file_name: &str) -> bool {
    date_of(file_name).is_some() || USER_LISTS.contains(&file_name) || CHANNEL_LISTS.contains(&file_name)
}

/// The folders that hold days and lie beside a list of people or channels.
fn channel_folders(bundle: &mut Bundle) -> BTreeSet<String> {
    let mut folders = BTreeSet::new();
    for (folder, name) in bundle.names("").filter_map(|path| path.rsplit_once('/')) {
        if date_of(name).is_some() && !folders.contains(folder) {
            folders.insert(folder.to_owned());
        }
    }
    folders.retain(|folder| {
        let workspace = split(folder).0;
        USER_LISTS.iter().chain(&CHANNEL_LISTS).any(|list| bundle.has(&format!("{workspace}{list}")))
    });
    // Other programs name their files in the same way. One that cannot be read is reported later.
    let is_slack = folders.iter().any(|folder| {
        let days = days(bundle, folder);
        days.iter().any(|(_, file)| bundle.start(file).map_or(true, |start| slack::is_export_file(&start)))
    });
    if is_slack { folders } else { BTreeSet::new() }
}

/// A channel's folder as that of its workspace, which is empty or ends with `/`, and its own name.
fn split(folder: &str) -> (&str, &str) {
    folder.split_at(folder.rfind('/').map_or(0, |slash| slash + 1))
}

fn date_of(file_name: &str) -> Option<Date> {
    Date::strptime("%F.json", file_name).ok()
}

/// A channel's days in order, each with its file.
fn days(bundle: &Bundle, folder: &str) -> Vec<(Date, String)> {
    let prefix = format!("{folder}/");
    bundle
        .names(&prefix)
        .filter_map(|path| Some((date_of(&path[prefix.len()..])?, path.to_owned())))
        .collect()
}

fn add_times(
    bundle: &mut Bundle,
    folder: &str,
    redactor: &Redactor,
    times: &mut BTreeSet<Timestamp>,
) -> Result<(), Diagnostic> {
    for (_, file) in days(bundle, folder) {
        let day = bundle.text(&file)?;
        let found = slack::times(&day);
        times.extend(
            found.map_err(|problem| logs::diagnostic(&bundle.label(&file), &day, problem, redactor))?,
        );
    }
    Ok(())
}

fn add_channels(bundle: &mut Bundle, workspace: &str, directory: &mut Directory) -> Result<(), Diagnostic> {
    for list in CHANNEL_LISTS {
        read_list(bundle, &format!("{workspace}{list}"), |channel| directory.add_channel(channel))?;
    }
    Ok(())
}

/// Gives `add` each element of a list of people or channels. An export leaves out a list that would be empty.
fn read_list(bundle: &mut Bundle, file: &str, mut add: impl FnMut(&str)) -> Result<(), Diagnostic> {
    if !bundle.has(file) {
        return Ok(());
    }
    bundle.each_element(file, |element| {
        add(element);
        ControlFlow::Continue(())
    })
}
