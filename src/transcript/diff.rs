//! A call's change to a file, as a diff.

use similar::TextDiff;

use super::action::FileChange;

/// Comparing more than this could take quadratic time, so the texts are shown one after the other.
const LARGEST_COMPARED: usize = 64 * 1024;

impl FileChange<'_> {
    /// `path` is the file that is named beside the diff, which then need not name it.
    pub fn diff(&self, path: Option<&str>) -> String {
        match self {
            Self::Patch(patch) => tidy(patch, path),
            Self::Replacements(replacements) => of_replacements(replacements),
        }
    }
}

fn of_replacements(replacements: &[(&str, &str)]) -> String {
    let mut diff = String::new();
    for (position, (old, new)) in replacements.iter().enumerate() {
        if position > 0 {
            diff.push_str("@@\n");
        }
        let mut push =
            |sign: &str, line: &str| diff.extend([sign, line.trim_end_matches(['\n', '\r']), "\n"]);
        if old.len() + new.len() > LARGEST_COMPARED {
            old.lines().for_each(|line| push("-", line));
            new.lines().for_each(|line| push("+", line));
            continue;
        }
        // Without this, a last line that only gained a line break would count as changed.
        let [old, new] = [old, new].map(|text| {
            if text.is_empty() || text.ends_with('\n') { (*text).to_owned() } else { format!("{text}\n") }
        });
        for change in TextDiff::from_lines(&old, &new).iter_all_changes() {
            push(&change.tag().to_string(), change.value());
        }
    }
    diff
}

/// A patch without the lines that only frame it.
fn tidy(patch: &str, path: Option<&str>) -> String {
    let is_frame = |line: &str| {
        line.starts_with("Index: ")
            || line.starts_with("=====")
            || ["*** Begin Patch", "*** End Patch"].contains(&line.trim_end())
    };
    let is_header = |line: &&str| {
        is_frame(line) || (path.is_some() && (line.starts_with("--- ") || line.starts_with("+++ ")))
    };
    patch.split_inclusive('\n').skip_while(is_header).filter(|line| !is_frame(line)).collect()
}
