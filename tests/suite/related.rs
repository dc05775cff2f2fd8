//! Related cases, and the pages that link to a case.

use serde_json::{Value, json};

use crate::html::{element, links, texts};
use crate::site::{Site, lacks};

fn write_case(site: &Site, slug: &str, body: &str) {
    site.write(&format!("content/cases/{slug}.md"), format!("# {}\n\n{body}\n", slug.to_uppercase()));
}

fn related(site: &Site, slug: &str) -> Value {
    let archive = site.archive();
    archive["cases"].as_array().unwrap().iter().find(|case| case["slug"] == slug).unwrap()["related"].clone()
}

/// Why the first of two cases says that it is related to the second, if it does.
fn reason(one: &str, other: &str) -> Option<String> {
    let site = Site::new();
    write_case(&site, "a", one);
    write_case(&site, "b", other);
    site.build();
    if related(&site, "a") == json!([]) {
        assert_eq!(related(&site, "b"), json!([]));
        lacks(&site.page("cases/a/"), "Related cases");
        return None;
    }
    assert_eq!([related(&site, "a"), related(&site, "b")], [json!(["b"]), json!(["a"])]);
    texts(element(&site.page("cases/a/"), "nav", "Related cases"), "p").pop()
}

#[test]
fn one_error_relates_two_cases_whatever_its_details() {
    let logged = "```\n12:00:01 ERROR could not obtain lock on row 17 in /srv/a.db\n```";
    for other in [
        "We saw `could not obtain lock on row 9000` again.",
        "It said \"could not obtain lock on row 3\".",
        "It ended in DatabaseError: could not obtain lock on row 4. Then it stopped.",
        "```\nflush batch: could not obtain lock on row 5\n```",
    ] {
        let expected = "Both quote 12:00:01 ERROR could not obtain lock on row 17 in /srv/a.db";
        assert_eq!(reason(logged, other).as_deref(), Some(expected), "{other}");
    }
    let phrase = reason("It says `database is locked`.", "`sqlite3.OperationalError: database is locked`");
    assert_eq!(phrase.unwrap(), "Both quote database is locked");
}

#[test]
fn names_relate_cases_when_there_are_enough() {
    let names =
        reason("`busy_timeout` is set in src/db/pool.rs:12.", "We changed `pool.rs` and its busy_timeout.");
    assert_eq!(names.unwrap(), "Both mention busy_timeout, pool.rs");
}

#[test]
fn what_any_two_cases_might_share_relates_none() {
    for shared in [
        "## Blameless synopsis\n\nThe service failed because the deployment was misconfigured, so we retried, \
         investigated the slowest requests and restarted the database. Customers were unhappy.",
        "See `README.md`, `package.json`, `src/main.rs` and `user_id`, then run `cargo test --release`.",
        "```\nTraceback (most recent call last):\nError: connection refused\nProcess exited with code 1\n```",
        "Only `max_connections` is the same, at https://wiki.example/postgres/vacuum_settings/autovacuum.py.",
        "Fill in the SLO, MTTR and RCA for PagerDuty, and tell the scribe, the liaison and the stakeholders.",
    ] {
        assert_eq!(reason(shared, shared), None, "{shared}");
    }
    assert_eq!(reason("`KeyError: 'price'`", "`KeyError: 'weight'`"), None);
}

#[test]
fn a_new_case_changes_few_pages_however_many_have_its_error() {
    let site = Site::new();
    let body = "`ERROR: could not obtain lock on row` in `order_ledger` and `ledger_writer.py`";
    for number in 0..60 {
        write_case(&site, &format!("c{number:02}"), body);
    }
    site.build();
    assert_eq!(related(&site, "c30"), json!(["c27", "c28", "c29", "c31", "c32"]));

    let before = site.output();
    write_case(&site, "c30b", body);
    write_case(&site, "other", "Nothing like them.");
    site.build();
    let changed = site.output().into_iter().filter(|(path, bytes)| before.get(path) != Some(bytes));
    let changed: Vec<_> = changed.map(|(path, _)| path).filter(|path| path.starts_with("cases/c")).collect();
    assert!((2..=7).contains(&changed.len()), "{changed:?}");
}

#[test]
fn a_name_that_many_cases_have_says_nothing() {
    let site = Site::new();
    for number in 0..13 {
        write_case(&site, &format!("c{number}"), "`order_ledger` in `ledger_writer.py`");
    }
    site.build();
    assert_eq!(related(&site, "c1"), json!([]));
}

#[test]
fn a_page_lists_the_published_pages_that_link_to_it() {
    let site = Site::new();
    write_case(&site, "a", "## Cause\n\n[Here](#cause) and [there](../incidents/hang.md).");
    write_case(&site, "b", "[One](a.md#cause) and [[a]].");
    site.write("content/incidents/hang.md", "[[a]]");
    site.write("content/cases/draft.md", "---\ndraft: true\n---\n[[a]]").build();
    let linking = |address| links(address, element(&site.page(address), "nav", "link here"));
    assert_eq!(linking("cases/a/"), ["incidents/hang/", "cases/b/"]);
    assert_eq!(linking("incidents/hang/"), ["cases/a/"]);

    write_case(&site, "b", "No link.");
    site.build();
    assert_eq!(linking("cases/a/"), ["incidents/hang/"]);
}
