//! `casebook publish`, against a bare repository beside the site.

use std::fs;
use std::process::Command;

use crate::site::{Run, Site, files_in, has, lacks};

#[track_caller]
fn git(site: &Site, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(site.path("")).env_clear();
    git.env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("HOME", site.outside("home"));
    Run::from(git.output().unwrap()).exits(0).stdout.trim().to_owned()
}

#[track_caller]
fn remote(site: &Site, line: &str) -> String {
    git(site, &format!("--git-dir ../remote.git {line}"))
}

/// A site with a case, committed on `main` and pushed.
fn pushed() -> Site {
    let site = Site::new();
    site.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
    site.write("content/cases/a.md", "One").write(".gitignore", "*.html\n");
    for line in [
        "init -q --bare ../remote.git",
        "init -q -b main",
        "remote add origin ../remote.git",
        "add .",
        "commit -q -m Start",
        "push -q origin main",
    ] {
        git(&site, line);
    }
    site
}

fn published() -> Site {
    let site = pushed();
    site.run(&["publish", "--yes"]).exits(0);
    site
}

/// Commits a file to `gh-pages` from another clone.
fn commit_elsewhere(site: &Site, name: &str) {
    git(site, "clone -q -b gh-pages ../remote.git ../other");
    site.write(&format!("../other/{name}"), "theirs");
    for line in ["add .", "commit -q -m Theirs", "push -q"] {
        git(site, &format!("-C ../other {line}"));
    }
}

#[test]
fn the_branch_gets_what_a_build_without_drafts_writes() {
    let site = pushed();
    site.write("content/cases/b.md", "---\ndraft: true\n---\nTwo").run(&["build", "--drafts"]).exits(0);
    site.run(&["publish", "--yes"]).exits(0);
    git(&site, "clone -q -b gh-pages ../remote.git ../served");
    let mut served = files_in(&site.outside("served"));
    served.retain(|path, _| !path.starts_with(".git/"));
    site.build();
    let mut built = site.output();
    built.remove(".casebook-lock");
    assert!(served == built, "{:?}", served.keys());
}

#[test]
fn the_working_tree_the_index_and_the_branches_are_left_alone() {
    let site = pushed();
    git(site.write("content/cases/b.md", "Staged"), "add .");
    site.write("content/cases/a.md", "Changed");
    let state = || {
        let mut files = files_in(&site.path(""));
        files.retain(|path, _| {
            !path.starts_with(".git/") || [".git/index", ".git/HEAD"].contains(&path.as_str())
        });
        (files, git(&site, "for-each-ref refs/heads"))
    };
    let before = state();
    site.run(&["publish", "--yes"]).exits(0);
    assert!(state() == before);
}

#[test]
fn the_first_time_it_shows_the_audit_and_needs_a_yes() {
    let site = pushed();
    has(&site.run(&["publish"]).exits(2).says("--yes").stdout, "Published: 1 case");
    has(&site.run(&["publish", "--dry-run"]).exits(0).says("Would change").stdout, "Published: 1 case");
    lacks(&remote(&site, "branch"), "gh-pages");
}

#[test]
fn later_it_needs_no_yes_and_commits_only_a_change() {
    let site = published();
    site.run(&["publish"]).exits(0).says("Unchanged");
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "1");
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(0);
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "2");
    has(&remote(&site, "show gh-pages:cases/a/index.html"), "Two");
}

#[test]
fn a_stale_page_goes_and_someone_elses_commit_stays() {
    let site = published();
    commit_elsewhere(&site, "CNAME");
    fs::remove_file(site.path("content/cases/a.md")).unwrap();
    site.run(&["publish"]).exits(0);
    lacks(&remote(&site, "ls-tree -r --name-only gh-pages"), "cases/a/");
    assert_eq!(remote(&site, "show gh-pages:CNAME"), "theirs");
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "3");
}

#[test]
fn a_branch_that_holds_the_sources_is_refused() {
    let site = pushed();
    git(&site, "branch local");
    git(&site, "push -q origin main:distant");
    let before = remote(&site, "for-each-ref");
    for branch in ["main", "local", "distant"] {
        site.run(&["publish", "--yes", "--branch", branch]).exits(2).says("holds the site's sources");
    }
    assert_eq!(remote(&site, "for-each-ref"), before);
}

#[cfg(unix)]
#[test]
fn a_branch_that_moves_meanwhile_is_not_overwritten() {
    use std::os::unix::fs::PermissionsExt;
    let site = published();
    commit_elsewhere(&site, "CNAME");
    let theirs = remote(&site, "rev-parse gh-pages");
    remote(&site, "update-ref refs/heads/gh-pages gh-pages~");
    // Moves the branch just before the remote hears of the push.
    let script = format!(
        "#!/bin/sh\ngit --git-dir \"$1\" update-ref refs/heads/gh-pages {theirs}\nexec git receive-pack \"$1\"\n"
    );
    site.write("../receive", script);
    git(&site, "config remote.origin.receivepack ../receive");
    fs::set_permissions(site.outside("receive"), fs::Permissions::from_mode(0o755)).unwrap();
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(2).says("publish again");
    assert_eq!(remote(&site, "rev-parse gh-pages"), theirs);
}

#[test]
fn a_site_with_errors_is_not_published() {
    let site = pushed();
    site.write("content/cases/a.md", "[msg absent:1]").run(&["publish", "--yes"]).exits(1);
    lacks(&remote(&site, "branch"), "gh-pages");
}

#[test]
fn a_site_in_a_subfolder_goes_to_the_top_of_any_branch_of_any_remote() {
    let site = pushed();
    git(&site, "remote rename origin pages");
    site.write("kb/site.toml", "title = \"Inner\"");
    site.run(&["publish", "--root", "kb", "--remote", "pages", "--branch", "www/kb", "--yes"]).exits(0);
    has(&remote(&site, "show www/kb:index.html"), "Inner");
}

#[test]
fn a_missing_repository_remote_or_branch_name_is_explained() {
    Site::new().run(&["publish", "--yes"]).exits(2).says("not in a git repository");
    let site = pushed();
    site.run(&["publish", "--yes", "--remote", "absent"]).exits(2).says("--remote");
    site.run(&["publish", "--yes", "--branch", "a:b"]).exits(2).says("not the name of a branch");
}
