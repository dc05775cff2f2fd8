//! Importing under a name that is taken: no number moves, and no edit is undone.

use serde_json::json;

use super::{STORED, delete, edit, import, letters, numbered, try_import};
use crate::logs::opencode::{entry, export, says};
use crate::logs::{claude, codex, lines, messages, outline};
use crate::site::{Site, has, lacks};

/// Imports each log in turn.
#[track_caller]
fn imported(logs: &[&str]) -> Site {
    let site = Site::new();
    for log in logs {
        import(&site, log, &[]);
    }
    site
}

#[test]
fn the_same_log_changes_nothing() {
    for log in [&letters("ab"), "[user] at 10.1.2.3\n[user] ok\n[user] ok"] {
        assert_eq!(imported(&[log, log]).read(STORED), imported(&[log]).read(STORED));
    }
}

#[test]
fn new_messages_come_after_the_highest_number_wherever_they_are() {
    assert_eq!(numbered(&imported(&[&letters("ab"), &letters("xayb")])), "1a 2b 3x 4y");
}

#[test]
fn a_message_that_the_source_lost_stays() {
    assert_eq!(numbered(&imported(&[&letters("abc"), &letters("bd")])), "1a 2b 3c 4d");
}

#[test]
fn a_deleted_message_stays_deleted_and_its_number_is_not_given_again() {
    let site = imported(&[&letters("abc")]);
    delete(&site, 1);
    delete(&site, 3);
    import(&site, &letters("abcd"), &[]);
    import(&site, &letters("abcd"), &["--range", "1-9"]);
    assert_eq!(numbered(&site), "2b 4d");
}

#[test]
fn a_finished_message_is_never_rewritten() {
    let site = imported(&[&letters("ab")]);
    edit(&site, "\"text\":\"a\"", "\"text\":\"gone\", \"mine\": 1");
    edit(&site, "A slow build", "Mine");
    import(&site, &export("ses_1", &[says("msg_a", 97, "a"), says("msg_b", 98, "changed")]), &[]);
    assert_eq!(numbered(&site), "1gone 2b 3changed");
    has(&site.read(STORED), "\"mine\": 1");
    lacks(&site.read(STORED), "A slow build");
}

#[test]
fn every_edit_that_keeps_the_length_stays() {
    // One in 256 of these edits leaves the key as it was.
    let texts = || (0..1000).map(|n| (n, format!("Step {n}: Globex is slow.")));
    let with_ids =
        export("ses_1", &Vec::from_iter(texts().map(|(n, text)| says(&format!("m{n}"), n, &text))));
    let without_ids: String = texts().map(|(_, text)| format!("[user] {text}\n")).collect();
    for log in [with_ids, without_ids] {
        let site = imported(&[&log]);
        edit(&site, "Globex", "Vendor");
        for _ in 0..2 {
            import(&site, &log, &[]).says("(0 new)").says("in case you edited them");
            lacks(&site.read(STORED), "Globex");
        }
    }
}

#[test]
fn an_edit_that_keeps_the_length_stays_though_the_message_has_grown() {
    let log = |ending: &str, time| {
        let step = |n| {
            let text = json!([{"type": "text", "text": format!("Step {n}: Globex{ending}")}]);
            let mut step = entry(&format!("m{n}"), "assistant", n, text);
            step["info"]["time"] = json!({"created": n, "completed": time});
            step
        };
        export("ses_1", &Vec::from_iter((1000..1400).map(step)))
    };
    let site = imported(&[&log("", None)]);
    has(&site.read(STORED), "\"unfinished\":true");
    edit(&site, "Globex", "Vendor");
    import(&site, &log(" is slow.", Some(2000)), &[]).says("(0 new)").says("in case you edited them");
    lacks(&site.read(STORED), "Globex");
}

#[test]
fn an_edit_to_text_that_a_terminal_would_draw_over_stays() {
    let log = lines(&[
        claude::calls("r1", "c", "Run"),
        claude::result("c", "asking Globex\r\x1b[Kdone"),
        claude::user("ok"),
    ]);
    let site = imported(&[&log]);
    edit(&site, "asking Globex", "");
    import(&site, &log, &[]);
    lacks(&site.read(STORED), "Globex");
}

#[test]
fn usage_that_comes_after_its_step_is_added_but_not_put_back() {
    let counts = json!({"input_tokens": 90, "output_tokens": 5, "total_tokens": 95});
    let info = json!({"total_token_usage": counts, "last_token_usage": counts});
    let log = [
        codex::meta("t"),
        codex::says("user", "why?"),
        codex::calls("c", "run"),
        codex::output("c", "out"),
        codex::record("event_msg", json!({"type": "token_count", "info": info})),
    ];
    let site = imported(&[&lines(&log[..4]), &lines(&log)]);
    assert_eq!(site.read(STORED), imported(&[&lines(&log)]).read(STORED));
    edit(&site, "\"usage\":{\"input\":90,\"output\":5},", "");
    import(&site, &lines(&log), &[]);
    assert!(messages(&site, "chat")[1]["usage"].is_null());
}

#[test]
fn repeated_ids_are_told_apart_by_time_and_content() {
    let log = |messages: &[(i64, &str)]| {
        export(
            "ses_1",
            &messages.iter().map(|(time, text)| says("REDACTED", *time, text)).collect::<Vec<_>>(),
        )
    };
    let site = imported(&[&log(&[(2, "go"), (3, "a")]), &log(&[(1, "go"), (2, "go"), (3, "x"), (3, "a")])]);
    assert_eq!(numbered(&site), "1go 2a 3go 4x");
}

#[test]
fn messages_with_no_id_and_no_time_are_known_by_content() {
    let site = imported(&["[user] a\n[user] go\n[user] 0xf1\n[user] b"]);
    edit(&site, "\"text\":\"a\"", "\"text\":\"gone\"");
    import(&site, "[user] 0xe2\n[user] a\n[user] go\n[user] 0xf1\n[user] b\n[user] go", &[]);
    assert_eq!(numbered(&site), "1gone 2go 30xf1 4b 50xe2 6go");
}

#[test]
fn an_unfinished_message_is_completed() {
    let log = [
        claude::user("why?"),
        claude::calls("r1", "c", "Run"),
        claude::result("c", "out"),
        claude::says("r2", "so"),
    ];
    let site = imported(&[&lines(&log[..2])]);
    import(&site, &lines(&log), &[]).says("1 new, 1 completed");
    assert_eq!(outline(&site, "chat"), ["1 user: why?", "2 assistant: Run -> out", "3 assistant: so"]);
    assert_eq!(numbered(&imported(&["[user] a\n[user] b", "[user] a\n[user] b c\n[user] d"])), "1a 2b c 3d");
}

#[test]
fn what_was_cut_from_an_unfinished_message_does_not_come_back() {
    let log =
        lines(&[claude::user("why?"), claude::says("r1", "try swordfish"), claude::says("r1", "or marlin")]);
    for (old, new) in
        [(" swordfish", ""), ("swordfish", "XXXXXXXXX"), (r#"{"type":"text","text":"try swordfish"},"#, "")]
    {
        let site = imported(&[&log]);
        edit(&site, old, new);
        import(&site, &log, &[]);
        lacks(&site.read(STORED), "swordfish");
    }
}

#[test]
fn a_deleted_message_stays_deleted_though_it_has_grown() {
    let site = imported(&["[user] a\n[user] swordfish"]);
    delete(&site, 2);
    import(&site, "[user] a\n[user] swordfish it is\n[user] c", &[]);
    assert_eq!(numbered(&site), "1a 3c");
}

#[test]
fn a_value_keeps_its_placeholder_and_a_new_one_gets_the_next() {
    let old = says("a", 2, "10.0.0.1");
    let site = imported(&[
        &export("ses_1", std::slice::from_ref(&old)),
        &export("ses_1", &[says("x", 1, "10.0.0.2 10.0.0.1"), old]),
    ]);
    assert_eq!(numbered(&site).replace("redacted:private-address:", ""), "1‹1› 2‹2› ‹1›");
}

#[test]
fn a_different_conversation_is_refused() {
    let chinese = |question, answer| {
        json!([{"role": "user", "content": question}, {"role": "assistant", "content": answer}]).to_string()
    };
    for (first, second) in [
        (letters("ab"), letters("ab").replace("ses_1", "ses_2")),
        (letters("ab"), "[user] other".to_owned()),
        (
            "[user] hello\n[assistant] the disk is full".to_owned(),
            "[user] hello\n[assistant] it is DNS".to_owned(),
        ),
        (chinese("为什么构建这么慢", "因为缓存没有命中"), chinese("数据库为什么被锁", "因为事务没有结束")),
    ] {
        let site = imported(&[&first]);
        let before = site.read(STORED);
        try_import(&site, &second, &[]).exits(2).says("different conversation");
        assert_eq!(site.read(STORED), before);
    }
}

#[test]
fn a_damaged_record_of_numbers_is_refused() {
    let site = imported(&[&letters("ab")]);
    edit(&site, "\"numbers\":\"1:", "\"numbers\":\"1:!");
    try_import(&site, &letters("abc"), &[]).exits(2).says("`numbers`");
}

/// Users have such files. If this fails, change the code and never the fixtures.
#[test]
fn a_file_that_the_first_release_imported_can_still_be_added_to() {
    let site = Site::new();
    site.write(STORED, include_str!("../fixtures/imported.jsonl"));
    import(&site, include_str!("../fixtures/imported-source.jsonl"), &[]);
    // 1 is outside the range. 3 to 6, known by ID, time, words and a call, were deleted.
    assert_eq!(
        outline(&site, "chat"),
        ["2 user: It hangs on [host].", "7 assistant: Run -> out", "8 user: Inserted later."]
    );
}
