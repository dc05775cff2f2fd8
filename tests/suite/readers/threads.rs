//! Slack and GitHub. The first test of each pins its counting rule, which can never change.

use serde_json::{Value, json};

use super::{field, site_with};
use crate::exports::slack::{replies, says, ts};
use crate::logs::{outline, with};
use crate::site::{Site, has, lacks};

fn thread(messages: &[Value]) -> Site {
    site_with(&[json!({"ok": true, "messages": messages})])
}

#[test]
fn slack_numbers_each_distinct_ts_in_order() {
    let with_subtype = |minute, subtype: &str| with(says(minute, "U1", subtype), json!({"subtype": subtype}));
    let broadcast = json!({"subtype": "thread_broadcast", "root": says(0, "U1", "opener")});
    let site = thread(&[
        says(0, "U1", "opener"),
        with(replies(6, 0, "U2", "broadcast"), broadcast),
        // A float would take these two for one.
        with(says(0, "U1", "later"), json!({"ts": "99999999999.000002"})),
        with(says(0, "U1", "earlier"), json!({"ts": "99999999999.000001"})),
        with_subtype(1, "channel_join"),
        with_subtype(2, "message_changed"),
        with_subtype(3, "message_deleted"),
        with_subtype(4, "tombstone"),
        json!({"type": "message", "ts": ts(5), "subtype": "bot_message", "username": "pager", "blocks": null}),
        says(0, "U1", "opener"),
    ]);
    let expected = [
        "1 user: opener",
        "2 user (synthetic): channel_join",
        "3 user:",
        "4 system:",
        "5 user: broadcast",
        "6 user: earlier",
        "7 user: later",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(field(&site, "reply_to"), json!([null, null, null, null, 1, null, null]));
    assert_eq!(field(&site, "author"), json!(["U1", "U1", null, "pager", "U2", "U1", "U1"]));
    assert_eq!(site.run(&["check"]).exits(0).codes(), [""; 0]);
}

#[test]
fn slack_shows_blocks_and_attachments_once_and_keeps_no_files_address() {
    let section = json!({"type": "rich_text_section", "elements": [{"type": "text", "text": "down", "style": {"bold": true}}]});
    let rich = json!({"blocks": [{"type": "rich_text", "elements": [section]}]});
    let alert = json!({"bot_id": "B1", "bot_profile": {"name": "Pager"}, "attachments": [
        {"pretext": "Fired", "title": "5xx", "title_link": "https://pager.example/1", "fallback": "unused"},
    ]});
    let shared = json!({
        "files": [{"name": "heap.txt", "url_private": "https://files.example/heap.txt?t=opens-it"}],
        "attachments": [{"from_url": "https://wiki.example", "text": "Somebody else's words"}],
    });
    let site = thread(&[
        with(says(0, "U1", "*down*"), rich.clone()),
        with(says(1, "U1", ""), rich),
        with(says(2, "U3", ""), alert),
        with(says(3, "U1", "ask <@U3>"), shared),
    ]);
    let expected = [
        "1 user: **down**",
        "2 user: **down**",
        "3 system: Fired\n[5xx](<https://pager.example/1>)",
        "4 user: ask @Pager | injected Somebody else's words | file heap.txt",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(field(&site, "bot"), json!([null, null, true, null]));
    lacks(&site.run(&["show", "log", "--json"]).stdout, "opens-it");
}

#[test]
fn slacks_text_reaches_the_redactor_as_it_was_typed() {
    let site = thread(&[says(0, "U1", r"Vec<String> in C:\tmp\_old, and token=ab\$Zq9xk2LLp0")]);
    assert_eq!(
        outline(&site, "log"),
        [r"1 user: Vec<String> in `C:\tmp\_old,` and `token=‹redacted:secret:1›`"]
    );
    site.write("content/cases/a.md", r#"They said "Vec<String> in C:\\tmp\\_old, and" [msg log:1]."#);
    assert_eq!(site.run(&["build"]).exits(0).codes(), [""; 0]);
    has(&site.page("transcripts/log/0/"), r"C:\tmp\_old");
}

#[test]
fn slack_keeps_tables_an_apps_own_text_and_blocks_of_unknown_types() {
    let raw = |text: &str| json!({"type": "raw_text", "text": text});
    let rich = |text: &str| json!({"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}]});
    let rows =
        json!([[raw("host")], [rich("a|b\nc"), {"type": "raw_number", "value": 31}], [null, raw("<1")]]);
    let table = json!({"type": "table", "rows": rows});
    let pasted = json!({"attachments": [{"fallback": "[no preview available]", "blocks": [table]}]});
    let from_app = |minute, block: Value| {
        with(says(minute, "U3", "New alert"), json!({"bot_id": "B1", "blocks": [block]}))
    };
    let fields = |texts: &[&str]| json!({"type": "section", "fields": Value::from_iter(texts.iter().map(|text| json!({"type": "mrkdwn", "text": text})))});
    let site = thread(&[
        with(says(0, "U1", "See:"), pasted),
        with(says(1, "U1", "Now:"), json!({"blocks": [rich("Now:"), table, {"type": "divider"}]})),
        from_app(2, rich("Disk 9 is full")),
        from_app(3, fields(&["*Host:*\ndb", "*Level:*\nhigh"])),
        from_app(4, fields(&["*Host*", "db", "*Level*", "high"])),
        from_app(5, json!({"type": "chart", "series": [1]})),
        json!({"type": "message", "ts": ts(6), "subtype": "file_comment", "text": "A spike", "comment": {"user": "U2"}}),
    ]);
    let table = "| host |  |\n| --- | --- |\n| a\\|b c | 31 |\n|  | <1 |";
    let expected = [
        &format!("1 user: See: | {table}"),
        &format!("2 user: Now:\n\n{table}"),
        "3 system: Disk 9 is full",
        "4 system: **Host:** db\n**Level:** high",
        "5 system: **Host** · db\n**Level** · high",
        "6 system: New alert | unknown chart",
        "7 user: A spike",
    ];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(field(&site, "author")[6], "U2");
}

#[test]
fn slacks_pages_are_joined_and_its_errors_are_passed_on() {
    let page = |minute, has_more| json!({"ok": true, "messages": [says(0, "U1", "a"), replies(minute, 0, "U2", "b")], "has_more": has_more});
    assert_eq!(site_with(&[page(1, true)]).run(&["check"]).exits(0).codes(), ["missing-history"]);
    assert_eq!(outline(&site_with(&[page(1, true), page(2, false)]), "log").len(), 3);
    site_with(&[json!({"ok": false, "error": "not_in_channel"})])
        .run(&["check"])
        .exits(1)
        .says("not_in_channel");
    thread(&[with(says(0, "U1", "a"), json!({"ts": 1.5}))]).run(&["check"]).exits(1).says("1.5 as its `ts`");
}

fn time(second: u8) -> String {
    format!("2026-03-09T11:00:{second:02}Z")
}

#[test]
fn github_numbers_the_opening_post_and_then_comments_and_reviews_by_time() {
    let post =
        |body: &str| json!({"author": {"login": "on-call"}, "authorAssociation": "MEMBER", "body": body});
    let comment = |second, body| with(post(body), json!({"createdAt": time(second)}));
    let review = |second, state: &str| with(post(""), json!({"submittedAt": time(second), "state": state}));
    let draft = with(post("draft"), json!({"state": "PENDING", "submittedAt": null}));
    let posts = json!({
        "reviews": [review(5, "APPROVED"), draft, review(1, "COMMENTED")],
        "comments": [comment(5, "b"), comment(5, "a"), with(comment(2, "gone"), json!({"author": null}))],
    });
    let site = site_with(&[with(posts.clone(), json!({"body": "", "createdAt": time(9)}))]);
    assert_eq!(
        outline(&site, "log"),
        ["1 user:", "2 user:", "3 user: gone", "4 user: b", "5 user: a", "6 user:"]
    );
    assert_eq!(field(&site, "author"), json!([null, "on-call", "ghost", "on-call", "on-call", "on-call"]));
    assert_eq!(field(&site, "badges"), json!([null, ["review"], null, null, null, ["approved"]]));
    assert_eq!(site.run(&["check"]).exits(0).codes(), [""; 0]);
    assert_eq!(outline(&site_with(&[posts]), "log").len(), 5);
}

fn line_comment(id: i64, second: u8, login: &str) -> Value {
    json!({
        "id": id, "node_id": format!("PRRC_{id}"), "user": {"login": login}, "author_association": "NONE",
        "created_at": time(second), "body": "Why?\r\n<!-- hidden -->", "path": "stock.py", "line": null,
        "diff_hunk": "@@ -1 +1 @@", "html_url": "https://github.example/shop/api/pull/7#discussion",
    })
}

#[test]
fn githubs_pages_are_joined_and_a_line_comment_has_its_lines_and_its_replies() {
    let first = line_comment(5_000_000_000, 1, "lint[bot]");
    let reply = with(line_comment(3, 3, "on-call"), json!({"in_reply_to_id": first["id"]}));
    let site = site_with(&[json!([reply, first]), json!([]), json!([first, line_comment(2, 2, "dba")])]);
    let expected =
        ["1 system: injected @@ -1 +1 @@ | Why?", "2 user: injected @@ -1 +1 @@ | Why?", "3 user: Why?"];
    assert_eq!(outline(&site, "log"), expected);
    assert_eq!(field(&site, "reply_to"), json!([null, null, 1]));
    assert_eq!(field(&site, "bot"), json!([true, null, null]));
}

#[test]
fn a_bot_is_known_by_any_post_that_says_so_and_a_deleted_account_is_none() {
    let comment = |second, login| json!({"author": {"login": login}, "authorAssociation": "NONE", "body": "a", "createdAt": time(second)});
    let opened_by = |login| {
        let comments =
            [comment(1, "lint"), comment(2, "github-actions"), comment(3, "porter"), comment(4, "abbot")];
        let issue = json!({"author": {"login": login, "is_bot": true}, "body": "a", "comments": comments});
        site_with(&[issue, json!([line_comment(1, 5, "lint[bot]")])])
    };
    assert_eq!(field(&opened_by("app/porter"), "bot"), json!([true, true, true, true, null, true]));
    let site = opened_by("app/");
    assert_eq!(field(&site, "role"), json!(["user", "system", "system", "user", "user", "system"]));
    assert_eq!(field(&site, "author")[0], "ghost");
}

#[test]
fn a_line_comments_file_is_its_label() {
    let site = site_with(&[json!([line_comment(1, 1, "dba")])]);
    site.write("content/cases/a.md", "[msg log:1]").build();
    has(&site.page("transcripts/log/0/"), "<span class=\"aside-label\">stock.py</span>");
}

#[test]
fn a_post_that_is_only_read_anew_is_not_imported_twice() {
    let import_both = |first: Value, second: Value| {
        let site = Site::new();
        site.write("../log.json", first.to_string()).run(&["import", "../log.json"]).exits(0);
        site.write("../log.json", second.to_string()).run(&["import", "../log.json"]).exits(0)
    };
    let issue = |is_bot| json!({"author": {"login": "a", "is_bot": is_bot}, "body": "b", "createdAt": time(1), "comments": []});
    import_both(issue(true), issue(false)).says("(0 new");

    let thread = |message: Value| json!({"ok": true, "messages": [message]});
    let unread = thread(says(0, "U1", "[no preview available]"));
    import_both(unread.clone(), thread(says(0, "U1", "a table"))).says("(0 new");
    import_both(unread, thread(with(says(0, "U1", "a table"), json!({"edited": {}})))).says("(1 new");
}

#[test]
fn only_a_comment_is_edited_by_a_later_update() {
    let updated = json!({"user": {"login": "dba"}, "author_association": "NONE", "body": "a", "issue_url": "u", "created_at": time(1), "updated_at": time(2)});
    let site = site_with(&[with(updated.clone(), json!({"title": "Fix", "comments": 1})), json!([updated])]);
    assert_eq!(field(&site, "badges"), json!([null, ["edited"]]));
}

#[test]
fn a_list_of_several_issues_or_one_that_is_cut_short_is_refused() {
    let other =
        with(line_comment(2, 2, "dba"), json!({"html_url": "https://github.example/shop/api/pull/8"}));
    let whole = json!([line_comment(1, 1, "dba"), other]);
    assert_eq!(
        site_with(std::slice::from_ref(&whole)).run(&["check"]).exits(1).codes(),
        ["export-in-content"]
    );
    let (site, whole) = (Site::new(), whole.to_string());
    site.write("content/transcripts/log.json", &whole[..whole.len() - 9]);
    assert_eq!(site.run(&["check"]).exits(1).codes(), ["truncated-export"]);
}
