//! The cache changes nothing but the time, and holds nothing that should not be kept.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::logs::{PNG, PNG_BASE64, claude, lines};
use crate::site::{Run, Site, files_in, has, lacks};

const CACHE: &str = "home/.cache/casebook";

fn site() -> Site {
    let site = Site::new();
    site.chat("chat", 120).chat("other", 3);
    site.write(
        "content/cases/a.md",
        "It says \"text 7\" [msg chat:7], not \"the text 9 again\" [msg chat:110].",
    );
    site
}

fn cached_files(site: &Site) -> Vec<PathBuf> {
    files_in(&site.outside(CACHE)).into_keys().map(|path| site.outside(CACHE).join(path)).collect()
}

fn cache_holds(site: &Site, part: impl AsRef<[u8]>) -> bool {
    files_in(&site.outside(CACHE)).values().any(|bytes| memchr::memmem::find(bytes, part.as_ref()).is_some())
}

/// Each command gives with the cache, after `spoil` has had its way with it, what it gives without.
#[track_caller]
fn assert_as_without_cache(site: &Site, spoil: impl Fn()) {
    let clean = site.outside("clean");
    let _ = fs::remove_dir_all(&clean);
    site.run(&["build", "--no-cache", "--out", clean.to_str().unwrap()]).exits(0);
    spoil();
    site.build();
    assert!(site.output() == files_in(&clean));

    let commands: [&[&str]; 4] = [
        &["check", "--format", "json"],
        &["show", "chat", "--json"],
        &["search", "text"],
        &["audit", "--json"],
    ];
    for command in commands {
        let expected = site.run(&[command, &["--no-cache"]].concat());
        spoil();
        let run = site.run(command).exits(expected.status);
        assert_eq!((run.stdout, run.stderr), (expected.stdout, expected.stderr));
    }
}

#[test]
fn no_cache_neither_writes_nor_reads_one() {
    let site = site();
    site.run(&["build", "--no-cache"]).exits(0);
    assert!(!site.outside(CACHE).exists());
    site.build();
    assert!(cache_holds(&site, "text 120"));
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let site = site();
    let mut random = fastrand::Rng::with_seed(1);
    for kind in 0..4 {
        site.build();
        let seed = random.u64(..);
        assert_as_without_cache(&site, || {
            let mut random = fastrand::Rng::with_seed(seed);
            let _ = fs::remove_dir_all(site.path("public"));
            for path in cached_files(&site) {
                let mut bytes = fs::read(&path).unwrap();
                let position = random.usize(..bytes.len().max(1));
                match kind {
                    0 => bytes.truncate(position),
                    1 => bytes.iter_mut().skip(position).take(1).for_each(|byte| *byte ^= 1),
                    // The text comes first, so this leaves a sound summary in front of it.
                    2 => bytes.iter_mut().take(40).for_each(|byte| *byte = b'x'),
                    _ => bytes.fill(0xff),
                }
                fs::write(path, bytes).unwrap();
            }
        });
    }
}

#[test]
fn a_cache_that_cannot_be_made_or_has_no_room_changes_nothing() {
    let site = site();
    site.write("../home/.cache", "a file where the folder should be");
    assert_as_without_cache(&site, || {});

    fs::remove_file(site.outside("home/.cache")).unwrap();
    let expected = site.output();
    fs::remove_dir_all(site.path("public")).unwrap();
    Run::from(site.command(&["build"]).env("CASEBOOK_CACHE_MB", "0").output().unwrap()).exits(0);
    assert!(site.output() == expected);
    assert!(!cache_holds(&site, "text 120"));
}

#[test]
fn a_cache_is_never_kept_among_published_files() {
    let site = site();
    for folder in ["static/cache", "../site/static/cache"] {
        Run::from(site.command(&["build"]).env("CASEBOOK_CACHE_DIR", folder).output().unwrap()).exits(0);
        assert!(!site.path("static/cache").exists(), "{folder}");
    }
}

#[test]
#[cfg(unix)]
fn an_edit_that_keeps_a_files_length_and_time_is_seen() {
    let site = site();
    site.build();
    for (path, old, new) in [
        ("content/transcripts/chat.jsonl", "text 7\"", "next 7\""),
        ("content/cases/a.md", "It says", "It said"),
        ("public/cases/a/index.html", "It said", "It lied"),
    ] {
        let modified = site.path(path).metadata().unwrap().modified().unwrap();
        site.write(path, site.read(path).replace(old, new));
        fs::File::options().write(true).open(site.path(path)).unwrap().set_modified(modified).unwrap();
        assert_as_without_cache(&site, || {});
    }
}

#[test]
fn a_case_that_is_known_by_its_stamp_keeps_its_problems_and_shows_its_edits() {
    let site = site();
    site.write("content/cases/b.md", b"Caf\xe9 [msg chat:1]");
    // Only the stamp of a file that is two seconds old is trusted.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    site.build();
    assert_as_without_cache(&site, || {});
    has(&site.run(&["check"]).stderr, "not-utf8");
    site.write("content/cases/a.md", site.read("content/cases/a.md").replace("It says", "It said")).build();
    has(&site.page("cases/a/"), "It said");
}

#[test]
fn settings_and_flags_are_followed() {
    let site = site();
    for settings in [
        "",
        "redact.patterns = ['text 7']",
        "[transcripts]\npublish = \"cited\"",
        "timezone = \"Asia/Tokyo\"",
    ] {
        site.settings(settings);
        assert_as_without_cache(&site, || {});
    }
    for flags in [&["--offline"][..], &["--base-url", "https://example.org/"], &["--drafts"]] {
        assert_as_without_cache(&site, || drop(site.run(&[&["build"], flags].concat()).exits(0)));
    }
}

#[test]
fn a_side_file_that_appears_or_changes_is_seen() {
    let site = Site::new();
    let stub = "<persisted-output>\nFull output saved to: /x/tool-results/big.txt\n\nPreview:\nstart\n</persisted-output>";
    let log = [claude::user("Go."), claude::calls("r1", "c", "Bash"), claude::result("c", stub)];
    site.write("content/transcripts/log.jsonl", lines(&log));
    has(&site.run(&["show", "log"]).stdout, "only a preview");
    for output in ["first output", "other output"] {
        site.write("content/transcripts/log/tool-results/big.txt", output);
        has(&site.run(&["show", "log"]).stdout, output);
    }
}

#[test]
fn it_holds_no_secret_even_one_that_only_a_later_relative_names() {
    let site = Site::new();
    let [named, bare, own] = ["Zq7", "Xk4", "Yw2"].map(|start| format!("{start}Lm2Xv9Rt"));
    let prompt = format!("API_TOKEN={named} and try {bare} on codename-heron");
    site.write("content/transcripts/main.jsonl", lines(&[claude::user(prompt)]));
    site.write("content/cases/a.md", format!("Set `DB_PASSWORD={own}` [msg main:1]. <!-- between us -->"));
    site.build();
    assert!(cache_holds(&site, &bare) && cache_holds(&site, "codename-heron"));
    assert!(!cache_holds(&site, &named) && !cache_holds(&site, &own) && !cache_holds(&site, "between us"));

    let child = "content/transcripts/main/subagents/agent-a.jsonl";
    site.write(child, lines(&[claude::of_agent("a", claude::user(format!("DB_PASSWORD={bare}")))]));
    site.build();
    assert!(!cache_holds(&site, &bare));
    lacks(&site.run(&["show", "main"]).stdout, &bare);

    site.settings("redact.patterns = ['codename-\\w+']").build();
    assert!(!cache_holds(&site, "codename-heron"));

    fs::remove_file(site.path(child)).unwrap();
    has(&site.run(&["show", "main"]).stdout, &bare);
    fs::remove_file(site.path("content/transcripts/main.jsonl")).unwrap();
    site.run(&["check"]).exits(1);
    assert!(!cache_holds(&site, &bare));
}

#[test]
fn it_holds_a_picture_only_if_the_site_publishes_pictures() {
    let site = Site::new();
    let picture = json!({"type": "image", "source": {"type": "base64", "data": PNG_BASE64}});
    site.write("content/transcripts/log.json", json!([{"role": "user", "content": [picture]}]).to_string());
    site.build();
    assert!(!cache_holds(&site, PNG));
    site.settings("[transcripts]\nimages = true").build();
    assert!(site.output().values().any(|bytes| bytes == PNG));
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let site = site();
    site.build();
    let files = cached_files(&site);
    assert!(!files.is_empty());
    for path in files.iter().flat_map(|file| [file.as_path(), file.parent().unwrap()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn processes_that_fill_it_at_once_all_get_the_right_answer() {
    let site = site();
    let expected = site.run(&["show", "chat", "--no-cache"]).stdout;
    let start = |_| site.command(&["show", "chat"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in [(); 6].map(start) {
        assert_eq!(Run::from(child.wait_with_output().unwrap()).exits(0).stdout, expected);
    }
    assert_as_without_cache(&site, || {});
}

#[test]
fn an_unsaved_buffer_stands_in_for_its_file() {
    let site = site();
    site.write("content/cases/a.md", "[msg chat:7]");
    let check = |path: &str, text: &str| {
        site.write("../buffer", text);
        let buffer = fs::File::open(site.outside("buffer")).unwrap();
        Run::from(site.command(&["check", "--stdin", path]).stdin(buffer).output().unwrap())
    };
    assert_eq!(check("content/cases/a.md", "\n[msg chat:999]").says("a.md:2:1").codes(), ["unknown-message"]);
    check("content/cases/new.md", "[msg other:2]").exits(0).says("2 cases");
    check("../buffer", "").exits(2).says("no part of the site");
    site.run(&["check", "--strict"]).exits(0).says("1 case");
}
