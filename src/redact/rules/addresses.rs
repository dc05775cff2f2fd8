//! IP addresses of private networks.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::KeywordHit;
use crate::redact::finding::{Certainty, PRIVATE_ADDRESS, SecretMatch, SecretMatches};
use crate::redact::{lines, shape};

pub const KEYWORDS: &[&str] =
    &["10.", "172.", "192.168.", "100.", "10-", "172-", "192-168-", "100-", "fe80:", "fc", "fd"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    if !hit.starts_word() {
        return;
    }
    if hit.keyword().starts_with('1') {
        found.list.extend(ipv4(hit));
    } else if let Some(address) = ipv6(hit) {
        found.sure(address, PRIVATE_ADDRESS);
    }
}

fn ipv4(hit: KeywordHit) -> Option<SecretMatch> {
    let separator = hit.keyword().chars().next_back()?;
    let numbers =
        lines::leading(lines::ahead(hit.text, hit.start, 17), |c| c.is_ascii_digit() || c == separator);
    // tcpdump writes a port after a fifth dot, so more numbers may follow.
    let last = numbers.split(separator).nth(3)?;
    let mut span = hit.start..lines::span_in(hit.text, last).end;
    let value = hit.text[span.clone()].replace('-', ".");
    let address: Ipv4Addr = value.parse().ok()?;
    let is_private = address.is_private() || matches!(address.octets(), [100, 64..128, ..]);
    let names_a_block =
        matches!(address.octets(), [10, 0, 0, 0] | [172, 16, 0, 0] | [192, 168, 0, 0] | [100, 64, 0, 0]);

    let (before, after) = (hit.before(), lines::ahead(hit.text, span.end, 16));
    let follows_number =
        before.strip_suffix('.').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    if !is_private
        || names_a_block
        || follows_number
        || after.starts_with(|c: char| c.is_ascii_alphanumeric())
    {
        return None;
    }
    if separator == '-' {
        // Clouds and Kubernetes name a host after its address: `ip-10-0-0-1`, `10-0-0-1.default.pod`.
        let is_in_host_name = after.strip_prefix('.').is_some_and(|rest| {
            rest.starts_with(char::is_alphabetic)
                && !shape::is_file_name(after.split_whitespace().next().unwrap_or(after))
        });
        if before.ends_with("ip-") {
            span.start -= "ip-".len();
        } else if !is_in_host_name || before.ends_with('-') {
            return None;
        }
    } else if address.octets()[0] == 10 && is_version(before, after) {
        return None;
    }
    Some(SecretMatch { span, kind: PRIVATE_ADDRESS, value, certainty: Certainty::Sure })
}

/// Only what stands around `10.1.0.243` can show that it is a version.
fn is_version(before: &str, after: &str) -> bool {
    const LABELS: &str = "version ver release build revision driver firmware sdk";
    /// Products whose versions have four numbers and have started with 10.
    const PRODUCTS: &str = "cublas cuda cudnn cufft curand cusolver cusparse nvcc tensorrt toolkit windows";
    let label =
        lines::trailing(before.trim_end_matches([' ', ':', '=', '"', '\'', '>', '(']), char::is_alphabetic);
    let is_labelled = shape::is_among(label, PRODUCTS)
        || shape::words(label).last().is_some_and(|word| shape::is_among(word, LABELS));
    let is_required = ["==", ">=", "<=", "~=", ".so."].iter().any(|sign| before.ends_with(sign));
    let is_in_name = before.strip_suffix(['-', '_']).is_some_and(|name| name.ends_with(char::is_alphabetic))
        && after.starts_with(['-', '_', '+']);
    let is_package =
        [".tar", ".zip", ".whl", ".jar", ".dist-info"].iter().any(|ending| after.starts_with(ending));
    is_labelled || is_required || is_in_name || is_package
}

fn ipv6<'a>(hit: KeywordHit<'a>) -> Option<&'a str> {
    let written =
        lines::leading(lines::ahead(hit.text, hit.start, 48), |c| c.is_ascii_alphanumeric() || c == ':');
    let address = written.trim_end_matches(':');
    let is_inside_longer = hit.text[..hit.start]
        .strip_suffix(':')
        .is_some_and(|rest| rest.ends_with(|c: char| c == ':' || c.is_ascii_digit()));
    (address.find(':') == Some(4) && address.parse::<Ipv6Addr>().is_ok() && !is_inside_longer)
        .then_some(address)
}
