//! `import --all`, and the list as JSON.

use serde_json::{Value, json};

use super::latest::{converse, folder};
use super::stored_files;
use crate::logs::{claude, lines, outline, with};
use crate::site::{Run, Site, files_in, has};

/// A conversation with a prompt on each of these days of March.
fn log(id: &str, days: &[u8]) -> String {
    let prompt = |day: &u8| {
        let fields = json!({"sessionId": id, "uuid": format!("{id}-{day}"), "timestamp": format!("2026-03-{day:02}T09:00:00Z")});
        with(claude::user(format!("day {day}")), fields)
    };
    lines(&days.iter().map(prompt).collect::<Vec<_>>())
}

fn import_all(site: &Site, options: &[&str]) -> Run {
    site.run(&[&["import", "../logs", "--all"], options].concat())
}

#[test]
fn a_folder_comes_in_whole_and_again_adds_what_is_new() {
    let site = Site::new();
    site.write("../logs/a/full.jsonl", log("aaaaaaaa-1", &[1]))
        .write("../logs/b/full.jsonl", log("bbbbbbbb-1", &[2]));
    import_all(&site, &[]).exits(0).says("[2/2]").says("2 conversations, with 2 new messages");
    let before = files_in(&site.path("content"));
    import_all(&site, &[]).exits(0).says("with 0 new messages");
    assert_eq!(files_in(&site.path("content")), before);

    site.write("../logs/later/full.jsonl", log("aaaaaaaa-1", &[1, 3]));
    import_all(&site, &[]).exits(0).says("2 conversations, with 1 new message");
    assert_eq!(outline(&site, "claude-code-2026-03-01-aaaaaaaa"), ["1 user: day 1", "2 user: day 3"]);
}

#[test]
fn conversations_that_would_share_a_name_are_kept_apart() {
    let site = Site::new();
    for id in ["aaaaaaaa-1", "aaaaaaaa-2"] {
        site.write(&format!("../logs/{id}.jsonl"), log(id, &[1]));
    }
    for text in ["one", "two"] {
        site.write(
            &format!("../logs/{text}/chat.json"),
            json!([{"role": "user", "content": text}]).to_string(),
        );
    }
    for _ in 0..2 {
        import_all(&site, &[]).exits(0);
        assert_eq!(stored_files(&site).len(), 4);
    }
}

#[test]
fn a_bad_log_is_named_and_stops_no_other() {
    let site = Site::new();
    site.write("../logs/good.jsonl", log("aaaaaaaa-1", &[1])).write("../logs/notes.json", "{\"a\": 1}");
    site.write("../logs/bad.jsonl", "{\"casebook\":1}\n{\"role\":\"nobody\"}\n");
    import_all(&site, &[]).exits(1).says("bad.jsonl").says("notes.json").says("1 log could not be imported");
    assert_eq!(stored_files(&site).len(), 1);
}

#[test]
fn a_span_of_time_chooses_whole_conversations() {
    let site = Site::new();
    for (id, days) in
        [("aaaaaaaa", &[1, 2][..]), ("bbbbbbbb", &[4, 6]), ("cccccccc", &[9]), ("dddddddd", &[10])]
    {
        site.write(&format!("../logs/{id}.jsonl"), log(id, days));
    }
    let span = ["--since", "2026-03-05", "--until", "2026-03-09"];
    let listed = site.run(&[&["import", "../logs", "--list", "--json"], &span[..]].concat()).exits(0).stdout;
    let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed.iter().map(|session| &session["id"]).collect::<Vec<_>>(), ["cccccccc", "bbbbbbbb"]);
    assert_eq!((&listed[1]["messages"], &listed[1]["started"]), (&json!(2), &json!("2026-03-04T09:00:00Z")));

    import_all(&site, &span).exits(0).says("2 conversations, with 3 new messages");
    import_all(&site, &["--since", "2026-04-01"]).exits(2).says("none in that span");
}

#[test]
fn a_part_that_was_chosen_is_not_widened() {
    let site = Site::new();
    site.write("../logs/a.jsonl", log("aaaaaaaa", &[1, 2]));
    site.run(&["import", "../logs/a.jsonl", "--name", "part", "--range", "1"]).exits(0);
    import_all(&site, &[]).exits(0).says("chosen for `part`");
    assert_eq!(stored_files(&site), ["part.jsonl"]);
    assert_eq!(outline(&site, "part"), ["1 user: day 1"]);
}

#[test]
fn a_tool_gives_only_this_projects_conversations() {
    let site = Site::new();
    converse(&site, "claude", "shop", "ours", 1);
    converse(&site, "claude", "private", "theirs", 2);
    let mut command = site.command(&["import", "claude", "--all", "--root"]);
    Run::from(command.arg(site.path("")).current_dir(folder(&site, "shop")).output().unwrap()).exits(0);
    let [only] = &stored_files(&site)[..] else { panic!("{:?}", stored_files(&site)) };
    has(&site.read(&format!("content/transcripts/{only}")), "ours");
}
