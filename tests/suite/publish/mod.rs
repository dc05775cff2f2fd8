//! `casebook publish`, against a bare repository beside the site.

mod sources;

use std::fs;

use serde_json::json;

use crate::site::{Run, Site, files_in, has, lacks};

const CITED_WITH_EMAILS: &str = "[transcripts]\npublish = \"cited\"\ncontext = 0\n[redact]\nemails = false";

#[track_caller]
fn git(site: &Site, line: &str) -> String {
    let mut git = site.program("git");
    git.args(line.split(' '));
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
    has(&site.run(&["publish"]).exits(2).says("--yes").stdout, "To publish: 1 case");
    has(&site.run(&["publish", "--dry-run"]).exits(0).says("Would change").stdout, "To publish: 1 case");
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
    fs::rename(site.path("content/cases/a.md"), site.path("content/cases/b.md")).unwrap();
    has(&site.run(&["publish"]).exits(0).stdout, "To withdraw:\n  pages: `cases/a/`\n");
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
    // Moves the branch just before the remote hears of the push.
    let script = format!(
        "#!/bin/sh\ngit --git-dir \"$1\" update-ref refs/heads/gh-pages {theirs}\nexec git receive-pack \"$1\"\n"
    );
    site.write("../receive", script);
    git(&site, "config remote.origin.receivepack ../receive");
    fs::set_permissions(site.outside("receive"), fs::Permissions::from_mode(0o755)).unwrap();
    site.write("content/cases/a.md", "Two");
    for arguments in [&["publish"][..], &["publish", "--fresh", "--yes"]] {
        remote(&site, "update-ref refs/heads/gh-pages gh-pages~");
        lacks(&site.run(arguments).exits(2).says("publish again").stderr, "Published");
        assert_eq!(remote(&site, "rev-parse gh-pages"), theirs);
    }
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

#[test]
fn an_empty_or_missing_content_folder_takes_the_site_down_only_with_a_yes() {
    let site = published();
    fs::remove_file(site.path("content/cases/a.md")).unwrap();
    site.write("content/.gitkeep", "").run(&["publish"]).exits(2).says("missing or empty").says("--yes");
    fs::remove_dir_all(site.path("content")).unwrap();
    site.run(&["publish"]).exits(2).says("missing or empty");
    site.run(&["publish", "--dry-run"]).exits(0).says("missing or empty");
    has(&remote(&site, "ls-tree -r --name-only gh-pages"), "cases/a/");
    site.run(&["publish", "--yes"]).exits(0);
    lacks(&remote(&site, "ls-tree -r --name-only gh-pages"), "cases/a/");
}

#[test]
fn it_warns_of_a_missing_base_url() {
    let site = published();
    site.run(&["publish"]).exits(0).says("no `base_url`");
    lacks(
        &site.settings("base_url = \"https://example.org/\"").run(&["publish"]).exits(0).stderr,
        "base_url",
    );
}

#[test]
fn the_branch_is_read_where_it_is_pushed() {
    let site = pushed();
    git(&site, "init -q --bare ../mirror.git");
    git(&site, "remote set-url origin ../mirror.git");
    git(&site, "remote set-url --push origin ../remote.git");
    site.run(&["publish", "--yes"]).exits(0);
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(0);
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "2");
    assert_eq!(git(&site, "--git-dir ../mirror.git for-each-ref"), "");
}

#[test]
fn files_go_out_byte_for_byte_whatever_their_attributes() {
    let site = pushed();
    git(&site, "config filter.broken.clean false");
    git(&site, "config filter.broken.required true");
    site.write(".git/info/attributes", "* text ident filter=broken\n");
    site.write("static/é a.txt", "one\r\n$Id: two $").run(&["publish", "--yes"]).exits(0);
    let listed = remote(&site, "ls-tree -z gh-pages");
    let entry = listed.split('\0').find(|entry| entry.ends_with("\té a.txt")).unwrap();
    let id = entry.split([' ', '\t']).nth(2).unwrap();
    assert_eq!(remote(&site, &format!("cat-file blob {id}")), "one\r\n$Id: two $");
}

#[test]
fn its_own_cname_goes_when_the_site_has_none() {
    let site = pushed();
    site.write("static/CNAME", "example.org").run(&["publish", "--yes"]).exits(0);
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(0);
    has(&remote(&site, "ls-tree --name-only gh-pages"), "CNAME");
    fs::remove_file(site.path("static/CNAME")).unwrap();
    site.run(&["publish"]).exits(0);
    lacks(&remote(&site, "ls-tree --name-only gh-pages"), "CNAME");
}

#[test]
fn a_cname_that_someone_else_wrote_stays_even_if_the_site_once_had_one() {
    let changed_since = pushed();
    changed_since.write("static/CNAME", "example.org").run(&["publish", "--yes"]).exits(0);
    commit_elsewhere(&changed_since, "CNAME");
    let there_first = published();
    commit_elsewhere(&there_first, "CNAME");
    there_first.write("static/CNAME", "theirs").run(&["publish"]).exits(0);
    for site in [changed_since, there_first] {
        fs::remove_file(site.path("static/CNAME")).unwrap();
        site.run(&["publish"]).exits(0);
        assert_eq!(remote(&site, "show gh-pages:CNAME"), "theirs");
    }
}

#[test]
fn every_publish_says_what_is_new() {
    let site = pushed();
    let texts =
        ["ask ian@corp-mail.io", "plain <b id=\"m3\">", "or\nan@corp-mail.io", "ian@corp-mail.io again"];
    site.settings(CITED_WITH_EMAILS)
        .transcript("chat", texts.map(|text| json!({"role": "user", "text": text})))
        .write("content/cases/a.md", "[msg chat:1-2]");
    let first = site.run(&["publish", "--yes"]).exits(0).stdout;
    has(&first, "Newly going out: 1 case, 0 incidents, 1 transcript, 2 messages and 1 suspect.");

    // As many messages as before go out, but they are others.
    site.write("content/cases/a.md", "[msg chat:3-4]").write("content/cases/b.md", "Two");
    let second = site.run(&["publish", "--yes"]).exits(0).stdout;
    has(&second, "1 case, 0 incidents, 0 transcripts, 2 messages and 1 suspect.\n  cases: `b`\n");
    has(&second, "in chat:3");
    lacks(&second, "chat:4");
    lacks(&(first + &second), "an@corp-mail.io");
    has(
        &site.run(&["publish"]).exits(0).stdout,
        "0 cases, 0 incidents, 0 transcripts, 0 messages and 0 suspects",
    );
}

#[test]
fn a_new_transcript_or_suspect_needs_a_yes_and_more_of_a_known_transcript_does_not() {
    let site = published();
    site.settings(CITED_WITH_EMAILS).chat("chat", 3);
    for (text, reason) in
        [("[msg chat:1]", "a transcript that"), ("[msg chat:1] ian@corp-mail.io", "a suspect that")]
    {
        let before = remote(&site, "rev-parse gh-pages");
        site.write("content/cases/a.md", text);
        for run in
            [site.run(&["publish"]).exits(2).says("--yes"), site.run(&["publish", "--dry-run"]).exits(0)]
        {
            let run = run.says(reason);
            lacks(&(run.stdout + &run.stderr), "Published");
        }
        assert_eq!(remote(&site, "rev-parse gh-pages"), before);
        site.run(&["publish", "--yes"]).exits(0).says("Published");
    }
    site.write("content/cases/a.md", "[msg chat:1-3] ian@corp-mail.io");
    site.run(&["publish"]).exits(0).says("Published");
}

#[test]
fn messages_that_only_prose_mentions_need_a_yes_once() {
    let site = pushed();
    site.settings(CITED_WITH_EMAILS).chat("chat", 20);
    let case = |text: &str| site.write("content/cases/chat/a.md", format!("It stalls [msg 1-3]. {text}"));
    case("").run(&["publish", "--yes"]).exits(0);
    case("See message 2.").run(&["publish"]).exits(0).says("Published");

    let before = remote(&site, "rev-parse gh-pages");
    case("The queue dropped messages 1 to 15.").run(&["publish"]).exits(2).says("only a mention in prose");
    assert_eq!(remote(&site, "rev-parse gh-pages"), before);
    site.run(&["publish", "--yes"]).exits(0);
    case("It lost messages 1 to 15.").run(&["publish"]).exits(0).says("Published");
}

#[test]
fn a_suspect_that_highlighting_splits_is_known_once_it_is_out() {
    let site = pushed();
    site.write("content/cases/a.md", "```python\nconnect(db-12.prod.corp)\n```");
    has(&site.run(&["publish", "--yes"]).exits(0).stdout, "and 1 suspect.");
    site.write("content/cases/b.md", "Two").run(&["publish"]).exits(0).says("Published");
}

#[test]
fn it_says_which_messages_are_withdrawn_and_that_history_keeps_them() {
    let site = pushed();
    site.settings(CITED_WITH_EMAILS).chat("chat", 120).chat("other", 2);
    site.write("content/cases/a.md", "[msg chat:1-5] [msg chat:98-102] [msg other:2]");
    lacks(&site.run(&["publish", "--yes"]).exits(0).stderr, "withdrawn");
    let run = site.write("content/cases/a.md", "[msg chat:2-4]").run(&["publish"]).exits(0);
    has(
        &run.says("stays in the branch's history").stdout,
        "To withdraw:\n  pages: `transcripts/other/`\n  messages of `chat`: 1, 5, 98–102\n  messages of `other`: 2\n",
    );
}

#[test]
fn fresh_leaves_one_commit_with_the_same_files() {
    let site = published();
    commit_elsewhere(&site, "CNAME");
    site.write("content/cases/a.md", "Two").run(&["publish"]).exits(0);
    let files = remote(&site, "rev-parse gh-pages^{tree}");
    site.run(&["publish", "--fresh"]).exits(2).says("history would be dropped");
    site.run(&["publish", "--fresh", "--dry-run"]).exits(0);
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "3");

    site.run(&["publish", "--fresh", "--yes"]).exits(0).says("Published");
    assert_eq!(remote(&site, "rev-list --count gh-pages"), "1");
    assert_eq!(remote(&site, "rev-parse gh-pages^{tree}"), files);
    site.write("content/cases/a.md", "Three").run(&["publish"]).exits(0);
    assert_eq!(remote(&site, "show gh-pages:CNAME"), "theirs");
}

#[test]
fn fresh_starts_a_new_branch_but_drops_no_history_of_someone_elses() {
    let site = pushed();
    site.run(&["publish", "--fresh", "--yes"]).exits(0);
    let theirs = git(&site, "commit-tree -m Theirs HEAD:content");
    git(&site, &format!("push -q origin {theirs}:refs/heads/notes"));
    site.run(&["publish", "--fresh", "--yes", "--branch", "notes"]).exits(2).says("never published");
    assert_eq!(remote(&site, "rev-parse notes"), theirs);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    use super::*;

    fn script(site: &Site, path: &str, lines: &str) {
        site.write(path, format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(site.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn the_commit_is_signed_if_git_is_set_to_sign() {
        let site = published();
        lacks(&remote(&site, "cat-file commit gh-pages"), "gpgsig");
        git(&site, "config commit.gpgsign yes");
        git(&site, &format!("config gpg.program {}", site.path("../sign").display()));
        script(&site, "../sign", "exit 1");
        site.write("content/cases/a.md", "Two").run(&["publish"]).exits(2).says("nothing was published");
        script(&site, "../sign", "cat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho made-up");
        site.run(&["publish"]).exits(0);
        has(&remote(&site, "cat-file commit gh-pages"), "gpgsig made-up");
    }

    #[test]
    fn a_failing_hook_is_heard_on_both_streams() {
        for hook in [".git/hooks/pre-push", "../remote.git/hooks/pre-receive"] {
            let site = pushed();
            script(&site, hook, "echo the scan found a key\necho ask the owner >&2\nexit 1");
            let run =
                site.run(&["publish", "--yes"]).exits(2).says("the scan found a key").says("ask the owner");
            lacks(&run.stderr, "has moved");
        }
    }

    #[test]
    fn ctrl_c_leaves_no_temporary_files() {
        // These hooks run while the built site is on disk, and once it is gone.
        for hook in ["post-index-change", "pre-push"] {
            let site = pushed();
            let temporary = site.outside("tmp");
            fs::create_dir(&temporary).unwrap();
            // Like a terminal, the hook signals the process group, which holds only this publish.
            script(&site, &format!(".git/hooks/{hook}"), "kill -INT 0");
            let mut publish = site.command(&["publish", "--yes"]);
            let output = publish.env("TMPDIR", &temporary).process_group(0).output().unwrap();
            assert!(!output.status.success());
            assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0, "{hook}");
            lacks(&remote(&site, "branch"), "gh-pages");
        }
    }
}
