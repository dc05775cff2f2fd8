//! What Windows asks of file names and of open files.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// The first name in `path` that Windows cannot store. `path` has `/` between folders.
pub fn reserved_name(path: &str) -> Option<&str> {
    let is_forbidden = |c: char| matches!(c, ..' ' | '\\' | ':' | '*' | '?' | '"' | '<' | '>' | '|');
    path.split('/').find(|name| is_device(name) || name.ends_with(['.', ' ']) || name.contains(is_forbidden))
}

/// A device's name is reserved in any letter case, and with any extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_lowercase();
    match stem.strip_prefix("com").or(stem.strip_prefix("lpt")) {
        Some(port) => port.chars().count() == 1 && "123456789¹²³".contains(port),
        None => ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str()),
    }
}

/// Windows refuses to replace or remove a file that another program has open. A virus scanner or a
/// web server soon lets go, so there the change is tried for a second.
pub fn retry_while_in_use(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const RETRIES: usize = if cfg!(windows) { 20 } else { 0 };
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    let mut result = change();
    let mut retries_left = RETRIES;
    while retries_left > 0 && result.as_ref().is_err_and(is_in_use) {
        std::thread::sleep(Duration::from_millis(50));
        result = change();
        retries_left -= 1;
    }
    result
}

#[cfg(test)]
mod tests {
    use super::reserved_name;

    #[test]
    fn devices_and_odd_characters_are_reserved_and_names_like_them_are_not() {
        for name in ["nul", "AUX", "con.html", "prn .tar.gz", "com1", "LPT²", "old.", "old ", "a:b", "a\\b"]
        {
            assert_eq!(reserved_name(&format!("tags/{name}/index.html")), Some(name));
        }
        for path in ["", "null/", "aux-bus/", "com/", "com0", "com12", "a.nul", ".nojekyll", "console/"] {
            assert_eq!(reserved_name(path), None);
        }
    }
}
