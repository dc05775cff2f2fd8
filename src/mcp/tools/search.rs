use anyhow::{Result, bail};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Tool;
use crate::config::Config;
use crate::mcp::reply::Reply;
use crate::query;
use crate::search::{self, Query, SearchFilter, SearchResult};
use crate::text::excerpt;
use crate::workspace::{Answer, Workspace};

const USUAL_RESULTS: usize = 10;
const MOST_RESULTS: usize = 1000;
const LONGEST_QUERY: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The problem in your own words, or an identifier.
    query: String,
    /// Keep only results of this type.
    #[schemars(extend("enum" = search::TYPES))]
    r#type: Option<String>,
    /// Keep only this transcript's messages, and what cites one that matches.
    transcript: Option<String>,
    /// Keep only the cases and incidents with this tag, and the messages that they cite.
    tag: Option<String>,
    /// Search drafts and unpublished messages too. Use it to find the number of a message to cite.
    #[serde(default)]
    all: bool,
    /// The most results. 10 by default.
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Search the words of cases, incidents, hypotheses and messages. A message comes with \
        its citation. For an error or a stack trace, use `recall`.";

    fn run(self, workspace: &mut Workspace, _: &Config) -> Result<Reply> {
        let limit = self.limit.unwrap_or(USUAL_RESULTS);
        if !(1..=MOST_RESULTS).contains(&limit) {
            bail!("`limit` must be from 1 to {MOST_RESULTS}");
        }
        if self.query.len() > LONGEST_QUERY {
            bail!(
                "`query` is longer than {LONGEST_QUERY} bytes; pass a few words, or give an error to `recall`"
            );
        }
        let filter = SearchFilter {
            r#type: self.r#type.as_deref(),
            tag: self.tag.as_deref(),
            transcript: self.transcript.as_deref(),
        };
        // One more than is wanted tells whether there are more.
        let query = Query { text: &self.query, filter, limit: limit + 1 };
        let Answer { obstacles, results } = query::search(workspace, super::scope(self.all), query)?;
        let Some(results) = results else { return Ok(Reply::stopped_by(&obstacles)) };

        let caveat = search::caveat(&results);
        let opening = match results.first() {
            None if self.all => "Nothing matches.",
            None => {
                "Nothing that is published matches. `all: true` searches drafts and unpublished messages too."
            }
            Some(_) => caveat.as_deref().unwrap_or("The best match is first."),
        };
        let mut reply = Reply::says(format!("{opening}{}", super::hidden_by(&obstacles)));
        reply.quoted = results.iter().take(limit).map(describe).collect();
        if results.len() > limit {
            reply.closing =
                "More match. Raise `limit`, or narrow the search with more words or a filter.".into();
        }
        Ok(reply)
    }
}

fn describe(found: &SearchResult) -> String {
    let title = excerpt::clip(&found.title, 100);
    let label = found.citation().unwrap_or_else(|| format!("{} in {}:", found.r#type, found.file));
    let closest = if found.partial { " (closest)" } else { "" };
    format!("{label} {title}{closest}\n  {}", found.reason())
}
