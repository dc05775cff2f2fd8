//! Cline and Roo Code. The first test pins the counting rule, which can never change.

use serde_json::{Value, json};

use super::{calls, site_with};
use crate::logs::{lines, outline};
use crate::site::Site;

const STATE: &str = "<environment_details>\n<task>\nnot typed\n</task>\n</environment_details>";

fn element(role: &str, blocks: Value) -> Value {
    let block = |block: &Value| {
        if block.is_string() { json!({"type": "text", "text": block}) } else { block.clone() }
    };
    json!({"role": role, "content": Value::from_iter(blocks.as_array().unwrap().iter().map(block))})
}

fn task() -> Value {
    let call =
        |id: &str, name: &str| json!({"type": "tool_use", "id": id, "name": name, "input": {"path": "a"}});
    let result = |id: &str, text: &str| json!({"type": "tool_result", "tool_use_id": id, "content": text});
    json!([
        element("user", json!(["<task>\nWhy?\n</task>", STATE])),
        element(
            "assistant",
            json!([
                "<thinking>Hm.</thinking>\nRun.\n<execute_command>\n<command>make</command>\n</execute_command>"
            ])
        ),
        element(
            "user",
            json!(["[execute_command for 'make'] Result:", "Command failed with exit code 2.\nOutput:\nno"])
        ),
        element(
            "assistant",
            json!([call("1", "read_file"), call("2", "write_to_file"), call("3", "list_files")])
        ),
        element(
            "user",
            json!([
                result("2", r#"{"status":"denied","feedback":"Not that."}"#),
                "[read_file for 'a'] Result:\n<answer>\n42\n</answer>",
            ])
        ),
        element(
            "assistant",
            json!(["<attempt_completion>\n<result>\nDone.\n</result>\n</attempt_completion>"])
        ),
        element(
            "user",
            json!([
                "[attempt_completion] Result:\nThe user has provided feedback.\n<feedback>\nIt is not.\n</feedback>"
            ])
        ),
        element("assistant", json!(["Sorry, `<read_file>` and </read_file>."])),
        element("user", json!(["[ERROR] You did not use a tool"])),
    ])
}

#[test]
fn every_element_is_numbered_and_only_what_was_typed_is_the_persons() {
    let site = site_with(&[task()]);
    let expected = [
        &format!("1 user: Why? | injected {STATE}"),
        "2 assistant: reasoning Hm. | Run. | execute_command -> Command failed with exit code 2.\nOutput:\nno",
        "3 tool: execute_command -> Command failed with exit code 2.\nOutput:\nno",
        "4 assistant: read_file -> <answer>\n42\n</answer> | write_to_file -> {\"status\":\"denied\",\"feedback\":\"Not that.\"} | \
            list_files -> unrecorded",
        "5 user: Not that. | injected <answer>\n42\n</answer>",
        "6 assistant: Done. | attempt_completion -> The user has provided feedback.\n<feedback>\nIt is not.\n</feedback>",
        "7 user: injected The user has provided feedback. | It is not.",
        "8 assistant: Sorry, `<read_file>` and </read_file>.",
        "9 user (synthetic): injected [ERROR] You did not use a tool",
    ];
    assert_eq!(outline(&site, "log"), expected);
    let calls = calls(&site, "log");
    assert_eq!((&calls[0]["input"], &calls[0]["exit"]), (&json!({"command": "make"}), &json!(2)));
    assert_eq!(calls[3]["status"], "declined");
}

#[test]
fn a_task_that_was_stored_as_a_messages_array_gains_only_what_is_new() {
    let site = Site::new();
    let import = |log: String| site.write("../log.json", log).run(&["import", "../log.json"]);
    // One element to a line is still read as a plain array.
    import(lines(&task().as_array().unwrap()[..8])).exits(0);
    import(task().to_string()).exits(0).says("(1 new");
    import(task().to_string()).exits(0).says("(0 new");
    let other = json!([
        element("user", json!(["<task>\nOther\n</task>", STATE])),
        element("assistant", json!(["Yes."]))
    ]);
    import(other.to_string()).exits(2).says("a different conversation");
}

#[test]
fn tasks_are_listed_by_their_folders() {
    let site = Site::new();
    site.write("../tasks/1773/api_conversation_history.json", task().to_string());
    site.write("../tasks/1773/ui_messages.json", r#"[{"ts": 1, "type": "say", "say": "text"}]"#);
    let listed = site.run(&["import", "../tasks", "--list"]).exits(0).stdout;
    assert!(listed.starts_with("1773 ") && listed.lines().count() == 1, "{listed}");
}
