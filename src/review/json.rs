//! The output of `review --format json`. Keys may be added, but never changed.

use serde_json::{Value, json};

use super::Entry;
use super::evidence::{CallSummary, Evidence, EvidenceLine, TextKind};

pub fn render(entries: &[Entry]) -> Value {
    entries.iter().map(entry).collect()
}

fn entry(entry: &Entry) -> Value {
    let reader = entry.reader.as_ref();
    json!({
        "id": entry.id,
        "file": entry.file,
        "line": entry.line,
        "text": entry.text,
        "verdict": entry.verdict,
        "reader": reader.map(|given| json!({ "by": given.by, "verdict": given.judgement, "why": given.why })),
        "claims": entry.claims,
        "evidence": entry.evidence.iter().map(evidence).collect::<Value>(),
    })
}

fn evidence(evidence: &Evidence) -> Value {
    let Evidence { label, transcript, number, speaker, parts, .. } = evidence;
    let call = |CallSummary { tool, input, exit, passed, .. }: &CallSummary| json!({ "tool": tool, "input": input, "exit": exit, "passed": passed });
    let calls: Value = parts.iter().filter_map(|part| part.call.as_ref()).map(call).collect();
    let mut lines = Vec::new();
    for text in parts.iter().flat_map(|part| &part.texts) {
        // The command or the file is the `input` of its call.
        if !matches!(text.kind, TextKind::Command | TextKind::File) {
            lines.extend(text.lines.iter().map(|line| match line {
                EvidenceLine::Shown(text) => text.as_str(),
                EvidenceLine::LeftOut(_) => "…",
            }));
        }
    }
    let text = lines.join("\n");
    json!({ "label": label, "transcript": transcript, "number": number, "speaker": speaker, "calls": calls, "text": text })
}
