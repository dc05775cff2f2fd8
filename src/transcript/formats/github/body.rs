//! The body of a post, which GitHub shows with its HTML rendered and its HTML comments hidden.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use crate::markdown::OPTIONS;
use crate::markdown::fenced;

/// A comment, or a tag that GitHub renders. Any other, such as `<String>`, stays as it was typed.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let names = "a|b|blockquote|br|code|details|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre|source|span|strong\
        |sub|summary|sup|table|tbody|td|th|thead|tr|ul";
    Regex::new(&format!(r"(?s)<!--.*?-->|<(?<end>/)?(?<name>{names})(?<attributes>[ \t\n/][^<>]*)?>"))
        .expect("the pattern is valid")
});

/// The body as Markdown alone, since a page shows a message's HTML as text. Code is left as it is.
pub fn markdown(body: &str) -> String {
    let body = body.replace("\r\n", "\n");
    let mut text = String::with_capacity(body.len());
    let mut link = None;
    let mut from = 0;
    for (event, span) in Parser::new_ext(&body, OPTIONS).into_offset_iter() {
        if !matches!(event, Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock)) || span.end <= from {
            continue;
        }
        // A `<pre>` may end beyond the HTML in which it starts, so `from` may be inside this span.
        while let Some(tag) = MARKUP.captures_at(&body[..span.end.max(from)], span.start.max(from)) {
            text.push_str(&body[from..tag.get_match().start()]);
            from = tag.get_match().end();
            if tag.name("name").is_some_and(|name| name.as_str() == "pre") && tag.name("end").is_none() {
                let length = body[from..].find("</pre>");
                let code = &body[from..length.map_or(body.len(), |length| from + length)];
                text.truncate(text.trim_end().len());
                text.extend(["\n\n", &fenced("", &preformatted(code)), "\n"]);
                from = length.map_or(body.len(), |length| from + length + "</pre>".len());
            } else {
                text.push_str(&replacement(&tag, &mut link));
            }
        }
    }
    text.push_str(&body[from..]);
    text.trim_end().trim_start_matches('\n').to_owned()
}

/// What GitHub shows of the HTML inside a `<pre>`.
fn preformatted(html: &str) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("&#?[[:alnum:]]+;").expect("the pattern is valid"));
    let text = MARKUP.replace_all(html, |tag: &Captures| if tag[0].starts_with("<br") { "\n" } else { "" });
    // Markdown has the character references of HTML, so its parser can resolve them.
    let character = |reference: &Captures| match Parser::new(&reference[0]).nth(1) {
        Some(Event::Text(character)) => character.into_string(),
        _ => reference[0].to_owned(),
    };
    REFERENCE.replace_all(&text, character).into_owned()
}

/// The Markdown for a tag. `link` holds the address of the link that is open.
fn replacement(tag: &Captures, link: &mut Option<String>) -> String {
    let attributes = tag.name("attributes").map_or("", |found| found.as_str());
    let attribute = |name: &str| Some(attributes.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0);
    let is_end = tag.name("end").is_some();
    match (tag.name("name").map_or("", |name| name.as_str()), is_end) {
        ("a", false) => {
            *link = attribute("href").map(str::to_owned);
            if link.is_some() { "[".into() } else { String::new() }
        }
        ("a", true) => link.take().map(|address| format!("](<{address}>)")).unwrap_or_default(),
        ("img", false) if link.is_some() => attribute("alt").unwrap_or("picture").into(),
        ("img", false) => {
            format!("![{}](<{}>)", attribute("alt").unwrap_or_default(), attribute("src").unwrap_or_default())
        }
        ("code" | "kbd", _) => "`".into(),
        ("li", false) => "- ".into(),
        ("br", _) | ("td" | "th", true) => " ".into(),
        ("p" | "summary" | "tr" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6", true) => "\n".into(),
        _ => String::new(),
    }
}

/// The logins that a text mentions outside code.
pub fn mentions(text: &str) -> Vec<String> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[^[:word:]/])@([[:alnum:]](?:[[:word:]-]*[[:alnum:]])?)(/?)")
            .expect("the pattern is valid")
    });
    let mut logins = Vec::new();
    let mut in_code = false;
    for event in pulldown_cmark::TextMergeStream::new(Parser::new_ext(text, OPTIONS)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_code = !in_code,
            Event::Text(prose) if !in_code => {
                // With a slash after it, the name is that of an organisation.
                let people = MENTION.captures_iter(&prose).filter(|mention| mention[2].is_empty());
                logins.extend(people.map(|mention| mention[1].to_owned()));
            }
            _ => {}
        }
    }
    logins.sort();
    logins.dedup();
    logins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_rendered_or_hidden_except_in_code() {
        let body = "<!-- a\r\n\r\nb -->\r\n<sup>See <a href=\"https://x.example\"><img alt=\"it\"></a></sup> `<b>` Vec<String>\n\n```\n<!-- c -->\n```";
        assert_eq!(markdown(body), "See [it](<https://x.example>) `<b>` Vec<String>\n\n```\n<!-- c -->\n```");
    }

    #[test]
    fn preformatted_text_is_a_code_block_wherever_it_starts() {
        for (body, expected) in [
            (
                "Fails:\n\n<pre><code>a &lt; b\n  Vec<u8> &x;</code></pre>",
                "Fails:\n\n```\na < b\n  Vec<u8> &x;\n```",
            ),
            ("<details><pre>\n*a*\n\n# <b>b</b>\n</pre></details>\n\nc", "```\n*a*\n\n# b\n```\n\n\nc"),
            ("a <pre lang=\"sh\">b<br>```</pre>c", "a\n\n````\nb\n```\n````\nc"),
            ("`<pre>` and <pre>open", "`<pre>` and\n\n```\nopen\n```"),
        ] {
            assert_eq!(markdown(body), expected);
        }
    }

    #[test]
    fn only_people_are_mentions() {
        assert_eq!(
            mentions("@on-call, not a@b.example, `@test`, @shop/team. (@db_lead)"),
            ["db_lead", "on-call"]
        );
    }
}
