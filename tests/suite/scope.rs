//! What stays out: messages that nothing published cites, and drafts.

use regex::Regex;
use serde_json::json;

use crate::crawl::assert_no_dead_links;
use crate::html::{attributes, text};
use crate::logs::{PNG, opencode};
use crate::search::urls;
use crate::site::{Site, files_in, has, lacks};

/// Publishes what is cited of 250 messages. Message N says `markNx`.
fn cited(context: u32, case: &str) -> Site {
    let site = Site::new();
    let settings = "base_url = \"https://example.org/\"\n[transcripts]\npublish = \"cited\"";
    site.settings(&format!("{settings}\ncontext = {context}"))
        .transcript("chat", (1..=250).map(|number| json!({"role": "user", "text": format!("mark{number}x")})))
        .write("content/cases/chat/a.md", case);
    site
}

/// The messages whose text is in any file of the output.
fn published(site: &Site) -> Vec<u32> {
    let mark = Regex::new("mark([0-9]+)x").unwrap();
    let all = everything(site);
    let mut numbers: Vec<_> = mark.captures_iter(&all).map(|found| found[1].parse().unwrap()).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

fn everything(site: &Site) -> String {
    site.output().iter().map(|(path, bytes)| format!("{path}\n{}", String::from_utf8_lossy(bytes))).collect()
}

#[test]
fn cited_messages_and_their_context_go_out_under_their_own_numbers() {
    let site = cited(1, "[msg 5], [msg 10-11] and [msg 250]");
    site.build();
    assert_eq!(published(&site), [4, 5, 6, 9, 10, 11, 12, 249, 250]);
    let page = site.page("transcripts/chat/0/");
    assert!(attributes(&page, "id").contains(&"m9".to_owned()));
    has(&text(&page), "3 messages not included (1");
    has(&text(&page), "2 messages not included (7");
    assert!(!site.path("public/transcripts/chat/100").exists());
    assert_eq!(site.archive()["transcripts"][0]["messages"], 9);
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn every_way_of_citing_publishes_and_a_link_does_not() {
    let front =
        "subject: 1\nincident: b\ntimeline: [{ msg: 3 }]\nhypotheses: [{ claim: A, raised: 5, settled: 7 }]";
    let body = "See message 9, [this](msg:11) and [that](/transcripts/chat/100/#m150).\n\n![msg 13]";
    let site = cited(0, &format!("---\n{front}\n---\n{body}"));
    site.build();
    assert_eq!(published(&site), [1, 3, 5, 7, 9, 11, 13]);
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn search_finds_only_what_goes_out() {
    let site = cited(1, "[msg 5]");
    assert_eq!(urls(&site, &["mark6x"]), ["transcripts/chat/0/#m6"]);
    assert_eq!(urls(&site, &["mark7x"]), [""; 0]);
}

#[test]
fn what_only_a_draft_cites_goes_out_only_with_the_draft() {
    let site = cited(0, "[msg 5]");
    site.write("content/cases/chat/b.md", "---\ndraft: true\n---\n[msg 150]");
    site.run(&["build", "--drafts"]).exits(0);
    assert_eq!(published(&site), [5, 150]);
    site.build();
    assert_eq!(published(&site), [5]);
}

#[test]
fn a_transcript_that_nothing_cites_is_not_even_named() {
    let site = cited(0, "[msg 5]");
    site.chat("merger", 3).build();
    assert!(!everything(&site).contains("merger"));
    has(&site.run(&["audit"]).exits(0).stdout, "merger: none of 3 messages");
}

#[test]
fn one_transcript_may_have_a_scope_of_its_own() {
    let site = cited(0, "[msg 5]");
    site.settings("[transcripts.named.chat]\npublish = \"cited\"\ncontext = 1").chat("other", 3).build();
    assert_eq!(published(&site), [4, 5, 6]);
    assert_eq!(site.archive()["transcripts"][1]["messages"], 3);
}

#[test]
fn a_subagent_takes_its_parents_scope_and_goes_out_only_where_it_is_cited() {
    let parent =
        opencode::export("main", &[opencode::says("a", 1, "mark1x"), opencode::delegates("b", 2, "kid")]);
    let messages = [opencode::says("c", 1, "mark2x"), opencode::says("d", 2, "mark3x")];
    let child = json!({"info": {"id": "kid", "parentID": "main"}, "messages": messages});
    let site = Site::new();
    site.settings("[transcripts.named.chat]\npublish = \"cited\"\ncontext = 0")
        .write("content/transcripts/chat.json", parent)
        .write("content/transcripts/kid.json", child.to_string());
    for (citation, numbers, absent) in
        [("chat:2", &[][..], "transcripts/chat--kid/"), ("chat--kid:2", &[3], "transcripts/chat/")]
    {
        site.write("content/cases/a.md", format!("[msg {citation}]")).build();
        assert_eq!(published(&site), numbers);
        assert!(!everything(&site).contains(absent), "{citation}");
        assert_no_dead_links(&site.path("public"));
    }
}

#[test]
fn nothing_of_a_draft_goes_out() {
    let site = Site::new();
    let front =
        "draft: true\ntags: [merger]\nincident: merger\naliases: [/merger/]\nhypotheses: [{ claim: merger }]";
    site.settings("base_url = \"https://example.org/\"")
        .chat("chat", 1)
        .write(
            "content/cases/merger.md",
            format!("---\n{front}\n---\nThe merger [msg chat:1].\n\n![a](merger.png)"),
        )
        .write("content/cases/merger.png", PNG);
    site.run(&["build", "--drafts"]).exits(0);
    assert!(site.path("public/pictures/cases/merger.png").exists());
    site.build();
    assert!(!everything(&site).to_lowercase().contains("merger"));
}

#[test]
fn init_puts_the_choice_of_scope_in_the_settings() {
    let site = Site::new();
    site.run(&["init", "../new"]).exits(0);
    let settings = site.read("../new/site.toml");
    has(&settings, "\npublish = \"cited\"");
    has(&settings, "\"all\"");
}

#[test]
fn citing_a_repeat_publishes_its_original_and_nothing_around_that() {
    let site = cited(1, "[msg 20]");
    let message = |number: u32| match number {
        20 => json!({"role": "user", "kind": "repeat", "repeats": 5}),
        21 => json!({"role": "user", "kind": "repeat", "repeats": 10}),
        _ => json!({"role": "user", "text": format!("mark{number}x")}),
    };
    site.transcript("chat", (1..=30).map(message)).build();
    // Message 21, which repeats message 10, is only context.
    assert_eq!(published(&site), [5, 19]);
    assert_no_dead_links(&site.path("public"));

    site.write("content/cases/chat/a.md", "[msg 20], and message 21.").build().says("publishes 2 messages");
    assert_eq!(published(&site), [5, 10, 19, 22]);
}

#[test]
fn the_author_is_told_when_prose_alone_publishes_a_message() {
    let site = cited(1, "[msg 5]. The consumer re-read messages 1 to 150.");
    let run = site.run(&["build", "--strict"]).exits(0).says("publishes 148 messages").says("a.md:1:");
    assert_eq!(run.codes(), ["published-by-prose"]);

    site.write("content/cases/chat/a.md", "[msg 5]. The consumer re-read \\messages 1 to 150.");
    assert_eq!(site.build().codes(), [""; 0]);
    assert_eq!(published(&site), [4, 5, 6]);
    has(&site.page("cases/chat/a/"), "re-read messages 1 to 150.");
    site.write("content/cases/chat/a.md", "See logs\\message 12.").build();
    has(&site.page("cases/chat/a/"), "See logs\\message 12.");
    assert_eq!(
        site.write("content/cases/chat/a.md", "[msg 4-6], as message 5 says.").build().codes(),
        [""; 0]
    );
    site.settings("").write("content/cases/chat/a.md", "See messages 1 to 150.");
    assert_eq!(site.build().codes(), [""; 0]);
}

#[test]
fn check_reports_what_a_draft_hides_and_each_problem_once() {
    let site = cited(0, "[msg 5], [there](/transcripts/chat/100/#m150) and [nowhere](absent.md)");
    site.write("content/cases/chat/b.md", "---\ndraft: true\n---\n[msg 150]");
    let built = site.run(&["build", "--strict"]).exits(1);
    assert_eq!(built.codes(), ["dead-link", "dead-link"]);
    assert_eq!(site.run(&["check", "--strict"]).exits(1).codes(), built.codes());
    assert_eq!(site.run(&["check"]).exits(0).codes(), built.codes());
}

#[test]
fn a_call_that_waits_does_not_publish_the_command_that_it_waits_on() {
    let site = cited(0, "It ended [msg 2].");
    let start =
        json!({"type": "tool", "name": "bash", "input": {"command": "make mark1x"}, "continued_in": 2});
    let continues = json!({"message": 1, "command": "make mark1x"});
    let wait = json!({"type": "tool", "name": "write_stdin", "input": {}, "output": "mark2x", "continues": continues});
    site.transcript("chat", [start, wait].map(|call| json!({"role": "assistant", "parts": [call]}))).build();
    assert_eq!(published(&site), [2]);
}

#[test]
fn an_html_comment_may_open_in_one_paragraph_and_close_in_another() {
    let site = cited(0, "Before <!-- mark1x\n\n- [ ] mark2x [msg 3]\n\n--> after, `<!--` mark4x `-->`.");
    site.build();
    assert_eq!(published(&site), [4]);
}

#[test]
fn a_pasted_secret_in_any_value_stops_the_build_and_stays_out_of_the_cache() {
    let site = Site::new();
    site.transcript(
        "t",
        [json!({"role": "user", "text": "DB_PASSWORD=Xk29fjqLm30z\nlogin with Xk29fjqLm30z failed"})],
    );
    let line = "login with Xk29fjqLm30z failed";
    for text in
        [format!("---\nsymptoms: [{line}]\n---\nSee [msg 1]."), format!("It says \"{line} again\" [msg 1].")]
    {
        site.write("content/t/a.md", text).run(&["build"]).exits(1).says("pasted-secret");
        for (path, bytes) in files_in(&site.outside("home")) {
            assert!(!String::from_utf8_lossy(&bytes).contains("Xk29"), "{path}");
        }
    }
}

#[test]
fn by_default_only_cited_messages_go_out_and_no_email_address() {
    let site = cited(0, "Ask ops@shop.example [msg 50].");
    site.only_settings("").chat("merger", 3).build();
    assert_eq!(published(&site), [47, 48, 49, 50, 51, 52, 53]);
    has(&text(&site.page("transcripts/chat/")), "7 of 250 messages");
    has(&site.page("transcripts/chat/0/"), "Only part of this conversation is published");
    assert!(!everything(&site).contains("merger") && !everything(&site).contains("ops@"));
}

#[test]
fn a_subagent_whose_parent_is_gone_goes_out_only_where_it_is_cited() {
    let site = cited(0, "Text.");
    for (id, parent, mark) in [("kid", "main", 301), ("grandkid", "kid", 302), ("other", "main", 303)] {
        let header = json!({"casebook": 1, "id": id, "parent": parent});
        let message = json!({"role": "user", "text": format!("mark{mark}x")});
        site.write(&format!("content/transcripts/merger--{id}.jsonl"), format!("{header}\n{message}\n"));
    }
    let run = site.settings("").run(&["build", "--strict"]).exits(0).says("3 subagents whose parent");
    assert_eq!(run.says("merger--grandkid.jsonl").codes(), ["missing-parent"]);
    assert_eq!(published(&site).last(), Some(&250));

    site.write("content/cases/chat/a.md", "[msg merger-other:1]").build();
    assert_eq!(published(&site)[250..], [303]);
    assert!(!everything(&site).contains("merger"));

    site.settings("[transcripts.named.merger-kid]\npublish = \"all\"").build().says("1 subagent whose");
    assert_eq!(published(&site)[250..], [301, 302, 303]);
}

#[test]
fn other_words_for_a_draft_keep_a_case_back_and_a_slip_in_them_stops_the_build() {
    let site = cited(0, "Text.");
    let case = |front: &str| site.write("content/cases/chat/a.md", format!("---\n{front}\n---\n[msg 5]"));
    for front in
        ["private: true", "Hidden: yes", "status: draft - wait", "status: [open, Draft]", "public: no"]
    {
        case(front).build();
        assert_eq!(published(&site), [0; 0], "{front}");
    }
    for front in ["privat: true", "private: ture", "extra:\n  hidden: true", "status: open\nstatus: draft"] {
        case(front).run(&["build"]).exits(1);
    }
    for front in ["private: false", "status: drafted by ops", "cover:\n  hidden: true", "hidden: [toc]"] {
        case(front).build();
        assert_eq!(published(&site), [5], "{front}");
    }
}

#[test]
fn a_status_or_a_flag_that_says_private_keeps_a_case_back() {
    let site = cited(0, "Text.");
    let long = format!("Draft, {}", "and not for anyone to read yet ".repeat(3));
    let private =
        ["private", "Hidden", "Confidential until March", "Resolved (private)", "Open - unlisted", &long];
    let public = ["Resolved, private key rotated", "Not private", "Final (was draft)"];
    for (statuses, messages) in [(&private[..], &[][..]), (&public[..], &[5][..])] {
        for status in statuses {
            for top in [format!("---\nstatus: {status}\n---"), format!("# Outage\n\n**Status:** {status}")] {
                site.write("content/cases/chat/a.md", format!("{top}\n\n[msg 5]")).build();
                assert_eq!(published(&site), messages, "{top}");
            }
        }
    }
    for front in ["confidential: true", "unpublished: yes", "visibility: private"] {
        site.write("content/cases/chat/a.md", format!("---\n{front}\n---\n[msg 5]")).build();
        assert_eq!(published(&site), [0; 0], "{front}");
    }
}

#[test]
fn a_merge_conflict_outside_code_is_an_error() {
    let conflict = "<<<<<<< HEAD\nIt was DNS.\n=======\nIt was the disk.\n>>>>>>> theirs\n";
    for (file, text, line) in [
        ("a.md", format!("Intro.\n\n{conflict}"), 3),
        ("a.txt", format!("Intro.\n\n{conflict}"), 3),
        ("a.md", "It was DNS.\n>>>>>>> theirs\n".to_owned(), 2),
    ] {
        let site = Site::new();
        let run = site.write(&format!("content/cases/{file}"), text).run(&["build"]).exits(1);
        assert_eq!(run.says(&format!("{file}:{line}:1")).codes(), ["merge-conflict"]);
    }
    let quoted = format!("Title\n=======\n\n```diff\n{conflict}```\n");
    assert_eq!(Site::new().write("content/cases/a.md", quoted).build().codes(), [""; 0]);
}

#[test]
fn settings_with_an_error_let_no_text_out() {
    let site = cited(0, "[msg 5]");
    site.settings("[redact]\npattern = ['mark[0-9]+x']");
    for command in ["show chat", "new Title --from chat", "review", "search --all mark5x", "audit", "check"] {
        let run = site.run(&command.split(' ').collect::<Vec<_>>()).exits(1).says("unknown key `pattern`");
        lacks(&run.stdout, "mark5x");
    }
    assert!(!site.path("content/cases/title.md").exists());
    assert!(files_in(&site.outside("home")).is_empty());
}

#[test]
fn the_cache_keeps_nothing_that_a_pattern_or_an_edit_has_taken_out() {
    let site = Site::new();
    let is_cached = || {
        files_in(&site.outside("home"))
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("heron_table"))
    };
    let say = |text: &str| site.transcript("chat", [json!({"role": "user", "text": text})]);
    say("Look at heron_table now.")
        .write("content/cases/a.md", "It read `heron_tabel` [msg chat:1].")
        .build();
    assert!(is_cached());
    site.settings("[redact]\npatterns = ['heron']").run(&["show", "chat"]).exits(0);
    assert!(!is_cached());

    site.settings("").build();
    say("Look at it now.").build();
    assert!(!is_cached());
}

#[test]
fn a_pattern_of_two_words_matches_where_the_source_wraps() {
    let site = Site::new();
    let body = "For Blue\nHeron.\n\n> For Blue\n> Heron.\n\n- For **Blue**  \n  Heron.";
    site.settings("[redact]\npatterns = ['Blue Heron']")
        .transcript("chat", [json!({"role": "user", "text": "For Blue\r\nHeron."})])
        .write("content/cases/a.md", format!("---\nroot_cause: |\n  For Blue\n  Heron\n---\n{body}"))
        .build();
    assert!(!everything(&site).to_lowercase().contains("heron"));
}

#[test]
fn the_audit_looks_in_every_value_of_the_front_matter() {
    let site = Site::new();
    let front =
        "root_cause: db1.corp.internal\nsymptoms: [db2.corp.internal]\nown: { deep: db3.corp.internal }";
    site.write("content/cases/a.md", format!("---\n{front}\n---\nText. <!-- db4.corp.internal -->"));
    let audit = site.run(&["audit"]).exits(0).stdout;
    has(&audit, "3 internal host names");
    has(&audit, "content/cases/a.md:4");
}

#[test]
fn an_accounts_memory_is_neither_stored_nor_published() {
    use crate::exports::claude_ai::{conversation, says};
    let memory = json!({"type": "injected_prompt_block", "prompt": "Takes medicine for migraines."});
    let content = json!({"content": [memory, {"type": "text", "text": "Why so slow?"}]});
    let messages =
        [crate::logs::with(says("a", "human", 1, ""), content), says("b", "assistant", 2, "A scan.")];
    let site = Site::new();
    site.write("../log.json", conversation("c", "Slow", &messages).to_string());
    let (import, stored) = (["import", "../log.json", "--name", "chat"], "content/transcripts/chat.jsonl");
    site.run(&import).exits(0);
    lacks(&site.read(stored), "migraines");

    site.write(stored, include_str!("fixtures/released/memory.jsonl")).build();
    has(&everything(&site), "Why so slow?");
    lacks(&everything(&site), "migraines");
    site.run(&import).exits(0).says("2 messages (0 new");
    lacks(&site.read(stored), "migraines");
}

#[test]
fn a_comment_around_another_or_in_the_front_matter_stays_out() {
    let front =
        "summary: Shown <!-- mark1x [msg 2] --> `<!-- mark3x -->`\nroot_cause: Shown %%mark4x%% 5%% to 9%%";
    let body = "<!--\nmark5x\n\n<!-- mark6x -->\n\nmark7x [msg 8]\n-->\n\nmark9x <!-- a <!-- b --> mark10x --> mark11x";
    let site = cited(0, &format!("---\n{front}\n---\n{body}"));
    site.build();
    assert_eq!(published(&site), [3, 9, 11]);
    has(&everything(&site), "Shown 5%% to 9%%");
}

#[test]
fn a_log_in_markdown_among_the_cases_is_not_published() {
    let site = cited(0, "Text.");
    site.write("content/chat.md", "# aider chat started at 2026-03-09 11:00:00\n\n#### mark1x\n\nmark2x\n");
    assert_eq!(site.build().codes(), ["misplaced-transcript"]);
    assert_eq!(published(&site), [0; 0]);
}

#[test]
fn a_word_boundary_that_toml_has_made_a_backspace_is_an_error() {
    Site::new()
        .settings("[redact]\npatterns = [\"\\bHeron\"]")
        .run(&["check"])
        .exits(1)
        .says("single quotes");
}
