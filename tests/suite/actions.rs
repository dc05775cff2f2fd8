//! Task items, collected on `actions/`, on an incident's page and in `archive.json`.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{element, links, prose, text, texts};
use crate::site::{Site, has, lacks};

/// The text, owner and date of each action in a case.
fn read(markdown: &str) -> Value {
    let site = Site::new();
    site.chat("chat", 3).write("content/cases/a.md", markdown).build();
    assert_no_dead_links(&site.path("public"));
    let archive = site.archive();
    let actions = archive["actions"].as_array().unwrap().iter();
    actions.map(|action| json!([action["text"], action["owner"], action["due"]])).collect()
}

fn team_site() -> Site {
    let site = Site::new();
    site.write(
        "content/incidents/disk.md",
        "# Disk\n\n- [x] Free space due 2026-01-01\n- [ ] Add an alert @ops",
    );
    site.write(
        "content/cases/a.md",
        "---\ntitle: A\nincident: disk\n---\n- [ ] Rotate `<logs>` due 2026-05-01\n- [ ] Buy disks due 2026-04-01",
    );
    site.write("content/cases/b.md", "---\ntitle: B\nsuperseded_by: a\n---\n- [ ] Blame DNS");
    site.write("content/cases/c.md", "---\ndraft: true\n---\n- [ ] Not yet")
        .write("content/index.md", "- [ ] No case");
    site.build();
    site
}

#[test]
fn the_data_has_them_in_reading_order() {
    let site = team_site();
    let actions = &site.archive()["actions"];
    let url = "incidents/disk/#casebook-action-2";
    assert_eq!(
        actions[1],
        json!({"text": "Add an alert @ops", "done": false, "owner": "ops", "owners": ["ops"], "due": null, "url": url})
    );
    let dates: Value = actions.as_array().unwrap().iter().map(|action| action["due"].clone()).collect();
    assert_eq!(dates, json!(["2026-01-01", null, "2026-05-01", "2026-04-01", null]));
    assert_eq!(actions[0]["done"], true);
}

#[test]
fn pages_list_the_open_ones_first_by_date() {
    let site = team_site();
    let rows = |address| texts(element(&site.page(address), "tbody", "<tbody"), "th");
    let mut expected = vec![
        "Buy disks due 2026-04-01A",
        "Rotate <logs> due 2026-05-01A",
        "Add an alert @opsDisk",
        "Blame DNSB Superseded",
        "Free space due 2026-01-01Disk",
    ];
    assert_eq!(rows("actions/"), expected);
    expected.remove(3);
    assert_eq!(
        rows("incidents/disk/"),
        expected.iter().map(|row| row.trim_end_matches("Disk")).collect::<Vec<_>>()
    );
    has(&site.page("actions/"), "<code>&lt;logs></code>");
    assert!(links("actions/", &site.page("actions/")).contains(&"cases/a/#casebook-action-2".into()));
    has(&prose(&site, "cases/a/"), "id=\"casebook-action-2\"");
}

#[test]
fn an_owner_is_a_mention_outside_code() {
    for (written, owner) in [
        ("Fix it (@on-call.eu).", json!("on-call.eu")),
        ("@org/storage: fix it", json!("org/storage")),
        ("Ask @legal, owner: @ops", json!("ops")),
        ("修正する@基盤", json!("基盤")),
        ("Drop `@retry` and mail ops@example.org", Value::Null),
        ("Pin left-pad@1.3 @ once", Value::Null),
    ] {
        assert_eq!(read(&format!("- [ ] {written}"))[0][1], owner, "{written}");
    }
}

#[test]
fn a_date_follows_the_word_due() {
    for written in ["due 2026-04-01", "(**Due:** 2026-04-01).", "due by\u{a0}2026-04-01", "📅 2026-04-01"] {
        assert_eq!(read(&format!("- [ ] Since 2026-01-01, {written}"))[0][2], "2026-04-01", "{written}");
    }
    assert_eq!(read("- [ ] Residue 2026-04-01, due to `due 2026-04-01`")[0][2], Value::Null);

    let site = Site::new();
    site.write("content/cases/a.md", "- [ ] A due 2026-02-30\n- [ ] B due 4/1/2026");
    let run = site.run(&["build", "--strict"]).exits(0).says("a.md:1:13");
    assert_eq!(run.codes(), ["ignored-date"; 2]);
}

#[test]
fn a_date_may_be_written_as_on_a_timeline() {
    let items =
        ["1 April 2026", "Apr 1", "Jan 5", "Friday", "25/12/2026"].map(|day| format!("- [ ] A due {day}\n"));
    let actions = read(&format!("Date: 2026-11-09\n\n{}", items.concat()));
    let dates: Vec<_> = actions.as_array().unwrap().iter().map(|action| action[2].clone()).collect();
    assert_eq!(dates, ["2026-04-01", "2027-04-01", "2027-01-05", "2026-11-13", "2026-12-25"]);
}

#[test]
fn a_table_of_actions_is_collected_and_an_action_may_have_several_owners() {
    let site = Site::new();
    let text = "- [ ] One @a, @b and @c: ask @legal\n\n\
        | # | Action item | Owner | Due | Status |\n|-|-|-|-|-|\n| 1 | Cap `retries` | Ann Lee, @ops | 1 Apr 2026 | Not done |\n\
        | 2 | Alert | TBD | | ✅ |\n| 3 | Rewrite | | | Won't do |\n\n\
        | Action | Type | Owner | Bug |\n|-|-|-|-|\n| Plug it | prevent | db | 12 **DONE** |\n\n\
        | Time | Action | Owner |\n|-|-|-|\n| 10:00 | Paged | ops |\n\n| Action | Status |\n|-|-|\n| GET | 200 |";
    site.write("content/cases/a.md", text).build();
    assert_no_dead_links(&site.path("public"));
    let pick = |action: &Value| json!([action["text"], action["owners"], action["due"], action["done"]]);
    let archive = site.archive();
    assert_eq!(
        archive["actions"].as_array().unwrap().iter().map(pick).collect::<Value>(),
        json!([
            ["One @a, @b and @c: ask @legal", ["a", "b", "c"], null, false],
            ["Cap retries", ["Ann Lee", "ops"], "2026-04-01", false],
            ["Alert", [], null, true],
            ["Plug it", ["db"], null, true],
        ])
    );
    assert_eq!(archive["actions"][1]["owner"], "Ann Lee");
    has(&site.page("actions/"), "Cap <code>retries</code>");
}

#[test]
fn an_action_is_its_own_line_and_the_authors_own() {
    let actions = read(
        "1. [ ] One\n   wrapped [msg chat:2].\n\n   More @nobody.\n\n   - [X] Two\n2. [ ]\n3. \\[ ] Text\n\n\
         > - [ ] Quoted\n\n> [!todo] Ours\n> - [ ] Three\n\n```\n- [ ] Code\n```\n\n%% - [ ] Hidden %%",
    );
    assert_eq!(actions, json!([["One wrapped.", null, null], ["Two", null, null], ["Three", null, null]]));
}

#[test]
fn plain_text_has_actions_too() {
    let site = Site::new();
    site.write("content/cases/a.txt", "Outage\n\nTo do:\n\n- [ ] Add an alert @ops\n- [x] Free space\n")
        .build();
    assert_eq!(site.archive()["actions"][0]["text"], "Add an alert @ops");
    assert_eq!(site.archive()["actions"][1]["done"], true);
    has(&text(&prose(&site, "cases/a/")), "[ ] Add an alert");
}

#[test]
fn an_action_is_redacted() {
    let token = concat!("ghp", "_Qm7Zx2Lw9Rt4Vb6Nc8Kd1Hf3Js5Pg0Ya7UeT");
    let actions = read(&format!("- [ ] Revoke `{token}` for @{token}")).to_string();
    has(&actions, "redacted");
    lacks(&actions, token);
}

#[test]
fn a_site_with_an_alias_at_that_address_still_passes() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\naliases: [/actions/]\n---\n");
    site.run(&["build", "--strict"]).exits(0).says("note[ignored-alias]");
    has(&site.page("actions/"), "No actions yet");
}
