//! The lines of PostgreSQL's password file: `host:port:database:user:password`.

use super::KeywordHit;
use crate::redact::finding::{PASSWORD, SecretMatches};
use crate::redact::{lines, shape};

/// Where the file is not named, a line is known by a port that PostgreSQL and its poolers use.
pub const PORTS: &[&str] = &[":543", ":6432:", ":6543:", ":25060:", ":26257:", ":*:"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    find_at_port(hit.text, hit.start, found);
}

/// Reads every line, whatever its port.
pub fn find_all<'a>(text: &'a str, found: &mut SecretMatches<'a>) {
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        find_at_port(text, colon, found);
    }
}

fn find_at_port<'a>(text: &'a str, colon: usize, found: &mut SecretMatches<'a>) {
    let entry = lines::leading(lines::after(text, colon + 1), |c| c > ' ' && !"\"'`".contains(c));
    let fields: Vec<_> = entry.splitn(4, ':').collect();
    let [port, database, user, password] = fields[..] else { return };
    let password = password.split("\\n").next().unwrap_or(password);
    let is_port = port == "*" || (port.len() >= 4 && port.parse::<u16>().is_ok());
    let is_name = |name: &str| {
        name == "*" || (name.starts_with(char::is_alphabetic) && !name.contains(['/', '(', '=']))
    };
    // An ARN has fields and stars too, and a hexadecimal address has colons.
    let is_other =
        lines::before(text, colon).contains("arn:") || (shape::is_hex(database) && shape::is_hex(user));
    if is_port && is_name(database) && is_name(user) && !is_other && !shape::is_stand_in(password) {
        found.sure(password, PASSWORD);
    }
}
