//! A publish records its source commit, and a clone that lacks it is refused.

use super::{commit_elsewhere, git, published, pushed, remote};
use crate::site::{Run, Site, has, lacks};

fn commit(site: &Site, path: &str, text: &str) -> String {
    git(site.write(path, text), "add .");
    git(site, "commit -q -m Change");
    git(site, "rev-parse HEAD")
}

/// Commits a change to the case, pushes it and publishes it. Gives the commit.
fn publish_change(site: &Site, text: &str) -> String {
    let id = commit(site, "content/cases/a.md", text);
    git(site, "push -q origin main");
    site.run(&["publish"]).exits(0);
    id
}

fn clone_for_mate(site: &Site) {
    git(site, "clone -q -b main ../remote.git ../mate");
}

fn publish_as_mate(site: &Site, flags: &[&str]) -> Run {
    site.run(&[&["publish", "--root", "../mate"], flags].concat())
}

fn last_message(site: &Site) -> String {
    remote(site, "log -1 --format=%B gh-pages")
}

#[test]
fn a_clone_that_is_behind_is_refused_until_it_pulls() {
    let site = published();
    clone_for_mate(&site);
    let id = publish_change(&site, "Redacted");
    assert_eq!(last_message(&site), format!("Publish the casebook\n\nSource-Commit: {id}"));
    commit_elsewhere(&site, "CNAME");
    let before = remote(&site, "rev-parse gh-pages");

    for flags in [&[][..], &["--yes"], &["--yes", "--fresh"], &["--yes", "--supersede", "0000000"]] {
        publish_as_mate(&site, flags).exits(2).says(&id[..12]).says("Pull");
    }
    git(&site, "-C ../mate fetch -q");
    publish_as_mate(&site, &["--yes"]).exits(2).says("is behind it");
    publish_as_mate(&site, &["--dry-run"]).exits(0).says("is behind it").says("Would change");
    assert_eq!(remote(&site, "rev-parse gh-pages"), before);

    git(&site, "-C ../mate pull -q");
    site.write("../mate/content/cases/b.md", "Two");
    publish_as_mate(&site, &[]).exits(0);
    has(&remote(&site, "show gh-pages:cases/a/index.html"), "Redacted");
}

#[test]
fn a_squash_that_keeps_the_published_changes_is_accepted_and_recorded() {
    let site = published();
    commit(&site, "content/cases/b.md", "Two");
    publish_change(&site, "Redacted");
    git(&site, "reset -q --soft HEAD~2");
    let squashed = commit(&site, "README", "More");
    site.run(&["publish"]).exits(0).says("Unchanged");
    has(&last_message(&site), &squashed);
}

#[test]
fn a_rewrite_that_loses_a_published_change_must_name_the_commit_and_say_yes() {
    let site = published();
    let id = publish_change(&site, "Redacted");
    git(&site, "reset -q --hard HEAD~");
    let rewritten = commit(&site, "content/cases/b.md", "Two");
    site.run(&["publish", "--yes"]).exits(2).says(&format!("--supersede {}", &id[..12]));
    site.run(&["publish", "--yes", "--supersede", ""]).exits(2).says("at least 7 digits");
    site.run(&["publish", "--supersede", &id[..12]]).exits(2).says("would be undone");
    site.run(&["publish", "--supersede", &id[..12], "--yes"]).exits(0);
    has(&last_message(&site), &rewritten);
    site.run(&["publish"]).exits(0);
}

#[test]
fn a_shallow_clone_is_judged_by_its_whole_history() {
    let site = published();
    git(&site, "push -q origin main:refs/heads/old");
    publish_change(&site, "Redacted");
    commit_elsewhere(&site, "CNAME");
    commit(&site, "content/cases/b.md", "Two");
    git(&site, "push -q origin main");
    let clone = |flags: &str, folder: &str| {
        git(&site, &format!("clone -q --no-local --depth 1 {flags} ../remote.git {folder}"))
    };
    let publish = |folder: &str| site.run(&["publish", "--yes", "--root", folder]);

    // This clone has only the last commit of `gh-pages` too, and that one has no record.
    clone("-b old --no-single-branch", "../behind");
    publish("../behind").exits(2).says("is behind it");

    clone("-b main", "../cut-off");
    git(&site, "-C ../cut-off remote set-url origin ../absent.git");
    site.run(&["publish", "--root", "../cut-off", "--remote", "../remote.git"])
        .exits(2)
        .says("fetch-depth: 0");

    clone("-b main", "../ahead");
    publish("../ahead").exits(0).says("Published");
}

#[test]
fn a_repository_with_no_commit_publishes_but_not_over_one_that_has() {
    let site = pushed();
    git(&site, "checkout -q --orphan unborn");
    site.run(&["publish", "--yes"]).exits(0);
    has(&last_message(&site), "Source-Commit: none");
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(0);
    commit(&site, "content/cases/a.md", "Three");
    site.run(&["publish"]).exits(0);
    git(&site, "checkout -q --orphan again");
    site.run(&["publish", "--yes"]).exits(2).says("does not contain");
}

#[test]
fn a_branch_with_no_record_gets_one() {
    let site = published();
    let unrecorded = remote(&site, "commit-tree -m Publish gh-pages^{tree}");
    remote(&site, &format!("update-ref refs/heads/gh-pages {unrecorded}"));
    site.run(&["publish"]).exits(0).says("cannot tell whether this clone is behind").says("Unchanged");
    has(&last_message(&site), &git(&site, "rev-parse HEAD"));
}

#[test]
fn a_setting_that_changes_no_file_is_recorded_and_a_commit_beside_the_site_is_not() {
    let site = published();
    clone_for_mate(&site);
    commit(&site, "README", "Not part of the site");
    site.run(&["publish"]).exits(0).says("Unchanged");
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "1");

    commit(&site, "site.toml", &(site.read("site.toml") + "[redact]\npatterns = ['Globex']\n"));
    site.run(&["publish"]).exits(0).says("Unchanged");
    site.write("../mate/content/cases/a.md", "Globex was hit");
    publish_as_mate(&site, &["--yes"]).exits(2).says("does not contain");
}

#[test]
fn uncommitted_changes_that_another_clone_published_are_not_undone_unasked() {
    let site = published();
    clone_for_mate(&site);
    site.write("content/cases/a.md", "Redacted").run(&["publish"]).exits(0).says("uncommitted changes");
    publish_as_mate(&site, &[]).exits(2).says("uncommitted changes from another clone");

    git(&site, "commit -q -a -m Redact");
    git(&site, "push -q origin main");
    lacks(&site.write("content/.DS_Store", "").run(&["publish"]).exits(0).stderr, "uncommitted");
    git(&site, "-C ../mate pull -q");
    site.write("../mate/content/cases/b.md", "Two");
    publish_as_mate(&site, &[]).exits(0);
}
