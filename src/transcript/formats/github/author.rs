//! Who wrote a post, and whether that is a bot.
//!
//! The REST API calls a bot `NAME[bot]`. `gh` calls it `app/NAME` in an opening post, but in a comment
//! or a review only `NAME`, as it would a person.

use std::collections::HashSet;

use crate::transcript::Author;
use crate::transcript::json::Json;

/// GitHub's own apps, and the most common others. Any other is known only if the file says that it is a bot.
const COMMON_BOTS: [&str; 14] = [
    "chatgpt-codex-connector",
    "codecov",
    "coderabbitai",
    "copilot-pull-request-reviewer",
    "copilot-swe-agent",
    "cursor",
    "dependabot",
    "gemini-code-assist",
    "github-actions",
    "github-advanced-security",
    "netlify",
    "renovate",
    "sonarqubecloud",
    "vercel",
];

pub fn account<'a, 'text>(post: &'a Json<'text>) -> &'a Json<'text> {
    if post["user"].exists() { &post["user"] } else { &post["author"] }
}

/// The logins that are bots' in a conversation with these posts, as `gh` gives them in a comment.
pub fn bots<'a>(posts: impl IntoIterator<Item = &'a Json<'a>>) -> HashSet<&'a str> {
    let mut bots = HashSet::from(COMMON_BOTS);
    for post in posts {
        let login = account(post)["login"].text();
        bots.extend(login.strip_suffix("[bot]").or(login.strip_prefix("app/")));
    }
    bots
}

/// `None` if `gh` was not asked for the author.
pub fn of_post(post: &Json, bots: &HashSet<&str>) -> Option<Author> {
    let account = account(post);
    let login = account["login"].text();
    // `gh` takes an account that has no ID for an app, even if it has no name either.
    if login.is_empty() || login == "app/" {
        let is_deleted = post.fields().iter().any(|(key, _)| key == "user" || key == "author");
        return if is_deleted { Author::named("ghost", false) } else { None };
    }
    let is_bot = match (account["type"].as_str(), &account["is_bot"]) {
        (Some(kind), _) => kind == "Bot",
        (None, Json::Bool(is_bot)) => *is_bot,
        (None, _) => login.ends_with("[bot]") || bots.contains(login),
    };
    let mut author = Author::named(login, is_bot)?;
    author.add_alias(account["name"].text());
    Some(author)
}
