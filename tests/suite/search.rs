//! `casebook search`, and the index's files. What matches, and in what order, is listed in
//! `tests/search-cases.json`, which the browser's tests assert too.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::html::attributes;
use crate::site::{Site, files_in, has, lacks};

fn shared() -> (Site, Vec<Value>) {
    let cases: Value = serde_json::from_str(include_str!("../search-cases.json")).unwrap();
    let site = Site::new();
    let line = |line: &Value| line.as_str().map_or(line.to_string(), str::to_owned) + "\n";
    for (path, lines) in cases["site"].as_object().unwrap() {
        site.write(path, lines.as_array().unwrap().iter().map(line).collect::<String>());
    }
    (site, cases["queries"].as_array().unwrap().clone())
}

#[track_caller]
fn find(site: &Site, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&site.run(&[&["search", "--json"], arguments].concat()).exits(0).stdout).unwrap()
}

#[track_caller]
pub fn urls(site: &Site, arguments: &[&str]) -> Vec<String> {
    find(site, arguments).iter().map(|found| found["url"].as_str().unwrap().to_owned()).collect()
}

fn index_files(site: &Site) -> BTreeMap<String, Vec<u8>> {
    site.build();
    let mut files = site.output();
    files.retain(|path, _| path.starts_with("search/") && path != "search/index.html");
    files
}

#[test]
fn the_shared_queries_give_the_listed_results() {
    let (site, queries) = shared();
    let fault = |case: &Value| {
        let found = find(&site, &["--", case["query"].as_str().unwrap()]);
        let urls: Value = found.iter().map(|found| found["url"].clone()).collect();
        let respelt = found.first().map_or(&Value::Null, |first| &first["respelt"][0]["searched"]);
        let is_partial = !found.is_empty() && found.iter().all(|found| found["partial"] == true);
        let should_be_partial = case["partial"] == true || !respelt.is_null();
        (urls != case["results"] || is_partial != should_be_partial || *respelt != case["respelt"])
            .then(|| format!("{case}\n  gave {urls}, partial: {is_partial}, respelt: {respelt}"))
    };
    let faults: Vec<_> = queries.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_listed_result_leads_to_a_place_on_a_page() {
    let (site, queries) = shared();
    site.build();
    for url in queries.iter().flat_map(|case| case["results"].as_array().unwrap()) {
        let url = url.as_str().unwrap();
        let (address, anchor) = url.split_once('#').unwrap_or((url, "casebook-main"));
        assert!(attributes(&site.page(address), "id").contains(&anchor.to_owned()), "{url}");
    }
}

#[test]
fn json_describes_each_result_and_needs_no_build() {
    let (site, _) = shared();
    let message = "transcripts/gpu/0/#m13";
    assert_eq!(
        json!(find(&site, &["quartz"])),
        json!([
            {"url": "cases/clock/", "title": "Lost seconds", "transcript": null, "number": null, "type": "case",
             "partial": false, "through": message, "snippet": "Evidence Look at msg gpu:13.",
             "file": "content/cases/clock.md"},
            {"url": message, "title": "GPU, message 13", "transcript": "gpu", "number": 13, "type": "message",
             "partial": false, "through": null, "snippet": "The quartz oscillator drifts",
             "file": "content/transcripts/gpu.jsonl"},
        ])
    );
    assert!(!site.path("public").exists());
}

fn site_to_filter() -> Site {
    let site = Site::new();
    let say = |text| json!({"role": "user", "text": text});
    site.transcript("one", [say("quartz"), say("quartz")]).transcript("two", [say("quartz")]);
    let front = "tags: [Slow Disk]\nhypotheses: [{claim: It is the quartz}]";
    site.write("content/cases/a.md", format!("---\ntitle: A\n{front}\n---\nSee [msg one:2]."));
    site.write("content/cases/b.md", "# B\n\nThe quartz.");
    site
}

#[test]
fn filters_keep_what_they_keep_on_the_page() {
    let site = site_to_filter();
    let kept = |filters: &[&str]| {
        let mut urls = urls(&site, &[&["quartz"], filters].concat());
        urls.sort();
        urls.join(" ")
    };
    assert_eq!(kept(&["--type", "case"]), "cases/a/ cases/b/");
    assert_eq!(kept(&["--type", "incident"]), "");
    assert_eq!(kept(&["--tag", "Slow Disk"]), "cases/a/ cases/a/#claim-1 transcripts/one/0/#m2");
    assert_eq!(kept(&["--transcript", "one"]), "cases/a/ transcripts/one/0/#m1 transcripts/one/0/#m2");
    assert_eq!(kept(&["--transcript", "two", "--tag", "slow_disk"]), "");
    assert_eq!(kept(&["--type", "message", "--tag", "slow_disk", "--limit", "1"]), "transcripts/one/0/#m2");
    assert_eq!(find(&site, &["quartz", "--type", "hypothesis"])[0]["file"], "content/cases/a.md");
}

#[test]
fn a_filter_that_names_nothing_is_explained() {
    let site = site_to_filter();
    site.run(&["search", "quartz", "--tag", "slow_disc"]).exits(2).says("did you mean `slow_disk`?");
    site.run(&["search", "quartz", "--transcript", "zzzzzz"]).exits(2).says("`one`, `two`");
    site.run(&["search", "quartz", "--type", "post"]).exits(2).says("hypothesis");
    site.settings("[transcripts]\npublish = \"cited\"");
    assert_eq!(site.run(&["search", "quartz", "--transcript", "two"]).exits(0).says("--all").stdout, "");
}

#[test]
fn a_message_is_printed_as_a_citation_and_partial_matches_are_called_so() {
    let run = shared().0.run(&["search", "quartz", "absent"]).exits(0).says("partial matches");
    has(&run.stdout, "[msg gpu:13] GPU, message 13 (closest)");
    has(&run.stdout, "Cites [msg gpu:13], which has some of the words.");
}

#[test]
fn a_corrected_word_is_announced() {
    let run = shared().0.run(&["search", "helthcheck"]).exits(0);
    has(&run.stderr, "Nothing has `helthcheck`, so these are for `healthcheck`.");
    has(&run.stdout, "cases/proxy/");
}

#[test]
fn many_messages_bury_no_case_and_many_loose_cases_bury_no_message() {
    let site = Site::new();
    let say = |text| json!({"role": "user", "text": text});
    site.transcript(
        "chat",
        (0..200).map(|_| say("It exits, and the cli feels sluggish when slow: see cmd/cli/exit.go")),
    );
    site.write("content/cases/slow.md", "# Slow to exit\n\nThe CLI waits for telemetry.");
    site.write("content/cases/cites.md", "# Evidence\n\nSee [msg chat:150].");
    for number in 0..20 {
        site.write(&format!("content/cases/other-{number}.md"), "Some cli or other.");
    }

    let found = urls(&site, &["cli feels sluggish when it exits"]);
    assert!(
        found[..2].contains(&"cases/slow/".into()) && found[..2].contains(&"cases/cites/".into()),
        "{found:?}"
    );
    assert_eq!(found.iter().position(|url| url.starts_with("transcripts/")), Some(10));
    assert_eq!(urls(&site, &["cli feels sluggish when it exits", "--type", "case"]).len(), 22);

    let found = urls(&site, &["cmd/cli/exit.go"]);
    assert_eq!([&found[0], &found[3]], ["cases/cites/", "transcripts/chat/0/#m1"]);
}

#[test]
fn part_of_an_identifier_is_found_among_more_messages_with_its_words_than_can_be_read() {
    let site = Site::new();
    let holder = format!("{}getActiveToolNames(user_removed_lines)", "Other things. ".repeat(100));
    let decoy = "Names of an active tool, and lines that were removed";
    let texts = (1..=1200).map(|number| if number == 1100 { holder.as_str() } else { decoy });
    site.transcript("chat", texts.map(|text| json!({"role": "user", "text": text})));
    site.write("content/cases/a.md", decoy);
    for part in ["ActiveToolNames", "ActiveTool", "ToolNames", "removed_lines"] {
        assert_eq!(urls(&site, &["--limit", "1", part]), ["transcripts/chat/1100/#m1100"], "{part}");
    }
}

#[test]
fn the_example_site_answers_loose_words() {
    let site = Site::new();
    for (query, expected) in
        [("import stuck", "import-hang"), ("dedlock", "pipe-deadlock"), ("timezone", "25-hour-sunday")]
    {
        let found = urls(&site, &["--root", env!("CARGO_MANIFEST_DIR"), "--limit", "3", query]);
        assert!(
            found.iter().any(|url| url.contains(expected) && !url.starts_with("transcripts/")),
            "{query}: {found:?}"
        );
    }
}

#[test]
fn tags_and_authors_stay_out_of_a_snippet_unless_they_match() {
    let (site, _) = shared();
    let snippets = ["wrong", "memory", "platform"].map(|word| find(&site, &[word])[0]["snippet"].clone());
    assert_eq!(snippets, ["Nothing is wrong at first.", "Tags: memory", "Authors: platform"]);
}

#[test]
fn a_match_in_the_title_leads_to_the_top() {
    let site = Site::new();
    site.write(
        "content/cases/a.md",
        "# Slow fsync\n\n## Cause\n\nOne slow fsync slows all fsyncs on the disk.",
    );
    assert_eq!(urls(&site, &["slow fsync"]), ["cases/a/"]);
    assert_eq!(urls(&site, &["slow disk"]), ["cases/a/#cause"]);
}

#[test]
fn a_snippet_is_one_short_line_around_the_match() {
    let site = Site::new();
    let text = format!("{0}a\n\n   needle\u{7} b {0}", "é hay ".repeat(200));
    site.transcript("chat", [json!({"role": "user", "text": text})]);
    let snippet = find(&site, &["needle"])[0]["snippet"].as_str().unwrap().to_owned();
    has(&snippet, "hay a needle b é");
    assert!(snippet.starts_with('…') && snippet.ends_with('…') && snippet.chars().count() < 250, "{snippet}");
}

#[test]
fn the_shared_texts_give_the_listed_snippets() {
    let cases: Value = serde_json::from_str(include_str!("../search-cases.json")).unwrap();
    let cases = cases["snippets"].as_array().unwrap();
    let site = Site::new();
    site.transcript("chat", cases.iter().map(|case| json!({"role": "user", "text": case["text"]})));
    for case in cases {
        let found = find(&site, &[case["query"].as_str().unwrap()]);
        assert_eq!(found[0]["snippet"], case["snippet"], "{}", case["claim"]);
    }
}

#[test]
fn all_adds_drafts_and_unpublished_messages() {
    let site = Site::new();
    site.settings("[transcripts]\npublish = \"cited\"")
        .transcript("chat", [json!({"role": "user", "text": "quartz"})])
        .write("content/cases/a.md", "---\ndraft: true\n---\nquartz");
    assert_eq!(site.run(&["search", "--json", "quartz"]).exits(0).says("--all").stdout.trim(), "[]");
    assert_eq!(urls(&site, &["--all", "quartz"]), ["cases/a/", "transcripts/chat/0/#m1"]);
}

/// A shard leaves out the start that a term shares with the one before, so a look through its bytes proves nothing.
#[test]
fn the_shards_have_only_the_terms_of_what_is_published() {
    let site = Site::new();
    let say = |text| json!({"role": "user", "text": text});
    site.settings("[transcripts]\npublish = \"cited\"\ncontext = 0")
        .transcript("chat", [say("quart quartz"), say("quartzite")])
        .write("content/cases/a.md", "# Quarry\n\nQuarrel [msg chat:1]")
        .write("content/cases/b.md", "---\ndraft: true\n---\nquarter");
    let mut terms = Vec::new();
    for (_, script) in index_files(&site).iter().filter(|(path, _)| path.contains("terms.")) {
        let data = &script[memchr::memchr(b',', script).unwrap() + 1..script.len() - ");\n".len()];
        let mut term = String::new();
        for shortened in serde_json::from_slice::<Vec<String>>(data).unwrap().iter().step_by(2) {
            term.replace_range(shortened[..1].parse::<usize>().unwrap().., &shortened[1..]);
            terms.push(term.clone());
        }
    }
    terms.retain(|term| term.starts_with('q'));
    terms.sort();
    assert_eq!(terms, ["quarrel", "quarry", "quart", "quartz"]);
}

#[test]
fn limit_keeps_the_best() {
    assert_eq!(urls(&shared().0, &["--limit", "1", "watchdog"]), ["cases/timer/"]);
}

#[test]
fn a_wrong_citation_does_not_stop_a_search_but_wrong_settings_do() {
    let site = Site::new();
    site.chat("chat", 2).write("content/cases/a.md", "[msg chat:9]");
    assert_eq!(urls(&site, &["text 2"]), ["transcripts/chat/0/#m2"]);
    site.settings("[transcripts]\npublsh = \"cited\"");
    assert_eq!(site.run(&["search", "text"]).exits(1).stdout, "");
}

#[test]
fn an_index_file_never_changes_under_one_name() {
    let site = Site::new();
    let before = index_files(site.chat("chat", 3));
    let after = index_files(site.chat("chat", 4));
    assert_ne!(before, after);
    assert!(after.iter().all(|(path, bytes)| before.get(path).is_none_or(|old| old == bytes)));
    let manifests: Vec<_> = after.keys().filter(|path| path.contains("manifest")).collect();
    let hash = &attributes(&site.page("search/"), "data-manifest")[0];
    assert_eq!(manifests, [&format!("search/manifest.{hash}.js")]);
    lacks(&site.page(""), hash);
}

#[test]
fn the_index_is_the_same_however_many_threads_share_the_work() {
    let site = Site::new();
    site.transcript("long", (0..2100).map(wordy_message));
    let built = |threads| {
        assert!(
            site.command(&["build", "--no-cache"])
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        site.output()
    };
    let few = built("1");
    assert!(few.keys().filter(|path| path.starts_with("search/terms")).count() > 1);
    assert!(few == built("8"));
}

/// Enough cases and messages for each part of the index to have several files.
fn large_site() -> Site {
    let site = Site::new();
    site.transcript("long", (0..1250).map(wordy_message));
    for number in 0..100 {
        let text = format!("{} [msg long:{}]", made_up_words(number + 5000), number * 12 + 1);
        site.write(&format!("content/cases/{number}.md"), text);
    }
    site
}

fn wordy_message(number: u32) -> Value {
    json!({"role": "user", "text": made_up_words(number)})
}

fn made_up_words(seed: u32) -> String {
    (1..40).map(|word| format!("w{} ", seed * word % 9973)).collect()
}

#[test]
fn a_small_change_leaves_most_of_the_index_as_it_was() {
    let site = large_site();
    let mut before = index_files(&site);
    let mut assert_little_changed = |site: &Site| {
        let after = index_files(site);
        let new = after.iter().filter(|(path, _)| !before.contains_key(*path));
        let new_bytes: usize = new.map(|(_, bytes)| bytes.len()).sum();
        let all_bytes: usize = after.values().map(Vec::len).sum();
        assert!(new_bytes > 0 && new_bytes < all_bytes / 6, "{new_bytes} of {all_bytes}");
        before = after;
    };
    assert_little_changed(site.write("content/cases/new.md", "# New\n\nSee [msg long:5]."));
    assert_little_changed(site.chat("a-first", 20));
    assert_little_changed(site.transcript("long", (0..1260).map(wordy_message)));

    site.run(&["build", "--no-cache", "--out", "../clean"]).exits(0);
    assert!(site.output() == files_in(&site.outside("clean")));
}

/// Changes one byte near the end of each segment's terms, so that the damage shows only late.
fn damage_segments(site: &Site) {
    let cache = site.outside("home/.cache/casebook");
    let mut segments = files_in(&cache);
    segments.retain(|path, _| path.contains("segment"));
    assert!(!segments.is_empty());
    for (path, mut bytes) in segments {
        let position = bytes.len() * 9 / 10;
        bytes[position] ^= 1;
        fs::write(cache.join(path), bytes).unwrap();
    }
}

#[test]
fn a_segment_that_turns_out_damaged_halfway_changes_no_file() {
    let site = large_site();
    let expected = index_files(&site);
    damage_segments(&site);
    fs::remove_dir_all(site.path("public")).unwrap();
    assert!(index_files(&site) == expected);
}

#[test]
fn a_cold_warm_stale_or_damaged_cache_gives_the_same_answer() {
    // Only files that have lain this long are trusted to be unchanged.
    let settle = || std::thread::sleep(Duration::from_millis(2100));
    let site = large_site();
    site.write("content/transcripts/broken.jsonl", "{\"casebook\":99}\n");
    let answer = |flags: &[&str]| {
        let run = site.run(&[&["search", "w9972", "w5001", "w99"], flags].concat()).exits(1);
        (run.stdout, run.stderr)
    };
    let expected = answer(&["--no-cache"]);
    has(&expected.0, "[msg long:");
    has(&expected.1, "broken.jsonl");

    settle();
    assert_eq!(answer(&[]), expected, "cold");
    assert_eq!(answer(&[]), expected, "warm");
    damage_segments(&site);
    assert_eq!(answer(&[]), expected, "damaged");
    assert_eq!(answer(&[]), expected, "partly discarded");

    site.write("content/cases/7.md", "w9972 w5001 w99 [msg long:3]");
    let expected = answer(&["--no-cache"]);
    has(&expected.0, "cases/7/");
    settle();
    assert_eq!(answer(&[]), expected, "stale");
}

#[test]
fn the_first_search_after_a_build_reads_no_case() {
    let site = Site::new();
    site.chat("chat", 2).write("content/cases/a.md", "The quartz [msg chat:1].");
    // Only files that have lain this long are trusted to be unchanged.
    std::thread::sleep(Duration::from_millis(2100));
    site.build();
    let cache = site.outside("home/.cache/casebook");
    let documents = || Vec::from_iter(files_in(&cache).into_keys().filter(|path| path.contains("document")));
    assert!(!documents().is_empty());
    documents().iter().for_each(|path| fs::remove_file(cache.join(path)).unwrap());
    assert_eq!(urls(&site, &["quartz"]), ["cases/a/"]);
    assert!(documents().is_empty());
}

#[test]
fn any_command_takes_the_words_of_a_changed_log_out_of_the_cache() {
    let site = Site::new();
    let say = |text: &str| site.transcript("chat", [json!({"role": "user", "text": text})]);
    let is_cached = |word: &str| {
        let files = files_in(&site.outside("home/.cache/casebook"));
        files.values().any(|bytes| memchr::memmem::find(bytes, word.as_bytes()).is_some())
    };
    // Only the index has a word in lower case.
    say("HERON").build();
    urls(&site, &["--all", "heron"]);
    assert!(is_cached("heron"));
    say("EGRET").run(&["show", "chat"]).exits(0);
    assert!(!is_cached("heron"));

    urls(&site, &["--all", "egret"]);
    assert!(is_cached("egret"));
    site.settings("redact.patterns = ['EGRET']").run(&["check"]).exits(0);
    assert!(!is_cached("egret"));
}
