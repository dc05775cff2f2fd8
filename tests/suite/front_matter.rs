//! Front matter as people type it.

use serde_json::{Value, json};

use crate::site::{Run, Site, has};

fn site_with(lines: &str) -> Site {
    let site = Site::new();
    site.chat("chat", 3).write("content/cases/a.md", format!("---\n{lines}\n---\nText.\n"));
    site
}

#[track_caller]
fn strict(site: &Site) -> Value {
    site.run(&["build", "--strict"]).exits(0);
    site.archive()["cases"][0].clone()
}

#[track_caller]
fn case(lines: &str) -> Value {
    strict(&site_with(lines))
}

fn check(lines: &str) -> Run {
    site_with(lines).run(&["check"])
}

#[test]
fn an_empty_block_and_null_values_are_the_same_as_none() {
    let site = Site::new();
    let none = strict(site.write("content/cases/a.md", "Text.\n"));
    for block in [
        "---\n---",
        "+++\n+++",
        "\n\n---\n# note\n---",
        "---\ntitle:\ndate: ~\ntags: null\ndraft:\nsubject:\ntimeline:\n---",
    ] {
        assert_eq!(strict(site.write("content/cases/a.md", format!("{block}\nText.\n"))), none, "{block}");
    }
}

#[test]
fn blank_lines_may_come_first_and_keys_may_be_in_any_letter_case() {
    let site = Site::new();
    let case = strict(site.write("content/cases/a.md", "\n \n--- \nTitle: T\nTAGS: x\n---\n"));
    assert_eq!([&case["title"], &case["tags"]], [&json!("T"), &json!(["x"])]);
}

#[test]
fn a_first_key_of_many_words_does_not_turn_the_block_into_prose() {
    assert_eq!(case("date of the last review: never\ndraft: true"), Value::Null);
}

#[test]
fn a_rule_at_the_top_is_not_front_matter() {
    let site = Site::new();
    strict(site.write("content/cases/a.md", "---\n\nWhat we saw at first: nothing.\n\n---\n"));
    has(&site.page("cases/a/"), "What we saw at first: nothing.");
}

#[test]
fn tags_are_split_at_commas_and_counted_once() {
    assert_eq!(case("tags: gpu")["tags"], json!(["gpu"]));
    assert_eq!(case("tags: gpu, nccl, GPU")["tags"], json!(["gpu", "nccl"]));
}

#[test]
fn synonyms_mean_the_same() {
    let usual = case("authors: [ops]\nsummary: In short.");
    assert_eq!([&usual["authors"], &usual["summary"]], [&json!(["ops"]), &json!("In short.")]);
    assert_eq!(case("author: ops\ndescription: In short."), usual);
    assert_eq!(case("author: {name: ops}\nexcerpt: In short."), usual);
}

#[test]
fn a_value_takes_the_type_of_its_key() {
    assert_eq!(
        case("transcript: chat\nsubject: \"2\"")["citations"],
        case("transcript: chat\nsubject: 2")["citations"]
    );
    let site = site_with("transcript: chat\nsubject: \"2\"\ntitle: 404");
    assert_eq!(strict(&site)["title"], "404");
    has(&site.page("cases/a/"), "text 2");
    assert_eq!(case("draft: yes"), Value::Null);
}

#[test]
fn what_yaml_would_misread_comes_with_the_line_to_write() {
    check("title: bug #12").exits(0).says("title: \"bug #12\"");
    check("tags:\n  - gpu # why\n  - bug #12")
        .exits(0)
        .says("a.md:4:9")
        .says("- \"bug #12\"")
        .says("1 warning");
    check("tags:\n  - #gpu").exits(0).says("- \"#gpu\"");
    check("title: a: b").exits(1).says("title: \"a: b\"");
    check("date: 03/04/2026").exits(1).says("`2026-03-04` or `2026-04-03`");
}

#[test]
fn each_usual_form_of_date_works() {
    for date in
        ["2026/03/09", "2026-03-09 16:24:00", "2026-03-09T23:24:00-08:00", "March 9, 2026", "9 Mar 2026"]
    {
        assert_eq!(case(&format!("date: {date}"))["date"], "2026-03-09", "{date}");
    }
}

#[test]
fn a_key_that_is_given_twice_is_reported() {
    assert_eq!(check("title: a\ntitle: b").exits(1).says("a.md:3:1").codes(), ["invalid-front-matter"]);
    assert_eq!(check("title: a\nTitle: b").exits(0).says("a.md:3:").codes(), ["ignored-value"]);
}

#[test]
fn merged_keys_apply_unless_the_map_has_its_own() {
    let case = case("base: &base {title: Theirs, tags: x}\n<<: *base\ntitle: Own");
    assert_eq!([&case["title"], &case["tags"]], [&json!("Own"), &json!(["x"])]);
}

#[test]
fn a_slip_is_reported_on_its_own_line_with_what_to_write() {
    for (lines, place, advice) in [
        ("title: \"Hang\ndate: 2026-03-09\ntags: [a]", "a.md:2:8", "end the value with `\"`"),
        ("title: \"Hang\nsummary: \"Long\"\ntags: [a]", "a.md:2:8", "end the value with `\"`"),
        ("summary: \"One\n  two\"\ntitle: 'Hang\ntags: [a]", "a.md:4:8", "end the value with `'`"),
        ("tags: [a, b\ntitle: Hang", "a.md:2:7", "end the value with `]`"),
        ("title: Hang\ndate 2026-03-09\ntags: [a]", "a.md:3:1", "write `date: 2026-03-09`"),
        ("title: Hang\nauthor ann", "a.md:3:1", "write `author: ann`"),
        ("title:Hang\ntags: [a]", "a.md:2:1", "write `title: Hang`"),
        ("timeline:\n  - msg 1\n    kind: fix", "a.md:3:5", "write `msg: 1`"),
        ("timeline:\n  - msg: 1\n    note: \"Odd\n  - msg: 2", "a.md:4:11", "end the value with `\"`"),
    ] {
        assert_eq!(check(lines).exits(1).says(place).says(advice).codes(), ["invalid-front-matter"]);
    }
}

#[test]
fn a_draft_setting_that_a_slip_put_out_of_reach_stops_the_build() {
    let site = Site::new();
    for head in [
        "---\ntitle Hang\ndraft: true\n---",
        "---\ntitle It hung at last.\n\ndraft: true\n---",
        "---\ndraft true\n---",
        "--\ntitle: Hang\ndraft: true\n--",
        "----\ntitle: Hang\npublished: false\n----",
        "—\ndraft: yes\n—",
        "++\ndraft = true\n++",
        "---yaml\ndraft: true\n---",
        "title: Hang\ndraft: true\n---",
        "draft: true",
        "--\nTitle Why it hung.\ndraft: true\n--",
        "%% a note\n---\ndraft: true\n---",
        "Note to self:\n---\ndraft: true\n---",
        "<!-- A note,\nof two lines -->\n---\ndraft: true\n---",
        "# A note\n---\ndraft: true\n---",
        "Ask Ann about this.\n\n---\ndraft: true\n---",
        "```yaml\ntitle: Hang\ndraft: true\n```",
        "{\"weight\": 1, \"draft\": true}",
        "---\ntitle: Hang\n---\ndraft: true\n---",
        "---\ntitle: Hang\n---\n---\ndraft: true\n---",
        "---\ndrafts: true\n---",
        "---\ndraft: false\nDraft: true\n---",
        "---\nsummary: >\n  Long\n  draft: true\n---",
        "+++\n[extra]\nteam = \"a\"\ndraft = true\n+++",
    ] {
        let run = site.write("content/cases/a.md", format!("{head}\n\nText.\n")).run(&["build"]);
        assert!(run.status == 1 && run.codes().contains(&"invalid-front-matter"), "{head}\n{}", run.stderr);
    }
}

#[test]
fn a_comment_above_a_stray_draft_setting_does_not_move_its_place() {
    let site = Site::new();
    site.write("content/cases/a.md", "%% Ask Ann\nfirst. %%\n---\ndraft: true\n---\n\nText.\n");
    site.run(&["check"]).exits(1).says("a.md:4:1");
}

#[test]
fn each_way_of_saying_unpublished_makes_a_draft() {
    for line in ["published: no", "published: \"false\"", "publish: false"] {
        assert_eq!(case(line), Value::Null, "{line}");
    }
}

#[test]
fn a_file_that_keeps_nothing_back_is_published() {
    let site = Site::new();
    for text in [
        "--\ntitle: Hang\ndraft: false\n--\nText.",
        "---\ncover:\n  published: false\n---\nText.",
        "# Hugo skips it\n\n```yaml\ndraft: true\n```",
        "# Hugo skips it\n\n    draft: true",
        "Hugo skips it\n\nThe post had this:\n\ndraft: true",
        "Hugo skips it\n\nThe post began:\n\n---\ndraft: true\n---",
        "Hugo skips it\n=====\n\nThe post had this:\n\ndraft: true",
        "---\ntitle: Hang\n---\nIt had\ndraft: true\nin it.",
        "Draft: true stories of outages",
    ] {
        assert!(strict(site.write("content/cases/a.md", text)).is_object(), "{text}");
    }
}

#[test]
fn a_slip_in_any_word_that_keeps_a_case_back_stops_the_build() {
    let site = Site::new();
    let build =
        |line: &str| site.write("content/cases/a.md", format!("---\n{line}\n---\nWords")).run(&["build"]);
    for line in [
        "visiblity: private",
        "visibility: hiden",
        "confidental: true",
        "unlistd: true",
        "unpublishd: true",
        "publsh: false",
        "pubic: false",
        "status: privte",
    ] {
        build(line).exits(1).says("keep the file back");
    }
    for line in ["visiblity: public", "publsh: true", "untested: true", "status: drift", "status: published"]
    {
        build(line).exits(0);
    }
}
