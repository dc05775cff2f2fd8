//! `casebook review`.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::claims;
use crate::site::{Site, has, lacks};
use crate::skim::user;

fn entries(site: &Site, arguments: &[&str]) -> Vec<Value> {
    let run = site.run(&[&["review", "--format", "json"], arguments].concat()).exits(0);
    serde_json::from_str(&run.stdout).unwrap()
}

fn files(site: &Site, arguments: &[&str]) -> Vec<Value> {
    entries(site, arguments).iter().map(|entry| entry["file"].clone()).collect()
}

#[test]
fn doubtful_sentences_come_first_each_with_its_evidence() {
    let site = claims::site();
    let text = "It took 10.6 s [msg 3].\n\nThe timer was under suspicion [msg 1-2].\n\nClippy passed [msg 4]. No citation.";
    site.write("content/t/a.md", text);
    let entries = entries(&site, &[]);
    let order: Vec<_> =
        entries.iter().map(|entry| json!([entry["verdict"], entry["line"], entry["text"]])).collect();
    assert_eq!(
        order,
        [
            json!(["contradicted", 5, "Clippy passed [msg 4]."]),
            json!(["not-checkable", 1, "It took 10.6 s [msg 3]."]),
            json!(["not-checkable", 3, "The timer was under suspicion [msg 1–2]."]),
        ]
    );
    let call = &entries[0]["evidence"][0]["calls"][0];
    assert_eq!((&call["exit"], &call["passed"]), (&json!(0), &json!(false)));
    let evidence = &entries[2]["evidence"][1];
    assert_eq!((&evidence["number"], &evidence["speaker"]), (&json!(2), &json!("assistant")));

    let markdown = site.run(&["review"]).exits(0).stdout;
    for part in [
        "content/t/a.md:5",
        "msg 4, assistant",
        "exit 0, but the output shows a failure",
        "| error: could not compile",
    ] {
        has(&markdown, part);
    }
}

#[test]
fn the_part_that_bears_on_a_sentence_is_found_in_a_long_message() {
    let site = Site::new();
    let filler = "nothing to see\n".repeat(3000);
    site.transcript("t", [json!({"role": "user", "author": "On-call", "text": format!("{filler}the replica fell behind\n{filler}")})]);
    site.write("content/t/a.md", "A replica was falling behind [msg 1].");
    let markdown = site.run(&["review"]).stdout;
    has(&markdown, "| the replica fell behind");
    has(&markdown, "msg 1, On-call");
    assert!(markdown.len() < 1500, "{markdown}");
}

#[test]
fn nothing_from_a_log_a_case_or_a_name_comes_alive() {
    let site = Site::new();
    site.transcript(
        "t",
        [user("alive @team #12\n```\n````\n~~~\n</details> [alive](https://example.org) \u{1b}[1m\n```")],
    );
    site.write("content/t/alive `@team`.md", "Alive <b>@team</b> \\`\\`\\` [msg 1].");
    let markdown = site.run(&["review"]).exits(0).stdout;
    has(&markdown, "[alive](https://example.org)");
    lacks(&markdown, "\u{1b}");
    let mut is_fenced = false;
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_fenced = true,
            Event::End(TagEnd::CodeBlock) => is_fenced = false,
            other if !is_fenced => assert!(!format!("{other:?}").contains(['@', '<']), "{other:?}"),
            _ => {}
        }
    }
}

#[test]
fn the_markdown_fits_in_a_comment() {
    let site = claims::site();
    site.write("content/t/a.md", "It took 10.6 s [msg 3].\n\n".repeat(400) + "The tests passed [msg 3].");
    let markdown = site.run(&["review"]).exits(0).stdout;
    assert!(markdown.len() < 65_536);
    has(&markdown, "The tests passed");
    has(&markdown, "did not fit");
    assert_eq!(entries(&site, &[]).len(), 401);
}

#[test]
fn files_and_folders_choose_the_cases() {
    let site = claims::site();
    site.write("content/t/a.md", "A [msg 1].")
        .write("content/t/more/b.md", "---\ndraft: true\n---\nB [msg t:1].");
    assert_eq!(files(&site, &["content/t/a.md"]), ["content/t/a.md"]);
    assert_eq!(files(&site, &["./content/t/more"]), ["content/t/more/b.md"]);
    site.run(&["review", "content/t/c.md"]).exits(2).says("there is no case or incident at `content/t/c.md`");
}

#[test]
fn since_keeps_what_this_branch_changed() {
    let site = claims::site();
    let git = |arguments: &str| {
        let mut command = site.program("git");
        command.current_dir(site.outside(""));
        command
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.org"])
            .args(arguments.split(' '));
        assert!(command.output().unwrap().status.success(), "{arguments}");
    };
    for name in ["same", "edited", "theirs"] {
        site.write(&format!("content/t/{name}.md"), "Old [msg 1].");
    }
    for command in ["init -b main", "add site", "commit -m first", "branch work"] {
        git(command);
    }
    site.write("content/t/theirs.md", "New [msg 1].");
    git("commit -am theirs");
    git("checkout work");
    site.write("content/t/edited.md", "New [msg 1].").write("content/t/né w.md", "New [msg 1].");

    assert_eq!(files(&site, &["--since", "main"]), ["content/t/edited.md", "content/t/né w.md"]);
    has(&site.run(&["review", "--since", "main", "content/t/same.md"]).exits(0).stdout, "no cited sentence");
    site.run(&["review", "--since", "absent"]).exits(2).says("cannot find the revision `absent`");
}

#[test]
fn a_case_that_spells_out_a_secret_is_not_printed() {
    let site = Site::new();
    site.transcript("t", [user("DB_PASSWORD=Xk29fjqLm30z\nlogin with Xk29fjqLm30z failed")]);
    site.write("content/t/a.md", "The login with Xk29fjqLm30z failed [msg 1].")
        .write("content/t/b.md", "It was set [msg 1].");
    let run = site.run(&["review"]).exits(1).says("pasted-secret");
    has(&run.stdout, "content/t/b.md");
    lacks(&(run.stdout + &run.stderr), "Xk29");
}

#[test]
fn reasoning_does_not_crowd_out_an_edit() {
    let site = Site::new();
    let reasoning =
        json!({"type": "reasoning", "text": "I will raise the lease's time in the pool.\n".repeat(50)});
    let context = "unchanged();\n".repeat(30);
    let [old, new] = [10, 30].map(|seconds| format!("{context}ttl = {seconds}\n{context}"));
    let edit = json!({"type": "tool", "name": "edit", "input": {"path": "a.py", "old_string": old, "new_string": new}});
    site.transcript("t", [json!({"role": "assistant", "parts": [reasoning, edit]})]);
    site.write("content/t/a.md", "It raised the lease's time in the pool [msg 1].");
    has(&site.run(&["review"]).stdout, "  > -ttl = 10\n  > +ttl = 30\n");
}
