//! The limits of common static hosts. casebook does not know which host a site has, so passing a
//! limit is only a note.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{display, limits};
use crate::config;

/// Cloudflare Pages sets the limits on the number and size of files, and GitHub Pages that on the whole site.
const MOST_FILES: usize = 20_000;
const LARGEST_FILE: u64 = 25 * 1024 * 1024;
const LARGEST_SITE: u64 = 1_000_000_000;

/// `files` are each file's path and length.
pub fn notes<'a>(files: impl Iterator<Item = (&'a str, u64)>) -> Vec<Diagnostic> {
    let mut messages = Vec::new();
    let (mut count, mut total) = (0, 0);
    for (path, length) in files {
        (count, total) = (count + 1, total + length);
        if length > LARGEST_FILE {
            messages.push(format!(
                "`{path}` is {}, and Cloudflare Pages takes no file over 25 MiB",
                limits::size(length as usize)
            ));
        }
    }
    if count > MOST_FILES {
        messages.push(format!(
            "the output has {}, and Cloudflare Pages takes no more than 20,000 on its free plan",
            display::count(count, "file")
        ));
    }
    if total > LARGEST_SITE {
        messages.push(format!(
            "the output is {:.1} GB, and GitHub Pages takes no more than 1 GB",
            total as f64 / 1e9
        ));
    }
    let hint = "if that is your host, set `publish = \"cited\"` under `[transcripts]`, or import less with `--range`";
    messages
        .into_iter()
        .map(|message| Diagnostic::new(Code::HostLimit, config::FILE, message).hint(hint))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(files: usize, length: u64) -> usize {
        notes(vec![("a".to_owned(), length); files].iter().map(|(path, length)| (path.as_str(), *length)))
            .len()
    }

    #[test]
    fn each_limit_is_noted_only_once_it_is_passed() {
        assert_eq!([count(MOST_FILES, 1), count(MOST_FILES + 1, 1)], [0, 1]);
        assert_eq!([count(1, LARGEST_FILE), count(1, LARGEST_FILE + 1)], [0, 1]);
        assert_eq!([count(1000, 1_000_000), count(1000, 1_000_001)], [0, 1]);
    }
}
