//! Warns of an address that spells out what a `[redact]` pattern hides. Addresses come from the names
//! of files, and are never redacted, since links depend on them.

use regex::Regex;

use super::{Archive, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::file::SourceFile;
use crate::config::Pattern;

impl Archive {
    /// Comes after [`Self::withhold_names`], since a name that has a stand-in is in no address.
    pub fn check_addresses(&self, statics: &[SourceFile], problems: &mut Vec<Diagnostic>) {
        let patterns: Vec<_> = self.config.redact.patterns.iter().map(Pattern::ignoring_case).collect();
        if patterns.is_empty() {
            return;
        }
        let mut check = |name: &str, address: &str, file: &str, hint: &str| {
            if patterns.iter().any(|pattern| matches(pattern, name)) {
                let message =
                    format!("the address `{address}` matches a pattern in `[redact]`, and goes out as it is");
                problems.push(Diagnostic::new(Code::PatternInAddress, file, message).hint(hint));
            }
        };
        for article in &self.articles {
            let document = &article.document;
            // An incident that has no file is named in its cases.
            let file = &article.cases.first().filter(|_| !document.has_file());
            let file = &file.map_or(document, |case| &self[*case].document).source.path;
            check(&document.slug, &article.address(), file, "rename the file, or set `slug`");
            for alias in &document.front.aliases {
                check(&alias.value, &alias.value, file, "remove the alias");
            }
        }
        for transcript in self.listed_transcripts().map(|transcript| &self[transcript]) {
            let hint = "rename the file, and use the new name in citations and in `site.toml`";
            check(&transcript.name, &route::transcript(&transcript.name), &transcript.path, hint);
        }
        for (address, file) in &self.pictures {
            check(address, address, &file.path, "rename the file");
        }
        for file in statics {
            let address = file.path.strip_prefix("static/").unwrap_or(&file.path);
            check(address, address, &file.path, "rename the file");
        }
    }
}

/// A slug has a hyphen where its words had a space, a dot or an underscore.
fn matches(pattern: &Regex, name: &str) -> bool {
    ["-", " ", ".", "_"].iter().any(|separator| pattern.is_match(&name.replace('-', separator)))
}
