//! Problems in a site: their codes, their places and the report.

use crate::site::Site;

#[test]
fn one_run_reports_every_problem_in_order() {
    let site = Site::new();
    site.chat("chat", 3);
    site.write(
        "content/cases/a.md",
        "---\ntranscript: chat\ntitel: A\n---\nCafé [msg 9], and [more](gone.md).\n",
    );
    site.write("content/cases/b.txt", "B\n\nSee <msg id=caht:1>.\n");
    let run = site.run(&["build"]).exits(1);
    assert_eq!(run.stderr, include_str!("fixtures/report.txt").replace('\r', ""), "{}", run.stderr);
}

#[test]
fn a_build_with_errors_leaves_the_previous_output() {
    for (path, broken) in [("content/cases/b.md", "[msg gone:1]"), ("templates/case.html", "{{ nope.x }}")] {
        let site = Site::new();
        site.write("content/cases/a.md", "Before.").build();
        let before = site.output();
        site.write("content/cases/a.md", "After.").write(path, broken).run(&["build"]).exits(1);
        assert!(site.output() == before, "{path}");
    }
}

#[test]
fn a_static_file_in_the_way_of_a_folder_is_an_error_in_the_site() {
    let site = Site::new();
    site.write("content/cases/a.md", "Text.").write("static/cases", "in the way");
    site.run(&["build"]).exits(1).says("static/cases");
}

#[test]
fn each_fault_in_front_matter_has_its_code_and_place() {
    for (line, code, status, place) in [
        ("title: a: b", "invalid-front-matter", 1, "2:9"),
        ("draft: maybe", "invalid-value", 1, "2:8"),
        ("date: 2026-02-30", "invalid-date", 1, "2:7"),
        ("date: 03/04/2026", "ambiguous-date", 1, "2:7"),
        ("slug: page/2", "invalid-slug", 1, "2:7"),
        ("transcript: gone", "unknown-transcript", 1, "2:13"),
        ("tgas: [a]", "unknown-key", 0, "2:1"),
        ("timeline: yesterday", "ignored-value", 0, "2:1"),
        ("title: Bug #12", "truncated-value", 0, "2:12"),
        ("allow: [unknown-message]", "unknown-code", 0, "2:9"),
        ("timeline: [{ at: 2026-03-09, kind: fxi }]", "unknown-kind", 0, "2:36"),
        ("hypotheses: [{ claim: A, verdict: no }]", "unknown-verdict", 0, "2:35"),
        ("superseded_by: gone", "dead-superseded-by", 0, "2:16"),
    ] {
        let site = Site::new();
        site.write("content/cases/a.md", format!("---\n{line}\n---\n"));
        let run = site.run(&["check"]).exits(status).says(&format!("a.md:{place}\n")).says("help:");
        assert_eq!(run.codes(), [code]);
    }
}

#[test]
fn each_faulty_file_has_its_code() {
    for (path, content, code, status) in [
        ("site.toml", &b"description = \"no title\""[..], "invalid-config", 1),
        ("site.toml", b"title = \"T\"\ntimezone = \"Mars\"", "invalid-config", 1),
        ("site.toml", b"title = \"T\"\n[citations]\nporse = true", "unknown-config-key", 1),
        ("site.toml", b"title = \"T\"\n[transcripts.named.gone]", "unused-config", 0),
        ("content/cases/a.md", b"GIF89a\0\0\0\0", "not-text", 1),
        ("content/cases/a.md", b"caf\xe9", "not-utf8", 0),
        ("content/cases/a.md", b"---\ntitle: Open\n", "invalid-front-matter", 1),
        ("content/cases/a.md", b"[msg 12-]", "malformed-citation", 0),
        ("content/cases/a.md", b"[msg 1-900000]", "limit-exceeded", 1),
        ("content/transcripts/a.json", b" \n", "empty-transcript", 1),
        ("content/transcripts/a.json", b"{\"a\":1}", "unknown-format", 1),
        ("content/transcripts/a.db", b"SQLite format 3\0", "database-in-content", 1),
        ("content/transcripts/a.jsonl", b"{\"casebook\":1}\nnope\n{}\n", "damaged-transcript", 1),
    ] {
        let site = Site::new();
        site.write(path, content);
        assert_eq!(site.run(&["check"]).exits(status).says(path).says("help:").codes(), [code]);
    }
}

#[test]
fn a_binary_file_is_not_also_said_to_be_windows_1252() {
    let site = Site::new();
    site.write("content/cases/a.md", b"\x89PNG\0\0\0\0");
    assert_eq!(site.run(&["check"]).exits(1).codes(), ["not-text"]);
}

#[test]
#[cfg(unix)]
fn a_symbolic_link_may_not_dangle_or_leave_the_site() {
    for (target, code) in [("there.md", "outside-site"), ("gone.md", "unreadable-file")] {
        let site = Site::new();
        site.write("content/cases/a.md", "Text.").write("../there.md", "Text.");
        std::os::unix::fs::symlink(site.outside(target), site.path("content/cases/b.md")).unwrap();
        assert_eq!(site.run(&["check"]).exits(1).codes(), [code]);
    }
}

#[test]
fn the_column_counts_characters_however_long_the_line() {
    let site = Site::new();
    site.write("content/cases/a.md", format!("{} [msg gone:1]", "障".repeat(999)));
    site.run(&["check"]).exits(1).says("a.md:1:1001\n");
}

#[test]
fn allow_accepts_a_warning_in_its_own_file_only() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\nallow: [dead-link]\n---\n[x](gone.md)");
    site.run(&["check", "--strict"]).exits(0);
    site.write("content/cases/b.md", "[x](gone.md)");
    assert_eq!(site.run(&["check"]).says("b.md").codes(), ["dead-link"]);
}

#[test]
fn check_warns_of_a_successor_that_a_build_would_leave_out() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\nsuperseded_by: b\n---\n");
    site.write("content/cases/b.md", "---\ndraft: true\n---\n");
    assert_eq!(site.build().codes(), ["dead-superseded-by"]);
    assert_eq!(site.run(&["check"]).codes(), ["dead-superseded-by"]);
}

#[test]
fn what_editors_leave_behind_is_ignored() {
    let site = Site::new();
    for name in ["cases/.#a.md", "cases/a.md~", "transcripts/.DS_Store", "transcripts/a.json.swp"] {
        site.write(&format!("content/{name}"), "[msg gone:1]");
    }
    site.run(&["check", "--strict"]).exits(0).says("0 cases");
}
