//! What the manual tells a newcomer to type, typed.

use std::fs;

use crate::site::{Site, has};

const GUIDE: &str = include_str!("../../docs/guide.md");
const EXAMPLE_LOG: &str = include_str!("../../content/transcripts/missing-orders.jsonl");

/// The label and the text of each fenced block.
fn blocks(page: &str) -> Vec<(String, String)> {
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};
    let events: Vec<_> = TextMergeStream::new(Parser::new(page)).collect();
    let mut blocks = Vec::new();
    for pair in events.windows(2) {
        if let [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))), Event::Text(text)] = pair {
            blocks.push((label.to_string(), text.to_string()));
        }
    }
    blocks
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

#[cfg(unix)]
mod first_page {
    use std::io::{BufRead, BufReader};
    use std::path::{Path, PathBuf};
    use std::process::{Command, Stdio};

    use super::{EXAMPLE_LOG, blocks};
    use crate::site::{Run, Site, has};

    const PAGE: &str = include_str!("../../docs/first-case.md");
    const CASE: &str = "../kb/content/cases/sunday-is-short.md";

    /// A shell with casebook on its path, cut off from the machine's own logs and settings.
    fn shell(site: &Site, folder: &Path, line: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_casebook")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder).env_clear().env("HOME", site.outside("home"));
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        shell
    }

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
