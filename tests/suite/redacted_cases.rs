//! Cases that hold secrets: read as written, and redacted on the way out.

use serde_json::{Value, json};

use crate::html::{links, prose, text};
use crate::site::{Site, has, lacks};

const TAIL: &str = "Qm7Zx2Lw9Rt4Vb6Nc8Kd1Hf3Js5Pg0Ya7UeT";
const PLACEHOLDER: &str = "‹redacted:github-token:1›";

fn token() -> String {
    format!("ghp_{TAIL}")
}

/// No run of eight characters of the token is in any file's name or content.
#[track_caller]
fn assert_no_token(site: &Site) {
    for (path, bytes) in site.output() {
        let content = format!("{path} {}", String::from_utf8_lossy(&bytes)).to_lowercase();
        for start in 0..=TAIL.len() - 8 {
            assert!(
                !content.contains(&TAIL[start..start + 8].to_lowercase()),
                "part of the token is in {path}"
            );
        }
    }
}

/// The code, line and column of each problem.
fn places(site: &Site) -> Vec<String> {
    let problems: Vec<Value> =
        serde_json::from_str(&site.run(&["check", "--format", "json"]).stdout).unwrap();
    let place = |problem: &Value| {
        format!("{} {}:{}", problem["code"].as_str().unwrap(), problem["line"], problem["column"])
    };
    problems.iter().map(place).collect()
}

#[test]
fn a_citation_that_looks_like_an_assignment_is_a_citation() {
    let site = Site::new();
    let case = "---\nsubject: reset-password:6191\ntimeline: [{ msg: \"reset-password:6192\", kind: fix }]\n---\n\
                See [msg reset-password:6191], <msg id=reset-password:6192> and [this](msg:reset-password:6193).";
    site.transcript(
        "reset-password",
        (6191..=6193).map(|number| json!({"number": number, "role": "user", "text": "a"})),
    );
    assert_eq!(site.write("content/cases/a.md", case).build().codes(), [""; 0]);
    let html = prose(&site, "cases/a/");
    assert_eq!(text(&html), "See msg reset-password:6191, msg reset-password:6192 and this.");
    let expected = [6191, 6192, 6193].map(|number| format!("transcripts/reset-password/6100/#m{number}"));
    assert_eq!(links("cases/a/", &html), expected);
}

#[test]
fn what_only_looks_like_a_citation_is_redacted() {
    let site = Site::new();
    site.write("content/cases/a.md", format!("`[msg {0}]` \\[msg {0}] [{0}](msg:1)", token())).build();
    assert_no_token(&site);
}

#[test]
fn names_and_links_are_read_as_written() {
    let site = Site::new();
    site.chat("db-10.4.0.7", 2)
        .write("content/incidents/down-10.4.0.7.md", "# Down")
        .write("content/cases/home/ann/b.md", "Text.")
        .write("content/cases/10.4.0.7.md", "Text.")
        .write(
            "content/cases/a.md",
            "---\naliases: [/home/old-page/]\ntranscript: db-10.4.0.7\nincident: down-10.4.0.7\n\
             superseded_by: 10.4.0.7\n---\n[msg 1] and [b](./home/ann/b.md)",
        );
    lacks(&site.run(&["build", "--strict"]).exits(0).stderr, "and the like");
    has(&site.page("home/old-page/"), "cases/a/");
    assert_eq!(
        links("cases/a/", &prose(&site, "cases/a/")),
        ["transcripts/db-10-4-0-7/0/#m1", "cases/home/ann/b/"]
    );
    let archive = site.archive();
    let case = archive["cases"].as_array().unwrap().iter().find(|case| case["slug"] == "a").unwrap();
    assert_eq!([&case["incident"], &case["superseded_by"]], ["down-10-4-0-7", "10-4-0-7"]);
}

#[test]
fn a_secret_is_in_no_address() {
    let site = Site::new();
    let case = format!(
        "---\nslug: a-{0}\nincident: {0}\naliases: [/old/{0}/]\ntags: [{0}]\n---\nText.\n\n## {0}",
        token()
    );
    site.write("content/cases/a.md", case).build();
    assert_no_token(&site);
    assert_eq!(site.archive()["cases"][0]["url"], "cases/a-redacted-github-token-1/");
}

#[test]
fn a_secret_is_in_no_attribute_or_key() {
    let site = Site::new();
    let case = "---\nown: {TOKEN: [TOKEN]}\n---\n[a](https://a.example/?x=TOKEN \"TOKEN\") ![TOKEN](TOKEN.png) [r] \
                [home](/?x=TOKEN) <https://a.example/TOKEN> <abbr title=\"TOKEN\">b</abbr> \
                <img src=\"https://a.example/TOKEN\" width=\"TOKEN\">\n\n[r]: https://a.example/TOKEN\n\n```TOKEN\nx\n```\n";
    site.write("content/cases/a.md", case.replace("TOKEN", &token())).build();
    assert_no_token(&site);
    site.write("templates/case.html", "{{ case.extra }}").build();
    has(&site.page("cases/a/"), PLACEHOLDER);
    assert_no_token(&site);
}

#[test]
fn a_secret_that_marks_or_escapes_split_goes_whole() {
    let (start, end) = TAIL.split_at(24);
    for written in [
        format!("ghp\\_{TAIL}"),
        format!("ghp&#95;{TAIL}"),
        format!("ghp_{start}**{end}**"),
        format!("ghp_{start}<b>{end}</b>"),
        format!("ghp_{start}`{end}`"),
        format!("ghp_{start}\x1b[1m{end}\x1b[0m"),
        format!("ghp_{start}%% why %%{end}"),
    ] {
        let site = Site::new();
        let run = site.write("content/cases/a.md", format!("Use {written} here.")).build();
        assert_eq!(text(&prose(&site, "cases/a/")), format!("Use {PLACEHOLDER} here."), "{written}");
        assert_no_token(&site);
        lacks(&run.stderr, end);
    }
    let site = Site::new();
    let run = site.write("content/cases/a.md", format!("---\ntitle: \"ghp\\x5f{TAIL}\"\n---\n")).build();
    assert_eq!(site.archive()["cases"][0]["title"], PLACEHOLDER);
    lacks(&run.stderr, end);
}

#[test]
fn a_key_block_goes_whole_wherever_it_is() {
    let lines = [
        "-----BEGIN PRIVATE KEY-----",
        &TAIL.repeat(2),
        &format!("+{TAIL}/{TAIL}"),
        "-----END PRIVATE KEY-----",
    ];
    let with_margin = |margin: &str| lines.map(|line| format!("{margin}{line}\n")).concat();
    for (name, case) in [
        ("a.md", with_margin("")),
        ("a.md", with_margin("> ")),
        ("a.md", with_margin("    ")),
        ("a.md", format!("> <conversation_data>\n{}> </conversation_data>\n", with_margin("> "))),
        ("a.md", format!("> <pre>\n{}> </pre>\n", with_margin("> "))),
        ("a.md", format!("---\nsummary: |\n{}---\n", with_margin("  "))),
        ("a.txt", format!("Title\n\n{}", with_margin(""))),
    ] {
        let site = Site::new();
        site.write(&format!("content/cases/{name}"), format!("{case}\nThe end.")).build();
        assert_no_token(&site);
        has(&site.page("cases/a/"), "‹redacted:private-key:");
        has(&site.page("cases/a/"), "The end.");
    }
}

#[test]
fn columns_are_those_of_the_authors_text() {
    let site = Site::new();
    let case =
        format!("{} [msg chat:9]\n\n\x1b[1;31mred\x1b[0m [msg chat:9]\n\n%% a\nb %% [msg chat:9]", token());
    site.chat("chat", 1).write("content/cases/a.md", case);
    assert_eq!(
        places(&site),
        ["redacted-text 1:1", "unknown-message 1:42", "unknown-message 3:16", "unknown-message 6:6"]
    );
    site.run(&["check"]).says(&format!("{PLACEHOLDER} [msg chat:9]")).says("a.md:1:42");
}

#[test]
fn a_quotation_is_placed_exactly_after_a_secret() {
    let site = Site::new();
    site.chat("chat", 1).write(
        "content/cases/a.md",
        format!("At {} &amp; \"*it* said no such thing\" [msg chat:1].", token()),
    );
    assert_eq!(places(&site), ["redacted-text 1:4", "quote-not-found 1:53"]);
}

#[test]
fn no_message_or_hint_holds_a_secret() {
    for case in [
        "---\ntranscript: TOKEN\n---\n",
        "---\ntitle: a: TOKEN\n---\n",
        "---\ntitle: a #TOKEN\n---\n",
        "---\ntitle: a\nsummary TOKEN\n---\n",
        "---\nsuperseded_by: TOKEN\nallow: [TOKEN]\n---\n",
        "[msg TOKEN] [msg TOKEN:1] [a](msg:TOKEN:) [b](TOKEN:x) [c](#TOKEN)",
    ] {
        let site = Site::new();
        site.write("content/cases/a.md", case.replace("TOKEN", &token()));
        for format in ["human", "json", "github"] {
            let run = site.run(&["check", "--strict", "--format", format]).exits(1);
            lacks(&(run.stdout + &run.stderr).to_lowercase(), &TAIL[..8].to_lowercase());
        }
    }
}

#[test]
fn the_author_is_told_once_of_each_secret_and_strict_still_passes() {
    let site = Site::new();
    let case = format!("{0}\n\nIn /home/ann/a, {0}\n\nIn /home/bob/b\n\n<!-- 10.4.0.7 -->", token());
    site.write("content/cases/a.md", &case);
    assert_eq!(places(&site), ["redacted-text 1:1", "redacted-text 3:10"]);
    site.run(&["build", "--strict"]).exits(0).says("on line 3").says("on line 5");
    site.write("content/cases/a.md", format!("---\nallow: [redacted-text]\n---\n{case}"));
    assert_eq!(places(&site), [""; 0]);
}

#[test]
fn the_authors_own_words_are_spared_where_code_is_not() {
    let site = Site::new();
    site.write("content/cases/a.md", "# Expired token: OAuth2Client\n\n```\ntoken: Zq81xKw0pLm3\n```\n")
        .build();
    assert_eq!(site.archive()["cases"][0]["title"], "Expired token: OAuth2Client");
    lacks(&site.page("cases/a/"), "Zq81xKw0pLm3");
}

#[test]
fn a_made_up_password_stays_in_its_message_and_can_be_quoted() {
    let site = Site::new();
    let lines = "connect the shop database with these settings\nexport DB_PASSWORD=admin123\nthen start the server again";
    let call = json!({"type": "tool", "name": "Write", "input": {"file_path": "start.sh", "content": lines}});
    site.transcript("chat", [json!({"role": "assistant", "parts": [call]})]).write(
        "content/cases/a.md",
        format!("It runs \"export DB_PASSWORD=admin123\" [msg chat:1].\n\nIn full [msg chat:1]:\n\n```\n{lines}\n```\n"),
    );
    has(&site.run(&["show", "chat"]).stdout, "DB_PASSWORD=admin123");
    assert_eq!(places(&site), ["redacted-text 1:29"]);
}
