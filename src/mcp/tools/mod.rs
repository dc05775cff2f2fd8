//! The tools. Each is a struct of its arguments, whose doc comments the agent reads.

mod backlog;
mod case_file;
mod check;
mod import;
mod outline;
mod read;
mod recall;
mod review;
mod search;
mod verify;

use anyhow::Result;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::arguments;
use super::reply::{Reply, ReplyPage};
use crate::base::diagnostic::Diagnostic;
use crate::config::Config;
use crate::redact::Redactor;
use crate::search::Scope;
use crate::workspace::Workspace;

pub static TOOLS: [Definition; 9] = [
    Definition::of::<recall::Recall>(),
    Definition::of::<search::Search>(),
    Definition::of::<outline::OutlineTool>(),
    Definition::of::<read::Read>(),
    Definition::of::<import::Import>(),
    Definition::of::<backlog::Backlog>(),
    Definition::of::<check::Check>(),
    Definition::of::<review::Review>(),
    Definition::of::<verify::Verify>(),
];

trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const WRITES: bool = false;

    /// `config` is the site's settings as they are now.
    fn run(self, workspace: &mut Workspace, config: &Config) -> Result<Reply>;
}

/// A [`Tool`] without its type, so that all can be in one list.
pub struct Definition {
    pub name: &'static str,
    description: &'static str,
    writes: bool,
    schema: fn() -> JsonObject,
    run: fn(JsonObject, &mut Workspace, &Config) -> Result<Reply>,
}

impl Definition {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            description: T::DESCRIPTION,
            writes: T::WRITES,
            schema: arguments::schema::<T>,
            run: |arguments, workspace, config| arguments::parse::<T>(arguments)?.run(workspace, config),
        }
    }

    pub fn describe(&self) -> model::Tool {
        let annotations = ToolAnnotations::new()
            .read_only(!self.writes)
            .destructive(false)
            .idempotent(true)
            .open_world(false);
        model::Tool::new(self.name, self.description, (self.schema)()).with_annotations(annotations)
    }

    pub fn call(&self, workspace: &mut Workspace, mut arguments: JsonObject) -> ReplyPage {
        let mut problems = Vec::new();
        let config = workspace.config(&mut problems);

        arguments::drop_blanks(&mut arguments);
        let page = arguments::take_page(&mut arguments).and_then(|number| match &config {
            Some(config) => (self.run)(arguments, workspace, config)?.page(number),
            None => Reply::stopped_by(&problems).page(number),
        });
        page.unwrap_or_else(|error| match config {
            Some(config) => ReplyPage::error(&Redactor::new(&config.redact).text(&format!("{error:#}"))),
            // With no settings there is no redactor. None is needed, since no tool has run and the error is
            // about `page`.
            None => ReplyPage::error(&format!("{error:#}")),
        })
    }
}

fn scope(all: bool) -> Scope {
    if all { Scope::All } else { Scope::Published }
}

/// What to say when some errors hid part of the site from a search.
fn hidden_by(obstacles: &[Diagnostic]) -> &'static str {
    if obstacles.is_empty() {
        ""
    } else {
        " Errors kept part of the site from being searched; `check` shows them."
    }
}
