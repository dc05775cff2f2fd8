use std::fs;

use super::{Running, save};
use crate::site::{Site, has, lacks};

const CASE: &str = "content/cases/a.md";

fn watch(site: &Site) -> Running {
    let running = Running::start(site, &["build", "--watch"]);
    running.prints("Built");
    running
}

#[track_caller]
fn writes(running: &Running, site: &Site, text: &str) {
    running.until(|| {
        fs::read_to_string(site.path("public/cases/a/index.html")).is_ok_and(|page| page.contains(text))
    });
}

#[test]
fn a_save_rewrites_its_page_and_leaves_others_alone() {
    let site = Site::new();
    site.write(CASE, "First").write("content/cases/b.md", "Other");
    site.write("content/cases/c.md", "---\ndraft: true\n---\nUnfinished");
    let running = watch(&site);
    let modified = || site.path("public/cases/b/index.html").metadata().unwrap().modified().unwrap();
    let before = modified();
    save(&site, CASE, "Second");
    writes(&running, &site, "Second");
    assert_eq!(modified(), before);
    lacks(&site.page("cases/a/"), "__casebook");
    assert!(!site.path("public/cases/c").exists());
}

#[test]
fn an_error_keeps_the_last_output_until_it_is_fixed() {
    let site = Site::new();
    let running = watch(site.write(CASE, "First"));
    save(&site, CASE, "Second [msg gone:1]");
    running.prints("nothing was written");
    has(&site.page("cases/a/"), "First");
    save(&site, CASE, "Third");
    writes(&running, &site, "Third");
    assert_eq!(running.printed().matches("nothing was written").count(), 1);
}

#[test]
fn a_site_that_is_broken_at_the_start_is_built_once_fixed() {
    let site = Site::new();
    let running = Running::start(site.write(CASE, "[msg gone:1]"), &["build", "--watch"]);
    running.prints("unknown-transcript");
    save(&site, CASE, "Fixed");
    writes(&running, &site, "Fixed");
}

#[test]
fn a_deleted_output_folder_is_whole_again_after_the_next_save() {
    let site = Site::new();
    let running = watch(site.chat("t", 2).write(CASE, "First"));
    fs::remove_dir_all(site.path("public")).unwrap();
    save(&site, CASE, "Second");
    running.until(|| running.printed().matches("Built").count() == 2);
    has(&site.page("transcripts/t/0/"), "text 2");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it() {
    let site = Site::new();
    assert_eq!(watch(&site).interrupt(), Some(0));
}
