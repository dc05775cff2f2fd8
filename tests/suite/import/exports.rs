//! Importing one conversation from the export of a whole workspace or account.

use serde_json::{Value, json};

use super::{STORED, import, numbered, stored_files};
use crate::exports::slack::{replies, says, ts, workspace};
use crate::exports::{Files, chatgpt, claude_ai, zip};
use crate::logs::{cursor, lines, messages};
use crate::site::{Run, Site, has, lacks};

const DAY: i64 = 24 * 60;

fn unpack(site: &Site, folder: &str, files: &Files) {
    for (path, content) in files {
        site.write(&format!("{folder}/{path}"), content.to_string());
    }
}

fn from_zip(site: &Site, files: &Files, options: &[&str]) -> Run {
    site.write("../export.zip", zip(files))
        .run(&[&["import", "../export.zip", "--name", "chat"], options].concat())
}

/// Messages 1, 3 and 4 are a thread, which goes on into the second day.
fn two_days() -> Files {
    workspace(&[
        &[says(0, "U1", "a"), says(1, "U2", "b"), replies(2, 0, "U2", "c")],
        &[replies(DAY, 0, "U1", "d"), says(DAY + 1, "U1", "e")],
    ])
}

#[test]
fn a_channel_comes_alone_from_a_zip_a_folder_or_its_own_folder() {
    let files = workspace(&[&[says(0, "U1", "<@U2> see <#C1>")], &[replies(DAY, 0, "U3", "Resolved")]]);
    let wrapped: Files =
        files.iter().map(|(path, content)| (format!("Slack export\\{path}"), content.clone())).collect();
    for source in
        [&["../export.zip", "--session", "#OPS"][..], &["../export", "--session", "ops"], &["../export/ops"]]
    {
        let site = Site::new();
        unpack(site.write("../export.zip", zip(&wrapped)), "../export", &files);
        site.run(&[&["import", "--name", "ops"], source].concat()).exits(0);
        assert_eq!(stored_files(&site), ["ops.jsonl"]);
        let stored = messages(&site, "ops");
        let fields = |message: &Value| json!(["author", "bot", "reply_to", "text"].map(|key| &message[key]));
        let expected =
            json!([["Night Porter", null, null, "@Storage Warden see #ops"], ["Pager", true, 1, "Resolved"]]);
        assert_eq!(Value::from_iter(stored.iter().map(fields)), expected);
    }
}

#[test]
fn channels_are_listed_and_one_must_be_chosen() {
    let site = Site::new();
    from_zip(&site, &two_days(), &[]).exits(2).says("2 conversations");
    from_zip(&site, &two_days(), &["--session", "op"]).exits(2).says("several titles");
    let listed = site.run(&["import", "../export.zip", "--list"]).exits(0).stdout;
    assert_eq!(listed, "C1  2026-03-10 11:01       5  #ops\nC2  2026-03-09 10:51       1  #ops-pay\n");
}

#[test]
fn a_deletion_in_slack_moves_no_number() {
    let site = Site::new();
    from_zip(&site, &two_days(), &["--session", "ops"]).exits(0);
    let tombstone =
        json!({"type": "message", "subtype": "tombstone", "ts": ts(0), "text": "This message was deleted."});
    let later = workspace(&[
        &[tombstone, replies(2, 0, "U2", "c")],
        &[says(DAY + 1, "U1", "e"), replies(DAY + 2, 0, "U1", "f")],
    ]);
    from_zip(&site, &later, &["--session", "ops"]).exits(0).says("(1 new)");
    assert_eq!(numbered(&site), "1a 2b 3c 4d 5e 6f");
    assert_eq!(messages(&site, "chat")[5]["reply_to"], 1);
}

#[test]
fn a_thread_is_named_by_a_permalink_or_a_timestamp_and_keeps_the_channels_numbers() {
    let link = |minute| format!("https://shop.slack.example/archives/C1/p{}", ts(minute).replace('.', ""));
    for thread in [link(0), format!("{}?thread_ts={}&cid=C1", link(DAY), ts(0)), ts(2)] {
        let site = Site::new();
        from_zip(&site, &two_days(), &["--thread", &thread]).exits(0).says("Left out 2 messages");
        from_zip(&site, &two_days(), &["--session", "ops"]).exits(0);
        assert_eq!(numbered(&site), "1a 3c 4d", "{thread}");
        let other = site.run(&["import", "../export.zip", "--thread", &link(1), "--name", "other"]).exits(0);
        lacks(&other.stderr, "twice");
    }
    let site = Site::new();
    from_zip(&site, &two_days(), &["--thread", &link(7)]).exits(2).says("no message from 2026-03-09T11:07");
    from_zip(&site, &two_days(), &["--thread", &ts(7)]).exits(2).says("no Slack channel");
    from_zip(&site, &two_days(), &["--thread", "https://shop.slack.example/archives/C1"])
        .exits(2)
        .says("Copy link");
    assert_eq!(stored_files(&site), [""; 0]);
}

#[test]
fn a_span_of_time_is_in_the_sites_zone_and_includes_its_last_day_or_minute() {
    for (options, expected) in [
        (&["--until", "2026-03-09"][..], "1a 2b 3c"),
        (&["--since", "2026-03-10"], "4d 5e"),
        (&["--since", "2026-03-09 12:01", "--until", "2026-03-09 12:02"], "2b 3c"),
        (&["--until", "2026-03-09T11:00:59Z"], "1a"),
        (&["--since", "2026-03-09 12:01", "--thread", &ts(0), "--range", "1-3"], "3c"),
    ] {
        let site = Site::new();
        from_zip(
            site.settings("timezone = 'Europe/Berlin'"),
            &two_days(),
            &[&["--session", "ops"], options].concat(),
        )
        .exits(0);
        assert_eq!(numbered(&site), expected, "{options:?}");
    }
    for (options, error) in [
        (&["--since", "soon"][..], "not a date"),
        (&["--since", "2026-03-10", "--until", "2026-03-09"], "later than"),
        (&["--since", "2027-01-01"], "runs from 2026-03-09T11:00:00Z"),
    ] {
        from_zip(&Site::new(), &two_days(), &[&["--session", "ops"], options].concat()).exits(2).says(error);
    }
}

#[test]
fn a_message_with_no_time_goes_with_the_one_before_it() {
    let asks = |day| {
        cursor::says(
            "user",
            &format!("<timestamp>Day, Mar {day}, 2026, 1:00 PM (UTC)</timestamp><user_query>q</user_query>"),
        )
    };
    let reply = cursor::says("assistant", "r");
    let site = Site::new();
    import(&site, &lines(&[asks(8), reply.clone(), asks(9), reply]), &["--since", "2026-03-09"]);
    assert_eq!(numbered(&site), "3q 4 assistant: r");
    super::try_import(&Site::new(), "[user] a", &["--since", "2026-03-09"]).exits(2).says("no times");
}

fn account() -> Value {
    json!([chatgpt::asks("one", "Slow query", "mine"), chatgpt::asks("two", "Slow query plan", "private")])
}

#[test]
fn only_the_chosen_conversation_of_an_account_is_stored() {
    let claude =
        |id, title, text| claude_ai::conversation(id, title, &[claude_ai::says("m", "human", 1, text)]);
    let claude = json!([
        claude_ai::conversation("none", "", &[]),
        claude("two", "Taxes", "private"),
        claude("one", "Slow query", "mine")
    ]);
    let split = |position: usize| (format!("conversations-00{position}.json"), json!([account()[position]]));
    let users = ("users.json".to_owned(), json!([{"uuid": "u", "full_name": "private"}]));
    for files in [vec![("conversations.json".to_owned(), claude), users], vec![split(0), split(1)]] {
        for source in ["../export.zip", "../export", &format!("../export/{}", files[0].0)] {
            let site = Site::new();
            unpack(site.write("../export.zip", zip(&files)), "../export", &files);
            site.run(&["import", source, "--session", "slow query", "--name", "slow-query"]).exits(0);
            assert_eq!(stored_files(&site), ["slow-query.jsonl"]);
            let stored = site.read("content/transcripts/slow-query.jsonl");
            has(&stored, "mine");
            lacks(&stored, "private");
        }
    }
}

#[test]
fn an_account_in_utf_16_or_with_a_lone_surrogate_is_read() {
    let text = format!("\u{feff}{:#}", account()).replace("mine", "mine\\ud83d");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let site = Site::new();
        site.write("../all.json", bytes)
            .run(&["import", "../all.json", "--session", "one", "--name", "chat"])
            .exits(0);
        assert_eq!(numbered(&site), "1mine�");
    }
}

#[test]
fn a_new_branch_is_added_and_the_old_one_is_marked() {
    let nodes = [chatgpt::node("a", "root", "user", 5, "a"), chatgpt::node("b", "root", "user", 1, "b")];
    let site = Site::new();
    import(&site, &chatgpt::conversation("c", "T", &nodes[..1]).to_string(), &[]);
    import(&site, &chatgpt::conversation("c", "T", &nodes).to_string(), &[]);
    assert_eq!(numbered(&site), "1a 2b");
    assert_eq!(messages(&site, "chat")[0]["abandoned"], true);
}

#[test]
fn an_export_that_is_left_in_the_site_is_an_error() {
    let day = json!([says(0, "U1", "a")]).to_string().into_bytes();
    for content in [account().to_string().into_bytes(), zip(&two_days()), day] {
        let site = Site::new();
        let run = site.write("content/transcripts/all.json", content).run(&["build"]);
        assert_eq!(run.exits(1).says("casebook import").codes(), ["export-in-content"]);
    }
}

#[test]
fn a_damaged_export_gets_an_error_that_names_the_place() {
    let whole = zip(&vec![("conversations.json".to_owned(), account())]);
    let mut flipped = whole.clone();
    flipped[120] ^= 0xff;
    let text = account().to_string();
    for (content, code, words) in [
        (&whole[..whole.len() / 2], "damaged-transcript", "the ZIP is damaged"),
        (&flipped, "damaged-transcript", "export/conversations.json"),
        (&zip(&vec![("notes.json".to_owned(), json!([]))]), "unknown-format", "unpack it"),
        (&text.as_bytes()[..text.len() - 9], "truncated-export", "cut off"),
        (text.replace("]}}}},", "]}}}},,").as_bytes(), "damaged-transcript", "export:1:"),
    ] {
        let site = Site::new();
        let run = site.write("../export", content).run(&["import", "../export", "--session", "one"]);
        assert_eq!(run.exits(1).says(words).codes(), [code]);
        assert!(!site.path(STORED).exists());
    }
}

#[test]
fn a_damaged_day_stops_only_its_own_channel() {
    let site = Site::new();
    unpack(&site, "../export", &two_days());
    site.write("../export/ops/2026-03-10.json", "[{\"type\":");
    site.run(&["import", "../export", "--session", "ops"]).exits(1).says("ops/2026-03-10.json");
    site.run(&["import", "../export", "--session", "ops-pay"]).exits(0);
    site.run(&["import", "../export/ops/2026-03-09.json"]).exits(1).says("path of the whole export");
}

#[test]
fn a_folder_of_logs_that_are_named_by_day_is_no_slack_export() {
    let site = Site::new();
    let log = json!([{"role": "user", "content": "a"}]);
    unpack(&site, "../logs", &vec![("users.json".into(), json!([])), ("bot/2026-03-09.json".into(), log)]);
    site.run(&["import", "../logs", "--name", "chat"]).exits(0);
    assert_eq!(numbered(&site), "1a");
}
