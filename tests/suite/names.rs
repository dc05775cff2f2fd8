//! The names and titles that transcripts go out under.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::text;
use crate::logs::opencode;
use crate::site::{Site, files_in, has};

const CITED: &str = "base_url = \"https://example.org/\"\n[transcripts]\npublish = \"cited\"\ncontext = 0";
const PROMPT: &str = "Before the Zebracorp merger closes, find out why the ledger drifts";
/// The name that `import` has made from that prompt.
const NAME: &str = "before-the-zebracorp-merger-closes-find-out-why";

/// Writes a transcript that has `header`, and `PROMPT` as the first of its three messages.
fn write_talk(site: &Site, name: &str, mut header: Value) {
    header["casebook"] = 1.into();
    let [first, second, third] = [("user", PROMPT), ("assistant", "It rounds"), ("user", "Thanks")]
        .map(|(role, text)| json!({"role": role, "text": text}));
    site.write(
        &format!("content/transcripts/{name}.jsonl"),
        format!("{header}\n{first}\n{second}\n{third}\n"),
    );
}

#[track_caller]
fn assert_untold(site: &Site, word: &str) {
    let tells = |text: &str| text.to_lowercase().contains(word);
    for (path, bytes) in site.output() {
        assert!(!tells(&path) && !tells(&String::from_utf8_lossy(&bytes)), "{path}");
    }
    assert_no_dead_links(&site.path("public"));
}

fn public_name(site: &Site) -> String {
    site.archive()["transcripts"][0]["name"].as_str().unwrap().to_owned()
}

#[test]
fn a_name_made_from_a_withheld_prompt_goes_out_nowhere_however_it_is_cited() {
    let site = Site::new();
    write_talk(site.settings(CITED), NAME, json!({"id": "s1"}));
    let front = format!("incident: drift\nsubject: {NAME}:2\ntimeline: [{{ msg: \"{NAME}:3\" }}]");
    let body = format!(
        "\"It rounds\" [msg {NAME}:2, 3, {NAME}:2], [so](msg:{NAME}:2).\n\n![msg {NAME}:3]\n\n\
        See [all](/transcripts/{NAME}/), [one](/transcripts/{NAME}/0/#m2) or [it](../transcripts/{NAME}.jsonl)."
    );
    site.write("content/cases/a.md", format!("---\n{front}\n---\n{body}"));
    site.run(&["build", "--strict"]).exits(0);
    assert_untold(&site, "zebracorp");
    let stand_in = public_name(&site);
    has(&text(&site.page("cases/a/")), &format!("msg {stand_in}:2"));
    has(&site.run(&["audit"]).stdout, &format!("{NAME}: 2 of 3 messages (2–3), as `{stand_in}`"));
    has(&site.run(&["search", "rounds"]).stdout, &format!("[msg {NAME}:2]"));

    site.write("content/cases/a.md", format!("[msg {NAME}:3]")).chat("another", 1).build();
    assert_eq!(public_name(&site), stand_in);
}

#[test]
fn a_stand_in_can_be_cited_whether_or_not_the_name_is_still_withheld() {
    for header in [json!({"id": "s1"}), json!({})] {
        let site = Site::new();
        write_talk(site.settings(CITED), NAME, header);
        site.write("content/cases/a.md", format!("[msg {NAME}:2]")).build();
        let stand_in = public_name(&site);

        site.write("content/cases/a.md", format!("[msg {stand_in}:3]")).run(&["build", "--strict"]).exits(0);
        has(&site.page("cases/a/"), &format!("transcripts/{stand_in}/0/#m3"));
        assert_untold(&site, "zebracorp");
        has(&site.run(&["show", &format!("{stand_in}:2")]).stdout, "It rounds");

        site.write("content/cases/a.md", format!("[msg {stand_in}:1]")).build();
        has(&site.page("cases/a/"), &format!("transcripts/{NAME}/0/#m1"));
    }
}

#[test]
fn a_subagents_stand_in_can_be_cited_but_not_one_that_two_transcripts_share() {
    let site = Site::new();
    write_talk(site.settings(CITED), "takeover", json!({"id": "main"}));
    write_talk(&site, "takeover--kid", json!({"id": "kid", "parent": "main"}));
    site.write("content/cases/a.md", "[msg takeover--kid:2]").build();
    let stand_in = public_name(&site);
    site.write("content/cases/a.md", format!("[msg {stand_in}:3]")).build();
    has(&site.page("cases/a/"), &format!("transcripts/{stand_in}/0/#m3"));

    write_talk(&site, "again", json!({"id": "main"}));
    site.write("content/cases/a.md", format!("[msg {}:3]", stand_in.trim_end_matches("--kid")));
    let run = site.run(&["build"]).exits(1).says("one of `again`, `takeover`");
    assert_eq!(run.codes(), ["unknown-transcript"]);
}

#[test]
fn a_name_that_reveals_nothing_stays() {
    for (name, number) in [(NAME, 1), ("ledger", 2), ("before-the", 2)] {
        let site = Site::new();
        write_talk(site.settings(CITED), name, json!({"source": "codex"}));
        site.write("content/cases/a.md", format!("[msg {name}:{number}]")).build();
        assert_eq!(public_name(&site), name);
    }
}

#[test]
fn a_tools_title_goes_out_only_with_the_first_prompt_or_by_the_authors_choice() {
    let (site, name) = (Site::new(), "zebracorp-ledger-drift");
    write_talk(site.settings(CITED), name, json!({"source": "opencode", "title": "Zebracorp ledger drift"}));
    site.write("content/cases/a.md", format!("[msg {name}:2]")).build();
    assert_untold(&site, "zebracorp");
    has(&site.run(&["audit"]).stdout, "without its title");

    let own_title = format!("{CITED}\n[transcripts.named.{name}]\ntitle = \"Zebracorp ledger drift\"");
    for (settings, number) in [(CITED, 1), (&own_title, 2)] {
        site.settings(settings).write("content/cases/a.md", format!("[msg {name}:{number}]")).build();
        assert_eq!(public_name(&site), name);
        assert_eq!(site.archive()["transcripts"][0]["title"], "Zebracorp ledger drift");
        has(&site.run(&["audit"]).stdout, "under its log's title \"Zebracorp ledger drift\"");
    }
}

#[test]
fn a_tools_title_stays_back_once_a_prompt_is_edited() {
    let (title, path) = ("Zebracorp ledger drift", "content/transcripts/ledger.jsonl");
    let site = Site::new();
    let log = json!({"title": title, "messages": [{"role": "user", "content": PROMPT}, {"role": "assistant", "content": "It rounds"}]});
    site.write("../log.json", log.to_string()).run(&["import", "../log.json", "--name", "ledger"]).exits(0);
    let released = include_str!("fixtures/released/named-after-prompt.jsonl");
    let released = released.replacen("\"numbers\"", &format!("\"title\":\"{title}\",\"numbers\""), 1);
    site.write("content/cases/a.md", "[msg ledger:1]");

    for stored in [site.read(path), released] {
        for settings in [CITED, "[transcripts]\npublish = \"all\""] {
            site.settings(settings).write(path, &stored).build();
            assert_eq!(site.archive()["transcripts"][0]["title"], title);
            site.write(path, stored.replace("the Zebracorp merger", "the merger")).build();
            assert_untold(&site, "zebracorp");
            has(&site.run(&["audit"]).stdout, "without its title");
        }
    }
}

#[test]
fn an_uncited_or_deleted_parents_name_goes_out_nowhere() {
    let site = Site::new();
    write_talk(site.settings(CITED), "takeover", json!({"id": "main"}));
    write_talk(&site, "takeover--kid", json!({"id": "kid", "parent": "main"}));
    site.write("content/cases/a.md", "[msg takeover--kid:2]").build();
    assert_untold(&site, "takeover");
    assert!(public_name(&site).ends_with("--kid"));

    site.write("content/cases/b.md", "[msg takeover:2]").build();
    assert!(site.path("public/transcripts/takeover--kid/0/index.html").exists());

    for file in ["content/cases/b.md", "content/transcripts/takeover.jsonl"] {
        std::fs::remove_file(site.path(file)).unwrap();
    }
    site.build();
    assert_untold(&site, "takeover");
}

#[test]
fn a_folder_that_would_put_a_withheld_name_in_an_address_is_an_error() {
    let site = Site::new();
    write_talk(site.settings(CITED), NAME, json!({}));
    let case = format!("content/cases/{NAME}/a.md");
    assert_eq!(site.write(&case, "[msg 2]").run(&["build"]).exits(1).codes(), ["revealing-name"]);
    site.write(&case, "---\nslug: a\n---\n[msg 2]").build();
    assert_untold(&site, "zebracorp");
}

#[test]
fn a_withheld_name_is_in_no_label_outside_the_running_text() {
    let site = Site::new();
    write_talk(site.settings(CITED), NAME, json!({}));
    let label = format!("[msg {NAME}:2]");
    let front = format!(
        "summary: 'As in {label} and [this](msg:{NAME}:2)'\nroot_cause: 'Lost {label}'\n\
         fix: Renew [msg\n  {NAME}:2]\nhypotheses:\n  - claim: 'Late {label}'"
    );
    let body = format!(
        "# Seen in {label}\n\nSee {label} and <msg:{NAME}:2>.\n\n## After {label}\n\n- [ ] Read {label}"
    );
    site.write("content/cases/a.md", format!("---\n{front}\n---\n{body}")).build();
    assert_untold(&site, "zebracorp");
    has(&site.run(&["review"]).stdout, &format!("See {label}"));
}

#[test]
fn no_edit_or_setting_reveals_a_name_that_an_import_made_from_a_prompt() {
    let stored = include_str!("fixtures/released/named-after-prompt.jsonl");
    let path = format!("content/transcripts/{NAME}.jsonl");
    let without_prompt: String = stored.split_inclusive('\n').filter(|line| !line.contains(PROMPT)).collect();
    for (text, settings) in [
        (stored.to_owned(), ""),
        (stored.to_owned(), "[transcripts]\ncontext = 0"),
        (stored.replace(PROMPT, "Find out why the ledger drifts"), ""),
        (without_prompt, ""),
    ] {
        let pattern =
            if text == stored && settings.is_empty() { "[redact]\npatterns = ['Zebracorp']" } else { "" };
        let site = Site::new();
        site.only_settings(&format!("{settings}{pattern}")).write(&path, text);
        site.write("content/cases/a.md", format!("[msg {NAME}:2]")).run(&["build", "--strict"]).exits(0);
        assert_untold(&site, "zebracorp");
    }
}

#[test]
fn the_author_can_publish_the_name_of_an_earlier_import() {
    let site = Site::new();
    let stored = include_str!("fixtures/released/named-after-prompt.jsonl");
    site.settings(CITED)
        .write("content/transcripts/ledger.jsonl", stored)
        .write("content/cases/ledger/a.md", "[msg 2]");
    site.run(&["build"]).exits(1).says("add `title = \"ledger\"` under `[transcripts.named.ledger]`");

    site.settings(&format!("{CITED}\n[transcripts.named.ledger]\ntitle = \"Ledger\"")).build();
    assert_eq!(public_name(&site), "ledger");

    let declared = stored.replacen("\"numbers\"", "\"public_name\":true,\"numbers\"", 1);
    site.settings(CITED).write("content/transcripts/ledger.jsonl", declared).build();
    assert_eq!(public_name(&site), "ledger");
}

#[test]
fn a_name_that_import_makes_has_no_words_of_the_log_and_goes_out() {
    let site = Site::new();
    let ids = ["ses_4f2a91c0aa", "ses_4f2a91c0bb", "zebracorp-plans"];
    for id in ids {
        let messages =
            [opencode::says("a", 1_773_054_000_000, PROMPT), opencode::says("b", 1_773_054_000_001, "Go on")];
        site.write(&format!("../logs/{id}.json"), opencode::export(id, &messages));
    }
    for id in ids.iter().chain(&ids) {
        site.run(&["import", "../logs", "--session", id]).exits(0);
    }
    let mut names = Vec::from_iter(files_in(&site.path("content/transcripts")).into_keys());
    let hashed = names.extract_if(.., |name| !name.contains("4f2a91c0")).collect::<Vec<_>>();
    assert_eq!(names, ["opencode-2026-03-09-4f2a91c0-2.jsonl", "opencode-2026-03-09-4f2a91c0.jsonl"]);
    assert!(hashed.len() == 1 && !hashed[0].contains("zebra"), "{hashed:?}");

    site.settings(CITED).write("content/cases/a.md", "[msg opencode-2026-03-09-4f2a91c0:2]").build();
    assert_eq!(public_name(&site), "opencode-2026-03-09-4f2a91c0");
    assert_untold(&site, "slow build");
}

#[test]
fn an_address_that_matches_a_pattern_gets_a_warning() {
    let site = Site::new();
    site.settings("[redact]\npatterns = ['Blue Heron']").chat("blue-heron-talk", 1).chat("heron", 1);
    site.write("content/cases/Blue_Heron/a.md", "Text.").write("static/blue-heron.txt", "");
    let run = site.build().says("`cases/blue-heron/a/`").says("`transcripts/blue-heron-talk/`");
    assert_eq!(run.codes(), ["pattern-in-address"; 3]);
}

#[test]
fn a_subagents_label_does_not_show_the_name_that_its_parent_once_had() {
    let site = Site::new();
    write_talk(site.settings(CITED), "ledger", json!({"id": "main"}));
    write_talk(&site, "takeover--kid", json!({"id": "kid", "parent": "main"}));
    site.write("content/cases/a.md", "[msg ledger:2] and [msg takeover--kid:2]").build();
    assert_untold(&site, "takeover");
    has(&text(&site.page("cases/a/")), "msg ledger--kid:2");
}

#[test]
fn a_file_that_its_tool_named_after_a_prompt_is_imported_under_another_name() {
    let log = "<!-- Generated by SpecStory -->\n\n_**User**_\n\nPlan the layoffs\n\n---\n\n_**Assistant**_\n\nNo.\n";
    let site = Site::new();
    site.write("../2026-03-09_11-00Z-plan-the-layoffs.md", log);
    for _ in 0..2 {
        site.run(&["import", "../2026-03-09_11-00Z-plan-the-layoffs.md"]).exits(0);
    }
    let names = Vec::from_iter(files_in(&site.path("content/transcripts")).into_keys());
    assert!(names.len() == 1 && !names[0].contains("layoffs"), "{names:?}");
}
