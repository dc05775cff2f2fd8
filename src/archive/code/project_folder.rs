//! Where the repository was on the machine that a log came from.
//!
//! No stored transcript says so. It is the one folder below which the log's paths are the repository's.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::checkout::{is_absolute, tidy_path};

/// The names that must match, over all of a folder's paths. One name, such as `README.md`, is in any project.
const FEWEST_NAMES: usize = 2;

#[derive(Default)]
pub struct ProjectFolder {
    /// It ends with `/`.
    absolute: Option<String>,
    /// Whether the log's relative paths start at the repository's top.
    is_start_of_relative: bool,
}

impl ProjectFolder {
    /// `paths` are all of a log's, and `has` says whether the repository has a path.
    pub fn find(paths: &BTreeSet<String>, has: &dyn Fn(&str) -> bool) -> Self {
        let (absolute, relative): (Vec<&str>, Vec<&str>) =
            paths.iter().map(String::as_str).partition(|path| is_absolute(path));
        let mut matching_names = BTreeMap::<&str, usize>::new();
        for path in &absolute {
            for (slash, _) in path.match_indices('/') {
                let (folder, rest) = path.split_at(slash + 1);
                if !is_too_wide(folder) && has(rest) {
                    *matching_names.entry(folder).or_default() += rest.split('/').count();
                }
            }
        }
        let most = matching_names.values().copied().max().unwrap_or(0).max(FEWEST_NAMES);
        matching_names.retain(|_, names| *names == most);

        let is_mostly_ours = |paths: &[&str], folder: &str| {
            let below: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(folder)).collect();
            !below.is_empty() && 2 * below.iter().filter(|rest| has(rest)).count() >= below.len()
        };
        let only = matching_names.keys().next().filter(|_| matching_names.len() == 1);
        Self {
            absolute: only
                .filter(|folder| is_mostly_ours(&absolute, folder))
                .map(|folder| (*folder).to_owned()),
            is_start_of_relative: is_mostly_ours(&relative, ""),
        }
    }

    pub fn is_known(&self) -> bool {
        self.absolute.is_some() || self.is_start_of_relative
    }

    /// A path of the log as a path from the repository's top, if it is below that.
    pub fn path_from_top<'a>(&self, path: &'a str) -> Option<&'a str> {
        if is_absolute(path) {
            path.strip_prefix(self.absolute.as_ref()?)
        } else {
            self.is_start_of_relative.then_some(path)
        }
    }

    /// Whether a folder that a command went to is known to be outside the repository.
    pub fn excludes(&self, folder: &str) -> bool {
        let (Some(own), Some(folder)) = (&self.absolute, tidy_path(folder)) else { return false };
        // A shell expands `~`, and the other paths do not say to what.
        is_absolute(&folder) && !folder.starts_with('~') && !(folder + "/").starts_with(own)
    }
}

/// A disk's root or a home folder has `etc/` or `.claude/`, as a repository may.
fn is_too_wide(folder: &str) -> bool {
    let mut names = folder.rsplit('/').skip(1);
    ["/", "~/", "/root/"].contains(&folder) || matches!(names.nth(1), Some("home" | "Users"))
}
