//! The language server: evidence under an editor's cursor. `docs/writing/previewing-and-editors.md` says what it offers.
//!
//! One thread takes [`ServerEvent`]s in turn and answers from a site's latest snapshot. Whatever has to read
//! every transcript is left to the [`background`]. All text that goes to the editor is redacted.

mod background;
mod client;
mod completion;
mod diagnostics;
mod hover;
mod inlay;
mod message_files;
mod navigation;
mod quick_fix;
mod server;
mod site;
mod text;
mod transport;
mod uri;
mod view;

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use anyhow::Result;
use lsp_server::Message;

use self::server::LanguageServer;
use self::transport::Malformed;
use crate::store::Cache;

enum ServerEvent {
    Message(Result<Message, Malformed>),
    InputClosed,
    /// A file has changed or a background job has ended, so the server must catch up.
    News,
}

/// Whether the editor asked the server to shut down before it ended.
pub enum Ending {
    Orderly,
    Abrupt,
}

/// Serves on standard input and output. `cache_of` gives the cache for the site in a folder.
pub fn serve(cache_of: fn(&Path) -> Cache) -> Result<Ending> {
    let (sender, events) = mpsc::channel();
    read_input(sender.clone());
    let mut server = LanguageServer::new(cache_of, sender)?;
    loop {
        // Take all waiting events before catching up, so that a burst of keystrokes costs one snapshot.
        for event in next_events(&events, server.next_deadline()) {
            match event {
                ServerEvent::Message(Ok(Message::Request(request))) => server.answer(request)?,
                ServerEvent::Message(Ok(Message::Notification(note))) if note.method == "exit" => {
                    return Ok(server.end());
                }
                ServerEvent::Message(Ok(Message::Notification(note))) => server.take(note)?,
                ServerEvent::Message(Err(malformed)) => transport::refuse(malformed)?,
                ServerEvent::Message(Ok(Message::Response(_))) | ServerEvent::News => {}
                ServerEvent::InputClosed => return Ok(server.end()),
            }
        }
        server.catch_up()?;
    }
}

fn read_input(sender: Sender<ServerEvent>) {
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(message)) = transport::read(&mut input) {
            let _ = sender.send(ServerEvent::Message(message));
        }
        let _ = sender.send(ServerEvent::InputClosed);
    });
}

/// Waits for an event, and gives all that have come. There are none if `deadline` passes first.
fn next_events(events: &Receiver<ServerEvent>, deadline: Option<Instant>) -> Vec<ServerEvent> {
    let first = match deadline {
        Some(deadline) => events.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
        None => events.recv().ok(),
    };
    first.into_iter().chain(events.try_iter()).collect()
}
