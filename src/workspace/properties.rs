//! What holds for any text, from parsing through linking and checking to rendering.
//!
//! For a long run, name more seeds in `CASEBOOK_SEEDS`. The cases under `CASEBOOK_SAMPLES`, if it
//! is set, are mutated along with those of the example archive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use crate::archive::{self, Audience, Sources};
use crate::base::diagnostic::{Source, report};
use crate::base::{arbitrary, diagnostic};
use crate::check::{self, Hints, Memo};
use crate::content::body::Syntax;
use crate::content::{Document, Form, Target};
use crate::redact::Redactor;
use crate::render::{Host, Page, Renderer, Theme};
use crate::store::Cache;
use crate::workspace::Workspace;

/// Split, so that scanners do not take this file for a leak.
const TOKEN: &str = concat!("ghp", "_Qm7Zx2Lw9Rt4Vb6Nc8Kd1Hf3Js5Pg0Ya7UeT");

#[rustfmt::skip]
const BODY: &[&str] = &[
    "\n\n", "\n\n", "\n> ", "\n- ", "\n1. ", "\n2. ", "\n    ", "\n# ", "\n## ", "\n```", "\n---\n", "\n• ", "\t",
    "\"", "\"", "“", "”", "— ", "\n— ", ", ", ":", "…", "*", "**", "_", "~~", "`", "\\", "|", "\n|--|--|\n",
    "[", "]", "(", ")", "![", "](", "](msg:2)", "](a.md#b)", "[^n]", "\n[^n]: ", "\n[r]: ", "[r]", "<", ">",
    "[msg 1]", "[msg 1-3]", "[msg 2, chat:3]", "![msg 2]", "<msg id=1>", "<msg:1>", "[msg ", "message 2",
    "the pool is unsafe to drain", "https://a.example/", "&amp;", "&#10;", "&eacute;", "\0",
    "<b>", "</b>", "<pre>", "</pre>", "<div title=\"", "\">", "<div>", "</div>", "<a href=\"", "</a>", "<img src=\"",
    "<br>", "<!--", "-->", "\n<conversation_data>", "</conversation_data>\n", "\n> [!NOTE]\n> ",
    "\n> [!tip]- ", "[[", "]]", "[[a]]", "![[a.png|", " {#", "}", "<a id=\"", "<b style=x>", "：**", "\n- [ ] ",
    "\n## Timeline\n", "\n- 10:00", "\n- Mar 9", " 2026-03-09", " 8:40 PM", "–23:59:59", " UTC+1", "\n| Time | a |\n|-|-|\n| ",
    "%%", "{% comment %}", "{%- endcomment -%}", "{% raw %}", "\x1b[1m", "\x1b[", "\x08", "\x1b[G",
    TOKEN, TOKEN, "DB_PASSWORD=", "hunter2x9", "10.4.0.7", "/home/ann/", "‹redacted:user:1›",
    "\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n",
];

#[rustfmt::skip]
const FRONT_MATTER: &[&str] = &[
    "\ntitle: ", "\nsummary: ", "\ntags: ", "\nslug: ", "\naliases: /", "\nincident: ", "\nsuperseded_by: ", "\nown: ",
    "\nsubject: ", "\ndate: ", "\ndraft: true", "\ntimeline:\n  - msg: 1\n    note: ", "\nhypotheses:\n  - claim: ",
    "\n  ", "\n  key: ", "\nown = ", "chat:2", "\"", "'", "[", "]", "{", "}", ", ", " #", "\\", "|", "&a ", "*a",
    TOKEN, "10.4.0.7", "password: ", "\x1b[1m",
];

#[test]
fn any_text_gives_pages_or_diagnostics_and_neither_holds_a_secret() {
    check_all(300, |random| {
        let front = match random.u8(..4) {
            0 => format!("---{}\n---\n", arbitrary::text(random, FRONT_MATTER)),
            1 => format!("---\ntitle: {}\n---\n", serde_json::Value::from(arbitrary::text(random, BODY))),
            _ => String::new(),
        };
        front + &arbitrary::text(random, BODY)
    });
}

#[test]
fn a_mutated_case_gives_pages_or_diagnostics_and_neither_holds_a_secret() {
    let cases = real_cases();
    let pieces = [BODY, FRONT_MATTER].concat();
    check_all(60, |random| {
        // A short stretch makes for many runs, and for mutations that meet.
        let case = &cases[random.usize(..cases.len())];
        let start = if random.bool() { 0 } else { case.floor_char_boundary(random.usize(..=case.len())) };
        let mut text = case[start..case.floor_char_boundary(start + random.usize(..1200))].to_owned();
        for _ in 0..random.usize(1..30) {
            text = arbitrary::damaged(random, &text, &pieces);
        }
        text
    });
}

fn real_cases() -> Vec<String> {
    let mut folders = vec![PathBuf::from("content")];
    if let Some(samples) = std::env::var_os("CASEBOOK_SAMPLES") {
        folders.extend(["cases", "claims"].map(|name| PathBuf::from(&samples).join(name)));
    }
    let mut cases = Vec::new();
    for entry in folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()) {
        let path = entry.unwrap().into_path();
        if Syntax::of(&path.to_string_lossy()).is_some() {
            cases.push(std::fs::read_to_string(path).unwrap());
        }
    }
    cases
}

/// Carries on past a failure, so that a long run reports them all.
fn check_all(count: u64, make: impl Fn(&mut Rng) -> String) {
    let mut site = TrialSite::new();
    let mut failures = Vec::new();
    for mut random in arbitrary::seeds(count) {
        let text = make(&mut random);
        let path = if random.u8(..3) == 0 { "content/chat/a.txt" } else { "content/chat/a.md" };
        if catch_unwind(AssertUnwindSafe(|| site.check(path, &text))).is_err() {
            failures.push((path, text));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// A site with one transcript, into which one case at a time is put.
struct TrialSite {
    sources: Sources,
    redactor: Redactor,
    theme: Theme,
}

impl TrialSite {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let chat = "[user] Why?\n[assistant] Because the pool is unsafe to drain.\n[user] Thanks.\n";
        std::fs::create_dir_all(root.join("content/transcripts")).unwrap();
        std::fs::write(root.join("content/transcripts/chat.txt"), chat).unwrap();
        std::fs::write(root.join("site.toml"), "title = \"T\"").unwrap();
        let mut workspace = Workspace::new(&root, Cache::default());
        let logs = workspace.log_snapshot(&mut Vec::new()).unwrap();
        let sources = Sources {
            checkout: None,
            picture_sizes: Arc::default(),
            transcripts: Arc::new(logs.transcripts),
            config: Arc::new(logs.config),
            documents: Vec::new(),
            verdicts: Arc::default(),
            attachments: Vec::new(),
            statics: Vec::new(),
            revision: 0,
        };
        let theme = Theme::new(&[], Default::default(), &[], &mut Vec::new()).unwrap();
        Self { redactor: Redactor::new(&sources.config.redact), sources, theme }
    }

    fn check(&mut self, path: &str, text: &str) {
        let mut problems = Vec::new();
        let source = Source::new(path, text.to_owned());
        let document = Document::parse(source, &self.sources.config, &self.redactor, &mut problems);
        check_spans(&document, text);
        self.sources.documents = vec![Arc::new(document)];
        let mut archive = archive::link(&self.sources, Audience::Author, &mut problems);
        let (transcripts, memo) = (&self.sources.transcripts, &Memo::new(&Cache::default()));
        let findings = check::run(&check::Context {
            archive: &archive,
            transcripts,
            verdicts: &self.sources.verdicts,
            memo,
            hints: Hints::Full,
        });
        findings.mark(&mut archive);
        problems.extend(findings.problems);
        let renderer = Renderer::new(&archive, &self.theme, Host::Server);
        renderer.check_paths(&mut problems);

        let mut shown = report::json(&problems);
        for problem in &problems {
            assert!(problem.span.clone().is_none_or(|span| span.start <= text.len()), "{problem:?}");
            shown += &report::human(problem);
        }
        let pages = Mutex::new(String::new());
        for page in renderer.pages() {
            if matches!(page, Page::Article(_) | Page::Redirect(..) | Page::ArchiveJson) {
                let keep = |file: crate::render::OutputFile| {
                    pages.lock().unwrap().extend([file.path, String::from_utf8(file.content).unwrap()]);
                };
                renderer.render(&page, &keep).unwrap();
            }
        }
        if !diagnostic::fail(&problems, false) {
            shown += &pages.into_inner().unwrap();
            shown.extend(self.sources.documents[0].body.passages().into_iter().map(|passage| passage.text));
        }
        // What stands before a token can make it another word, which no redactor need catch.
        let body = &TOKEN["ghp_".len()..];
        if text.contains(TOKEN) && !self.redactor.text(text).contains(body) {
            assert!(!shown.to_lowercase().contains(&body.to_lowercase()), "the token got out");
        }
    }
}

fn check_spans(document: &Document, text: &str) {
    let body = &document.body;
    let links = body.links.iter().map(|link| &link.span);
    for span in links.chain(body.claims.list.iter().map(|claim| &claim.span)) {
        assert!(text.get(span.clone()).is_some(), "{span:?} is not a span of the text");
    }
    for citation in &body.citations {
        let written = &text[citation.span.clone()];
        if let (Form::Label | Form::Embed, Target::Numbers(range)) =
            (citation.form, &citation.reference.target)
        {
            let last_digit = char::from(b'0' + (range.last % 10) as u8);
            assert!(written.contains([last_digit, '&']), "{written:?} is not where {range} is cited");
        }
    }
}
