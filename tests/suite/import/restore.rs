//! Importing again puts back what today's rules spare. Here `allow` stands for a rule that was corrected.

use serde_json::json;

use super::{STORED, delete, edit, import, numbered};
use crate::logs::opencode::{child, delegates, export, says};
use crate::logs::{claude, lines, outline};
use crate::site::{Site, has, lacks};

const VALUE: &str = "Zq7Lm2Xv9Rt";
const SPARED: &str = "[redact]\nallow = ['Zq7.*']";

/// A log with a message for each text, in which `$` stands for a value that is taken for a password.
fn log(texts: &[&str]) -> String {
    let messages =
        texts.iter().zip(1..).map(|(text, n)| says(&format!("m{n}"), n, &text.replace('$', VALUE)));
    export("ses_1", &Vec::from_iter(messages))
}

fn imported(log: &str) -> Site {
    let site = Site::new();
    import(&site, log, &[]);
    lacks(&site.read(STORED), VALUE);
    site
}

fn stored(site: &Site) -> String {
    numbered(site).replace(VALUE, "$").replace("redacted:", "")
}

#[test]
fn a_restored_file_is_what_a_first_import_would_write() {
    let input = json!({"command": format!("mysql --password {VALUE} -h 10.1.2.3")});
    let call = claude::reply("r1", json!({"type": "tool_use", "id": "c", "name": "Bash", "input": input}));
    let log = [
        claude::user(format!("try {VALUE} in /home/ann")),
        call,
        claude::result("c", VALUE),
        claude::user("ok"),
    ];
    let fresh = Site::new();
    import(fresh.settings(SPARED), &lines(&log), &[]);
    // With two lines, the call is still running.
    for length in [2, 4] {
        let site = imported(&lines(&log[..length]));
        import(site.settings(SPARED), &lines(&log), &[]).says("2 restored messages");
        assert_eq!(site.read(STORED), fresh.read(STORED));
        import(&site, &lines(&log), &[]).says("(0 new)");
    }
}

#[test]
fn an_edited_message_is_not_restored() {
    let log = log(&["DB_PASSWORD=$", "Globex has $"]);
    let site = imported(&log);
    edit(&site, "Globex", "A client");
    for _ in 0..2 {
        import(site.settings(SPARED), &log, &[]);
        assert_eq!(stored(&site), "1DB_PASSWORD=$ 2A client has ‹password:1›");
    }
}

#[test]
fn a_placeholder_that_was_typed_stays_even_where_the_key_does_not_show_it() {
    // The name is as long as the placeholder without its counter, so some of these edits keep the key.
    let name = "Globex of Springfield";
    let texts: Vec<_> = (0..1200).map(|n| format!("{n} {name}{}", ["", " has $"][n % 2])).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).chain(["DB_PASSWORD=$"]).collect();
    let site = imported(&log(&texts));
    edit(&site, name, "‹redacted:secret:1›");
    import(site.settings(SPARED), &log(&texts), &[]).says("(0 new").says("in case you edited them");
    lacks(&site.read(STORED), "Globex");
}

#[test]
fn a_value_that_was_taken_out_of_one_message_is_not_restored_in_another() {
    let log = "[user] mysql --password marlin shop\n[user] it is marlin\n[user] ok";
    let changes: [fn(&Site); 2] =
        [|site| edit(site, "is marlin", "is ‹redacted:password:1›"), |site| delete(site, 2)];
    for change in changes {
        let site = imported(log);
        change(&site);
        import(site.settings("[redact]\nallow = ['marlin']"), log, &[]);
        lacks(&site.read(STORED), "marlin");
    }
}

#[test]
fn what_a_setting_took_out_stays_out_when_the_setting_is_gone() {
    let log = log(&["DB_PASSWORD=$", "for ann@shop.dev at 10.1.2.3, on ACME-1; use $", "Big Corp $"]);
    let site = Site::new();
    import(site.settings("[redact]\npatterns = ['ACME-1', 'Big Corp']"), &log, &[]);
    import(site.settings(&format!("{SPARED}\nemails = false\nprivate_addresses = false")), &log, &[]);
    // In the last message, nothing shows where one value ends and the next starts.
    assert_eq!(
        stored(&site),
        "1DB_PASSWORD=$ 2for ‹email:1› at ‹private-address:1›, on ‹custom:1›; use $ 3‹custom:2› ‹password:1›"
    );
}

#[test]
fn a_pattern_that_is_in_force_applies_to_what_is_restored() {
    let log = log(&["DB_PASSWORD=$"]);
    let site = imported(&log);
    import(site.settings(&format!("{SPARED}\npatterns = ['Lm2']")), &log, &[]);
    assert_eq!(stored(&site), "1DB_PASSWORD=Zq7‹custom:1›Xv9Rt");
}

#[test]
fn a_log_that_lacks_the_place_where_a_secret_was_found_does_not_bring_it_back() {
    let whole = log(&["try $", "DB_PASSWORD=$"]);
    for is_deleted in [false, true] {
        let site = imported(&whole);
        if is_deleted {
            delete(&site, 2);
        }
        import(&site, &log(&["try $"]), &[]);
        lacks(&site.read(STORED), VALUE);
    }

    let steps = [
        claude::user(format!("try {VALUE}")),
        claude::calls("r1", "c", "Run"),
        claude::result("c", &format!("DB_PASSWORD={VALUE}")),
    ];
    let site = imported(&lines(&steps));
    import(&site, &lines(&steps[..2]), &[]);
    lacks(&site.read(STORED), VALUE);
}

#[test]
fn a_secret_that_a_missing_subagent_named_does_not_come_back() {
    let log = export("ses_1", &[says("a", 1, &format!("try {VALUE}")), delegates("b", 2, "kid")]);
    let mut kid: serde_json::Value = serde_json::from_str(&child("kid", "ses_1")).unwrap();
    kid["messages"] = json!([says("k", 3, &format!("DB_PASSWORD={VALUE}"))]);
    let site = Site::new();
    import(site.write("../other.json", kid.to_string()), &log, &[]);
    std::fs::remove_file(site.path("../other.json")).unwrap();
    import(&site, &log, &[]);
    lacks(&site.read(STORED), VALUE);

    import(site.write("../other.json", kid.to_string()).settings(SPARED), &log, &[]);
    has(&site.read(STORED), VALUE);
    has(&outline(&site, "chat--kid")[0], VALUE);
}

#[test]
fn a_conversation_whose_id_was_redacted_can_still_be_added_to() {
    let with_id = |texts| log(texts).replace("ses_1", VALUE);
    let site = imported(&with_id(&["a", "DB_PASSWORD=$"]));
    import(site.settings(SPARED), &with_id(&["a", "DB_PASSWORD=$", "b"]), &[]);
    assert_eq!(stored(&site), "1a 2DB_PASSWORD=$ 3b");
}
