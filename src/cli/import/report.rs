//! What an import tells its owner.

use crate::base::{display, terminal};
use crate::import::{ImportReport, Receipt};
use crate::logs::folder::FOLDER;

/// All that there is to say of one conversation.
pub fn print(receipt: &Receipt) {
    for report in &receipt.reports {
        print_file(receipt, report);
    }
    warn(receipt);
    if let Some(report) = receipt.reports.first().filter(|report| report.outside_range > 0) {
        let messages = display::count(report.outside_range, "message");
        terminal::note(&format!(
            "Left out {messages} outside the range. Another `--range`, `--since`, `--until` or `--thread` widens it."
        ));
    }
    note_pictures(&receipt.reports);
    terminal::note(&format!(
        "Read it with `casebook show {}` before you commit it: redaction cannot catch everything.",
        shown_name(receipt)
    ));
}

/// The transcript's name, without any secret in it.
pub fn shown_name(receipt: &Receipt) -> &str {
    receipt.reports.first().and_then(|report| report.hidden_name.as_deref()).unwrap_or(&receipt.name)
}

pub fn warn(receipt: &Receipt) {
    let Receipt { name, reports, missing, second_name, raw_namesake } = receipt;
    let shown_name = shown_name(receipt);
    for id in missing {
        terminal::warning(&format!(
            "`{shown_name}` was forked or reverted, and its beginning is missing; put the log whose name ends with `{id}` beside its own, and import again"
        ));
    }
    if let Some(other) = second_name {
        terminal::warning(&format!(
            "this conversation is in the site as `{other}` already, so it is now there twice; to add to that one, delete `{shown_name}` and use `--name {other}`"
        ));
    }
    if shown_name != name {
        let others = if reports.len() > 1 { ", and the files whose names start as its does" } else { "" };
        terminal::warning(&format!(
            "the name `{shown_name}` holds a secret, where the `…` is, and a name goes out in addresses; rename `{FOLDER}{shown_name}.jsonl`{others}, and use the new name in citations and in `site.toml`; if the old name has been committed or published, change the secret too"
        ));
    }
    if let Some(raw) = raw_namesake {
        terminal::note(&format!(
            "Now move `{raw}` out of the site: it is not redacted, and it has the same name."
        ));
    }
}

/// `report` is one of the receipt's.
pub fn print_file(receipt: &Receipt, report: &ImportReport) {
    let extras = [
        (report.completed, "completed message"),
        (report.scrubbed, "newly redacted message"),
        (report.restored, "restored message"),
        (report.redactions, "redaction"),
        (report.pictures_stored, "picture"),
    ];
    let extras: String = extras
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| format!(", {}", display::count(*number, noun)))
        .collect();
    let (folder, file) = report.path.rsplit_once('/').unwrap_or_default();
    let path = format!("{folder}/{}", file.replacen(&receipt.name, shown_name(receipt), 1));
    if report.had_conflict {
        terminal::status("Settled", &format!("the merge conflict in {path}"));
    }
    let messages = display::count(report.messages, "message");
    terminal::status("Imported", &format!("{path}: {messages} ({} new{extras})", report.added));
    for retired in &report.retired {
        terminal::warning(&retired.to_string());
    }
    if !report.differing.is_empty() {
        let numbers: Vec<_> = report.differing.iter().map(ToString::to_string).collect();
        terminal::warning(&format!(
            "these stored messages differ from the log, and stay as they are in case you edited them: {}",
            display::list(numbers.iter().map(String::as_str))
        ));
    }
}

pub fn note_pictures<'a>(reports: impl IntoIterator<Item = &'a ImportReport>) {
    let left_out = reports.into_iter().map(|report| report.pictures_left_out).sum();
    if left_out > 0 {
        let pictures = display::count(left_out, "picture");
        terminal::note(&format!(
            "Left out {pictures}, since pictures cannot be redacted. To keep them, set `images = true` under `[transcripts]` and import again."
        ));
    }
}
