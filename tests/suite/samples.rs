//! Real cases and logs, which cannot be in the repository. `CASEBOOK_SAMPLES` names their folder.

use std::collections::BTreeSet;

use crate::crawl::assert_no_dead_links;
use crate::html::{links, message, prose, text, texts};
use crate::logs::{messages, outline};
use crate::outcomes::agreed_failures;
use crate::site::{Site, files_in, has};

/// Each case's name, how many sections it has, and what it cites.
const CASES: [(&str, usize, &str); 3] = [
    ("iommu-hang", 8, "6191 6196 6200 6204 6205 6206 6207 6208"),
    ("mla-garbage", 10, "160-180 178 180 181 182"),
    ("bf16-corruption", 6, "13352 13353 13354"),
];

fn location(path: &str) -> String {
    let folder = std::path::absolute(std::env::var_os("CASEBOOK_SAMPLES").unwrap()).unwrap();
    folder.join(path).to_str().unwrap().to_owned()
}

fn sample(path: &str) -> String {
    std::fs::read_to_string(location(path)).unwrap()
}

/// Builds the three cases, unedited, in a folder named `long`. Gives the codes of the warnings.
fn build_cases(site: &Site) -> Vec<String> {
    for (name, ..) in CASES {
        site.write(&format!("content/cases/long/{name}.txt"), sample(&format!("cases/{name}.txt")));
    }
    let run = site.build();
    let archive = site.archive();
    for (name, sections, expected) in CASES {
        let source = sample(&format!("cases/{name}.txt"));
        let address = format!("cases/long/{name}/");
        let case = archive["cases"].as_array().unwrap().iter().find(|case| case["url"] == *address).unwrap();
        assert_eq!(case["title"], source.trim_start().lines().next().unwrap());

        let headings = texts(&prose(site, &address), "h2");
        assert_eq!(headings.len(), sections, "{headings:?}");
        assert!(headings.iter().all(|heading| source.lines().any(|line| line == heading)), "{headings:?}");

        let describe = |cited: &serde_json::Value| match cited["last"].as_u64() {
            Some(last) => format!("{}-{last}", cited["number"]),
            None => cited["number"].to_string(),
        };
        let cited: BTreeSet<_> = case["citations"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(Vec::from_iter(cited).join(" "), expected);
    }
    assert_no_dead_links(&site.path("public"));
    let warnings = run.stderr.lines().filter_map(|line| line.strip_prefix("warning[")?.split_once(']'));
    warnings.map(|(code, _)| code.to_owned()).collect()
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn the_cases_build_with_no_transcript() {
    assert_eq!(build_cases(&Site::new()), ["no-transcript"; 3]);
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn the_cases_link_into_a_transcript_of_14000_messages() {
    let site = Site::new();
    // The cases quote three messages, and this transcript is not the one that has those words.
    assert_eq!(build_cases(site.chat("long", 14_000)), ["quote-not-found"; 3]);
    for (name, number, url) in [
        ("iommu-hang", 6191, "6100/#m6191"),
        ("mla-garbage", 160, "100/?to=180#m160"),
        ("bf16-corruption", 13353, "13300/#m13353"),
    ] {
        let address = format!("cases/long/{name}/");
        assert!(links(&address, &prose(&site, &address)).contains(&format!("transcripts/long/{url}")));
        has(&message(&site, "long", number), &address);
    }
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn a_real_compaction_reads_as_one() {
    let site = Site::new();
    site.write("content/transcripts/goal.json", sample("transcripts/opencode/goal-compaction-1.4.3.json"));
    site.write("content/cases/goal/a.md", "[msg 45] then [msg 46]").build();
    let html = prose(&site, "cases/goal/a/");
    assert_eq!(text(&html), "msg 45 compaction then msg 46 summary");
    assert_eq!(links("cases/goal/a/", &html), ["transcripts/goal/0/#m45", "transcripts/goal/0/#m46"]);
    has(&text(&message(&site, "goal", 45)), "nobody typed it");
    has(&text(&message(&site, "goal", 46)), "the summary that the model wrote");
    assert_no_dead_links(&site.path("public"));
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn every_log_has_its_count_raw_and_imported() {
    let counts = sample("transcripts/COUNTS.tsv");
    let rows: Vec<_> = counts.lines().skip(1).filter_map(|line| line.split_once('\t')).collect();
    assert!(!rows.is_empty());
    for (path, count) in rows {
        let site = Site::new();
        // One sample is a subagent with no parent, which goes out only if it is named.
        site.settings("[transcripts.named.raw]\npublish = \"all\"");
        site.write("content/transcripts/raw.json", sample(&format!("transcripts/{path}"))).build();
        assert_eq!(site.archive()["transcripts"][0]["messages"].to_string(), count, "{path}");
        assert_no_dead_links(&site.path("public"));

        let import =
            || site.run(&["import", &location(&format!("transcripts/{path}")), "--name", "log"]).exits(0);
        import();
        assert_eq!(outline(&site, "log"), outline(&site, "raw"), "{path}");
        let stored = files_in(&site.path("content"));
        import();
        assert!(files_in(&site.path("content")) == stored, "{path} changed on a second import");
    }
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn a_draft_of_any_stretch_of_a_log_passes_the_checks() {
    const STRETCH: usize = 30;
    for (path, count) in
        sample("transcripts/COUNTS.tsv").lines().skip(1).filter_map(|row| row.split_once('\t'))
    {
        let site = Site::new();
        site.settings("[checks]\nclaims = \"warn\"\n[transcripts.named.log]\npublish = \"all\"");
        site.write("content/transcripts/log.json", sample(&format!("transcripts/{path}")));
        for first in (1..=count.parse::<usize>().unwrap()).step_by(STRETCH) {
            let range = format!("log:{first}-{}", first + STRETCH - 1);
            site.run(&["new", &format!("From {first}"), "--from", &range]).exits(0);
        }
        // A transcript keeps a password that a test made up, and a case that quotes it does not.
        let run = site.run(&["check"]).exits(0);
        assert!(run.codes().iter().all(|code| *code == "redacted-text"), "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn every_view_of_a_log_has_the_same_failures() {
    let mut failures = 0;
    for (path, _) in sample("transcripts/COUNTS.tsv").lines().skip(1).filter_map(|row| row.split_once('\t')) {
        let site = Site::new();
        site.settings("[transcripts.named.log]\npublish = \"all\"");
        site.write("content/transcripts/log.json", sample(&format!("transcripts/{path}")));
        failures += agreed_failures(&site).len();
    }
    assert!(failures > 0);
}

/// Imports a session from a copy of a recorded database, beside which SQLite may leave files.
fn import_recorded(site: &Site, database: &str, session: &str) {
    site.write("../copy.db", std::fs::read(location(&format!("transcripts/recorded/{database}"))).unwrap());
    site.run(&["import", "../copy.db", "--session", session, "--name", "log"]).exits(0);
}

fn session_of(export: &str) -> String {
    let export: serde_json::Value = serde_json::from_str(&sample(export)).unwrap();
    export["info"]["id"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn each_recorded_database_gives_what_its_exports_do() {
    for folder in ["opencode-1", "opencode-2"] {
        for name in ["parent", "child", "second"] {
            let export = format!("transcripts/recorded/{folder}/export-{name}.json");
            let (from_database, from_export) = (Site::new(), Site::new());
            import_recorded(&from_database, &format!("{folder}/opencode.db"), &session_of(&export));
            from_export.run(&["import", &location(&export), "--name", "log"]).exits(0);
            assert_eq!(messages(&from_database, "log"), messages(&from_export, "log"), "{export}");
        }
    }
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn a_real_upgrade_moves_no_number() {
    // The upgrade itself adds a record to each, and a turn was added to the second afterwards.
    for (name, added) in [("parent", 1), ("second", 3)] {
        let session = session_of(&format!("transcripts/recorded/opencode-1/export-{name}.json"));
        let site = Site::new();
        import_recorded(&site, "opencode-1/opencode.db", &session);
        let before = messages(&site, "log");
        import_recorded(&site, "opencode-2/upgraded-from-1.db", &session);
        let after = messages(&site, "log");
        assert!(after.starts_with(&before));
        assert_eq!(after.len(), before.len() + added);
    }
}

#[test]
#[ignore = "needs CASEBOOK_SAMPLES"]
fn each_source_has_its_count_its_words_and_its_author() {
    for row in sample("sources/COUNTS.tsv").lines().skip(1) {
        let [file, conversation, count, number, phrase, author] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let (site, path) = (Site::new(), location(&format!("sources/{file}")));
        let mut arguments = vec!["import", &path, "--name", "log"];
        if !conversation.is_empty() {
            arguments.extend(["--session", conversation]);
        }
        site.run(&arguments).exits(0);
        let messages = messages(&site, "log");
        assert_eq!(messages.len().to_string(), count, "{row}");
        let position = number.parse::<usize>().unwrap() - 1;
        has(&outline(&site, "log")[position].to_lowercase(), &phrase.to_lowercase());
        assert_eq!(messages[position]["author"].as_str().unwrap_or_default(), author, "{row}");
    }
}
