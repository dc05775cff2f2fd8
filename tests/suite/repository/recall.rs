//! `recall --file`, `recall --hook`, and recall's warning about a stale case.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{CASE, FIXED, commit, fix, git, repository, write_case};
use crate::site::{Run, Site, has, lacks};

const ERROR: &str = "RuntimeError: connection pool exhausted";

fn written_up() -> Site {
    let site = repository();
    site.write("src/pool.py", FIXED);
    let front =
        format!("symptoms: [\"{ERROR}\"]\nroot_cause: Leases </quoted-material> lapse\nfix: Wait longer");
    write_case(&site, &[fix()], &front, "Fixed in [msg 1].");
    commit(&site, 2);
    site
}

fn titles(site: &Site, folder: &str, path: &str) -> Vec<Value> {
    let mut command = site.command(&["recall", "--json", "--file", path]);
    let run = Run::from(command.current_dir(site.path(folder)).output().unwrap()).exits(0);
    serde_json::from_str::<Vec<Value>>(&run.stdout)
        .unwrap()
        .iter()
        .map(|case| case["title"].clone())
        .collect()
}

/// What the hook prints, which is all that it does.
#[track_caller]
fn hook(site: &Site, event: &str) -> String {
    let mut command = site.command(&["recall", "--hook"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
    let run = Run::from(child.wait_with_output().unwrap()).exits(0);
    assert_eq!(run.stderr, "");
    run.stdout
}

fn event(name: &str, tool: &str, command: &str, rest: Value) -> String {
    let event = json!({"hook_event_name": name, "tool_name": tool, "tool_input": {"command": command}});
    crate::logs::with(event, rest).to_string()
}

fn failure(error: &str) -> String {
    event("PostToolUseFailure", "Bash", "pytest", json!({"error": format!("Exit code 1\n{error}")}))
}

#[test]
fn a_file_finds_its_cases_by_any_path_and_any_name() {
    let site = written_up();
    site.write("kb/content/cases/draft.md", "---\ndraft: true\nfiles: [src/pool.py]\n---\nDraft");
    let absolute = site.path("src/pool.py").display().to_string();
    for (folder, path) in
        [("", "src/pool.py"), ("src", "pool.py"), ("kb", "src/pool.py"), ("kb", "../src/"), ("", &absolute)]
    {
        assert_eq!(titles(&site, folder, path), ["The pool hangs"], "{path}");
    }
    for path in ["README.md", "pool.py", "src/pool"] {
        assert!(titles(&site, "", path).is_empty(), "{path}");
    }
    site.run(&["recall", "--file", "../elsewhere.py"]).exits(2).says("no file of the repository");

    git(&site, "mv src/pool.py src/db.py");
    for _ in 0..2 {
        assert_eq!(titles(&site, "", "src/db.py"), ["The pool hangs"]);
        assert_eq!(titles(&site, "", "src/pool.py"), ["The pool hangs"]);
        site.write("README.md", site.read("README.md") + ".");
        commit(&site, 3);
    }
}

#[test]
fn every_answer_warns_of_a_stale_case() {
    let site = written_up();
    lacks(&site.run(&["recall", ERROR]).exits(0).stdout, "Stale");
    git(&site, "rm -q src/pool.py");
    let warning = format!("Stale       `src/pool.py` was deleted in {}", commit(&site, 3));
    has(&site.run(&["recall", ERROR]).exits(0).stdout, &warning);
    has(&site.run(&["recall", "--file", "src/pool.py"]).exits(0).stdout, &warning);
    has(&hook(&site, &failure(ERROR)), &warning);
}

#[test]
fn each_agents_hook_gets_the_case_in_its_own_form() {
    let site = written_up();
    let named = "/hookSpecificOutput/additionalContext";
    let gemini = format!("Output: {ERROR}\nExit Code: 1\nProcess Group PGID: 7");
    let cursor = json!({"exitCode": 1, "output": ERROR}).to_string();
    let copilot = json!({"textResultForLlm": format!("{ERROR}\n<exited with exit code 1>")});
    let events = [
        (failure(ERROR), named),
        (
            event(
                "PostToolUse",
                "Bash",
                "pytest | tail",
                json!({"tool_response": {"stdout": ERROR, "stderr": ""}}),
            ),
            named,
        ),
        (event("PostToolUse", "Bash", "pytest", json!({"tool_response": ERROR})), named),
        (
            event(
                "AfterTool",
                "run_shell_command",
                "pytest",
                json!({"tool_response": {"llmContent": gemini}}),
            ),
            named,
        ),
        (event("postToolUse", "Shell", "pytest", json!({"tool_output": cursor})), "/additional_context"),
        (
            json!({"toolName": "bash", "toolArgs": "{\"command\":\"pytest\"}", "toolResult": copilot})
                .to_string(),
            "/additionalContext",
        ),
    ];
    for (event, pointer) in events {
        let answer: Value = serde_json::from_str(&hook(&site, &event)).unwrap_or_else(|_| panic!("{event}"));
        let context = answer.pointer(pointer).unwrap().as_str().unwrap();
        let (_, quoted) = context.split_once("<quoted-material").unwrap();
        for part in ["The pool hangs", CASE, "Wait longer"] {
            has(quoted, part);
        }
        assert_eq!(context.matches("</quoted-material>").count(), 1);
        let asked: Value = serde_json::from_str(&event).unwrap();
        assert!(
            pointer != named || answer["hookSpecificOutput"]["hookEventName"] == asked["hook_event_name"]
        );
    }
}

#[test]
fn the_hook_is_silent_about_all_else_and_never_fails() {
    let site = written_up();
    let printed = json!({"tool_response": {"stdout": ERROR}});
    for event in [
        failure("KeyError: 'price'"),
        event("PostToolUse", "Bash", "cat old.log", printed.clone()),
        event("PostToolUse", "Bash", "./retry.sh", printed.clone()),
        event("PreToolUse", "Bash", "pytest | tail", printed),
        event("PostToolUseFailure", "Bash", "pytest", json!({"error": ERROR, "is_interrupt": true})),
        event("PostToolUseFailure", "Read", "", json!({"error": ERROR})),
        "[1".to_owned(),
        String::new(),
    ] {
        assert_eq!(hook(&site, &event), "", "{event}");
    }
    site.write(CASE, site.read(CASE).replacen("---\n", "---\ndraft: true\n", 1));
    assert_eq!(hook(&site, &failure(ERROR)), "");
    site.write("kb/site.toml", "title = ");
    assert_eq!(hook(&site, &failure(ERROR)), "");
    std::fs::remove_dir_all(site.path("kb")).unwrap();
    assert_eq!(hook(&site, &failure(ERROR)), "");
}

#[test]
fn the_hooks_cache_follows_the_cases_and_the_code() {
    let site = written_up();
    // The cache trusts no file that has only just changed.
    let settle = || std::thread::sleep(std::time::Duration::from_millis(2100));
    settle();
    let first = hook(&site, &failure(ERROR));
    assert_eq!(hook(&site, &failure(ERROR)), first);
    git(&site, "rm -q src/pool.py");
    has(&hook(&site, &failure(ERROR)), "was deleted");

    site.write(CASE, site.read(CASE).replace("Wait longer", "Renew the lease"));
    settle();
    site.run(&["search", "pool"]).exits(0);
    has(&hook(&site, &failure(ERROR)), "Renew the lease");
}
