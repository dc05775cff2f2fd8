//! Quotations, looked for in the messages that they are attributed to.

use serde_json::json;

use self::Verdict::{Found, Unchecked, Wrong};
use crate::site::{Site, has};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Found,
    Wrong,
    Unchecked,
}

fn site() -> Site {
    let site = Site::new();
    let call = json!({"type": "tool", "name": "bash", "input": {"command": "grep -rn lease src/pool"},
        "output": "\u{1b}[31merror\u{1b}[0m: lease expired after 10.5 seconds\nassert failed: used >= limit on rows[1] today\n[WARN] the pool holds 10,000 leases"});
    let said = [
        "The pool is unsafe to drain. I **can't** see\nwhy `drain()` hangs.",
        "Look at message 1 again before you restart it.",
        "Это невозможно исправить без перезапуска пула. 连接池已经耗尽了所有租约",
    ];
    let messages = said.map(|text| json!({"role": "user", "text": text}));
    site.transcript("t", messages.into_iter().chain([json!({"role": "assistant", "parts": [call]})]));
    site
}

/// Each text is a case of its own.
#[track_caller]
fn all_are(expected: Verdict, texts: &[&str]) {
    let site = site();
    for (index, text) in texts.iter().enumerate() {
        site.write(&format!("content/cases/c{index}.md"), format!("---\ntranscript: t\n---\n{text}\n"));
    }
    let run = site.build();
    assert!(run.codes().iter().all(|code| *code == "quote-not-found"), "{}", run.stderr);
    let problems = site.problems();
    let verdict = |index| {
        let is_marked = site.page(&format!("cases/c{index}/")).contains("found in");
        match (problems.contains(&format!("/c{index}.md")), is_marked) {
            (true, _) => Wrong,
            (false, true) => Found,
            (false, false) => Unchecked,
        }
    };
    let others: Vec<_> =
        (0..texts.len()).map(verdict).zip(texts).filter(|(found, _)| *found != expected).collect();
    assert!(others.is_empty(), "not {expected:?}: {others:#?}");
}

#[test]
fn the_form_of_a_quotation_does_not_matter() {
    all_are(
        Found,
        &[
            r#"They wrote "the pool is unsafe to drain" [msg 1]."#,
            "They wrote “I can’t see why drain() hangs!” [msg 1].",
            "They wrote \"THE POOL   is\n*unsafe* to drain,\" in [msg 1].",
            r#"They wrote "The pool is … why `drain()` hangs" [msg 1]."#,
            r#"They wrote "The pool is [...] why drain() hangs" [msg 1]."#,
            r#"They wrote "[t]he pool [of leases] is unsafe to drain" [msg 1]."#,
            r#"They wrote "The pool is unsafe to dra…" [msg 1]."#,
            r#"They wrote "невозможно исправить без перезапуска" [msg 3]."#,
            "They wrote “已经耗尽了所有租约” [msg 3].",
        ],
    );
}

#[test]
fn a_full_stop_inside_a_quotation_does_not_end_the_sentence() {
    all_are(
        Found,
        &[
            r#"In [msg 1] they wrote "unsafe to drain. I can't see why"."#,
            r#"They wrote "unsafe to drain. I can't see why" [msg 1]."#,
            r#"They wrote "The pool is unsafe to drain." [msg 1]"#,
        ],
    );
}

#[test]
fn tool_input_and_output_are_searched() {
    all_are(
        Found,
        &[
            r#"It ran "grep -rn lease src/pool" [msg 4]."#,
            r#"It printed "error: lease expired after 10.5 seconds" [msg 4]."#,
            r#"It printed "used >= limit on rows[1] today" [msg 4]."#,
            r#"It printed "[WARN] the pool holds 10,000 leases" [msg 4]."#,
        ],
    );
}

#[test]
fn any_form_of_citation_attributes_a_quotation() {
    all_are(
        Found,
        &[
            r#"Message 1 says "the pool is unsafe"."#,
            r#"[The report](msg:1) says "the pool is unsafe"."#,
            r#"One of [msg 1-4] says "lease expired after 10.5 seconds"."#,
            r#"One of [msg 2, 4] says "lease expired after 10.5 seconds"."#,
            r#"They say "the pool is unsafe … before you restart it" [msg 1-2]."#,
        ],
    );
}

#[test]
fn blocks_are_checked_against_the_sentence_that_introduces_them() {
    all_are(
        Found,
        &[
            "They wrote [msg 1]:\n\n> The pool is unsafe to drain.",
            "They reply in [msg 1].\n\n> The pool is unsafe to drain.",
            "They wrote [msg 1]:\n\n\"The pool is unsafe to drain.\"",
            "In [msg 1-2]:\n\n> **User:** The pool is unsafe.\n>\n> **User:** … before you restart it.",
            "> The pool is unsafe to drain. [msg 1]",
            "> The pool is unsafe to drain.\n> — the user, [msg 1]",
            "> The pool is unsafe to drain. — the user, [msg 1]",
        ],
    );
    all_are(
        Wrong,
        &[
            "They wrote [msg 1]:\n\n> The pool is safe to drain.",
            "They reply in [msg 1].\n\n\"The pool is safe to drain.\"",
            "> The pool is safe to drain. [msg 1]",
        ],
    );
}

#[test]
fn a_change_of_meaning_is_never_found() {
    all_are(
        Wrong,
        &[
            r#"They wrote "the pool is safe to drain" [msg 1]."#,
            r#"They wrote "the pool is … safe to drain" [msg 1]."#,
            r#"They wrote "…safe to drain. I can't see" [msg 1]."#,
            r#"They wrote "the pool is [not] unsafe to drain" [msg 1]."#,
            r#"They wrote "unsafe to drain. I can" [msg 1]."#,
            r#"They wrote "возможно исправить без перезапуска" [msg 3]."#,
            r#"It printed "error: lease expired after 10" [msg 4]."#,
            r#"It printed "5 seconds assert failed: used" [msg 4]."#,
            r#"It printed "the pool holds 10" [msg 4]."#,
            r#"It printed "assert failed: used = limit" [msg 4]."#,
            r#"It printed "limit on rows[2] today" [msg 4]."#,
            r#"It printed "[ERROR] the pool holds 10,000 leases" [msg 4]."#,
            r#"They wrote "the pool … restart … failed … today" [msg 1-4]."#,
        ],
    );
}

#[test]
fn a_negative_in_another_clause_excuses_nothing() {
    all_are(
        Wrong,
        &[
            r#"It could not start: "lease renewed after ten seconds" [msg 4]."#,
            r#"It didn't work, and printed "lease renewed after ten seconds" [msg 4]."#,
        ],
    );
}

#[test]
fn ordinary_prose_is_left_alone() {
    all_are(
        Unchecked,
        &[
            r#"The "drain it" step hangs [msg 1]."#,
            r#"It hangs [msg 1]. We call that "the long dark wait"."#,
            r#"They never said "please drain the whole pool" [msg 1]."#,
            r#"In [msg 1] they did not say: "please drain the whole pool"."#,
            r#"In [msg 1] they do not say "drain the whole pool" or "leave the pool alone"."#,
            r#"They could have asked "is the pool still in use?" [msg 1]."#,
            r#"We could run `echo "one two three four"` there [msg 1]."#,
            r#"The 19" rack and the other 23" rack hang [msg 1]."#,
            r#"A colleague said "go and read message 1 first"."#,
            "It hangs [msg 1].\n\n> Lesson: give every lease a deadline.",
            "It hangs [msg 1]:\n\n> [!NOTE]\n> Give every lease a deadline.",
            "In [msg 1] they could have said:\n\n> Give every lease a deadline.",
            "> This idea was later disproved in [msg 4].",
            "## After [msg 1]\n\n> Give every lease a deadline.",
        ],
    );
}

#[test]
fn the_warning_names_the_message_that_holds_the_words() {
    let site = site();
    site.transcript("other", [json!({"role": "user", "text": "Only the other log has this."})]);
    let text = "A \"the pool is unsafe\" [msg 2].\n\nB \"only the other log\" [msg 2].";
    site.write("content/cases/a.md", format!("---\ntranscript: t\n---\n{text}"));
    site.build().says("is not in msg 2, but in msg 1").says("a.md:4:4").says("but in msg other:1");
    site.run(&["check", "--strict"]).exits(1);
}

#[test]
fn the_mark_names_the_message_that_holds_all_of_it() {
    let site = site();
    site.write("content/cases/a.md", "It says \"the pool … holds 10,000 leases\" [msg t:1-4].").build();
    has(&site.page("cases/a/"), "found in msg t:4");
}

#[test]
fn a_broken_citation_is_not_also_a_wrong_quotation() {
    let site = site();
    site.write("content/cases/a.md", "It says \"the pool is just fine\" [msg t:1] [msg t:99].");
    assert_eq!(site.run(&["check"]).exits(1).codes(), ["unknown-message"]);
}

#[test]
fn an_attribution_may_have_quotation_marks_of_its_own() {
    let site = site();
    site.write(
        "content/t/a.md",
        "It said [msg 1]:\n\n> The pool is unsafe to drain.\n> — A book, \"Elements of Style\"",
    )
    .write("content/t/b.md", "— \"a\"");
    site.run(&["build", "--strict"]).exits(0);
    has(&site.page("cases/t/a/"), "found in msg 1");
    has(&crate::html::text(&site.page("cases/t/b/")), "— \"a\"");
}

#[test]
fn a_repeat_stands_for_its_original() {
    let site = Site::new();
    let original = json!({"id": "msg_a1", "role": "user", "text": "The pool is unsafe to drain."});
    site.transcript("t", [original, json!({"id": "msg_a1", "role": "user", "kind": "repeat", "repeats": 1})]);
    site.write("content/t/a.md", "\"The pool is unsafe to drain\" [msg 2].\n\nSee [msg msg_a1].");
    site.run(&["build", "--strict"]).exits(0);
    has(&site.page("cases/t/a/"), "found in msg 1");
    assert_eq!(site.archive()["cases"][0]["citations"][1]["number"], 1);
}

#[test]
fn the_warning_follows_transcripts_that_come_change_and_go() {
    let site = site();
    let holding = |place: usize| {
        let text = move |number| if number == place { "Only the other log has this." } else { "Nothing." };
        (1..=3).map(move |number| json!({"role": "user", "text": text(number)}))
    };
    let check = || site.run(&["check"]).exits(0);
    site.write("content/t/a.md", "A \"only the other log\" [msg 2].");
    check().says("is not in msg 2\n");
    site.transcript("m", holding(1));
    check().says("but in msg m:1");
    site.transcript("a", holding(3));
    check().says("but in msg a:3");
    site.transcript("a", holding(2));
    check().says("but in msg a:2");
    site.transcript("a", holding(0));
    check().says("but in msg m:1");

    // The quotation is out of use while a transcript that holds it is added.
    site.write("content/t/a.md", "A \"quite some other words\" [msg 2].").transcript("b", holding(3));
    check().says("is not in msg 2\n");
    site.write("content/t/a.md", "A \"only the other log\" [msg 2].");
    check().says("but in msg b:3");
    site.transcript("t", holding(2));
    assert!(check().codes().is_empty());
}

#[test]
fn the_warning_names_the_nearest_holder_in_a_cited_transcript() {
    let site = Site::new();
    let text =
        |number| if [1, 70, 76, 200].contains(&number) { "The lease has expired." } else { "Nothing." };
    for name in ["a", "t"] {
        site.transcript(name, (1..=200).map(|number| json!({"role": "user", "text": text(number)})));
    }
    let cite = |cited| format!("It says \"the lease has expired\" [msg {cited}].\n\n");
    site.write("content/t/a.md", ["2", "73", "74", "77-199"].map(cite).concat());
    let run = site.run(&["check"]);
    for ending in
        ["2, but in msg 1\n", "73, but in msg 70\n", "74, but in msg 76\n", "77–199, but in msg 76\n"]
    {
        has(&run.stderr, ending);
    }
}
