//! The steps from an agent's own conversation to a checked draft.

use std::path::Path;

use crate::guide::GUIDE;
use crate::import::from_home;
use crate::text::excerpt;

/// The `write-up` prompt.
pub fn prompt(root: &Path, problem: Option<&str>) -> String {
    let problem = match problem.map(str::trim) {
        None | Some("") => "the problem that we debugged in this conversation".to_owned(),
        Some(problem) => format!("this problem from our conversation: {}", excerpt::clip(problem, 500)),
    };
    format!("Write a case about {problem}.\n\n{}", guide(root))
}

/// The steps, and then the guide. `read` gives this too, since some clients have no prompts.
pub fn guide(root: &Path) -> String {
    let steps = include_str!("write-up.md").replace("SITE", &from_home(root));
    format!("{steps}\n{GUIDE}")
}
