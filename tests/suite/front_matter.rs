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
