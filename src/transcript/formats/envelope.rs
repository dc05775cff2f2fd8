//! What tools write around a call's output, or in its place.
//!
//! Outputs are shown and stored as they were logged, and a stored transcript need not name its tool,
//! so every format that has such words is asked.

use super::{claude_code, messages, opencode2, pi};
use crate::base::diagnostic::Span;
use crate::transcript::ToolCall;

/// The part of `output`, which is that of `call`, that the call itself printed.
pub fn contents(call: &ToolCall, output: &str) -> Span {
    let mut contents = claude_code::unwrapped(output, call.exit);
    if let Some(exit) = call.exit {
        for unwrapped in [messages::unwrapped, opencode2::unwrapped, pi::unwrapped] {
            contents = unwrapped(contents, exit).unwrap_or(contents);
        }
    }
    let start = contents.as_ptr().addr() - output.as_ptr().addr();
    start..start + contents.len()
}

/// Whether the error of a call only says that it was called off.
pub fn is_cancellation(output: &str) -> bool {
    claude_code::is_cancellation(output)
}
