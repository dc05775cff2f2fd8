//! Actions in a table with columns such as Action, Owner, Due and Status.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Action, FoundAction, WrittenDue};
use crate::content::body::timeline::{names_plan, names_timeline};
use crate::content::body::{Body, Node, Passage, Spanned, passages};
use crate::text::state::{self, has_word};

struct ActionColumns {
    text: usize,
    owner: Option<usize>,
    due: Option<usize>,
    status: Option<usize>,
}

/// The actions in the table that starts at `start`, under `heading`.
pub fn read(nodes: &[Spanned], start: usize, heading: &str, body: &Body) -> Vec<FoundAction> {
    let mut found = Vec::new();
    let mut columns = None;
    let mut row_start = start;
    for (position, (node, span)) in nodes.iter().enumerate().skip(start) {
        let row = || passages::split(nodes[row_start..=position].iter().map(|(node, _)| node)).pop();
        match node {
            Node::Event(Event::Start(Tag::TableHead | Tag::TableRow)) => row_start = position,
            Node::Event(Event::End(TagEnd::TableHead)) => {
                columns = row().and_then(|head| ActionColumns::find(&head, heading));
                if columns.is_none() {
                    break;
                }
            }
            Node::Event(Event::End(TagEnd::TableRow)) => {
                let Some((columns, row)) = columns.as_ref().zip(row()) else { continue };
                let Some(action) = columns.action(&row, body) else { continue };
                let due = columns.due.and_then(|column| WrittenDue::starting(row.cell(column), span));
                // The anchor goes inside the row's first cell.
                let cell = (row_start..position)
                    .find(|at| nodes[*at].0 == Node::Event(Event::Start(Tag::TableCell)));
                found.extend(cell.map(|position| FoundAction { action, position, due }));
            }
            Node::Event(Event::End(TagEnd::Table)) => break,
            _ => {}
        }
    }
    found
}

impl ActionColumns {
    fn find(head: &Passage, heading: &str) -> Option<Self> {
        let column = |words| (0..head.cells.len()).find(|column| has_word(head.cell(*column), words));
        let is_under_actions =
            names_plan(heading) || has_word(heading, "actions todo tasks follow remediation");
        // A timeline says who did what, too.
        if !is_under_actions && (names_timeline(heading) || column("time timestamp").is_some()) {
            return None;
        }
        let owner = column("owner owners assignee assigned responsible who dri");
        let due = column("due deadline eta").or_else(|| column("target when").filter(|_| is_under_actions));
        let status = column("status state done");
        let names_text = |words| {
            let is_text = |column: &usize| {
                has_word(head.cell(*column), words) && !has_word(head.cell(*column), "id no type")
            };
            (0..head.cells.len())
                .filter(|column| ![owner, due, status].contains(&Some(*column)))
                .find(is_text)
        };
        let text = names_text("action actions task tasks todo follow remediation")
            .or_else(|| names_text("item description what summary").filter(|_| is_under_actions))?;
        let is_tracked = owner.is_some() || due.is_some() || (status.is_some() && is_under_actions);
        is_tracked.then_some(Self { text, owner, due, status })
    }

    fn action(&self, row: &Passage, body: &Body) -> Option<Action> {
        let mut action = Action::new(row, row.cells.get(self.text)?.clone(), body)?;
        let status = self.status.map_or("", |column| row.cell(column));
        // What was given up is neither open nor done.
        if state::is_placeholder(&action.text)
            || has_word(status, "cancelled canceled dropped rejected wontfix wont won")
        {
            return None;
        }
        action.is_done = match self.status {
            Some(_) => is_done(status),
            // Google's template has the state beside the bug's number.
            None => (0..row.cells.len())
                .any(|column| column != self.text && row.cell(column).split(' ').any(|word| word == "DONE")),
        };
        let owners = self.owner.map_or("", |column| row.cell(column));
        if !state::is_placeholder(owners) && !has_word(owners, "unassigned nobody") {
            let names = owners
                .split([',', ';', '&', '+', '@'])
                .flat_map(|names| names.split(" and "))
                .flat_map(|names| names.split(" / "));
            action.owners = names
                .map(str::trim)
                .filter(|name| name.contains(char::is_alphanumeric))
                .map(str::to_owned)
                .collect();
        }
        Some(action)
    }
}

fn is_done(status: &str) -> bool {
    let is_ticked = status.starts_with(['✅', '✔', '✓', '☑'])
        || ["[x]", "x", "yes"].contains(&status.to_lowercase().as_str());
    let is_out = ["shipped", "merged", "deployed", "implemented", "released"]
        .contains(&status.to_lowercase().as_str());
    is_ticked || is_out || state::is_done(status)
}
