//! Two people import one conversation, and git cannot merge what they wrote.

use super::{STORED, delete, edit, import, letters, numbered, try_import};
use crate::logs::{claude, lines, outline};
use crate::site::{Site, has, lacks};

/// A site in which git has merged two changes to the file that importing `base` wrote.
fn merged(base: &str, ours: impl Fn(&Site), theirs: impl Fn(&Site)) -> Site {
    merged_with(&[], base, ours, theirs)
}

fn merged_with(options: &[&str], base: &str, ours: impl Fn(&Site), theirs: impl Fn(&Site)) -> Site {
    let site = Site::new();
    import(&site, base, &[]);
    let base = site.read(STORED);
    theirs(&site);
    site.write("../theirs", site.read(STORED)).write("../base", &base).write(STORED, &base);
    ours(&site);
    let mut git = site.program("git");
    git.arg("merge-file").args(options).args([STORED, "../base", "../theirs"]).status().unwrap();
    has(&site.read(STORED), "<<<<<<<");
    site
}

fn imports(log: &str) -> impl Fn(&Site) {
    let log = letters(log);
    move |site| drop(import(site, &log, &[]))
}

#[test]
fn a_conflict_is_named_and_import_settles_it() {
    let whole = Site::new();
    import(&whole, &letters("abcde"), &[]);
    for (options, ours, theirs) in [(&[][..], "abc", "abcde"), (&["--diff3"], "abcde", "abc")] {
        let site = merged_with(options, &letters("ab"), imports(ours), imports(theirs));
        assert_eq!(site.run(&["check"]).exits(1).says("chat.jsonl:1:1").codes(), ["merge-conflict"]);
        // The log need not have what the other side imported.
        lacks(&import(&site, &letters("abc"), &[]).says("Settled").stderr, "warning");
        assert_eq!(site.read(STORED), whole.read(STORED));
    }
}

#[test]
fn a_number_that_meant_two_messages_means_none() {
    let site = merged(&letters("ab"), imports("abcd"), imports("abxcd"));
    site.write("content/cases/a.md", "---\ntitle: A\ntranscript: chat\n---\nSee [msg 3].");
    import(&site, &letters("abxcde"), &[])
        .says("number 3 to different messages")
        .says("to 6 for the first side of the conflict, or to 7 for the second");
    assert_eq!(numbered(&site), "1a 2b 5d 6c 7x 8e");
    site.run(&["check"]).exits(1).says("a.md");
    import(&site, &letters("abxcde"), &[]).says("(0 new)");
}

#[test]
fn a_retired_number_is_not_given_to_a_message_that_is_known_by_its_place() {
    let log = |texts: &str| {
        format!(
            "[{}]",
            Vec::from_iter(texts.chars().map(|text| format!(r#"{{"role":"user","content":"{text}"}}"#)))
                .join(",")
        )
    };
    let site = merged(
        &log("abc"),
        |site| drop(import(site, &log("abcx"), &[])),
        |site| drop(import(site, &log("abcy"), &[])),
    );
    import(&site, &log("abcz"), &[]);
    assert_eq!(numbered(&site), "1a 2b 3c 5x 6y 7z");
}

#[test]
fn the_edits_and_deletions_of_both_sides_stay() {
    let ours = |site: &Site| {
        imports("abcde")(site);
        edit(site, "\"text\":\"c\"", "\"text\":\"ours\"");
        edit(site, "A slow build", "Our title");
        delete(site, 5);
    };
    let theirs = |site: &Site| {
        imports("abcdef")(site);
        edit(site, "\"text\":\"d\"", "\"text\":\"theirs\"");
        delete(site, 1);
    };
    let site = merged(&letters("ab"), ours, theirs);
    import(&site, &letters("abcdef"), &[]);
    assert_eq!(numbered(&site), "2b 3ours 4theirs 6f");
    has(&site.read(STORED), "Our title");
}

#[test]
fn a_step_that_only_one_side_saw_finish_keeps_its_number() {
    let log = [
        claude::user("why?"),
        claude::calls("r1", "c", "Run"),
        claude::result("c", "out"),
        claude::user("ok"),
    ];
    let site = merged(
        &lines(&log[..1]),
        |site| drop(import(site, &lines(&log[..2]), &[])),
        |site| drop(import(site, &lines(&log), &[])),
    );
    import(&site, &lines(&log[..2]), &[]);
    assert_eq!(outline(&site, "chat"), ["1 user: why?", "2 assistant: Run -> out", "3 user: ok"]);
}

#[test]
fn each_side_keeps_its_range_and_the_rest_can_be_added_later() {
    let keeps = |log: &'static str, range: &'static str| {
        move |site: &Site| drop(import(site, &letters(log), &["--range", range]))
    };
    let site = merged(&letters("a"), keeps("abc", "3-9"), keeps("abcde", "4"));
    import(&site, &letters("abcde"), &[]);
    assert_eq!(numbered(&site), "1a 3c 4d");
    import(&site, &letters("abcde"), &["--range", "1-5"]);
    assert_eq!(numbered(&site), "1a 2b 3c 4d 5e");
}

#[test]
fn a_name_that_was_not_public_does_not_become_so() {
    let hides = |log: &'static str| {
        move |site: &Site| {
            edit(site, "\"public_name\":true,", "");
            imports(log)(site);
        }
    };
    let site = merged(&letters("a"), hides("ab"), hides("abc"));
    import(&site, &letters("abc"), &[]);
    lacks(&site.read(STORED), "public_name");

    let site = merged(&letters("a"), hides("ab"), imports("abc"));
    try_import(&site, &letters("abc"), &[]).exits(2).says("`public_name`");
}

#[test]
fn what_only_a_person_can_settle_is_refused() {
    let rewrites = |log: &'static str, text: &'static str| {
        move |site: &Site| {
            imports(log)(site);
            edit(site, "\"text\":\"b\"", &format!("\"text\":\"{text}\""));
        }
    };
    for (site, reason) in [
        (merged(&letters("a"), rewrites("ab", "ours"), rewrites("abc", "theirs")), "differ in message 2"),
        (merged(&letters("ab"), rewrites("ab", "ours"), imports("abc")), "added or deleted"),
    ] {
        let before = site.read(STORED);
        try_import(&site, &letters("abc"), &[]).exits(2).says(reason);
        assert_eq!(site.read(STORED), before);
    }
}
