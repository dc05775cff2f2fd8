use std::fs;
use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use super::{Server, save};
use crate::site::{Site, has, lacks};

const CASE: &str = "content/cases/a.md";
const OVERLAY: &str = "casebook-problems";

fn site() -> Site {
    let site = Site::new();
    site.chat("t", 3).write(CASE, "First words [msg t:1].");
    site
}

#[test]
fn drafts_are_shown_and_marked_and_nothing_is_written() {
    let site = site();
    site.write("content/cases/b.md", "---\ndraft: true\n---\nUnfinished.").build();
    let before = site.output();
    let server = Server::start(&site);
    for part in ["Unfinished.", "Draft", "/__casebook/reload.js"] {
        has(&server.get("cases/b/").text(), part);
    }
    lacks(&server.get("cases/a/").text(), "Draft");
    site.write(CASE, "Second words.");
    server.shows("cases/a/", "Second words.");
    assert!(site.output() == before);
    lacks(&site.page("cases/a/"), "__casebook");
}

#[test]
fn saves_by_renaming_are_seen_time_after_time() {
    let site = site();
    let server = Server::start(&site);
    for round in 1..=3 {
        save(&site, CASE, format!("Words {round}"));
        server.shows("cases/a/", &format!("Words {round}"));
        save(&site, "site.toml", format!("title = \"Title {round}\""));
        server.shows("", &format!("Title {round}"));
    }
}

#[test]
fn one_edit_gives_one_rebuild_and_leftovers_give_none() {
    let site = site();
    let server = Server::start(&site);
    for round in 1..=3 {
        for leftover in [".a.md.swp", "a.md~", "4913", "#a.md#", "a.md.bak"] {
            site.write(&format!("content/cases/{leftover}"), format!("[msg gone:{round}]"));
        }
        site.write("notes.md", "Not in the site").build();
        save(&site, CASE, format!("Words {round}"));
        server.shows("cases/a/", &format!("Words {round}"));
    }
    // The error is printed after anything that the earlier rounds caused.
    save(&site, CASE, "[msg t:9]");
    server.process.prints("unknown-message");
    assert_eq!(server.process.printed().matches("Rebuilt").count(), 3, "{}", server.process.printed());
}

#[test]
fn a_new_citation_reaches_the_page_of_its_message() {
    let site = site();
    let server = Server::start(&site);
    site.write("content/cases/b.md", "# Latecomer\n\nSee [msg t:2].");
    server.shows("transcripts/t/0/", "Latecomer");
}

#[test]
fn a_renamed_folder_is_still_watched_and_a_deleted_one_goes() {
    let site = site();
    site.write("content/cases/old/deep/b.md", "Before");
    let server = Server::start(&site);
    fs::rename(site.path("content/cases/old"), site.path("content/cases/new")).unwrap();
    server.shows("cases/new/deep/b/", "Before");
    server.loses("cases/old/deep/b/");
    for word in ["Second", "Third"] {
        site.write("content/cases/new/deep/b.md", word);
        server.shows("cases/new/deep/b/", word);
    }
    fs::remove_dir_all(site.path("content/cases/new")).unwrap();
    server.loses("cases/new/deep/b/");
}

#[test]
fn a_branch_switch_may_replace_the_whole_content_folder() {
    let site = site();
    let server = Server::start(&site);
    fs::rename(site.path("content"), site.path("aside")).unwrap();
    for number in 0..300 {
        site.write(&format!("content/cases/{}/c{number}.md", number % 10), "Other branch");
    }
    server.process.prints("300 cases");
    server.loses("cases/a/");
    fs::remove_dir_all(site.path("content")).unwrap();
    fs::rename(site.path("aside"), site.path("content")).unwrap();
    server.shows("cases/a/", "First words");
    site.write(CASE, "Back again");
    server.shows("cases/a/", "Back again");
}

#[test]
fn folders_made_after_the_start_are_watched() {
    let site = site();
    let server = Server::start(&site);
    for word in ["One", "Two"] {
        site.write("templates/case.html", format!("Template {word}"));
        server.shows("cases/a/", &format!("Template {word}"));
        site.write("static/deep/note.txt", word);
        server.shows("deep/note.txt", word);
    }
    fs::remove_dir_all(site.path("templates")).unwrap();
    server.shows("cases/a/", "First words");
}

#[test]
fn a_growing_transcript_is_read_while_its_last_line_is_half_written() {
    let site = site();
    let server = Server::start(&site);
    let mut log = fs::File::options().append(true).open(site.path("content/transcripts/t.jsonl")).unwrap();
    log.write_all(b"{\"role\":\"user\",\"text\":\"Fourth\"}\n{\"role\":\"user\",\"text\":\"Fif").unwrap();
    server.shows("transcripts/t/0/", "Fourth");
    log.write_all(b"th\"}\n").unwrap();
    server.shows("transcripts/t/0/", "Fifth");
    lacks(&server.get("transcripts/t/0/").text(), OVERLAY);
}

#[test]
fn polling_sees_edits() {
    let site = site();
    let server = Server::with(&site, &["serve", "--port", "0", "--poll"]);
    for word in ["Second", "Third!"] {
        site.write(CASE, word);
        server.shows("cases/a/", word);
    }
}

#[test]
fn an_error_lies_over_the_last_good_site_until_it_is_fixed() {
    let site = site();
    site.write("templates/tags.html", "Tags");
    let server = Server::start(&site);
    for (path, broken, code) in [
        (CASE, "<i>Broken</i> [msg t:9]", "unknown-message"),
        ("site.toml", "title = ", "invalid-config"),
        ("templates/tags.html", "{{ no_such_value }}", "template-error"),
    ] {
        let good = site.read(path);
        save(&site, path, broken);
        server.shows("cases/a/", code);
        server.process.prints(code);
        let page = server.get("cases/a/");
        assert_eq!(page.status, 200);
        has(&page.text(), "First words");
        lacks(&page.text(), "<i>Broken");
        save(&site, path, good);
        server.process.until(|| !server.get("cases/a/").text().contains(OVERLAY));
    }
}

#[test]
fn the_last_good_page_outlives_its_file_and_its_place_in_the_cache() {
    let site = site();
    let server = Server::start(&site);
    save(&site, CASE, "Broken [msg t:9]");
    server.shows("cases/a/", "unknown-message");
    site.run(&["check"]).exits(1);
    has(&server.get("cases/a/").text(), "First words");
}

#[test]
#[cfg(unix)]
fn a_link_to_a_saved_file_follows_it_though_no_event_names_the_link() {
    let site = site();
    std::os::unix::fs::symlink("a.md", site.path("content/cases/b.md")).unwrap();
    let server = Server::start(&site);
    for round in 1..=2 {
        save(&site, CASE, format!("Words {round}"));
        server.shows("cases/b/", &format!("Words {round}"));
        // Long enough for the watcher to come to rest, after which it looks at a saved file alone.
        std::thread::sleep(std::time::Duration::from_millis(600));
    }
}

#[test]
fn a_static_page_is_read_anew_though_no_event_tells_of_its_change() {
    let site = site();
    site.write("static/own.html", "One");
    fs::hard_link(site.path("static/own.html"), site.path("unwatched.html")).unwrap();
    let server = Server::start(&site);
    has(&server.get("own.html").text(), "One");
    fs::write(site.path("unwatched.html"), "Two").unwrap();
    has(&server.get("own.html").text(), "Two");
}

#[test]
fn a_site_that_is_broken_at_the_start_recovers() {
    let site = site();
    site.write("site.toml", "title = ");
    let server = Server::start(&site);
    let page = server.get("cases/a/");
    assert_eq!(page.status, 500);
    has(&page.text(), "invalid-config");
    has(&page.text(), "/__casebook/reload.js");
    site.settings("");
    server.shows("cases/a/", "First words");
}

#[test]
fn a_warning_stays_on_the_page_and_is_printed_once() {
    let site = site();
    site.transcript(
        "u",
        ["Other words", "Nothing of the kind"].map(|text| json!({"role": "user", "text": text})),
    );
    site.write("content/cases/b.md", "It says \"nothing of the kind\" [msg u:1].");
    let server = Server::start(&site);
    has(&server.get("cases/b/").text(), "quote-not-found");
    server.shows("cases/b/", "but in msg u:2");
    server.process.prints("but in msg u:2");

    save(&site, CASE, "It says \"of the kind nothing\" [msg u:1].");
    server.process.prints("“of the kind nothing” is not in msg u:1");
    has(&server.get("cases/b/").text(), "but in msg u:2");
    lacks(&server.get("cases/b/").text(), "found in");
    assert_eq!(server.process.printed().matches("warning[quote-not-found]").count(), 2);
}

#[test]
fn it_answers_only_on_loopback_and_to_loopback_names() {
    let site = site();
    let server = Server::start(&site);
    assert!(server.host.starts_with("127.0.0.1:"));
    for (host, status) in [
        ("localhost:1", 200),
        ("LOCALHOST", 200),
        ("[::1]:1", 200),
        ("example.org", 403),
        ("localhost.example.org", 403),
    ] {
        assert_eq!(server.ask("GET /", host).status, status, "{host}");
    }
    assert_eq!(server.ask("GET /__casebook/events", "example.org").status, 403);
    assert_eq!(server.ask("POST /", "localhost").status, 405);
}

#[test]
fn it_serves_nothing_but_the_site() {
    let site = site();
    site.write("static/.env", "hidden");
    let server = Server::start(&site);
    for path in [
        "site.toml",
        CASE,
        "content/transcripts/t.jsonl",
        ".env",
        "../site/site.toml",
        "cases/%2e%2e/site.toml",
    ] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
}

#[test]
fn addresses_work_as_on_a_static_host() {
    let site = site();
    site.write("content/cases/größe.md", "Found");
    let server = Server::start(&site);
    has(&server.get("cases/a?x=1").head, "location: /cases/a/?x=1");
    has(&server.get("cases/a/index.html").head, "text/html; charset=utf-8");
    has(&server.get("archive.json").head, "application/json");
    has(&server.get("cases/gr%C3%B6%C3%9Fe/").text(), "Found");
}

#[test]
fn a_busy_port_that_was_asked_for_is_an_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    site().run(&["serve", "--port", &port]).exits(2).says(&format!("port {port} is in use"));
}

#[test]
fn a_busy_default_port_gives_way_to_another() {
    let site = site();
    let [first, second] = [(); 2].map(|()| Server::with(&site, &["serve"]));
    assert_ne!(first.host, second.host);
    assert_eq!(second.get("").status, 200);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_with_a_connection_open() {
    let site = site();
    let mut server = Server::start(&site);
    let mut stream = std::net::TcpStream::connect(&server.host).unwrap();
    stream.write_all(b"GET /__casebook/events HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert_eq!(server.process.interrupt(), Some(0));
}

// On Windows, the name that gives these notes stops the build.
#[cfg(not(windows))]
#[test]
fn notes_are_counted_printed_once_and_never_hide_a_warning() {
    let site = site();
    for number in 0..60 {
        site.write(&format!("content/cases/a{number}.md"), "---\ntags: [nul]\n---\nOne");
    }
    let server = Server::start(&site);
    server.shows("", "class=\"notes\"><summary>60 notes</summary>");
    save(&site, "content/cases/z.md", "[a](absent.md)");
    server
        .shows("", "\"casebook-problems\"><summary>1 warning and 60 notes</summary><pre>warning[dead-link]");
    server.process.prints("with 1 warning and 60 notes");
    assert_eq!(server.process.printed().matches("lists all 60").count(), 1);
}
