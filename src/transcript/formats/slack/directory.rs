//! The names of a workspace's people and channels, which its messages refer to by ID.

use std::collections::HashMap;

use crate::transcript::json::{self, Json};
use crate::transcript::{Author, Header};

#[derive(Default)]
pub struct Directory {
    /// Each person, by their ID.
    users: HashMap<String, Author>,
    /// Each channel's name, by its ID.
    channels: HashMap<String, String>,
    /// Each channel's ID, by its name.
    channel_ids: HashMap<String, String>,
}

impl Directory {
    /// Adds one element of `users.json`.
    pub fn add_user(&mut self, element: &str) {
        let element = json::mend_surrogates(element);
        let user = json::opening(&element);
        let profile = &user["profile"];
        let names = [&user["real_name"], &profile["real_name"], &profile["display_name"], &user["name"]];
        if let Some(author) = author(&names, user["is_bot"].is_true()) {
            self.users.insert(user["id"].text().to_owned(), author);
        }
    }

    /// Adds one element of `channels.json` or the like.
    pub fn add_channel(&mut self, element: &str) {
        let element = json::mend_surrogates(element);
        let channel = json::opening(&element);
        if let (Some(id), Some(name)) = (channel["id"].string(), channel["name"].string()) {
            self.channels.insert(id.clone(), name.clone());
            self.channel_ids.insert(name, id);
        }
    }

    /// The header of the channel whose folder has this name. A direct message's is named by its ID.
    pub fn header(&self, name: &str) -> Header {
        let id = self.channel_ids.get(name).map_or(name, String::as_str);
        Header { id: Some(id.to_owned()), title: Some(format!("#{name}")), ..Header::default() }
    }

    /// Takes the sender's name from a message, if it is not known. The API lists nobody, and an
    /// export does not list guests from other workspaces.
    pub(super) fn learn_from(&mut self, record: &Json) {
        let Some(id) = record["user"].as_str().filter(|id| !self.users.contains_key(*id)) else { return };
        let profile = &record["user_profile"];
        let person = author(&[&profile["real_name"], &profile["display_name"], &profile["name"]], false);
        let bot = if id == "USLACKBOT" { "Slackbot" } else { record["bot_profile"]["name"].text() };
        if let Some(author) = person.or_else(|| Author::named(bot, true)) {
            self.users.insert(id.to_owned(), author);
        }
    }

    /// Someone who is not listed goes by their ID.
    pub(super) fn user(&self, id: &str) -> Option<Author> {
        self.users.get(id).cloned().or_else(|| Author::named(id, false))
    }

    pub(super) fn channel(&self, id: &str) -> Option<&str> {
        self.channels.get(id).map(String::as_str)
    }
}

/// The first of `names` that is given, with the rest as a person's aliases.
fn author(names: &[&Json], is_bot: bool) -> Option<Author> {
    let mut author = names.iter().find_map(|name| Author::named(name.text(), is_bot))?;
    if !is_bot {
        for name in names {
            author.add_alias(name.text());
        }
    }
    Some(author)
}
