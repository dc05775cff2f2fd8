//! When a document was last revised.

use jiff::tz::TimeZone;

use super::field::Field;
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::text::time::When;

/// The key, and what Hugo and Jekyll call it.
pub const KEYS: [&str; 3] = ["updated", "lastmod", "last_modified_at"];

/// Reads the date. A value that is no date is only a note, since these keys may mean something else to
/// another generator.
pub fn read(field: &Field, zone: &TimeZone, problems: &mut Vec<Diagnostic>) -> Option<When> {
    let mut found = Vec::new();
    let updated = field.when(zone, &mut found);
    for problem in found {
        problems.push(Diagnostic { code: Code::IgnoredDate, severity: Severity::Note, ..problem });
    }
    updated
}
