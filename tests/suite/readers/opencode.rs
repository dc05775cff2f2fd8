//! opencode's exports, in both versions.

use serde_json::{Value, json};

use super::{calls, site_with};
use crate::logs::opencode::{entry, flat};

fn status(message: Value) -> Value {
    calls(&site_with(&[json!({"info": {"id": "ses_1"}, "messages": [message]})]), "log")[0]["status"].clone()
}

#[test]
fn a_command_that_timed_out_or_was_killed_did_not_complete() {
    let note =
        "a\n\n<bash_metadata>\nbash tool terminated command after exceeding timeout 9 ms\n</bash_metadata>";
    for (output, metadata, expected) in [
        (note, json!({"exit": null}), json!("error")),
        ("<shell_metadata>\nUser aborted the command\n</shell_metadata>", json!({}), json!("error")),
        ("a", json!({"timeout": true}), json!("error")),
        ("a", json!({"signal": "SIGKILL"}), json!("error")),
        (note, json!({"exit": 0}), Value::Null),
    ] {
        let state = json!({"status": "completed", "output": output, "metadata": metadata});
        let first = entry("m", "assistant", 1, json!([{"type": "tool", "tool": "bash", "state": state}]));
        assert_eq!(status(first), expected, "{state}");

        let state = json!({"status": "completed", "content": [{"type": "text", "text": output}], "metadata": metadata});
        let second =
            flat("m", "assistant", json!({"content": [{"type": "tool", "name": "shell", "state": state}]}));
        assert_eq!(status(second), expected, "{state}");
    }
    for (ending, expected) in
        [("timeout", json!("error")), ("killed", json!("error")), ("exited", Value::Null)]
    {
        assert_eq!(status(flat("m", "shell", json!({"command": "make", "status": ending}))), expected);
    }
}
