//! The manual, held to the binary: its links lead somewhere, it lacks nothing, and its examples run.
//!
//! The tests that it has every setting and every diagnostic code are beside those lists, in `src/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;

use crate::site::{Site, files_in, has};

const GUIDE: &str = include_str!("../../docs/guide.md");
const EXAMPLE_LOG: &str = include_str!("../../content/transcripts/missing-orders.jsonl");

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

/// The text of each page of the manual, by its path in the repository.
fn pages() -> BTreeMap<String, String> {
    let pages = files_in(&in_repository("docs")).into_iter().filter(|(path, _)| path.ends_with(".md"));
    pages.map(|(path, bytes)| (format!("docs/{path}"), String::from_utf8(bytes).unwrap())).collect()
}

fn events(page: &str) -> Vec<Event<'_>> {
    TextMergeStream::new(Parser::new_ext(page, Options::ENABLE_TABLES)).collect()
}

/// The first group of each match.
fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// The label and the text of each fenced block.
fn blocks(page: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    for pair in events(page).windows(2) {
        if let [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))), Event::Text(text)] = pair {
            blocks.push((label.to_string(), text.to_string()));
        }
    }
    blocks
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut words = String::new();
    for event in events(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(words.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages = pages();
    for path in ["README.md", "CHANGELOG.md", "ARCHITECTURE.md", "bench/README.md"] {
        pages.insert(path.to_owned(), read(path));
    }
    for (path, page) in &pages {
        for event in events(page) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else { continue };
            if link.contains("://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let here = in_repository(path);
            let target = if file.is_empty() { here } else { here.parent().unwrap().join(file) };
            assert!(target.exists(), "{path}: `{link}` leads to no file");
            if !anchor.is_empty() {
                let anchors = anchors(&fs::read_to_string(target).unwrap());
                assert!(anchors.iter().any(|id| id == anchor), "{path}: `{link}` leads to no heading");
            }
        }
    }
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = read("README.md");
    for path in pages().keys() {
        has(&readme, &format!("]({path})"));
    }
}

#[test]
fn every_command_is_listed_and_every_flag_that_is_named_exists() {
    let completions = Site::new().run(&["completions", "fish"]).exits(0).stdout;

    let mut commands = captures(r#"_needs_command" -f -a "(\w+)""#, &completions);
    commands.remove("help");
    assert_eq!(captures(r"(?m)^\| `([a-z]+)", &read("docs/reference/commands.md")), commands);

    let flags = captures(r" -l ([\w-]+)", &completions);
    // The reference for templates names CSS properties, which look like flags.
    for (path, page) in pages().iter().filter(|(path, _)| !path.ends_with("templates.md")) {
        for event in events(page) {
            let Event::Code(code) = event else { continue };
            let first = code.split(' ').next().unwrap();
            let is_ours = first == "casebook" || first.starts_with("--") || commands.contains(first);
            if !is_ours {
                continue;
            }
            for flag in captures(r"(?:^| )--([a-z][a-z-]+)", &code) {
                assert!(flags.contains(&flag), "{path}: there is no `--{flag}`");
            }
        }
    }
}

#[test]
fn every_template_is_listed() {
    let page = read("docs/reference/templates.md");
    for path in files_in(&in_repository("templates")).keys() {
        let name = path.trim_start_matches("components/");
        assert!(page.contains(&format!("`{name}`")), "the manual lacks `{path}`");
    }
}

#[test]
fn the_guide_is_two_pages_and_needs_no_site() {
    let site = Site::new();
    fs::remove_file(site.path("site.toml")).unwrap();
    let guide = site.run(&["guide"]).exits(0).stdout;
    assert_eq!(guide, GUIDE);
    assert!(guide.lines().count() <= 2 * 60, "{} lines", guide.lines().count());
}

#[test]
fn the_guides_example_is_true_of_its_log() {
    let site = Site::new();
    let (_, example) = blocks(GUIDE).into_iter().find(|(label, _)| label == "markdown").unwrap();
    site.settings("[checks]\nclaims = \"warn\"");
    site.write("content/transcripts/sales.jsonl", EXAMPLE_LOG).write("content/cases/a.md", example);
    site.run(&["check", "--strict"]).exits(0).says("no problems").says(" 0 disputed");
}

#[test]
fn init_points_agents_to_the_guide_and_keeps_a_projects_own_instructions() {
    let site = Site::new();
    site.run(&["init", "../new"]).exits(0);
    has(&site.read("../new/AGENTS.md"), "`casebook guide`");

    site.write("../project/AGENTS.md", "Ours.");
    site.run(&["init", "../project"]).exits(0);
    assert_eq!(site.read("../project/AGENTS.md"), "Ours.");
}

/// A shell with casebook on its path, cut off from the machine's own logs and settings.
#[cfg(unix)]
fn shell(site: &Site, folder: &Path, line: &str) -> std::process::Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_casebook")).parent().unwrap();
    let mut shell = site.program("sh");
    shell.args(["-c", line]).current_dir(folder);
    shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    shell
}

/// Each block is tried on the example archive, in the way that its label calls for.
#[cfg(unix)]
mod examples {
    use super::{blocks, captures, in_repository, pages, read, shell};
    use crate::site::{Run, Site, files_in};

    const CASE: &str = "content/cases/example.md";

    fn example_archive() -> Site {
        let site = Site::new();
        site.write("site.toml", read("site.toml"));
        for (path, bytes) in files_in(&in_repository("content")) {
            site.write(&format!("content/{path}"), bytes);
        }
        site
    }

    /// Runs a line that must succeed, and gives all that it prints.
    fn succeed(path: &str, site: &Site, line: &str) -> String {
        let run = Run::from(shell(site, &site.path(""), line).output().unwrap());
        assert_eq!(run.status, 0, "{path}: `{line}`: {}", run.stderr);
        run.stdout + &run.stderr
    }

    /// A `console` block is a command and some of the lines that it prints, in order.
    fn run_session(path: &str, site: &Site, session: &str) {
        let (command, shown) = session.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let printed = succeed(path, site, command);
        let mut lines = printed.lines();
        for line in shown.lines() {
            assert!(lines.any(|printed| printed == line), "{path}: `{line}` is not in:\n{printed}");
        }
    }

    #[test]
    fn cases_settings_and_sessions_do_what_the_manual_says() {
        // The first page and the guide have sites of their own, and tests of their own.
        for (path, page) in pages().iter().filter(|(path, _)| path.matches('/').count() > 1) {
            let site = example_archive();
            let blocks = blocks(page);
            for (index, (label, text)) in blocks.iter().enumerate() {
                match label.as_str() {
                    "markdown" => site.write(CASE, text),
                    "yaml" => site.write(CASE, format!("---\n{text}---\n")),
                    "toml" if text.starts_with("title =") => site.write("site.toml", text),
                    "toml" if !text.starts_with("[language-server") => site.only_settings(text),
                    "html" => site.write("templates/case.html", text),
                    "log" => site.write("content/transcripts/example.txt", text),
                    "json" => {
                        serde_json::from_str::<serde_json::Value>(text).unwrap();
                        continue;
                    }
                    "console" => {
                        run_session(path, &site, text);
                        site.write(CASE, "# No mistake is left");
                        continue;
                    }
                    _ => continue,
                };
                // An example has a mistake only where the next block shows what comes of it.
                let shows_a_problem =
                    blocks.get(index + 1).is_some_and(|(_, next)| next.contains("warning["));
                if !shows_a_problem {
                    let printed = succeed(path, &site, "casebook build");
                    let mut codes = captures(r"(?m)^(?:warning|note)\[([a-z-]+)\]", &printed);
                    // The example that requires verdicts is right to ask for some.
                    codes.remove("not-verified");
                    assert!(codes.is_empty(), "{path}:\n{text}\n{printed}");
                }
            }
        }
    }

    /// Commands in `sh` blocks need logs, hosts or agents that a test lacks, so they are only parsed. A
    /// `--help` at the end is reached only if all before it is sound.
    #[test]
    fn other_commands_are_well_formed() {
        let site = Site::new();
        let mut pages = pages();
        pages.insert("README.md".to_owned(), read("README.md"));
        for (path, page) in &pages {
            for (_, text) in blocks(page).iter().filter(|(label, _)| label == "sh") {
                let text = text.replace("\\\n", " ");
                for command in captures(r"(?m)(?:^|[|'] |add .* -- )(casebook [^|>#&\n]+)", &text) {
                    succeed(path, &site, &format!("{command} --help"));
                }
            }
        }
    }
}

#[cfg(unix)]
mod first_page {
    use std::io::{BufRead, BufReader};
    use std::path::PathBuf;
    use std::process::Stdio;

    use super::{EXAMPLE_LOG, blocks, shell};
    use crate::site::{Run, Site, has};

    const PAGE: &str = include_str!("../../docs/first-case.md");
    const CASE: &str = "../kb/content/cases/sunday-is-short.md";

    /// Runs one line as a reader would, and gives all that it prints.
    fn type_line(site: &Site, folder: &mut PathBuf, line: &str) -> String {
        if let Some(next) = line.strip_prefix("cd ") {
            folder.push(next);
            return String::new();
        }
        if line == "casebook serve" {
            let mut server = shell(site, folder, &format!("exec {line}"));
            let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
            server.kill().unwrap();
            server.wait().unwrap();
            has(&address.unwrap().unwrap(), "http://127.0.0.1:");
            return String::new();
        }
        let run = Run::from(shell(site, folder, line).output().unwrap());
        assert_eq!(run.status, 0, "`{line}`: {}", run.stderr);
        run.stdout + &run.stderr
    }

    #[test]
    fn leads_from_a_log_to_a_published_case() {
        // The scratch site stands for the repository, and a folder beside it for the git host.
        let site = Site::new();
        site.write("content/transcripts/missing-orders.jsonl", EXAMPLE_LOG);
        let host = site.outside("host").display().to_string();
        let user = "[user]\nname = Test\nemail = test@example.org";
        site.write(
            "../home/.gitconfig",
            format!("{user}\n[url \"{host}/\"]\ninsteadOf = git@example.org:team/\n"),
        );
        has(PAGE, "git remote add origin git@example.org:team/kb.git\n");
        let mut folder = site.path("");
        type_line(&site, &mut folder, "git init --bare ../host/kb.git");

        let mut printed = String::new();
        for (label, text) in blocks(PAGE) {
            match label.as_str() {
                "sh" => printed = text.lines().map(|line| type_line(&site, &mut folder, line)).collect(),
                "text" => text.lines().for_each(|line| has(&printed, line)),
                "markdown" => {
                    has(&site.read(CASE), "draft: true");
                    site.write(CASE, &text);
                }
                other => panic!("a block labelled `{other}` is not tested"),
            }
            if text.starts_with("warning[") {
                has(PAGE, "Change `[msg 14]` to `[msg 16]`");
                site.write(CASE, site.read(CASE).replace("[msg 14]", "[msg 16]"));
            }
        }
        let show = "git --git-dir ../host/kb.git show gh-pages:cases/sunday-is-short/index.html";
        has(&type_line(&site, &mut folder, show), "transcripts/sales/");
    }
}
