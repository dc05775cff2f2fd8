//! `casebook export`: what goes into the file, and above all what does not.

use base64::Engine;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::json;

use crate::logs::with;
use crate::site::{Site, has, lacks};
use crate::skim::{runs, says, user};

const CASE: &str = "content/cases/a.md";

fn site(case: &str) -> Site {
    let mut output: Vec<_> = (1..=200).map(|line| format!("step {line} of the drain went well")).collect();
    output[120] = "lease was never renewed".to_owned();
    let thought = json!({"role": "assistant", "parts": [
        {"type": "reasoning", "text": "Privately, I doubt this."},
        {"type": "text", "text": "The timer is at fault. Ask @ops about #12:\n```\n<img src=x>\n```"},
    ]});
    let messages = [
        user("Before this, about salaries."),
        with(runs("go test ./pool", 1, &output.join("\n")), json!({"time": "2026-03-09T10:02:00Z"})),
        thought,
        says("After this, about layoffs."),
        runs("env", 0, "the region is north\nDB_PASSWORD=Xk29fjqLm30z\nbuild 9fQx7LmP2vRt8KzW4nYb6HsD"),
    ];
    let site = Site::new();
    site.only_settings("").transcript("t", messages).write(CASE, format!("---\ntranscript: t\n{case}"));
    site
}

fn html(site: &Site) -> String {
    site.run(&["export", CASE]).exits(0).stdout
}

fn markdown(site: &Site) -> String {
    site.run(&["export", CASE, "--format", "markdown"]).exits(0).stdout
}

fn both(site: &Site) -> [String; 2] {
    [html(site), markdown(site)]
}

/// The words that GitHub reads as prose, and so could make a mention of.
fn prose_of(markdown: &str) -> String {
    let (mut prose, mut is_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_code => prose += &text,
            _ => {}
        }
    }
    prose
}

#[test]
fn a_quotation_takes_its_line_and_its_command_and_nothing_else() {
    let site = site("---\nThe log said \"lease was never renewed\" [msg 2].\n");
    for file in both(&site) {
        for part in
            ["msg 2, assistant, 2026-03-09 10:02:00 UTC", "go test ./pool", "(exit 1)", "120 lines left out"]
        {
            has(&file, part);
        }
        for part in ["went well", "salaries", "timer", "[msg 2]"] {
            lacks(&file, part);
        }
    }
    has(&html(&site), "<a class=\"note-mark\" href=\"#note-1\">[1]</a>.");
}

#[test]
fn a_readers_deciding_line_is_the_evidence_and_otherwise_what_review_shows() {
    let site = site("---\nNobody renewed the lease [msg 2].\n");
    has(&markdown(&site), "step 120 of");
    let review: serde_json::Value =
        serde_json::from_str(&site.run(&["review", "--format", "json"]).stdout).unwrap();
    let answer =
        json!({"id": review[0]["id"], "verdict": "supported", "why": "So.", "quote": "step 7 of the drain"});
    site.write("answers", answer.to_string())
        .run(&["verify", "--record", "answers", "--by", "Script"])
        .exits(0);
    let file = markdown(&site);
    has(&file, "step 7 of");
    assert_eq!(file.matches("went well").count(), 1, "{file}");
}

#[test]
fn equal_evidence_shares_a_note_and_words_of_a_link_stay() {
    let file = markdown(&site("---\nIt was\n[the timer](msg:3). Yes [msg 3]. It failed first [msg 2].\n"));
    has(&prose_of(&file), "It was the timer [1]. Yes [1]. It failed first [2].");
    assert_eq!(file.matches("msg 3, assistant").count(), 1);
}

#[test]
fn no_reasoning_goes_out_even_in_an_embed_or_for_a_quotation_of_it() {
    let site = site("---\nIt thought \"Privately, I doubt\" [msg 3].\n\n![msg 2-3]\n");
    for file in both(&site) {
        has(&file, "step 3 of the drain");
        has(&file, "The timer is at fault");
        has(&file, "(reasoning left out)");
        lacks(&file, "doubt this");
        lacks(&file, "layoffs");
    }
}

#[test]
fn nothing_is_hidden_or_fetched() {
    let site = site(concat!(
        "tags: [hush]\nclient: hush\nincident: hush\n---\n",
        "Text <!-- hush --> and <abbr title=\"hush\">TLS</abbr> [msg 3], [a guide](https://example.org/g \"hush\"),\n",
        "![far](https://example.org/p.png) and ![gone](hush.png).\n\n## Steps {#hush}\n\n",
        "<details><summary>More</summary>\n\nFolded.\n\n</details>\n\n```sh title=hush\nls\n```\n",
    ));
    site.write(
        "static/custom.css",
        "/* hush */ @import url(https://hush.example/a;b); a { b: url('//hush/c'); c: red }",
    );
    for file in both(&site) {
        has(&file, "<details open>");
        for part in ["hush", "<script", "<template", "<link", "![", "src=\"", site.path("").to_str().unwrap()]
        {
            lacks(&file, part);
        }
    }
    let file = html(&site);
    has(&file, "a guide</a><small> (https://example.org/g)</small>");
    has(&file, "c: red");
    has(&file, "&lt;img src=x&gt;");
}

#[test]
fn links_to_other_pages_need_a_base_url() {
    let site = site("---\nSee [the other](b.md) and [below](#end).\n\n## End\n");
    site.write("content/cases/b.md", "# Secret title\n");
    has(&html(&site), "See the other and <a href=\"#part-1-1\">below</a>.");
    has(&markdown(&site), "See the other and below.");
    site.only_settings("base_url = \"https://kb.example.org/\"");
    has(&markdown(&site), "[the other](https://kb.example.org/cases/b/)");
    lacks(&html(&site), "Secret title");
}

#[test]
fn in_markdown_no_text_comes_alive() {
    let site = site(concat!(
        "title: \"Ask @all *now* [x](y)\"\nsummary: See GH-4 at www.example.org\n---\n",
        "It said \"Ask @ops about #12\" [msg 3], \\*not\\* \\<b> $HOME/$USER.\n\n<div>Also @ops [msg 3]</div>\n\n![msg 3]\n",
    ));
    let file = markdown(&site);
    let prose = prose_of(&file);
    has(&prose, "*now* [x](y)");
    has(&prose, "*not* <b>");
    let prose = Regex::new("<code>.*?</code>").unwrap().replace_all(&prose, "");
    for part in ["@", "#12", "GH-4", "www.", "$HOME", "<img"] {
        lacks(&prose, part);
    }
    has(&file, "\"Ask `@ops` about `#12`\"");
}

#[test]
fn markdown_that_is_too_long_for_an_issue_says_by_how_much() {
    let site = site(&format!("---\n{}", "Words and more words.\n\n".repeat(3000)));
    let run = site.run(&["export", CASE, "--format", "markdown"]).exits(0);
    let excess = run.stdout.chars().count() - 65_536;
    has(&run.stderr, &format!("{},{:03} characters too long", excess / 1000, excess % 1000));
}

#[test]
fn a_suspect_in_the_file_stops_it_and_one_elsewhere_does_not() {
    let site = site("---\nIt had a build ID [msg 5].\n");
    let run =
        site.run(&["export", CASE, "--out", "a.html"]).exits(2).says("1 suspect").says("t:5").says("--yes");
    lacks(&run.stderr, "9fQx7LmP2vRt8KzW4nYb6HsD");
    assert!(!site.path("a.html").exists());
    let run = site.run(&["export", CASE, "--yes"]).exits(0).says("Redacted in those: password");
    lacks(&run.stdout, "Xk29fjqLm30z");

    site.write(CASE, "---\ntranscript: t\n---\nIt said \"the region is north\" [msg 5].\n");
    site.run(&["export", CASE]).exits(0).says("Suspects in those: none");
}

#[test]
fn a_draft_needs_yes_and_an_error_always_stops_it() {
    let site = site("draft: true\n---\nIt broke [msg 2].\n");
    assert_eq!(site.run(&["export", CASE]).exits(2).says("1 draft").stdout, "");
    site.write("content/cases/other.md", "Broken [msg t:99].\n");
    site.run(&["export", CASE, "--yes"]).exits(0);
    site.write(CASE, "It broke [msg t:99].\n");
    assert_eq!(site.run(&["export", CASE, "--yes"]).exits(1).stdout, "");
    site.run(&["export", "content/cases/none.md"]).exits(2).says("no case or incident");
}

#[test]
fn an_incident_has_its_cases_and_its_timeline_but_no_draft() {
    let site = site(concat!(
        "title: Drain\nincident: drain\ntimeline:\n  - { msg: 2, kind: symptom, note: The drain fails }\n",
        "  - { msg: 3, kind: root-cause, note: The timer }\n",
        "hypotheses:\n  - { claim: It is DNS, raised: 2, verdict: ruled-out, why: No lookups }\n---\n## Detail\n\nText.\n",
    ));
    site.write("content/cases/b.md", "---\nincident: drain\ndraft: true\n---\nUnfinished.\n");
    for format in ["html", "markdown"] {
        let file =
            site.run(&["export", "drain", "--format", format]).exits(0).says("1 incident, 1 case").stdout;
        for part in ["The drain fails", "Root cause", "It is DNS", "No lookups", "go test ./pool"] {
            has(&file, part);
        }
        lacks(&file, "Unfinished");
        has(&file, if format == "html" { "<svg" } else { "\n### Detail\n" });
    }
}

#[test]
fn a_picture_is_exported_and_built_without_its_metadata() {
    let chunk =
        |kind: &[u8; 4], contents: &[u8]| img_parts::png::PngChunk::new(*kind, contents.to_vec().into());
    let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, contents) in
        [(b"IHDR", &[0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0][..]), (b"tEXt", b"hush"), (b"IEND", b"")]
    {
        png.extend(chunk(kind, contents).encoder().bytes());
    }
    png.extend(b"hush");
    let svg = "<?hush?><svg content=\"hush\" inkscape:export-filename='hush'><!-- hush --><desc\n>hush</desc><text>shown</text></svg>";
    let site = site("---\n![A graph](p.png) ![](d.svg)\n");
    site.write("content/cases/p.png", &png).write("content/cases/d.svg", svg);

    let file = html(&site);
    let pictures = Regex::new(r#"src="data:image/[a-z+]+;base64,([^"]+)""#).unwrap();
    let decoded =
        |found: regex::Captures| base64::engine::general_purpose::STANDARD.decode(&found[1]).unwrap();
    let pictures: Vec<_> = pictures.captures_iter(&file).map(decoded).collect();
    assert_eq!(pictures[1], b"<svg><text>shown</text></svg>");
    assert!(pictures[0].starts_with(b"\x89PNG"));
    lacks(&String::from_utf8_lossy(&pictures[0]), "hush");
    let run = site.run(&["export", CASE, "--format", "markdown"]).says("2 pictures");
    has(&run.stdout, "(picture: A graph)");

    site.write("static/p.png", &png).build();
    assert_eq!(site.output()["pictures/cases/p.png"], pictures[0]);
    assert_eq!(site.output()["p.png"], png);
}

#[test]
fn out_chooses_the_format_and_never_replaces_a_source() {
    let site = site("title: Drain\n---\nText.\n");
    site.run(&["export", CASE, "--out", "a.md"]).exits(0);
    assert!(site.read("a.md").starts_with("# Drain\n"));
    for source in [CASE, "content/new/a.md", "absent/../content/a.md", "site.toml"] {
        site.run(&["export", CASE, "--out", source]).exits(2).says("sources");
    }
    has(&site.read(CASE), "transcript: t");
    site.run(&["export", CASE, "--out", "static/a.html"]).exits(2).says("sources");
    site.run(&["export", CASE, "--out", "."]).exits(2).says("is a folder");
}

#[test]
fn a_site_can_replace_the_template() {
    let site = site("title: A <b> tag\n---\nIt broke [msg 2].\n");
    site.write("templates/export.html", "{{ title }}: {{ notes | length }}");
    assert_eq!(html(&site), "A &lt;b&gt; tag: 1");
}

#[test]
fn a_disputed_sentence_is_marked_and_a_hidden_character_shown() {
    let site = site("---\nIt said \"the lease was always renewed twice\" [msg 2]. A\u{e0053}b\u{202e}c.\n");
    for file in both(&site) {
        has(&file, ". (disputed) A\u{fffd}b\u{fffd}c.");
    }
}

#[test]
fn markdown_keeps_apart_what_touches() {
    let file = markdown(&site("---\n@a`c`\n\n- x\n\n* y\n"));
    has(&file, "`@ac`\n\n- x\n\n<!---->\n\n- y");
}

#[test]
fn a_picture_that_may_hide_something_needs_yes_and_a_photograph_ends_where_it_does() {
    let site = site("---\n![](d.svg)\n");
    site.write("content/cases/d.svg", "<svg><g style=\"display:none\"><text>hush</text></g></svg>");
    site.run(&["export", CASE]).exits(2).says("content/cases/d.svg").says("1 doubtful picture");

    let scan = b"\xff\xda\x00\x02scan of a picture\xff\xd9";
    let jpeg = [&b"\xff\xd8\xff\xe1\x00\x08hush\xff\xd9"[..], scan, b"hush\xff\xd9"].concat();
    site.write(CASE, "![](p.jpg)\n").write("content/cases/p.jpg", jpeg);
    let bare = base64::engine::general_purpose::STANDARD.encode([&b"\xff\xd8"[..], scan].concat());
    has(&html(&site), &format!("base64,{bare}\""));
}
