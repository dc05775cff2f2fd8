//! Sites of awkward shapes: output grows with the input, and a small change changes little of it.

use crate::crawl::assert_no_dead_links;
use crate::html::{element, links, message, text, texts};
use crate::site::{Site, has};

fn write_case(site: &Site, number: u32, front: &str, body: &str) {
    let text = format!("---\ntitle: Case {number}\ntranscript: chat\n{front}\n---\n{body}\n");
    site.write(&format!("content/cases/c{number:03}.md"), text);
}

/// Builds a shape at two sizes, and gives the larger site. Four times the input would give up to
/// sixteen times the output, if that grew with its square.
#[track_caller]
fn assert_linear(write: impl Fn(&Site, u32)) -> Site {
    let built = |size| {
        let site = Site::new();
        write(&site, size);
        site.build();
        let pages = site.output().into_iter().filter(|(path, _)| path.ends_with(".html"));
        (pages.map(|(_, bytes)| bytes.len()).sum::<usize>(), site)
    };
    let ((small, _), (large, site)) = (built(60), built(240));
    assert!(large < small * 9 / 2, "{small} bytes grew to {large}");
    site
}

#[test]
fn many_cases_may_cite_one_wide_range() {
    let site = assert_linear(|site, size| {
        site.chat("chat", size.into());
        for number in 0..size {
            write_case(site, number, "", &format!("It went on [msg 1-{size}]."));
        }
        write_case(site, 999, "", "Here [msg 50].");
    });
    let cited_in = text(element(&message(&site, "chat", 50), "p", "cited-in"));
    assert!(cited_in.ends_with("Case 999 and 221 more"), "{cited_in}");
    has(&text(&site.page("transcripts/chat/")), "Case 239 msg 1–240");
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn many_cases_may_cite_one_message() {
    let site = assert_linear(|site, size| {
        site.chat("chat", 3);
        for number in 0..size {
            write_case(site, number, "", "It failed [msg 2].");
        }
    });
    let message = message(&site, "chat", 2);
    has(&text(&message), "Case 19 and 220 more");
    let rest = links("transcripts/chat/0/", &message).pop().unwrap();
    assert_eq!(rest, "transcripts/chat/#casebook-cited-by");
    assert_eq!(
        texts(element(&site.page("transcripts/chat/"), "section", "casebook-cited-by"), "li").len(),
        240
    );
}

#[test]
fn counts_in_common_are_exact_where_too_many_cite_a_message_to_compare_them_all() {
    let site = Site::new();
    site.chat("chat", 3);
    write_case(&site, 0, "", &"Again [msg 2].\n\n".repeat(600));
    write_case(&site, 1, "", "[msg 2] and [msg 3]");
    write_case(&site, 2, "", "[msg 2] and [msg 3]");
    site.build();
    let page = site.page("cases/c001/");
    assert_eq!(
        texts(element(&page, "nav", "same messages"), "li"),
        ["Case 2 2 in common", "Case 0 1 in common"]
    );
}

#[test]
fn an_incident_may_have_many_cases() {
    let site = assert_linear(|site, size| {
        site.chat("chat", size.into());
        for number in 1..=size {
            write_case(site, number, "incident: outage", &format!("It failed [msg {number}]."));
        }
    });
    let page = site.page("cases/c003/");
    let siblings = element(&page, "nav", "in this incident");
    assert!(text(siblings).ends_with("Case 21and 219 more"), "{siblings}");
    assert_eq!(links("cases/c003/", siblings).pop().unwrap(), "incidents/outage/");
    assert_eq!(texts(&site.page("incidents/outage/"), "h3").len(), 240);
}

#[test]
fn a_case_may_have_many_tags() {
    let site = assert_linear(|site, size| {
        let tags: Vec<_> = (0..size).map(|number| format!("t{number}")).collect();
        write_case(site.chat("chat", 1), 1, &format!("tags: [{}]", tags.join(", ")), "Text.");
    });
    let list = site.page("tags/t239/");
    let tags = element(&list, "span", "class=\"tags\"");
    assert_eq!(texts(tags, "a")[19..], ["t19", "and 220 more"]);
    assert_eq!(links("tags/t239/", tags).pop().unwrap(), "cases/c001/");
    assert_eq!(texts(element(&site.page("cases/c001/"), "span", "class=\"tags\""), "a").len(), 240);
}

#[test]
fn fifty_are_shown_whole_and_a_rebuild_keeps_the_count_of_more_true() {
    let site = Site::new();
    site.chat("chat", 3);
    for number in 0..50 {
        write_case(&site, number, "incident: outage", "It failed [msg 2].");
    }
    site.build();
    assert!(text(element(&message(&site, "chat", 2), "p", "cited-in")).ends_with("Case 49"));
    for number in 50..53 {
        write_case(&site, number, "incident: outage", "It failed [msg 2].");
        site.build();
        has(&text(&message(&site, "chat", 2)), &format!("and {} more", number - 19));
    }
    has(&site.page("cases/c000/"), "and 32 more");
}

/// The files of a long transcript that change when a case first cites its message 150.
fn changed_by_a_citation(site: &Site) -> Vec<String> {
    // The first case of a site changes the navigation.
    site.chat("chat", 700).write("content/cases/first.md", "Text.").build();
    let before = site.output();
    write_case(site, 1, "", "It failed [msg 150].");
    site.build();
    let changed = site.output().into_iter().filter(|(path, bytes)| before.get(path) != Some(bytes));
    changed.filter_map(|(path, _)| Some(path.strip_prefix("transcripts/chat/")?.to_owned())).collect()
}

#[test]
fn a_citation_leaves_a_long_transcripts_other_pages_alone() {
    let site = Site::new();
    assert_eq!(changed_by_a_citation(&site), ["100/index.html", "cited.js", "index.html"]);
    has(&text(&site.page("transcripts/chat/")), "Cited 1");
    has(&site.read("public/transcripts/chat/cited.js"), "\"count\":1");
}
