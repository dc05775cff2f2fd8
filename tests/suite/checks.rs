//! Warnings about doubtful claims, and the formats that `check` prints.

use serde_json::{Value, json};

use crate::site::{Site, has};

fn site(front: &str, body: &str) -> Site {
    let site = Site::new();
    let messages = [
        json!({"role": "user", "text": "It hangs.", "time": "2026-03-09T10:00:00Z"}),
        json!({"role": "user", "kind": "compaction"}),
        json!({"role": "assistant", "kind": "summary", "text": "So far, a hang."}),
        json!({"role": "user", "kind": "synthetic", "text": "Continue."}),
    ];
    site.transcript("t", messages)
        .write("content/cases/a.md", format!("---\ntranscript: t\n{front}\n---\n{body}\n"));
    site
}

#[test]
fn a_subject_that_nobody_typed_says_what_it_is() {
    for (subject, what) in [(2, "compacted the context"), (4, "text that the tool inserted")] {
        let run = site(&format!("subject: {subject}"), "").build().says(what);
        assert_eq!(run.codes(), ["subject-not-typed"]);
    }
}

#[test]
fn a_subject_that_a_person_or_the_model_wrote_is_fine() {
    for subject in ["subject: 1", "subject: 3"] {
        site(subject, "").run(&["check", "--strict"]).exits(0);
    }
}

#[test]
fn citing_a_compaction_warns_once_at_the_first_citation() {
    let run = site("", "See [msg 1].\nThen [msg 2], and [msg 2] again.").build().says("a.md:6:6");
    assert_eq!(run.codes(), ["cites-compaction"]);
}

#[test]
fn a_range_may_pass_over_a_compaction() {
    site("", "See [msg 1-3] and [msg 2-4].").run(&["check", "--strict"]).exits(0);
}

#[test]
fn a_hypothesis_is_settled_no_earlier_than_it_is_raised() {
    for (raised, settled, is_backwards) in [
        ("3", "1", true),
        ("1", "3", false),
        ("1", "1", false),
        ("later:1", "1", true),
        ("1", "later:1", false),
    ] {
        let site =
            site(&format!("hypotheses: [{{ claim: A, raised: '{raised}', settled: '{settled}' }}]"), "");
        assert_eq!(
            site.chat("later", 1).build().codes() == ["settled-before-raised"],
            is_backwards,
            "{raised}"
        );
    }
}

#[test]
fn each_warning_is_given_by_check_and_build_until_it_is_allowed() {
    for (code, front, body) in [
        ("quote-not-found", "", "It says \"nothing of the kind\" [msg 1]."),
        ("subject-not-typed", "subject: 2", ""),
        ("cites-compaction", "", "See [msg 2]."),
        ("settled-before-raised", "hypotheses: [{ claim: A, raised: 3, settled: 1 }]", ""),
        ("unknown-kind", "timeline: [{ msg: 1, kind: fxi }]", ""),
        ("unknown-verdict", "hypotheses: [{ claim: A, verdict: maybe }]", ""),
        ("dead-superseded-by", "superseded_by: gone", ""),
        ("citation-as-definition", "", "[msg 1]: failed"),
    ] {
        for command in ["check", "build"] {
            assert_eq!(site(front, body).run(&[command]).exits(0).codes(), [code]);
            site(&format!("{front}\nallow: [{code}]"), body).run(&[command, "--strict"]).exits(0);
        }
    }
}

#[test]
fn json_lists_each_problem_with_its_place() {
    let site = site("", "See [msg 2] and [msg 9].");
    site.write("content/transcripts/empty.jsonl", "");
    let run = site.run(&["check", "--format", "json"]).exits(1);
    let problems: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    let row =
        |problem: &Value| json!(["code", "severity", "file", "line", "column"].map(|key| &problem[key]));
    assert_eq!(
        problems.iter().map(row).collect::<Vec<_>>(),
        [
            json!(["cites-compaction", "warning", "content/cases/a.md", 5, 5]),
            json!(["unknown-message", "error", "content/cases/a.md", 5, 17]),
            json!(["empty-transcript", "error", "content/transcripts/empty.jsonl", null, null]),
        ]
    );
    has(problems[0]["message"].as_str().unwrap(), "msg 2 is");
    has(problems[0]["hint"].as_str().unwrap(), "allow");
    assert!(run.codes().is_empty());
}

#[test]
fn a_sound_site_gives_an_empty_array_and_no_annotations() {
    let site = site("", "");
    assert_eq!(site.run(&["check", "--format", "json"]).exits(0).stdout, "[]\n");
    assert_eq!(site.run(&["check", "--format", "github"]).exits(0).stdout, "");
}

#[test]
fn an_annotation_is_one_escaped_line_with_a_path_from_the_repository() {
    let site = site("", "");
    std::fs::create_dir(site.outside(".git")).unwrap();
    site.write("content/cases/b,c.md", "It says \"100% of it works\" [msg t:1].");
    let run = site.run(&["check", "--format", "github"]).exits(0);
    assert_eq!(run.stdout.lines().count(), 1);
    has(
        &run.stdout,
        "::warning file=site/content/cases/b%2Cc.md,line=1,col=10,title=quote-not-found::“100%25 of",
    );
    has(&run.stdout, "%0Ahelp: ");
}
