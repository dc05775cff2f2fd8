//! The page across incidents.

use crate::crawl::assert_no_dead_links;
use crate::html::{element, links, text, texts};
use crate::site::{Site, has, lacks};

/// The rows of one chart's table, below its headings.
fn table(page: &str, id: &str) -> Vec<String> {
    let section = element(page, "section", &format!("id=\"{id}\"")).replace("<td>", "<td> | ");
    texts(&section.replace("<a ", " <a "), "tr")
        .into_iter()
        .skip(1)
        .map(|row| row.trim().to_owned())
        .collect()
}

fn built() -> (Site, String) {
    let site = Site::new();
    site.chat("chat", 60);
    let timeline = "[{ msg: 10, kind: symptom }, { msg: 20, kind: root-cause }, { msg: 50, kind: fix }]";
    let hypotheses = "hypotheses:\n- { claim: Small, raised: 11, settled: 13, verdict: ruled-out }\n\
        - { claim: Large, raised: 21, settled: 41, verdict: ruled-out }\n- { claim: Right, raised: 1, settled: 59, verdict: confirmed }";
    let files = [
        ("incidents/a", format!("title: A\nseverity: SEV-1\ntranscript: chat\ntimeline: {timeline}\n{hypotheses}"), ""),
        ("cases/a1", "incident: a\ntags: [db]".into(), "`FATAL: relation orders_v2 has no replica identity`"),
        ("cases/a2", "incident: a\ntags: [DB, disk]".into(), "`FATAL: relation orders_v2 has no replica identity`"),
        (
            "cases/wrong",
            "incident: a\nsuperseded_by: a1\nhypotheses: [{ claim: Gone, raised: 1, settled: 58, verdict: ruled-out }]".into(),
            "`KeyError: only ever seen within one incident`",
        ),
        ("incidents/b", "title: B".into(), ""),
        (
            "cases/postmortem",
            "title: P\ndate: 2026-01-05\nseverity: sev1\ntags: [db]".into(),
            "`FATAL: relation orders_v2 has no replica identity`\n\n## Timeline\n\n- 10:00 Detected: x\n- 12:00 Resolved",
        ),
        ("cases/note", "date: 2026-02-01\ntags: [db]".into(), "A note, and no incident."),
        ("cases/draft", "draft: true\nincident: secret\nseverity: low".into(), ""),
    ];
    for (name, front, body) in files {
        site.write(&format!("content/{name}.md"), format!("---\n{front}\n---\n{body}\n"));
    }
    site.run(&["build", "--strict"]).exits(0);
    let page = site.page("trends/");
    (site, page)
}

#[test]
fn incidents_are_counted_by_month_tag_and_severity() {
    let (site, page) = built();
    assert_eq!(table(&page, "by-month"), ["Mar 2026 A | 1", "Jan 2026 P | 1", "No date B | 1"]);
    assert_eq!(table(&page, "by-tag"), ["db A P | 2", "disk A | 1"]);
    assert_eq!(table(&page, "by-severity"), ["SEV-1 A P | 2", "Not given B | 1"]);
    assert_eq!(page.matches("<svg").count(), page.matches("<table").count());
    assert!(links("incidents/", &site.page("incidents/")).contains(&"trends/".into()));
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn times_errors_and_dead_ends_are_ranked() {
    let (_, page) = built();
    assert_eq!(texts(&page, "dd"), ["10 min of 1 incident", "1 h 20 min of 2 incidents"]);
    assert_eq!(
        table(&page, "by-time"),
        ["Under 15 min A | 1 | 0", "15 min to 1 h A | 0 | 1", "1 to 4 h P | 0 | 1"]
    );
    assert_eq!(table(&page, "longest"), ["P | – | 2 h", "A | 10 min | 40 min"]);
    assert_eq!(table(&page, "errors"), ["FATAL: relation orders_v2 has no replica identity A P | 2"]);
    assert_eq!(table(&page, "dead-ends"), ["Large A | 20 | 20 min", "Small A | 2 | 2 min"]);
}

#[test]
fn an_empty_chart_says_what_it_lacks() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\naliases: [/trends/]\n---\nText.");
    site.run(&["build", "--strict"]).exits(0);
    let page = site.page("trends/");
    lacks(&page, "<svg");
    has(&text(&page), "No incident has a date.");
}
