//! Real cases and logs, which cannot be in the repository. `CASEBOOK_SAMPLES` names their folder.

use std::collections::BTreeSet;
use std::path::Path;

use crate::crawl::assert_no_dead_links;
use crate::html::{links, message, prose, text, texts};
use crate::site::{Site, has};

/// Each case's name, how many sections it has, and what it cites.
const CASES: [(&str, usize, &str); 3] = [
    ("iommu-hang", 8, "6191 6196 6200 6204 6205 6206 6207 6208"),
    ("mla-garbage", 10, "160-180 178 180 181 182"),
    ("bf16-corruption", 6, "13352 13353 13354"),
];

fn sample(path: &str) -> String {
    std::fs::read_to_string(Path::new(&std::env::var_os("CASEBOOK_SAMPLES").unwrap()).join(path)).unwrap()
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
    run.codes().into_iter().map(str::to_owned).collect()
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
    assert_eq!(build_cases(site.chat("long", 14_000)), [""; 0]);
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
fn every_opencode_1_export_has_its_count() {
    let counts = sample("transcripts/COUNTS.tsv");
    let rows = counts.lines().filter_map(|line| line.split_once('\t'));
    let rows: Vec<_> =
        rows.filter(|(path, _)| path.starts_with("opencode/") || path.contains("opencode-1/")).collect();
    assert!(!rows.is_empty());
    for (path, count) in rows {
        let site = Site::new();
        site.write("content/transcripts/log.json", sample(&format!("transcripts/{path}"))).build();
        assert_eq!(site.archive()["transcripts"][0]["messages"].to_string(), count, "{path}");
        assert_no_dead_links(&site.path("public"));
    }
}
