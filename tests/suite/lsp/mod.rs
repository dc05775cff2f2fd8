//! `casebook lsp`, spoken to as an editor would.

mod completion;
mod diagnostics;
pub mod editor;
mod evidence;
mod protocol;
mod quick_fixes;

use serde_json::{Value, json};

use crate::site::Site;

const CASE: &str = "content/cases/a.md";
const FRONT: &str = "---\ntitle: A\ntranscript: gpu\n---\n\n";

fn token() -> String {
    format!("ghp_{}", "Zx81Qm47Lw93Tb62Hv05Kd38Rn71Yc24Pf59")
}

pub fn shell(command: &str, output: &str, exit: i64) -> Value {
    json!({"type": "tool", "name": "bash", "input": {"command": command}, "output": output, "exit": exit})
}

/// A site with the transcripts `gpu` and `net`.
pub fn site() -> Site {
    let site = Site::new();
    let kernel_log = "AMD-Vi: Event logged IO_PAGE_FAULT domain=0x000a\namdgpu_ring_timeout on queue 3";
    let mut messages = vec![
        json!({"role": "user", "time": "2026-03-09T14:00:00Z", "text": "The training job hangs after an hour."}),
        json!({"role": "assistant", "parts": [
            {"type": "text", "text": "Checking the **kernel** log."},
            shell("dmesg | tail", kernel_log, 0),
            shell("make check", "a\nb\nc\nd\ne\nf\ng\nerror: no rule to make target", 2),
        ]}),
        json!({"role": "assistant", "text": "I can't reproduce the failure on the spare host today."}),
        json!({"role": "user", "author": "on-call", "text": "There is a page fault in the driver every night."}),
        json!({"role": "user", "text": format!("Log in with {} and retry the upload.", token())}),
        json!({"role": "user", "kind": "synthetic", "text": "Continue.\n```\n![x](http://localhost/x.png)"}),
    ];
    messages.extend(
        (7..=25).map(|number| json!({"role": "assistant", "text": format!("Step {number} is done.")})),
    );
    site.transcript("gpu", messages);
    site.transcript("net", [json!({"role": "user", "text": "The switch drops jumbo frames under load."})]);
    site
}
