//! After any series of edits, a process that has been running gives what a new one does.
//!
//! `CASEBOOK_SEEDS=100-200` tries other series.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::bytes::Regex;
use serde_json::json;

use super::{Running, Server, comes_true, save};
use crate::site::{Site, files_in};

const EDITS: usize = 20;
const LOGS: [&str; 2] = ["one", "two"];
/// Few enough that cases often share one. They lie on two pages.
const CITED: [u32; 6] = [95, 96, 99, 100, 103, 108];

type Files = BTreeMap<String, Vec<u8>>;

fn seeds() -> std::ops::RangeInclusive<u64> {
    let seeds = std::env::var("CASEBOOK_SEEDS").unwrap_or("1-2".into());
    let (first, last) = seeds.split_once('-').unwrap_or((&seeds, &seeds));
    first.parse().unwrap()..=last.parse().unwrap()
}

/// Edits a site at random. The names come from small sets, so that the edits affect each other.
struct Editor {
    site: Site,
    random: Rng,
    history: Vec<String>,
}

impl Editor {
    fn new(seed: u64) -> Self {
        let mut editor = Self { site: Site::new(), random: Rng::with_seed(seed), history: Vec::new() };
        LOGS.into_iter().for_each(|name| editor.transcript(name));
        (0..5).for_each(|number| editor.article(&format!("cases/c{number}")));
        (0..3).for_each(|number| editor.article(&format!("cases/one/s{number}")));
        editor.article("incidents/i0");
        editor.settings();
        if seed.is_multiple_of(2) {
            editor.toggle_long_series();
        }
        editor.history = vec![format!("seed {seed}")];
        editor
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Each of the lines, or not.
    fn some(&mut self, lines: &[String]) -> String {
        lines.iter().filter(|_| self.random.bool()).map(|line| format!("{line}\n")).collect()
    }

    fn save(&mut self, path: &str, text: String) {
        self.history.push(format!("write {path}: {}", text.chars().take(700).collect::<String>()));
        save(&self.site, path, text);
    }

    fn edit(&mut self) {
        let folder = self.pick(&["cases/c", "cases/c", "cases/one/s", "cases/two/s"]);
        let case = format!("{folder}{}", self.random.u8(..6));
        let other = self.pick(&["incidents/i0", "incidents/i1", "index"]);
        let (log, mark) = (self.pick(&LOGS), self.random.u8(..));
        let theme =
            self.pick(&["templates/tags.html", "templates/case.html", "static/style.css", "static/a.txt"]);
        let path = format!("content/{case}.md");
        let text = fs::read_to_string(self.site.path(&path)).unwrap_or_default();
        match self.random.u8(..19) {
            0..=2 => self.article(&case),
            3 => self.article(other),
            4 | 5 => self.transcript(log),
            6 => self.settings(),
            7 => self.save(theme, format!("theme {mark}")),
            8 => self.remove(theme),
            9 if self.random.bool() => self.remove(&path),
            9 => self.remove(&format!("content/{other}.md")),
            10 if text.contains("draft: true") => {
                self.save(&path, text.replace("draft: true", "draft: false"))
            }
            10 => self.save(&path, text.replace("draft: false", "draft: true")),
            11 => self.save(&path, text.replacen("title: ", "title: New ", 1)),
            12 => self.save("content/cases/plot.svg", format!("<svg width=\"{mark}\" height=\"9\"/>")),
            13 => {
                let header =
                    json!({"casebook": 1, "id": "helper", "parent": log, "title": format!("Helper {mark}")});
                self.save(
                    "content/transcripts/helper.jsonl",
                    format!("{header}\n{{\"role\":\"user\",\"text\":\"Help\"}}\n"),
                );
            }
            14 => {
                let moved = format!("content/cases/moved{}.md", mark % 2);
                self.history.push(format!("rename {path} to {moved}"));
                let _ = fs::rename(self.site.path(&path), self.site.path(&moved));
            }
            15 | 16 => {
                self.history.push("dispute the next packet".into());
                crate::verify::dispute_all(&self.site);
            }
            17 => self.toggle_long_series(),
            _ => {
                // What a failed build has read must not be taken for written.
                self.save("content/cases/broken.md", "[msg gone:1]".into());
                self.article(&case);
                self.site.run(&["check"]).exits(1);
                self.remove("content/cases/broken.md");
            }
        }
    }

    /// Adds or removes so many cases that the next few decide whether a series is long.
    fn toggle_long_series(&mut self) {
        let is_there = self.site.path("content/cases/one/more0.md").exists();
        for number in 0..19 {
            let (path, at) = (format!("content/cases/one/more{number}.md"), self.pick(&CITED));
            if is_there {
                self.remove(&path);
            } else {
                self.save(&path, format!("See [msg {at}]."));
            }
        }
    }

    /// Now and then, damages or removes one file of the cache.
    fn spoil_cache(&mut self) {
        let files = walkdir::WalkDir::new(self.site.outside("home/.cache")).sort_by_file_name();
        let files: Vec<_> = files.into_iter().flatten().filter(|entry| entry.file_type().is_file()).collect();
        let (choice, position) = (self.random.u8(..6), self.random.usize(..));
        let Some(file) = files.get(position % files.len().max(1)) else { return };
        let Ok(mut bytes) = fs::read(file.path()) else { return };
        if choice == 0 {
            let _ = fs::remove_file(file.path());
        } else if choice == 1 && !bytes.is_empty() {
            let position = position / files.len() % bytes.len();
            bytes[position] ^= 1;
            let _ = fs::write(file.path(), bytes);
        }
    }

    fn remove(&mut self, path: &str) {
        self.history.push(format!("remove {path}"));
        let _ = fs::remove_file(self.site.path(path));
    }

    fn article(&mut self, name: &str) {
        let [a, b, c, d, e] = [(); 5].map(|()| self.pick(&CITED));
        let [any_log, other_log] = [(); 2].map(|()| self.pick(&LOGS));
        // Most cases in a folder that is named like a log are in its series.
        let own_log = name.split('/').find(|folder| LOGS.contains(folder));
        let log = own_log.filter(|_| self.random.u8(..5) > 0).unwrap_or(any_log);
        let [mark, other, linked] = [(); 3].map(|()| self.random.u8(..6));
        let (tag, draft) = (self.pick(&["gpu", "GPU", "disk"]), self.random.u8(..5) == 0);
        let (kind, verdict) =
            (self.pick(&["symptom", "fix", "dead-end"]), self.pick(&["confirmed", "ruled-out"]));
        let front = self.some(&[
            format!("date: 2026-03-0{}", mark + 1),
            format!("tags: [{tag}]"),
            format!("subject: {a}"),
            format!("aliases: [/old/{mark}/]"),
            format!("superseded_by: c{other}"),
            format!("timeline: [{{ msg: {b}, kind: {kind}, note: Note {mark} }}]"),
            format!("hypotheses: [{{ claim: Claim {tag}, raised: {b}, settled: {c}, verdict: {verdict} }}]"),
        ]);
        let incident = if name.starts_with("cases/") {
            self.pick(&["", "incident: i0\n", "incident: i0\n", "incident: i1\n"])
        } else {
            ""
        };
        let body = self.some(&[
            format!("## Part {mark}\n"),
            format!("It says \"the red light is on\" [msg {d}].\n"),
            format!("Compare [msg {other_log}:{e}-{}] with message 112.\n", e + 2),
            format!("![msg {e}]\n"),
            format!("See [that](/cases/c{linked}/), [this](c{linked}.md#part-{other}) and [a page](/transcripts/{log}/100/).\n"),
            format!("## Timeline\n\n- 10:0{mark} Detected: it hangs\n- 11:00 Fix: a restart [msg {b}]\n"),
            format!("The subject is [msg {c}], in [a series](/series/{log}/).\n"),
            "![A plot](plot.svg)\n".into(),
            format!("- [ ] Mend `KeyError: '{tag}'`, as in [[c{other}]] @team{mark}\n"),
        ]);
        let head = format!("title: Title {mark}\ndraft: {draft}\ntranscript: {log}\n{incident}{front}");
        self.save(&format!("content/{name}.md"), format!("---\n{head}---\n{body}"));
    }

    fn transcript(&mut self, name: &str) {
        let mut start = 1_773_054_000 + self.random.i64(..).rem_euclid(5) * 86_400;
        let mut text = format!(
            "{}\n",
            json!({"casebook": 1, "id": name, "title": format!("Log {}", self.random.u8(..3))})
        );
        for number in 94..self.random.i64(111..116) {
            let (role, colour) = (self.pick(&["user", "assistant"]), self.pick(&["red", "green"]));
            // A long pause starts a chapter.
            start += self.pick(&[0, 0, 0, 0, 0, 7200]);
            let time = jiff::Timestamp::from_second(start + number * 60).unwrap();
            let said = format!("The {colour} light is on.");
            text += &format!("{}\n", json!({"number": number, "role": role, "time": time, "text": said}));
        }
        text += self.pick(&["", "", "{\"role\":\"us"]);
        self.save(&format!("content/transcripts/{name}.jsonl"), text);
    }

    fn settings(&mut self) {
        let own = self.some(
            &[
                "timezone = \"Asia/Tokyo\"",
                "base_url = \"https://example.org/kb/\"",
                "citations.prose = false",
                "redact.patterns = ['green']",
            ]
            .map(String::from),
        );
        let (publish, context) = (self.pick(&["all", "cited", "cited"]), self.random.u8(..3));
        let chapters = self.some(&[97, 101].map(|from| {
            format!("[[transcripts.named.two.chapters]]\nfrom = {from}\ntitle = \"From {from}\"")
        }));
        let transcripts = format!("[transcripts]\npublish = \"{publish}\"\ncontext = {context}\n{chapters}");
        self.save("site.toml", format!("title = \"Test\"\n{own}{transcripts}"));
    }

    fn clean_build(&self, flags: &[&str]) -> Files {
        let folder = self.site.outside("clean");
        let _ = fs::remove_dir_all(&folder);
        self.site
            .run(&[&["build", "--no-cache", "--out", folder.to_str().unwrap()], flags].concat())
            .exits(0);
        files_in(&folder)
    }

    #[track_caller]
    fn expect(&self, expected: &Files, read: impl Fn() -> Files) {
        if !comes_true(|| read() == *expected) {
            let found = read();
            let differing: BTreeSet<_> = expected
                .keys()
                .chain(found.keys())
                .filter(|path| expected.get(*path) != found.get(*path))
                .collect();
            let [expected, found] = [expected, &found].map(|files| {
                String::from_utf8_lossy(
                    differing.first().and_then(|path| files.get(*path)).map_or(&[], Vec::as_slice),
                )
            });
            let diff = similar::TextDiff::from_lines(&expected, &found).unified_diff().to_string();
            panic!(
                "{}\n\nThese differ: {differing:?}\nThe first, from clean to running:\n{diff}",
                self.history.join("\n")
            );
        }
    }
}

/// Like `files_in`, for a folder that is being written.
fn output(site: &Site) -> Files {
    let folder = site.path("public");
    let file = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(&folder).ok()?.to_string_lossy().replace('\\', "/");
        Some((name, fs::read(entry.path()).ok()?))
    };
    walkdir::WalkDir::new(&folder).into_iter().flatten().filter_map(file).collect()
}

#[test]
fn a_watched_build_and_a_cached_one_equal_a_clean_one() {
    for seed in seeds() {
        let mut editor = Editor::new(seed);
        let flags: &[&str] = if seed % 2 == 0 { &["--drafts"] } else { &[] };
        let _running = Running::start(&editor.site, &[&["build", "--watch"], flags].concat());
        for _ in 0..EDITS {
            editor.edit();
            let clean = editor.clean_build(flags);
            editor.expect(&clean, || output(&editor.site));

            // A second process shares the cache with the watching one, and starts from it alone.
            editor.spoil_cache();
            let cached = editor.site.outside("cached");
            editor.site.run(&[&["build", "--out", cached.to_str().unwrap()], flags].concat()).exits(0);
            editor.expect(&clean, || files_in(&cached));
        }
    }
}

/// The status and the body at each path, without the version that tells a page to reload.
fn answers(server: &Server, paths: &BTreeSet<String>) -> Files {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| Regex::new("data-version=\"[0-9-]+\"").unwrap());
    let answer = |path: &String| {
        let response = server.get(path);
        (path.clone(), [&response.status.to_be_bytes()[..], &VERSION.replace(&response.body, b"")].concat())
    };
    paths.iter().map(answer).collect()
}

#[test]
fn a_running_server_answers_as_a_new_one() {
    for seed in seeds() {
        let mut editor = Editor::new(seed + 1_000_000);
        let server = Server::start(&editor.site);
        let mut earlier = BTreeSet::new();
        // Asking for every page costs far more than an edit does.
        for _ in 0..EDITS / 4 {
            (0..2).for_each(|_| editor.edit());
            // The paths that have just gone are asked for too.
            let current: BTreeSet<_> = editor.clean_build(&["--drafts"]).into_keys().collect();
            let paths = &current | &earlier;
            editor.expect(&answers(&Server::start(&editor.site), &paths), || answers(&server, &paths));
            earlier = current;
        }
    }
}
