//! Lines, a command or a path, cut down to part of one line.

use crate::text::excerpt;
use crate::transcript::script::Script;

/// As [`excerpt::plain`], with a sign where each line ended.
pub fn joined(lines: &str, width: usize) -> String {
    let lines: Vec<_> =
        excerpt::enough_for(lines, width).lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    excerpt::plain(&lines.join(" ⏎ "), width)
}

/// The part of a script that tells most in `width` bytes, as written. It leaves out a `cd` before the
/// first program, and if that is not enough, all programs but the last.
pub fn main_part(script: &str, width: usize) -> &str {
    let runs = Script::parse(script).runs;
    let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return script.trim() };
    let from_first = script[script.find(first).unwrap_or(0)..].trim();
    if from_first.len() <= width { from_first } else { script[script.rfind(last).unwrap_or(0)..].trim() }
}

/// The [main part](main_part) of a script as one line, after an ellipsis if a program before it is left out.
pub fn command(script: &str, width: usize) -> String {
    let part = main_part(script, width);
    let is_whole = Script::parse(script).runs.first().is_none_or(|first| part.starts_with(first));
    format!("{}{}", if is_whole { "" } else { "… " }, excerpt::plain(part, width))
}

/// The end of an absolute path, whose start is the same for every file of a project.
pub fn short_path(path: &str) -> &str {
    const KEPT_SEGMENTS: usize = 3;
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":\\");
    match path.rmatch_indices(['/', '\\']).nth(KEPT_SEGMENTS - 1) {
        Some((slash, _)) if is_absolute && slash > 0 => &path[slash + 1..],
        _ => path,
    }
}
