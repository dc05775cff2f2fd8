//! The cases on one conversation, read in order.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{element, links, message, text, texts};
use crate::site::{Site, has, lacks};

fn write(site: &Site, name: &str, text: &str) {
    site.write(&format!("content/cases/chat/{name}.md"), text);
}

/// A case named `mN` about each message N.
fn write_about(site: &Site, numbers: impl IntoIterator<Item = u32>) {
    for number in numbers {
        write(site, &format!("m{number}"), &format!("# On {number}\n\nIt happened [msg {number}]."));
    }
}

fn case(site: &Site, slug: &str) -> Value {
    let archive = site.archive();
    archive["cases"].as_array().unwrap().iter().find(|case| case["slug"] == slug).unwrap().clone()
}

/// Messages a minute apart. A night passes before each of `pauses`.
fn conversation(site: &Site, count: i64, pauses: &[i64], compactions: &[i64]) {
    let message = |number: i64| {
        let nights = pauses.iter().filter(|pause| **pause <= number).count() as i64;
        let time = jiff::Timestamp::from_second(1_773_054_000 + number * 60 + nights * 86_400).unwrap();
        match number % 10 {
            _ if compactions.contains(&number) => json!({"role": "user", "time": time, "kind": "compaction"}),
            1 => json!({"role": "user", "time": time, "text": "go on"}),
            3 => json!({"role": "user", "time": time, "text": format!("Please look at part {number}")}),
            _ => json!({"role": "assistant", "time": time, "text": format!("text {number}")}),
        }
    };
    site.transcript("chat", (1..=count).map(message));
}

/// The messages of each chapter, as the contents give them.
fn chapters(site: &Site) -> Vec<String> {
    let links = texts(&site.page("series/chat/"), "a").into_iter();
    links.filter_map(|link| Some(link.strip_prefix("Messages ")?.to_owned())).collect()
}

#[test]
fn a_place_is_the_subject_or_is_called_the_subject_or_is_cited_first() {
    let site = Site::new();
    site.chat("chat", 9).chat("other", 9);
    write(&site, "a", "---\nsubject: 7\n---\nThe subject is [msg 1].");
    write(&site, "b", "It is subjective [msg 9]. Our Subject is message 5, not [msg 8].");
    write(&site, "c", "---\nsubject: other:1\n---\nFirst [msg other:9], then [msg 2-4] and [msg 1].");
    write(&site, "d", "Again [msg 5].");
    write(&site, "uncited", "Nothing.");
    write(&site, "moved", "---\ntranscript: other\n---\n[msg 1]");
    site.write("content/cases/outside.md", "---\ntranscript: chat\n---\n[msg 3]").build();
    for (slug, at, previous, next) in [
        ("chat/c", 2, None, Some("chat/b")),
        ("chat/b", 5, Some("chat/c"), Some("chat/d")),
        ("chat/d", 5, Some("chat/b"), Some("chat/a")),
        ("chat/a", 7, Some("chat/d"), None),
    ] {
        assert_eq!(
            case(&site, slug)["series"],
            json!({"name": "chat", "at": at, "previous": previous, "next": next})
        );
    }
    for slug in ["chat/uncited", "chat/moved", "outside"] {
        assert_eq!(case(&site, slug).get("series"), Some(&Value::Null));
    }
    let turn = links("cases/chat/b/", element(&site.page("cases/chat/b/"), "nav", "class=\"turn\""));
    assert_eq!(turn, ["cases/chat/c/", "cases/chat/d/"]);
    assert_no_dead_links(&site.path("public"));

    let template = "{% if series %}{{ series.name }} {{ series.at }} {{ case.series.next }}{% endif %}";
    site.write("templates/case.html", template).build();
    assert_eq!(text(&site.page("cases/chat/b/")).replace("&#x2F;", "/"), "chat 5 chat/d");
}

#[test]
fn a_case_is_labelled_and_dated_by_its_place() {
    let site = Site::new();
    conversation(&site, 20, &[10], &[12]);
    write(&site, "a", "It follows [msg 2]. The subject is [msg 12].");
    write(&site, "dated", "---\ndate: 2020-01-01\n---\n[msg 13]");
    site.build();
    assert_eq!(
        [&case(&site, "chat/a")["date"], &case(&site, "chat/dated")["date"]],
        ["2026-03-10", "2020-01-01"]
    );
    for address in ["cases/chat/a/", "cases/", ""] {
        has(&text(&site.page(address)), "About msg 12 compaction");
    }
}

#[test]
fn a_summary_does_not_merely_present_the_message() {
    let site = Site::new();
    site.chat("chat", 9);
    let openings = [
        "The message at index 3 reads, in its entirety:\n\n> text 3\n\nThat is all of it.",
        "The subject message (index 3) has nothing but these two empty tags in it:\n\n```\n<a></a>\n```",
        "Here is the whole of message 3, exactly as it was sent:\n\n\"Text three\"",
        "The message at index 3 reads, in its entirety: \"text 3\"",
        "Message 3 reads, in its entirety:\n\n<conversation_data>\n\n</conversation_data>",
        "Subject Message: <msg id=3>, a message from the user that has two words in it and no more.\n\n## The message\n\n[msg 3] is short. It has only this:\n\n> text 3",
        "The subject of this article is [msg 3].",
    ];
    for (position, opening) in openings.iter().enumerate() {
        write(&site, &format!("c{position}"), &format!("# T\n\n{opening}\n\nThe pool ran dry."));
    }
    write(
        &site,
        "cites",
        "# T\n\nThe build stopped at start-up on every new host [msg 3]:\n\n> text 3\n\nLater.",
    );
    site.build();
    for (position, opening) in openings.iter().enumerate() {
        assert_eq!(case(&site, &format!("chat/c{position}"))["summary"], "The pool ran dry.", "{opening}");
    }
    assert_eq!(case(&site, "chat/cites")["summary"], "The build stopped at start-up on every new host…");
}

#[test]
fn chapters_break_at_pauses_and_compactions_and_are_headed_by_a_request() {
    let site = Site::new();
    conversation(&site, 60, &[21], &[22, 40]);
    write_about(&site, [5, 45]);
    site.build();
    assert_eq!(chapters(&site), ["1–20", "21–39", "40–60"]);
    let contents = site.page("series/chat/");
    let second = text(element(&contents, "section", "chapter-2"));
    has(&second, "“Please look at part 23”");
    has(&second, "10 Mar 2026 11:21–11:39");
    has(&text(element(&contents, "section", "chapter-3")), "On 45");
    has(
        &text(element(&site.page("cases/chat/m45/"), "nav", "casebook-series")),
        "Chapter 3 “Please look at part 43”",
    );
    assert_eq!(
        texts(element(&site.page("transcripts/chat/"), "section", "casebook-chapters"), "li").len(),
        3
    );
    has(&text(element(&site.page("transcripts/chat/0/"), "figure", "overview")), "Chapters 3");
}

#[test]
fn a_request_that_ends_in_a_colon_heads_its_chapter_with_what_follows() {
    let site = Site::new();
    site.transcript(
        "chat",
        [json!({"role": "user", "text": "Carry out this plan:\n\n# Mend the pool\n\n- Close it\n- Open it"})],
    );
    write_about(&site, [1]);
    site.build();
    has(&texts(&site.page("series/chat/"), "h2")[0], "“Carry out this plan: Mend the pool");
}

#[test]
fn chapters_are_few_however_many_breaks_there_are_and_several_if_there_are_none() {
    for (compactions, expected) in [(Vec::from_iter((7..2100).step_by(7)), 10..=30), (Vec::new(), 2..=4)] {
        let site = Site::new();
        conversation(&site, 2100, &[], &compactions);
        write_about(&site, [50]);
        site.build();
        assert!(expected.contains(&chapters(&site).len()), "{:?}", chapters(&site));
    }
}

fn chapter_table(from: &str, title: &str) -> String {
    format!("[[transcripts.named.chat.chapters]]\nfrom = {from}\ntitle = \"{title}\"\n")
}

#[test]
fn the_settings_choose_the_chapters() {
    let site = Site::new();
    conversation(&site, 30, &[15], &[]);
    let tables = chapter_table("20", "The <end>") + &chapter_table("5", "Middle");
    site.settings(&format!("[transcripts]\n{tables}")).build();
    has(&text(element(&site.page("transcripts/chat/"), "section", "casebook-chapters")), "3 The <end>");
    write_about(&site, [2, 25]);
    site.build();
    assert_eq!(chapters(&site), ["1–4", "5–19", "20–30"]);
    assert_eq!(texts(&site.page("series/chat/"), "h2")[1..], ["Chapter 2 Middle", "Chapter 3 The <end>"]);
}

#[test]
fn a_faulty_chapter_is_reported() {
    let site = Site::new();
    site.chat("chat", 9);
    for (tables, code, said) in [
        (
            chapter_table("3", "A") + &chapter_table("3", "B"),
            "invalid-config",
            "two chapters have `from = 3`",
        ),
        (chapter_table("3", " "), "invalid-config", "`title` is empty"),
        (chapter_table("\"3\"", "A"), "invalid-config", "site.toml:4"),
        (chapter_table("3", "A") + "titel = \"B\"", "unknown-config-key", "did you mean `title`?"),
        (chapter_table("10", "A"), "unused-config", "its messages run from 1 to 9"),
    ] {
        let run = site.only_settings(&format!("\n{tables}")).run(&["check", "--strict"]).exits(1);
        assert_eq!(run.says(said).codes(), [code]);
    }
}

#[test]
fn a_long_series_has_its_contents_in_parts_and_buries_nothing() {
    let site = Site::new();
    conversation(&site, 300, &[281], &[]);
    write_about(&site, 1..=290);
    write(&site, "hang", "---\nincident: the-hang\nsubject: 285\n---\nSince [msg 2].");
    site.write("content/cases/old.md", "---\ndate: 2001-01-01\n---\nSee [the book](/series/chat/).").build();

    let listed = |address: &str| {
        let mut found = links(address, element(&site.page(address), "main", "main"));
        found.retain(|url| url.starts_with("cases/chat/"));
        found
    };
    let expected = |numbers: std::ops::RangeInclusive<u32>| {
        Vec::from_iter(numbers.map(|at| format!("cases/chat/m{at}/")))
    };
    assert_eq!(listed("series/chat/1/"), expected(1..=250));
    assert_eq!(listed("series/chat/1/page/2/"), expected(251..=280));
    assert!(listed("series/chat/").len() < 10);
    let contents = site.page("series/chat/");
    lacks(element(&contents, "section", "chapter-1"), "The hang");
    has(element(&contents, "section", "chapter-2"), "The hang");
    for address in ["", "cases/"] {
        let found = links(address, &site.page(address));
        assert!(found.contains(&"series/chat/".into()) && found.contains(&"cases/old/".into()), "{found:?}");
        assert_eq!(listed(address), [""; 0]);
    }
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn an_incident_and_the_articles_amid_its_messages_lead_to_each_other() {
    let site = Site::new();
    site.chat("chat", 9).write("content/incidents/hang.md", "From [msg chat:3] to [msg chat:6].");
    write_about(&site, [2, 4, 5, 7]);
    site.build();
    let leads_there = |address: &str| links(address, &site.page(address)).contains(&"incidents/hang/".into());
    assert_eq!(["cases/chat/m2/", "cases/chat/m4/", "cases/chat/m7/"].map(leads_there), [false, true, false]);
    let incident = site.page("incidents/hang/");
    has(&text(&incident), "Messages 3–6 have 2 articles in the series chat");
    assert!(links("incidents/hang/", &incident).contains(&"series/chat/#m4".into()));
}

#[test]
fn a_chapter_of_a_long_series_has_the_names_that_set_it_apart() {
    let site = Site::new();
    conversation(&site, 30, &[16], &[]);
    for at in 1..=30 {
        let own = if at < 16 { "nccl_p2p_level" } else { "max_retries" };
        let rare = if at == 2 { "`once_only`" } else { "" };
        write(&site, &format!("m{at}"), &format!("`common_name`, `{own}` {rare} [msg {at}]."));
    }
    site.build();
    let contents = site.page("series/chat/");
    let names = |id| texts(element(element(&contents, "section", id), "p", "names"), "code");
    assert_eq!(
        ["chapter-1", "chapter-2"].map(names),
        [["nccl_p2p_level", "common_name"], ["max_retries", "common_name"]]
    );
}

#[test]
fn a_link_to_a_series_that_is_not_there_is_dead() {
    let site = Site::new();
    site.chat("chat", 3).write("content/cases/a.md", "[One](/series/chat/) and [all](/series/).");
    assert_eq!(site.build().codes(), ["dead-link"; 2]);
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn a_message_leads_first_to_the_article_about_it() {
    let site = Site::new();
    site.chat("chat", 9);
    for number in 0..60 {
        write(&site, &format!("a{number}"), "From [msg 1] to [msg 5].");
    }
    write(&site, "z", "# About five\n\nThe subject is [msg 5].");
    site.build();
    let five = message(&site, "chat", 5);
    assert_eq!(links("transcripts/chat/0/", &five)[1], "cases/chat/z/");
    has(&text(&five), "Subject of About five at the citation Also cited in a0");
}

#[test]
fn nothing_of_an_unpublished_message_is_shown() {
    let built = |hidden: Value| {
        let site = Site::new();
        let shown = |number: u32| json!({"role": "user", "time": "2026-03-09T10:00:00Z", "text": format!("go {number}")});
        let messages = (1..=90).map(|number| if number % 3 == 0 { shown(number) } else { hidden.clone() });
        site.only_settings("[transcripts]\ncontext = 0").transcript("chat", messages);
        write_about(&site, (3..=90).step_by(3));
        site.build();
        let mut output = site.output();
        output.retain(|path, _| !path.starts_with("search/"));
        output
    };
    let plain = built(json!({"role": "assistant", "time": "2026-03-09T10:00:00Z", "text": "x"}));
    for hidden in [
        json!({"role": "user", "time": "2026-05-01T10:00:00Z", "text": "Tell nobody about the merger"}),
        json!({"role": "user", "kind": "compaction"}),
    ] {
        let other = built(hidden);
        assert_eq!(Vec::from_iter(plain.keys()), Vec::from_iter(other.keys()));
        for (path, bytes) in &plain {
            assert!(other[path] == *bytes, "{path} differs");
        }
    }
}

#[test]
fn a_new_article_rewrites_its_neighbours_and_its_part_of_the_contents() {
    for publish in ["all", "cited"] {
        let site = Site::new();
        site.settings(&format!("[transcripts]\npublish = \"{publish}\""));
        conversation(&site, 700, &[250, 500], &[]);
        write_about(&site, (10..700).step_by(10));
        site.build();
        let before = site.output();
        write_about(&site, [345]);
        site.build();
        let mut changed = site.output();
        changed.retain(|path, bytes| path.ends_with(".html") && before.get(path) != Some(bytes));
        let changed: Vec<_> = changed.keys().map(|path| path.trim_end_matches("index.html")).collect();
        let cases = ["cases/chat/m340/", "cases/chat/m345/", "cases/chat/m350/", "cases/", ""];
        let series = ["search/", "series/chat/2/", "series/chat/", "series/"];
        let mut transcript = vec!["transcripts/chat/300/", "transcripts/chat/"];
        if publish == "cited" {
            transcript.push("transcripts/");
        }
        assert_eq!(changed, [&cases[..], &series, &transcript].concat(), "{publish}");
    }
}

#[test]
fn many_files_with_no_transcript_are_one_warning_that_says_what_to_rename() {
    let site = Site::new();
    site.chat("chat", 3);
    for number in 0..40 {
        site.write(&format!("content/cases/articles/a{number}.md"), "See [msg 2].");
    }
    let run = site.build().says("rename the folder `content/cases/articles` to `chat`");
    assert_eq!(run.says("and 39 more like this").says("40 warnings").codes(), ["no-transcript"]);
    let all: Value = serde_json::from_str(&site.run(&["check", "--format", "json"]).stdout).unwrap();
    assert_eq!(all.as_array().unwrap().len(), 40);
}

#[test]
fn a_code_that_repeats_is_cut_short_and_hides_no_other() {
    let site = Site::new();
    let dead: String = (0..12).map(|number| format!("[x](gone{number}.md)\n")).collect();
    site.write("content/cases/a.md", dead).write("content/cases/z.md", "---\ntitel: Z\n---\n");
    let run = site.run(&["check"]).says("and 7 more like this; `casebook check --format json` lists all 12");
    assert_eq!(run.codes(), [&["dead-link"; 5][..], &["unknown-key"]].concat());
}
