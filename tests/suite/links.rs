//! Links and pictures in a case.

use crate::crawl::assert_no_dead_links;
use crate::html::{attributes, links, prose, resolve, text};
use crate::site::Site;

const PAGE: &str = "cases/gpu/a/";

fn linking(markdown: &str) -> Site {
    let site = Site::new();
    site.write("content/cases/gpu/a.md", format!("# A\n\n{markdown}"));
    site.write("content/cases/Other One.md", "---\nslug: b\ntags: [gpu]\n---\n# B\n\n## Root cause");
    site.write("content/incidents/hang.md", "Text.").chat("chat", 3);
    site
}

/// Where a case's links lead, none of which may warn or be dead.
#[track_caller]
fn followed(site: &Site) -> Vec<String> {
    site.run(&["build", "--strict"]).exits(0);
    assert_no_dead_links(&site.path("public"));
    links(PAGE, &prose(site, PAGE))
}

#[test]
fn a_link_to_a_file_leads_to_its_page() {
    let site = linking(
        "[1](../Other%20One.md) [2](<../Other One.md#root-cause>) [3](../../incidents/hang.md) \
         [4](../../transcripts/chat.jsonl)",
    );
    assert_eq!(followed(&site), ["cases/b/", "cases/b/#root-cause", "incidents/hang/", "transcripts/chat/"]);
}

#[test]
fn a_link_to_a_pages_address_works_too() {
    let site = linking("[1](/cases/b/) [2](../../b/) [3](/incidents/) [4](/)");
    assert_eq!(followed(&site), ["cases/b/", "cases/b/", "incidents/", ""]);
}

#[test]
fn a_link_to_a_generated_page_is_not_dead() {
    let site = linking("[1](/tags/gpu/) [2](/transcripts/chat/0/#m2) [3](/archive.json)");
    assert_eq!(followed(&site), ["tags/gpu/", "transcripts/chat/0/#m2", "archive.json"]);
}

#[test]
fn a_link_to_a_static_file_keeps_its_fragment() {
    let site = linking("[1](/manual.pdf#page=3)");
    site.write("static/manual.pdf", "%PDF");
    assert_eq!(followed(&site), ["manual.pdf#page=3"]);
}

#[test]
fn a_picture_that_replaces_one_of_the_themes_is_not_dead() {
    let site = linking("![logo](/icon.svg)");
    site.write("static/icon.svg", "<svg/>");
    assert_eq!(followed(&site), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn files_that_differ_only_in_letter_case_are_told_apart() {
    let site = linking("[1](X.md) [2](x.md)");
    site.write("content/cases/gpu/X.md", "---\nslug: upper\n---\n").write("content/cases/gpu/x.md", "");
    assert_eq!(followed(&site), ["cases/upper/", "cases/gpu/x/"]);
}

#[test]
fn addresses_of_other_sites_stay_as_written() {
    let site = linking("[1](https://example.org/a?b=1&c#d), <ops@example.org> and (https://example.org/x).");
    site.settings("[redact]\nemails = false");
    assert_eq!(
        followed(&site),
        ["https://example.org/a?b=1&c#d", "mailto:ops@example.org", "https://example.org/x"]
    );
}

#[test]
fn a_dead_link_warns_and_keeps_its_words() {
    for target in ["gone.md", "../../../../out.md", "javascript:run()", "draft.md", "notes.log"] {
        let site = linking(&format!("[words]({target})"));
        site.write("content/cases/gpu/draft.md", "---\ndraft: true\n---\n");
        site.write("content/cases/gpu/notes.log", "private");
        assert_eq!(site.build().codes(), ["dead-link"], "{target}");
        let html = prose(&site, PAGE);
        assert_eq!((text(&html), attributes(&html, "href").len()), ("words".into(), 0), "{target}");
    }
}

#[test]
fn a_dead_anchor_warns_and_leads_to_the_page() {
    let site = linking("[1](/cases/b/#root-caus)");
    assert_eq!(site.build().says("did you mean `root-cause`").codes(), ["dead-link"]);
    assert_eq!(links(PAGE, &prose(&site, PAGE)), ["cases/b/"]);
}

#[test]
fn only_the_pictures_in_use_are_published() {
    let site = linking("![A plot](<my plot.png>)");
    site.write("content/cases/gpu/my plot.png", "used").write("content/cases/gpu/spare.png", "spare");
    followed(&site);
    let html = prose(&site, PAGE);
    assert_eq!(attributes(&html, "alt"), ["A plot"]);
    let output = site.output();
    assert_eq!(output[&resolve(PAGE, &attributes(&html, "src")[0])], b"used");
    assert!(!output.keys().any(|path| path.contains("spare")));
}

#[test]
fn a_missing_picture_warns() {
    let site = linking("![A plot](gone.png)");
    assert_eq!(site.build().codes(), ["missing-picture"]);
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn the_feed_can_be_linked_only_when_there_is_one() {
    let site = Site::new();
    site.write("content/cases/a.md", "[a](/llms.txt) [b](/feed.xml)");
    assert_eq!(site.build().says("feed.xml").codes(), ["dead-link"]);
    assert!(site.run(&["build", "--base-url", "https://example.org/"]).exits(0).codes().is_empty());
}
