//! Whole archives: every link leads somewhere, and the same input gives the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::html::{attributes, resolve};
use crate::site::{Run, Site, files_in};

/// Checks every `href` and `src` under `folder`, with its anchor, and that no page repeats an `id`.
#[track_caller]
pub fn assert_no_dead_links(folder: &Path) {
    let faults = faults(folder);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn faults(folder: &Path) -> Vec<String> {
    let files = files_in(folder);
    let pages: BTreeMap<_, _> = files
        .iter()
        .filter(|(path, _)| path.ends_with(".html"))
        .map(|(path, bytes)| (path.as_str(), std::str::from_utf8(bytes).unwrap()))
        .collect();
    assert!(!pages.is_empty(), "there are no pages in {}", folder.display());

    let mut faults = Vec::new();
    let mut ids = BTreeSet::new();
    for (path, html) in &pages {
        for id in attributes(html, "id") {
            if !ids.insert(format!("{path}#{id}")) {
                faults.push(format!("{path}: repeats #{id}"));
            }
        }
        // Browsers take `#top` for the top of any page.
        ids.insert(format!("{path}#top"));
    }
    for (path, html) in &pages {
        for link in ["href", "src"].iter().flat_map(|name| attributes(html, name)) {
            let is_external =
                link.starts_with("//") || link.split(['/', '?', '#']).next().unwrap().contains(':');
            // A host serves the 404 page at any depth, so it alone cannot use relative links.
            if is_external || (*path == "404.html" && link.starts_with('/')) {
                continue;
            }
            let target = resolve(path, &link);
            let (address, anchor) = target.split_once('#').unwrap_or((&target, ""));
            let mut file = address.split('?').next().unwrap().to_owned();
            if file.is_empty() || file.ends_with('/') {
                file.push_str("index.html");
            }
            let lacks_anchor = !anchor.is_empty()
                && pages.contains_key(file.as_str())
                && !ids.contains(&format!("{file}#{anchor}"));
            if !files.contains_key(&file) || lacks_anchor {
                faults.push(format!("{path}: {link}"));
            }
        }
    }
    faults
}

/// Builds the repository's own site into a folder beside the scratch site.
fn build_example(site: &Site, name: &str, flags: &[&str], variables: &[(&str, &str)]) -> PathBuf {
    let out = site.outside(name);
    let mut command = site.command(&["build", "--strict", "--root", env!("CARGO_MANIFEST_DIR")]);
    command.arg("--out").arg(&out).args(flags).envs(variables.iter().copied());
    Run::from(command.output().unwrap()).exits(0);
    out
}

#[test]
fn the_crawler_finds_each_kind_of_fault() {
    let site = Site::new();
    site.write("pages/a/index.html", r#"<p id="x"><p id="x">"#).write(
        "pages/index.html",
        r##"<a href="a/?to=2#x"><a href="https://example.org/"> &lt;a href="text"&gt;
        <a href="b/"><a href="a/#y"><a href="#z"><a href="/a/"><a href="../a/"><img src="c.png">"##,
    );
    let dead = ["b/", "a/#y", "#z", "/a/", "../a/", "c.png"].map(|link| format!("index.html: {link}"));
    let faults = faults(&site.path("pages"));
    assert_eq!(faults[0], "a/index.html: repeats #x");
    assert_eq!(faults[1..], dead);
}

#[test]
fn the_example_has_no_dead_link_or_anchor() {
    let site = Site::new();
    assert_no_dead_links(&build_example(&site, "out", &[], &[]));
}

#[test]
fn the_offline_example_has_no_dead_link_or_anchor() {
    let site = Site::new();
    assert_no_dead_links(&build_example(&site, "out", &["--offline"], &[]));
}

#[test]
fn an_empty_site_has_no_dead_link() {
    let site = Site::new();
    site.build();
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn the_bytes_do_not_depend_on_threads_time_zone_or_locale() {
    let site = Site::new();
    let one = [("RAYON_NUM_THREADS", "1"), ("TZ", "UTC"), ("LC_ALL", "C")];
    let other = [("RAYON_NUM_THREADS", "7"), ("TZ", "Pacific/Kiritimati"), ("LC_ALL", "tr_TR.UTF-8")];
    let one = files_in(&build_example(&site, "one", &[], &one));
    let other = files_in(&build_example(&site, "other", &[], &other));
    assert_eq!(Vec::from_iter(one.keys()), Vec::from_iter(other.keys()));
    for (path, bytes) in &one {
        assert!(other[path] == *bytes, "{path} differs");
    }
}
