//! The output folder: casebook harms nothing that it did not write, and leaves nothing half done.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::site::{Site, files_in};

fn built() -> Site {
    let site = Site::new();
    site.write("content/cases/a.md", "One").build();
    site
}

fn built_afresh(site: &Site) -> BTreeMap<String, Vec<u8>> {
    site.run(&["build", "--out", "../fresh"]).exits(0);
    files_in(&site.outside("fresh"))
}

#[test]
fn the_site_its_sources_and_what_holds_it_are_refused() {
    let site = Site::new();
    site.write("content/cases/a.md", "One");
    let before = files_in(&site.outside(""));
    for folder in [".", "..", "content", "content/new", "static", "templates/a", ".git/a", "new/../content"] {
        site.run(&["build", "--no-cache", "--out", folder]).exits(2).says("refusing");
    }
    site.run(&["build", "--no-cache", "--out", "site.toml"]).exits(2);
    assert_eq!(files_in(&site.outside("")), before);
}

#[test]
fn a_folder_with_only_git_and_cname_counts_as_empty_and_keeps_them() {
    let site = Site::new();
    site.write("public/.git/HEAD", "head").write("public/CNAME", "example.org").build();
    site.write("content/cases/a.md", "One").build();
    assert_eq!([site.read("public/.git/HEAD"), site.read("public/CNAME")], ["head", "example.org"]);
}

#[test]
fn a_stale_page_goes_and_someone_elses_file_beside_it_stays() {
    let site = built();
    site.write("public/cases/a/notes.txt", "mine");
    fs::rename(site.path("content/cases/a.md"), site.path("content/cases/b.md")).unwrap();
    site.build();
    let mut expected = built_afresh(&site);
    expected.insert("cases/a/notes.txt".into(), "mine".into());
    assert!(site.output() == expected);
}

#[test]
fn someone_elses_file_is_not_overwritten() {
    let site = built();
    site.write("public/cases/b/index.html", "mine").write("content/cases/b.md", "Two");
    site.run(&["build"]).exits(2).says("in the way");
    assert_eq!(site.page("cases/b/"), "mine");
}

#[test]
fn an_unchanged_file_is_not_written_again_and_a_damaged_one_is() {
    let site = built();
    let (page, long_ago) =
        (site.path("public/cases/a/index.html"), SystemTime::UNIX_EPOCH + Duration::from_secs(86_400));
    fs::File::options().write(true).open(&page).unwrap().set_modified(long_ago).unwrap();
    let home = site.page("");
    site.write("public/index.html", "x".repeat(home.len())).build();
    assert_eq!(page.metadata().unwrap().modified().unwrap(), long_ago);
    assert_eq!(site.page(""), home);
}

#[test]
fn a_build_with_errors_changes_nothing() {
    let site = built();
    let before = site.output();
    site.write("content/cases/a.md", "[msg absent:1]").run(&["build"]).exits(1);
    assert!(site.output() == before);
}

#[test]
fn a_list_of_files_that_was_tampered_with_removes_nothing_outside() {
    let site = built();
    let listed = serde_json::json!(["../site.toml", site.path("content/cases/a.md"), ".git/HEAD", "CNAME"]);
    site.write("public/.git/HEAD", "head").write("public/CNAME", "example.org");
    site.write("public/.casebook-manifest", listed.to_string()).build();
    for path in ["site.toml", "content/cases/a.md", "public/.git/HEAD", "public/CNAME"] {
        assert!(site.path(path).exists(), "{path}");
    }
}

#[test]
fn a_killed_build_leaves_whole_files_and_the_next_puts_everything_right() {
    let site = Site::new();
    site.chat("old", 300).build();
    fs::remove_file(site.path("content/transcripts/old.jsonl")).unwrap();
    let (old, new) = (site.output(), built_afresh(site.chat("new", 1500)));

    let mut build = site.command(&["build"]).stderr(Stdio::null()).spawn().unwrap();
    while !site.path("public/.casebook-staging/3").exists() && build.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    build.kill().unwrap();
    build.wait().unwrap();
    for (path, bytes) in site.output().iter().filter(|(path, _)| !path.starts_with(".casebook-")) {
        assert!([&old, &new].iter().any(|whole| whole.get(path) == Some(bytes)), "{path}");
    }
    site.build();
    assert!(site.output() == new);
}

#[test]
fn builds_at_once_leave_the_whole_of_one() {
    let site = Site::new();
    let plain =
        built_afresh(site.chat("chat", 300).write("content/cases/a.md", "---\ndraft: true\n---\nOne"));
    site.run(&["build", "--drafts", "--out", "../drafts"]).exits(0);
    let start = |arguments: &[&str]| site.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
    for build in [&["build"][..], &["build", "--drafts"], &["build"], &["build", "--drafts"]].map(start) {
        crate::site::Run::from(build.wait_with_output().unwrap()).exits(0);
    }
    assert!([plain, files_in(&site.outside("drafts"))].contains(&site.output()));
}

#[test]
fn a_file_over_a_hosts_limit_gets_a_note() {
    let site = Site::new();
    site.write("static/core.bin", vec![0; 25 * 1024 * 1024 + 1]);
    assert_eq!(site.build().says("core.bin").codes(), ["host-limit"]);
    assert_eq!(site.run(&["check", "--strict"]).exits(0).codes(), ["host-limit"]);
}

#[test]
fn a_folder_that_the_first_release_wrote_is_taken_over() {
    let manifest = include_str!("fixtures/manifest-0.1.0.json");
    let site = Site::new();
    for path in serde_json::from_str::<Vec<String>>(manifest).unwrap() {
        site.write(&format!("public/{path}"), "old");
    }
    site.write("public/.casebook-manifest", manifest).write("content/cases/new.md", "One").build();
    assert!(site.output() == built_afresh(&site));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;
    use crate::site::Run;

    #[test]
    fn a_build_that_runs_out_of_space_changes_nothing() {
        let site = built();
        let before = site.output();
        site.write("content/cases/a.md", "Two").write("static/large.bin", vec![0; 1 << 20]);
        // With the signal ignored, a write past the limit fails as it does on a full disk.
        let mut limited = Command::new("/bin/sh");
        limited.args([
            "-c",
            "trap '' XFSZ; ulimit -f 256; exec \"$0\" build",
            env!("CARGO_BIN_EXE_casebook"),
        ]);
        limited.current_dir(site.path("")).env_clear().env("HOME", site.outside("home"));
        Run::from(limited.output().unwrap()).exits(2).says("cannot write");
        assert!(site.output() == before);
        site.build();
        assert!(site.output() == built_afresh(&site));
    }

    #[test]
    fn a_name_that_windows_cannot_store_keeps_its_address_and_gets_a_note() {
        let site = Site::new();
        let front = "tags: [NUL, nullable]\nincident: prn\naliases: [/old./]";
        site.chat("com1", 1)
            .write("static/a?.txt", "")
            .write("content/cases/aux.md", format!("---\n{front}\n---\nOne"));
        let mut run = site.run(&["build", "--strict"]).exits(0);
        assert_eq!(run.codes(), ["reserved-name"; 6]);
        for path in ["tags/nul/", "incidents/prn/", "old./", "transcripts/com1/", "a?.txt", "cases/aux/"] {
            run = run.says(&format!("`{path}`"));
            assert!(site.path("public").join(path).exists(), "{path}");
        }
    }

    #[test]
    fn an_output_folder_that_links_to_the_sources_is_refused() {
        let site = Site::new();
        fs::create_dir(site.path("content")).unwrap();
        symlink("content", site.path("public")).unwrap();
        site.run(&["build"]).exits(2).says("refusing");
    }

    #[test]
    fn a_link_in_the_output_carries_no_write_or_removal_outside() {
        let site = built();
        fs::rename(site.path("public/cases"), site.outside("moved")).unwrap();
        symlink(site.outside("moved"), site.path("public/cases")).unwrap();
        let before = files_in(&site.outside("moved"));
        fs::rename(site.path("content/cases/a.md"), site.path("content/cases/b.md")).unwrap();
        site.run(&["build"]).exits(2).says("symbolic link");
        assert!(files_in(&site.outside("moved")) == before);
    }

    #[test]
    fn a_link_publishes_no_hidden_file_and_no_raw_log() {
        for (link, target) in [
            ("static/a.txt", ".git/config"),
            ("static/logs", "content/transcripts"),
            ("static/b.txt", "site.toml"),
            ("static/old", "public"),
            ("content/a.txt", "content/transcripts/chat.jsonl"),
        ] {
            let site = Site::new();
            site.chat("chat", 2).write(".git/config", "private").write("static/robots.txt", "").build();
            symlink(site.path(target), site.path(link)).unwrap();
            assert_eq!(site.run(&["build"]).exits(1).codes(), ["outside-site"], "{link}");
        }
    }

    #[test]
    fn a_link_in_the_sources_reads_nothing_outside() {
        for link in ["content/cases/b.md", "content/transcripts/b.txt", "static/b.txt", "templates/b.html"] {
            let site = Site::new();
            site.write("../private.txt", "[user] private");
            fs::create_dir_all(site.path(link).parent().unwrap()).unwrap();
            symlink(site.outside("private.txt"), site.path(link)).unwrap();
            assert_eq!(site.run(&["build"]).exits(1).codes(), ["outside-site"], "{link}");
        }
    }
}

#[test]
fn a_slug_or_a_picture_cannot_leave_the_site() {
    let site = Site::new();
    let picture = serde_json::json!({"type": "file", "file": "../../../private.png"});
    site.settings("[transcripts]\nimages = true")
        .write("../private.png", [crate::logs::PNG, b"private"].concat())
        .write("content/cases/a.md", "---\nslug: ../../../b\nincident: ../../../c\ntags: [../../../d]\n---\n![a](../../../private.png)")
        .transcript("chat", [serde_json::json!({"role": "user", "parts": [picture]})]);
    let before = files_in(&site.outside(""));
    assert_eq!(site.run(&["build", "--no-cache"]).exits(0).codes(), ["missing-picture"]);
    let mut after = files_in(&site.outside(""));
    after.retain(|path, _| !path.starts_with("site/public/"));
    assert_eq!(after, before);
    assert!(site.output().values().all(|bytes| !bytes.ends_with(b"private")));
}
