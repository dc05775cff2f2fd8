//! A GitHub issue or pull request, as `gh` or the REST API prints it. The opening post is message 1.
//! Then each comment and each submitted review is one, in order of time; at one time, comments
//! come first.
//!
//! A file may hold several answers in a row: pages, or a pull request and then its line comments.

mod author;
mod body;

use std::collections::{BTreeSet, HashMap, HashSet};

use super::common::{SCRUBBED, export};
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, LogProblem, Message, Part, Role, Transcript, number_at};

pub const NAME: &str = "GitHub";

pub(super) const FORMAT: Format =
    Format { name: NAME, numbering: Numbering::Counted, is_json: true, detect, read };

fn detect(text: &str) -> bool {
    let first = json::opening(text.trim_start_matches(|c: char| c == '[' || c == ']' || c.is_whitespace()));
    let is_post = |post: &Json| post["authorAssociation"].exists() || post["author_association"].exists();
    let has_comments = first.fields().iter().any(|(key, _)| key == "comments" || key == "reviews");
    // A file that is cut short stops inside its list, of which nothing is then read.
    let has_posts = has_comments && text.contains("\"authorAssociation\"");
    let is_opening = first["body"].exists() && (has_comments || author::account(&first)["login"].exists());
    is_post(&first) || has_posts || is_opening
}

/// The kinds of post, in the order that they take within one second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PostKind {
    Comment,
    Review,
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let answers = json::documents(text)?;
    let mut objects = Vec::new();
    for answer in &answers {
        flatten(answer, &mut objects);
    }
    let mut issues = Vec::new();
    let mut posts = Vec::new();
    for object in objects {
        if is_review(object) {
            posts.push((PostKind::Review, object));
        } else if is_comment(object) {
            posts.push((PostKind::Comment, object));
        } else if object["message"].exists() && object["documentation_url"].exists() {
            let message = format!("GitHub answered with an error: {}", object["message"].text());
            return Err(
                LogProblem::new(Code::DamagedTranscript, message).hint("ask for the conversation again")
            );
        } else {
            issues.push(object);
            posts.extend(object["comments"].items().iter().map(|comment| (PostKind::Comment, comment)));
            posts.extend(object["reviews"].items().iter().map(|review| (PostKind::Review, review)));
        }
    }
    let id = conversation(&issues, &posts)?;
    let bots = author::bots(issues.iter().copied().chain(posts.iter().map(|(_, post)| *post)));
    let opening = issues.iter().find(|issue| has_body(issue)).copied();
    let posts: Vec<_> = opening.into_iter().chain(ordered(posts)?).collect();

    let positions: HashMap<_, _> = posts
        .iter()
        .enumerate()
        .filter_map(|(position, post)| Some((post["id"].integer()?, position)))
        .collect();
    let mut messages = Vec::new();
    for post in posts {
        let answered = post["in_reply_to_id"].integer().and_then(|id| positions.get(&id).copied());
        messages.push(Message { reply_to: answered.map(number_at), ..message(post, &bots) });
    }
    let title = issues.iter().find_map(|issue| issue["title"].string());
    let header = Header { title, source: Some(NAME.into()), id, ..Header::default() };
    Ok(Reading::new(Transcript { header, messages }, Vec::new()))
}

/// Collects the objects in an answer. `gh api --slurp` puts its pages in a further list.
fn flatten<'a>(answer: &'a Json<'a>, objects: &mut Vec<&'a Json<'a>>) {
    match answer {
        Json::Array(items) => items.iter().for_each(|item| flatten(item, objects)),
        object => objects.push(object),
    }
}

fn is_review(post: &Json) -> bool {
    let states = ["APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED", "PENDING"];
    states.contains(&post["state"].text()) || post["submitted_at"].exists() || post["submittedAt"].exists()
}

fn is_comment(post: &Json) -> bool {
    let is_post = ["issue_url", "diff_hunk", "authorAssociation", "author_association"]
        .iter()
        .any(|key| post[*key].exists());
    is_post && !post["title"].exists() && !post["comments"].exists()
}

/// Whether an issue has an opening post. The REST API gives an empty one as null.
fn has_body(issue: &Json) -> bool {
    issue.fields().iter().any(|(key, _)| key == "body")
}

/// An ID such as `shop#12`, if any address tells. Posts of several conversations are refused.
fn conversation(issues: &[&Json], posts: &[(PostKind, &Json)]) -> Result<Option<String>, LogProblem> {
    let mut ids = BTreeSet::new();
    for post in issues.iter().chain(posts.iter().map(|(_, post)| post)) {
        let address = post["html_url"].as_str().unwrap_or(post["url"].text());
        let segments: Vec<_> = address.split('#').next().unwrap_or_default().rsplit('/').collect();
        if let [number, "issues" | "pull" | "pulls", repository, ..] = segments[..] {
            ids.insert(format!("{repository}#{number}"));
        }
    }
    let count = ids.len().max(issues.iter().filter(|issue| has_body(issue)).count());
    if count > 1 {
        let hint = "save one to a file of its own, as `gh issue view N --json …` does, and import that";
        return Err(export::refusal(&format!("a list of {count} GitHub issues or pull requests")).hint(hint));
    }
    Ok(ids.pop_first())
}

/// The posts that have a number, in order. One that two answers hold is there once.
fn ordered<'a>(posts: Vec<(PostKind, &'a Json<'a>)>) -> Result<Vec<&'a Json<'a>>, LogProblem> {
    let mut seen = HashSet::new();
    let mut timed = Vec::new();
    for (kind, post) in posts {
        let time = time(post);
        let is_draft = kind == PostKind::Review && (post["state"].text() == "PENDING" || time.is_none());
        if is_draft || id(post).is_some_and(|id| !id.contains(SCRUBBED) && !seen.insert((id, time))) {
            continue;
        }
        let Some(time) = time else {
            let message = format!("the comment `{}` has no valid time", id(post).unwrap_or_default());
            return Err(LogProblem::new(Code::DamagedTranscript, message)
                .hint("ask for the conversation again; its comments are numbered by their times"));
        };
        timed.push((time, kind, post));
    }
    timed.sort_by_key(|(time, kind, _)| (*time, *kind));
    Ok(timed.into_iter().map(|(_, _, post)| post).collect())
}

/// The ID that `gh` and the REST API share.
fn id(post: &Json) -> Option<String> {
    post["node_id"].string().or(post["id"].string())
}

fn time(post: &Json) -> Option<jiff::Timestamp> {
    ["submittedAt", "submitted_at", "createdAt", "created_at"].iter().find_map(|key| post[*key].time())
}

fn message(post: &Json, bots: &HashSet<&str>) -> Message {
    let author = author::of_post(post, bots);
    let is_bot = author.as_ref().is_some_and(|author| author.is_bot);
    let mut parts = Vec::new();
    // A reply has the same lines as the comment that it answers.
    if let Some(hunk) = post["diff_hunk"].string()
        && !post["in_reply_to_id"].exists()
    {
        let line = post["line"].integer().or(post["original_line"].integer());
        let label =
            format!("{}{}", post["path"].text(), line.map(|line| format!(":{line}")).unwrap_or_default());
        parts.push(Part::Injected { text: hunk, label: Some(label) });
    }
    let text = body::markdown(post["body"].text());
    parts.extend(Part::text(&text));
    Message {
        id: id(post),
        author,
        time: time(post),
        badges: badges(post),
        mentions: body::mentions(&text),
        parts,
        ..Message::new(if is_bot { Role::System } else { Role::User })
    }
}

fn badges(post: &Json) -> Vec<String> {
    let mut badges = Vec::new();
    match post["state"].text() {
        "COMMENTED" => badges.push("review"),
        "APPROVED" => badges.push("approved"),
        "CHANGES_REQUESTED" => badges.push("changes requested"),
        "DISMISSED" => badges.push("review dismissed"),
        _ => {}
    }
    // Any other kind of post is also updated by a push, a label or a review.
    let is_plain_comment = is_comment(post) && post["issue_url"].exists();
    let is_updated = is_plain_comment && post["updated_at"].time() > post["created_at"].time();
    if post["includesCreatedEdit"].is_true() || is_updated {
        badges.push("edited");
    }
    if post["isMinimized"].is_true() {
        badges.push("hidden on GitHub");
    }
    badges.into_iter().map(str::to_owned).collect()
}
