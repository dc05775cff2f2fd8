//! What `audit` reports.

use serde_json::{Value, json};

use crate::site::{Site, has, lacks};

const RANDOM: &str = "Zk3qT8vLw2Xn9RbY4mHc7JdF";
const EMAIL: &str = "jane.roe@corp-mail.io";
const KEEP_EMAILS: &str = "[redact]\nemails = false";
const HOST: &str = "ledger7.payments.internal";

fn site(settings: &str, texts: impl IntoIterator<Item = String>) -> Site {
    let site = Site::new();
    site.settings(&format!("{settings}\n{KEEP_EMAILS}"))
        .transcript("chat", texts.into_iter().map(|text| json!({"role": "user", "text": text})));
    site
}

fn with_suspects() -> Site {
    let site = site("", [format!("it printed {RANDOM} {EMAIL} {HOST}"), format!("ask {EMAIL}")]);
    site.write("content/cases/a.md", format!("---\ntitle: Drift\n---\nWe lost [it](https://{HOST}/a)."));
    site
}

fn audit(site: &Site, flags: &[&str]) -> String {
    site.run(&[&["audit"], flags].concat()).exits(0).stdout
}

fn data(site: &Site) -> Value {
    serde_json::from_str(&audit(site, &["--json"])).unwrap()
}

#[test]
fn the_summary_comes_first_and_each_suspect_has_its_places() {
    let report = audit(&with_suspects(), &[]);
    let summary = "To publish: 1 case, 0 incidents, and 2 of 2 messages in 1 transcript.\n\
        Suspects in those: 1 random-looking string, 1 e-mail address, 1 internal host name.\n";
    assert!(report.starts_with(summary), "{report}");
    has(&report, "it printed Zk3q…  in chat:1\n");
    has(&report, "jane…@corp….io  in chat:1, chat:2\n    to remove: [redact] emails = true\n");
    has(&report, "led….paym….internal  in content/cases/a.md:4, chat:1\n");
}

#[test]
fn no_form_of_the_report_spells_out_a_suspect() {
    let site = with_suspects();
    for flags in [&[][..], &["--all"], &["--json"]] {
        let report = audit(&site, flags).replace('\\', "");
        for value in [RANDOM, EMAIL, HOST] {
            lacks(&report, value);
        }
    }
}

#[test]
fn each_setting_removes_its_suspects() {
    let site = with_suspects();
    let groups = data(&site)["suspects"].as_array().unwrap().clone();
    assert_eq!(groups.len(), 3);
    for group in groups {
        let start = if group["kind"] == "email" { "[redact]" } else { KEEP_EMAILS };
        site.settings(&format!("{start}\n{}", group["setting"].as_str().unwrap()));
        let left = data(&site)["suspects"].as_array().unwrap().clone();
        assert_eq!(left.len(), 2);
        assert!(left.iter().all(|other| other["kind"] != group["kind"]), "{group}");
    }
}

#[test]
fn what_is_not_published_has_no_suspects() {
    let site = site("[transcripts]\npublish = \"cited\"\ncontext = 0", ["plain".into(), EMAIL.into()]);
    site.write("content/cases/a.md", format!("[msg chat:1]\n\n<!-- {HOST} -->"));
    site.write("content/cases/b.md", format!("---\ndraft: true\n---\n{RANDOM}"));
    has(&audit(&site, &[]), "Suspects in those: none.");
}

#[test]
fn titles_and_front_matter_are_looked_into() {
    let site = site(&format!("[transcripts.named.chat]\ntitle = \"On {HOST}\""), ["plain".into()]);
    site.write("content/cases/a.md", format!("---\ntitle: A\nauthors: [{EMAIL}]\n---\nOne"));
    let report = audit(&site, &[]);
    has(&report, "in the title of chat\n");
    has(&report, "in content/cases/a.md:3\n");
}

#[test]
fn long_lists_are_folded_and_all_unfolds_them() {
    let site = site("", (1..=200).map(|number| format!("/home/jroe/src, by dev{number}@corp-mail.io")));
    let brief = audit(&site, &[]);
    has(&brief, "Home-folder names: replaced 200 times.");
    has(&brief, "and 195 more; to remove: [redact] emails = true");
    assert!(brief.lines().count() < 25, "{brief}");
    let whole = audit(&site, &["--all"]);
    has(&whole, "  msg 200: user\n");
    assert_eq!(whole.matches("@corp….io").count(), 200);
}

#[test]
fn the_json_has_everything() {
    let site = site("[transcripts]\npublish = \"cited\"\ncontext = 0", [EMAIL.into(), "/home/jroe/a".into()]);
    site.write("content/cases/a.md", "[msg chat:1]").write("static/robots.txt", "");
    let data = data(&site);
    let place = |number| json!({"type": "message", "transcript": "chat", "number": number});
    assert_eq!(
        data["published"],
        json!({"cases": 1, "incidents": 0, "transcripts": 1, "messages": 1, "withheld_messages": 1})
    );
    assert_eq!(data["suspects"][0]["kind"], "email");
    assert_eq!(data["suspects"][0]["values"][0]["places"], json!([place(1)]));
    assert_eq!(data["transcripts"][0]["published"], json!([{"first": 1, "last": 1}]));
    assert_eq!(
        data["transcripts"][0]["redactions"],
        json!([{"place": place(2), "kinds": {"user": 1}, "published": false}])
    );
    assert_eq!(data["unread_files"], json!(["static/robots.txt"]));
}
