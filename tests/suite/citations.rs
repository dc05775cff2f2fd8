//! Each way of citing a message, where it leads, and the link back.

use serde_json::json;

use crate::crawl::assert_no_dead_links;
use crate::html::{attributes, element, links, message, prose, text, texts};
use crate::site::{Site, has, lacks};

const PAGE: &str = "cases/a/";

/// A case whose bare numbers are in `chat`, beside a second transcript.
fn citing(markdown: &str) -> Site {
    let site = Site::new();
    site.chat("chat", 200).chat("other", 20);
    site.write("content/cases/a.md", format!("---\ntitle: A\ntranscript: chat\n---\n{markdown}"));
    site
}

/// Builds each text as its own paragraph, and compares the links there, less `transcripts/`.
#[track_caller]
fn assert_cites(rows: &[(&str, &[&str])]) {
    let site = citing(&rows.iter().map(|(written, _)| format!("{written}\n\n")).collect::<String>());
    site.run(&["build", "--strict"]).exits(0);
    let html = prose(&site, PAGE);
    assert_eq!(html.matches("</p>").count(), rows.len(), "{html}");
    for (paragraph, (written, expected)) in html.split("</p>").zip(rows) {
        let found: Vec<_> =
            links(PAGE, paragraph).iter().map(|url| url.replace("transcripts/", "")).collect();
        assert_eq!(found, *expected, "{written}");
    }
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn every_explicit_form_links_to_its_message() {
    assert_cites(&[
        ("[msg 99]", &["chat/0/#m99"]),
        ("See [MSG 100].", &["chat/100/#m100"]),
        ("<msg id=7>", &["chat/0/#m7"]),
        ("See <Msg ID=\"8\"/>.", &["chat/0/#m8"]),
        ("Before\n<msg id=9>\nafter", &["chat/0/#m9"]),
        ("[msg 160-180]", &["chat/100/?to=180#m160"]),
        ("[msg 98–102]", &["chat/0/?to=102#m98"]),
        ("[msg 3, 7]", &["chat/0/#m3", "chat/0/#m7"]),
        ("[msg 3][msg 4]", &["chat/0/#m3", "chat/0/#m4"]),
        ("[msg other:12, 14]", &["other/0/#m12", "other/0/#m14"]),
        ("[msg msg_chat00150]", &["chat/100/#m150"]),
        ("[msg msg_other0002]", &["other/0/#m20"]),
        ("[the log](msg:5) and [more](msg:other:3-4)", &["chat/0/#m5", "other/0/?to=4#m3"]),
    ]);
}

#[test]
fn a_list_may_repeat_the_word_in_any_letter_case() {
    assert_cites(&[("[Msg 3, Msg 7]", &["chat/0/#m3", "chat/0/#m7"])]);
}

#[test]
fn a_citation_straight_after_an_address_is_not_part_of_it() {
    assert_cites(&[("https://example.org/x[msg 4]", &["https://example.org/x", "chat/0/#m4"])]);
}

#[test]
fn every_prose_form_links_to_its_message() {
    assert_cites(&[
        ("In message 178, it fails.", &["chat/100/#m178"]),
        ("Messages 160 through 180 try.", &["chat/100/?to=180#m160"]),
        ("See messages 3 and 7.", &["chat/0/#m3", "chat/0/#m7"]),
        ("The message (136) is empty.", &["chat/100/#m136"]),
        ("The message (index 62) is empty.", &["chat/0/#m62"]),
        ("At message index 119.", &["chat/100/#m119"]),
        ("The message at index 133.", &["chat/100/#m133"]),
    ]);
}

#[test]
fn a_prose_mention_keeps_its_words() {
    let site = citing("See the message (index 62) and [the log](msg:5).");
    site.build();
    let html = prose(&site, PAGE);
    assert_eq!(texts(&html, "a"), ["message (index 62)", "the log"]);
    assert_eq!(text(&html), "See the message (index 62) and the log.");
}

#[test]
fn ordinary_prose_and_absent_messages_are_left_alone() {
    assert_cites(&[
        ("The error message 104 again.", &[]),
        ("It sent 3 messages.", &[]),
        ("It sent the message 3 times.", &[]),
        ("In message 999.", &[]),
        ("The [msg queue] is full.", &[]),
    ]);
}

#[test]
fn code_links_and_backslashes_switch_citations_off() {
    assert_cites(&[
        ("`[msg 1]` and <code>message 2</code>", &[]),
        ("\\[msg 1] and \\<msg id=2>", &[]),
        ("[see message 3](https://example.org/)", &["https://example.org/"]),
    ]);
}

#[test]
fn prose_mentions_can_be_turned_off() {
    let site = citing("In message 3 and [msg 4].");
    site.settings("[citations]\nprose = false").build();
    assert_eq!(links(PAGE, &prose(&site, PAGE)), ["transcripts/chat/0/#m4"]);
}

#[test]
fn a_line_that_looks_like_a_link_definition_stays_and_warns() {
    let site = citing("[msg 3]: timeout");
    assert_eq!(site.build().codes(), ["citation-as-definition"]);
    assert_eq!(text(&prose(&site, PAGE)), "msg 3: timeout");
}

#[test]
fn an_embed_shows_the_messages() {
    let site = citing("![msg 2-3]\n\nInline ![msg 5] is a link.");
    site.build();
    let words = text(&prose(&site, PAGE));
    has(&words, "text 2");
    has(&words, "text 3");
    lacks(&words, "text 5");
}

#[test]
fn the_subject_is_shown_above_the_text() {
    let site = Site::new();
    site.chat("chat", 3)
        .write("content/cases/a.md", "---\nsubject: chat:2\nsummary: S\n---\nThe body.")
        .build();
    has(text(&site.page(PAGE)).split_once("The body.").unwrap().0, "text 2");
}

#[test]
fn a_message_links_back_to_each_paragraph_that_cites_it() {
    let site = citing("Nothing.\n\nFirst [msg 5].\n\nOther [msg 6].\n\nAgain, in message 5.");
    site.build();
    let back = links("transcripts/chat/0/", &message(&site, "chat", 5));
    let page = site.page(PAGE);
    let paragraph = |id: &str| text(element(&page, "p", &format!("id=\"{id}\"")));
    let paragraphs: Vec<_> =
        back.iter().filter_map(|url| url.strip_prefix("cases/a/#")).map(paragraph).collect();
    assert_eq!(paragraphs, ["First msg 5.", "Again, in message 5."]);
    lacks(&message(&site, "chat", 7), "cases/a/");
}

#[test]
fn a_range_links_back_from_both_its_pages() {
    let site = citing("[msg 98-101]");
    site.build();
    let cited: Vec<_> = (97..=102).filter(|number| message(&site, "chat", *number).contains(PAGE)).collect();
    assert_eq!(cited, [98, 99, 100, 101]);
}

#[test]
fn archive_json_lists_each_citation_once() {
    let site = citing("[msg 160-180], [msg other:2] and [msg other:2].");
    site.build();
    assert_eq!(
        site.archive()["cases"][0]["citations"],
        json!([
            {"transcript": "chat", "number": 160, "last": 180, "url": "transcripts/chat/100/?to=180#m160"},
            {"transcript": "other", "number": 2, "last": null, "url": "transcripts/other/0/#m2"},
        ])
    );
}

#[test]
fn a_bare_number_is_in_the_cases_transcript_else_its_incidents_else_its_folders() {
    for (front, expected) in
        [("transcript: own\nincident: i", "own"), ("incident: i", "shared"), ("", "folder")]
    {
        let site = Site::new();
        site.chat("own", 1).chat("shared", 1).chat("folder", 1);
        site.write("content/incidents/i.md", "---\ntranscript: shared\n---\n");
        site.write("content/cases/folder/deep/a.md", format!("---\n{front}\n---\n[msg 1]")).build();
        assert_eq!(site.archive()["cases"][0]["citations"][0]["transcript"], expected);
    }
}

#[test]
fn citing_what_does_not_exist_is_an_error() {
    for (written, code, hint) in [
        ("[msg 201]", "unknown-message", "from 1 to 200"),
        ("[msg 190-210]", "unknown-message", "from 1 to 200"),
        ("[x](msg:0)", "unknown-message", "from 1 to 200"),
        ("[msg msg_nope]", "unknown-message", "msg_nope"),
        ("[msg ohter:1]", "unknown-transcript", "did you mean `other`"),
        ("[msg msg_chat001]", "ambiguous-id", "chat:100"),
        ("[msg 9-3]", "invalid-range", "`3-9`"),
    ] {
        let run = citing(written).run(&["build"]).exits(1).says(hint).says("content/cases/a.md:5:1");
        assert_eq!(run.codes(), [code]);
    }
}

#[test]
fn without_a_transcript_citations_are_labels_with_one_warning() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\nincident: i\n---\nLate [msg 9], early [msg 4].");
    assert_eq!(site.build().codes(), ["no-transcript"]);
    let html = prose(&site, PAGE);
    assert_eq!(text(&html), "Late msg 9, early msg 4.");
    assert_eq!(attributes(&html, "href"), [""; 0]);
    let timeline = &site.archive()["incidents"][0]["timeline"];
    assert_eq!([&timeline[0]["number"], &timeline[1]["number"]], [4, 9]);
}

#[test]
fn without_a_transcript_it_takes_three_mentions_to_count() {
    for (count, codes) in [(2, &[][..]), (3, &["no-transcript"])] {
        let site = Site::new();
        site.write("content/cases/a.md", "See message 4. ".repeat(count));
        assert_eq!(site.build().codes(), codes);
        assert_eq!(site.archive()["cases"][0]["citations"].as_array().unwrap().len(), codes.len());
    }
}

#[test]
fn a_messages_kind_is_shown_once_a_case() {
    let site = Site::new();
    site.transcript("chat", [json!({"role": "user", "kind": "compaction"})]);
    site.write("content/cases/a.md", "See [msg chat:1] and [msg chat:1].").build();
    assert_eq!(text(&prose(&site, PAGE)), "See msg chat:1 compaction and msg chat:1.");
}
