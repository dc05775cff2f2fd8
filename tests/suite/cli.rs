//! Commands, their streams and their exit statuses.

use std::fs;

use crate::crawl::assert_no_dead_links;
use crate::site::{Run, Site, has, lacks};

#[test]
fn init_starts_a_site_that_builds_without_a_warning() {
    let site = Site::new();
    site.run(&["init", "../new"]).exits(0);
    site.run(&["build", "--strict", "--root", "../new"]).exits(0);
    assert!(site.outside("new/public/cases/first-case/index.html").exists());
    assert_no_dead_links(&site.outside("new/public"));
}

#[test]
fn init_refuses_a_folder_that_is_a_site() {
    let site = Site::new();
    let before = site.read("site.toml");
    site.run(&["init"]).exits(2).says("a site already");
    assert_eq!(site.read("site.toml"), before);
}

#[test]
fn init_adds_no_sample_to_existing_content() {
    let site = Site::new();
    fs::remove_file(site.path("site.toml")).unwrap();
    site.write("content/cases/ours.md", "Ours.");
    site.run(&["init"]).exits(0);
    site.build();
    assert_eq!(site.archive()["cases"].as_array().unwrap().len(), 1);
}

#[test]
fn init_has_git_ignore_the_output_unless_that_folder_is_the_projects_own() {
    let site = Site::new();
    let files = [
        ("ours\n", "ours\n/public/\n"),
        ("a\r\nb", "a\r\nb\r\n/public/\r\n"),
        ("public/\nours\n", "public/\nours\n"),
        ("# public\ndocs/public/\n", "# public\ndocs/public/\n/public/\n"),
    ];
    for (number, (before, after)) in files.into_iter().enumerate() {
        let path = format!("../{number}/.gitignore");
        site.write(&path, before).run(&["init", &format!("../{number}")]).exits(0);
        assert_eq!(site.read(&path), after);
    }
    site.run(&["init", "../new"]).exits(0);
    assert_eq!(site.read("../new/.gitignore"), "/public/\n");
    site.write("../app/public/logo.svg", "").run(&["init", "../app"]).exits(0).says("--out");
    assert!(!site.outside("app/.gitignore").exists());
}

#[test]
fn the_site_is_found_from_a_folder_below_it() {
    let site = Site::new();
    site.write("content/cases/a.md", "Text.");
    Run::from(site.command(&["build"]).current_dir(site.path("content/cases")).output().unwrap()).exits(0);
    has(&site.page("cases/a/"), "Text.");
}

#[test]
fn a_root_that_is_no_site_exits_2() {
    let site = Site::new();
    site.write("content/cases/a.md", "Text.");
    site.run(&["build", "--root", "content"]).exits(2).says("casebook init");
    site.run(&["build", "--root", "absent"]).exits(2).says("absent");
}

#[test]
fn wrong_usage_exits_2() {
    let site = Site::new();
    for arguments in [&[][..], &["bulid"], &["build", "--nope"], &["show"], &["build", "--base-url", "kb"]] {
        assert_eq!(site.run(arguments).exits(2).stdout, "");
    }
}

#[test]
fn help_shows_examples() {
    let site = Site::new();
    has(&site.run(&["--help"]).exits(0).stdout, "Examples:");
    for command in ["init", "build", "check", "show", "completions"] {
        let help = site.run(&[command, "--help"]).exits(0).stdout;
        has(help.split_once("Examples:").unwrap().1, &format!("casebook {command}"));
    }
}

#[test]
fn help_groups_the_commands_by_task_and_gives_each_its_own_first_line() {
    let site = Site::new();
    let help = site.run(&["--help"]).exits(0).stdout;
    assert_eq!(site.run(&["help"]).exits(0).stdout, help);
    has(&help, "\nFind again:\n  search ");
    let (commands, options) = help.split_once("\nOptions:\n").unwrap();
    has(options, "--root");
    for line in commands.lines().filter(|line| line.starts_with("  ")) {
        // clap does not wrap these lines.
        assert!(line.len() <= 80, "{line}");
        let (name, about) = line.trim().split_once(' ').unwrap();
        assert_eq!(site.run(&["help", name]).exits(0).stdout.lines().next(), Some(about.trim()));
    }
}

#[test]
fn completions_need_no_site() {
    let site = Site::new();
    fs::remove_file(site.path("site.toml")).unwrap();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        has(&site.run(&["completions", shell]).exits(0).stdout, "strict");
    }
    site.run(&["completions", "nope"]).exits(2);
}

#[test]
fn build_reports_on_standard_error_only() {
    assert_eq!(Site::new().build().says("Built").stdout, "");
}

#[test]
fn check_writes_nothing() {
    let site = Site::new();
    site.run(&["check"]).exits(0).says("no problems");
    assert!(!site.path("public").exists());
}

#[test]
fn a_warning_fails_only_when_strict() {
    let site = Site::new();
    site.write("content/cases/a.md", "[gone](gone.md)");
    for command in ["check", "build"] {
        site.run(&[command, "--strict"]).exits(1);
        assert!(site.output().is_empty());
        assert_eq!(site.run(&[command]).exits(0).codes(), ["dead-link"]);
    }
}

#[test]
fn a_rebuild_removes_the_page_of_a_deleted_case() {
    let site = Site::new();
    site.write("content/cases/a.md", "Text.").build();
    fs::remove_file(site.path("content/cases/a.md")).unwrap();
    site.build();
    assert!(!site.path("public/cases/a").exists());
}

#[test]
fn build_refuses_a_folder_that_it_did_not_make() {
    let site = Site::new();
    site.write("notes/mine.txt", "mine");
    site.run(&["build", "--out", "notes"]).exits(2).says("mine.txt");
    assert_eq!(site.read("notes/mine.txt"), "mine");
}

#[test]
fn show_prints_the_messages_asked_for() {
    let site = Site::new();
    site.chat("chat", 5);
    for (selection, numbers) in [
        ("chat", &[1, 2, 3, 4, 5][..]),
        ("chat:2", &[2]),
        ("chat:2-3", &[2, 3]),
        ("chat:4-99", &[4, 5]),
        ("chat:msg_chat00003", &[3]),
    ] {
        let shown = site.run(&["show", selection]).exits(0).stdout;
        let found: Vec<_> = (1..=5).filter(|number| shown.contains(&format!("text {number}"))).collect();
        assert_eq!(found, numbers, "{selection}");
        has(&shown, &format!("[msg chat:{}]", numbers[0]));
        lacks(&shown, "\x1b");
    }
}

#[test]
fn show_says_what_there_is_when_asked_for_something_else() {
    let site = Site::new();
    site.chat("chat", 5);
    site.run(&["show", "chat:9"]).exits(2).says("from 1 to 5");
    site.run(&["show", "caht"]).exits(2).says("did you mean `chat`");
}

#[test]
fn show_works_while_a_case_has_errors() {
    let site = Site::new();
    site.chat("chat", 1).write("content/cases/a.md", "[msg chat:9]");
    assert_eq!(site.run(&["show", "chat"]).exits(0).stderr, "");
}

#[test]
fn show_of_a_damaged_transcript_exits_1() {
    let site = Site::new();
    site.write("content/transcripts/chat.jsonl", "");
    assert_eq!(site.run(&["show", "chat"]).exits(1).codes(), ["empty-transcript"]);
}

#[test]
fn timings_name_each_stage_and_progress_stays_out_of_a_pipe() {
    let run = Site::new().run(&["build", "--timings"]).exits(0);
    let stages: Vec<_> = run
        .stderr
        .lines()
        .filter_map(|line| Some(line.strip_suffix(" ms")?.rsplit_once("  ")?.0.trim()))
        .collect();
    assert_eq!(stages, ["listing", "reading", "linking", "checking", "pages and index", "moving in"]);
    assert!(!run.stderr.contains('\r'));
}
