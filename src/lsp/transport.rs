//! Messages on standard input and output.
//!
//! lsp-server's own reader ends the connection at a malformed message. This one reports it and goes on.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::{Value, json};

use crate::base::limits;

/// Input that is not a valid message, and the error to answer it with.
pub struct Malformed {
    /// The request's ID, or null if that could not be read.
    id: Value,
    code: ErrorCode,
    reason: String,
}

impl Malformed {
    fn unparsed(reason: String) -> Self {
        Self { id: Value::Null, code: ErrorCode::ParseError, reason }
    }
}

/// Reads the next message. Gives `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, Malformed>>> {
    /// The longest message: room for the largest document, each byte of which may take six in JSON.
    const LONGEST: u64 = 8 * limits::DOCUMENT_BYTES as u64;
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // Look for the header anywhere in the line. After a wrong length, the rest of the last message comes
        // before it.
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|length| *length <= LONGEST) else {
        let reason = format!("a message needs a `Content-Length` of at most {LONGEST}");
        return Ok(Some(Err(Malformed::unparsed(reason))));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(parse(&body)))
}

fn parse(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value = serde_json::from_slice(body)
        .map_err(|error| Malformed::unparsed(format!("the message is not JSON: {error}")))?;
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        // lsp-server parses a request whose ID has the wrong type as a notification, which would never be
        // answered.
        Ok(message) if id.is_null() || !matches!(message, Message::Notification(_)) => Ok(message),
        _ => Err(Malformed {
            id: if id.is_number() || id.is_string() { id } else { Value::Null },
            code: ErrorCode::InvalidRequest,
            reason: "a request is an object with a `method`, and a whole number or a string as its `id`"
                .into(),
        }),
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn notify<N: lsp_types::notification::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.into(), params))
}

/// Answers malformed input with its error. The JSON is written here, since lsp-server's responses cannot have
/// a null ID.
pub fn refuse(Malformed { id, code, reason }: Malformed) -> io::Result<()> {
    let body =
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": reason}}).to_string();
    let mut out = io::stdout().lock();
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    out.flush()
}
