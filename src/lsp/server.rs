//! The protocol's life cycle, and which site each request and notification is for.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use lsp_server::{ErrorCode, Notification, Request, Response};
use lsp_types::notification::{LogMessage, PublishDiagnostics};
use lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    InlayHintParams, LogMessageParams, MessageType, TextDocumentPositionParams, Uri,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::background::Background;
use super::client::Client;
use super::site::OpenSite;
use super::view::View;
use super::{Ending, ServerEvent, completion, hover, inlay, navigation, quick_fix, transport, uri};
use crate::store::Cache;
use crate::workspace::Workspace;

pub struct LanguageServer {
    cache_of: fn(&Path) -> Cache,
    background: Background,
    /// `None` until `initialize`.
    client: Option<Client>,
    is_shut_down: bool,
    /// The open sites, by root.
    sites: BTreeMap<PathBuf, OpenSite>,
    /// By URI, the root and the path of each open file that is part of a site.
    places: HashMap<String, (PathBuf, String)>,
    requests_sent: i32,
}

/// A request that the protocol does not allow.
#[derive(Debug)]
struct Refusal(ErrorCode, String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.1)
    }
}

impl LanguageServer {
    pub fn new(cache_of: fn(&Path) -> Cache, events: Sender<ServerEvent>) -> Result<Self> {
        Ok(Self {
            cache_of,
            background: Background::start(events)?,
            client: None,
            is_shut_down: false,
            sites: BTreeMap::new(),
            places: HashMap::new(),
            requests_sent: 0,
        })
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Result<()> {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.result_of(&method, params)))
            .unwrap_or_else(|_| bail!(Refusal(ErrorCode::InternalError, "this is a bug in casebook".into())));
        Ok(transport::send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => {
                let code = error.downcast_ref().map_or(ErrorCode::RequestFailed, |Refusal(code, _)| *code);
                Response::new_err(id, code as i32, format!("{error:#}"))
            }
        })?)
    }

    fn result_of(&mut self, method: &str, params: Value) -> Result<Value> {
        let refuse = |code, reason: &str| Err(anyhow!(Refusal(code, reason.to_owned())));
        match method {
            "initialize" if self.client.is_none() => Ok(self.client.insert(Client::new(&params)).greeting()),
            _ if self.client.is_none() => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            _ if self.is_shut_down => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            "initialize" => refuse(ErrorCode::InvalidRequest, "the server is initialized already"),
            "shutdown" => {
                self.is_shut_down = true;
                self.close_sites();
                Ok(Value::Null)
            }
            "textDocument/hover" => self.at_cursor(params, hover::at),
            "textDocument/completion" => self.at_cursor(params, completion::at),
            "textDocument/definition" => self.at_cursor(params, navigation::definition),
            "textDocument/references" => self.at_cursor(params, navigation::references),
            "textDocument/codeAction" => {
                let CodeActionParams { text_document, range, context, .. } = parse(params)?;
                self.ask(&text_document.uri, |view| {
                    quick_fix::within(view, &view.file.text.span(range), &context)
                })
            }
            "textDocument/inlayHint" => {
                let InlayHintParams { text_document, range, .. } = parse(params)?;
                self.ask(&text_document.uri, |view| inlay::within(view, &view.file.text.span(range)))
            }
            _ => refuse(ErrorCode::MethodNotFound, &format!("there is no method `{method}`")),
        }
    }

    fn at_cursor<T: Serialize>(
        &mut self,
        params: Value,
        question: fn(&View, usize) -> Result<T>,
    ) -> Result<Value> {
        let TextDocumentPositionParams { text_document, position } = parse(params)?;
        self.ask(&text_document.uri, |view| question(view, view.file.text.offset(position)))
    }

    /// Puts `question` to the file at `uri`. The answer is null unless that is an open article of a site that
    /// can be read.
    fn ask<T: Serialize>(&mut self, uri: &Uri, question: impl FnOnce(&View) -> Result<T>) -> Result<Value> {
        let Some((root, path)) = self.places.get(uri.as_str()) else { return Ok(Value::Null) };
        let Some(site) = self.sites.get_mut(root) else { return Ok(Value::Null) };
        site.refresh();
        match View::new(site, path) {
            Some(view) => Ok(json!(question(&view)?)),
            None => Ok(Value::Null),
        }
    }

    /// Acts on a notification. It has no answer, so any error goes to the editor's log.
    pub fn take(&mut self, Notification { method, params }: Notification) -> Result<()> {
        if let Err(error) = self.act_on(&method, params) {
            let message = format!("`{method}` was ignored: {error:#}");
            transport::notify::<LogMessage>(LogMessageParams { typ: MessageType::ERROR, message })?;
        }
        Ok(())
    }

    fn act_on(&mut self, method: &str, params: Value) -> Result<()> {
        match method {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: file } = parse(params)?;
                self.set_text(file.uri, file.version, &file.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: file, content_changes } = parse(params)?;
                match content_changes.last() {
                    Some(change) if change.range.is_none() => {
                        self.set_text(file.uri, file.version, &change.text)
                    }
                    Some(_) => bail!("a change must hold the whole text, and no range"),
                    None => {}
                }
            }
            // File events do not work everywhere, and a saved `site.toml` takes effect only from the disk.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                for site in self.sites.values() {
                    site.suspect_change();
                }
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document: file } = parse(params)?;
                if let Some((root, path)) = self.places.remove(file.uri.as_str())
                    && let Some(site) = self.sites.get_mut(&root)
                {
                    site.close(&path);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Records the editor's text of a file. One outside any site is looked up again at each change, in case a
    /// site has since been made around it.
    fn set_text(&mut self, uri: Uri, version: i32, text: &str) {
        let (Some(client), false) = (self.client, self.is_shut_down) else { return };
        let known = self.places.get(uri.as_str()).cloned();
        let Some((root, path)) = known.or_else(|| uri::place_in_site(&uri)) else { return };
        if !self.sites.contains_key(&root) {
            // Drop idle sites only when another site is opened, since closing one file is often followed by
            // opening the next.
            self.sites.retain(|_, site| !site.is_idle());
        }
        let site = self.sites.entry(root.clone()).or_insert_with(|| {
            OpenSite::new(Workspace::new(&root, (self.cache_of)(&root)), client, self.background.clone())
        });
        self.places.insert(uri.as_str().to_owned(), (root, path.clone()));
        site.set_text(&path, uri, version, text);
    }

    /// Brings each site up to date, and tells the editor what has changed.
    pub fn catch_up(&mut self) -> Result<()> {
        let mut has_new_messages = false;
        for site in self.sites.values_mut() {
            site.refresh();
            for diagnostics in site.unsent_diagnostics() {
                transport::notify::<PublishDiagnostics>(diagnostics)?;
            }
            site.start_full_check_if_due();
            has_new_messages |= std::mem::take(&mut site.has_new_messages);
        }
        if has_new_messages && self.client.is_some_and(|client| client.refreshes_inlay_hints) {
            self.requests_sent = self.requests_sent.wrapping_add(1);
            transport::send(Request::new(
                self.requests_sent.into(),
                "workspace/inlayHint/refresh".into(),
                (),
            ))?;
        }
        Ok(())
    }

    /// When [`Self::catch_up`] next has something to do, if no event comes sooner.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.sites.values().filter_map(OpenSite::full_check_due).min()
    }

    pub fn end(mut self) -> Ending {
        self.close_sites();
        if self.is_shut_down { Ending::Orderly } else { Ending::Abrupt }
    }

    fn close_sites(&mut self) {
        for site in std::mem::take(&mut self.sites).into_values() {
            let cache = site.workspace.cache().clone();
            // Dropping the site removes its files of unpublished messages. Do that first, since the editor
            // may not wait long.
            drop(site);
            cache.trim();
        }
    }
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params)
        .map_err(|error| anyhow!(Refusal(ErrorCode::InvalidParams, format!("invalid parameters: {error}"))))
}
