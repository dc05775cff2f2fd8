//! What hosts, feed readers and crawlers get.

use crate::html::{attributes, element, links, texts};
use crate::site::{Site, has, lacks};

const BASE: &str = "https://example.org/team/kb/";

fn with_cases(settings: &str) -> Site {
    let site = Site::new();
    site.settings(settings)
        .write(
            "content/cases/old.md",
            "---\ntitle: Old & [slow]\ndate: 2026-03-01\ntags: [disk]\n---\nFirst.",
        )
        .write("content/cases/né.md", "---\ntitle: New\ndate: 2026-03-09\nsummary: Second.\n---\n")
        .chat("chat", 1)
        .build();
    site
}

fn hosted() -> Site {
    with_cases(&format!("base_url = \"{BASE}\""))
}

fn with_aliases(aliases: &[&str]) -> Site {
    let site = Site::new();
    site.write("content/cases/a.md", format!("---\naliases: {}\n---\nOne", serde_json::json!(aliases)));
    site
}

#[test]
fn the_feed_lists_articles_newest_first_at_their_full_addresses() {
    let feed = hosted().read("public/feed.xml");
    assert_eq!(texts(&feed, "title"), ["Test", "New", "Old & [slow]"]);
    assert_eq!(texts(&feed, "id"), ["", "cases/n%C3%A9/", "cases/old/"].map(|path| format!("{BASE}{path}")));
    assert_eq!(texts(&feed, "updated"), ["09", "09", "01"].map(|day| format!("2026-03-{day}T00:00:00Z")));
    assert_eq!(texts(&feed, "summary"), ["Second.", "First."]);
    assert_eq!(attributes(&feed, "term"), ["disk"]);
}

#[test]
fn the_feed_holds_no_character_that_xml_forbids() {
    let site = hosted();
    site.write("content/cases/a.md", "---\ntitle: \"a\\u0001\\uffffb\"\n---\n").build();
    assert_eq!(texts(&site.read("public/feed.xml"), "title")[3], "ab");
}

#[test]
fn the_sitemap_lists_pages_that_exist_and_not_the_search_or_404_page() {
    let site = hosted();
    let sitemap = site.read("public/sitemap.xml");
    for url in texts(&sitemap, "loc") {
        site.page(&crate::html::resolve("", url.strip_prefix(BASE).unwrap()));
    }
    has(&sitemap, &format!("<loc>{BASE}cases/old/</loc><lastmod>2026-03-01</lastmod>"));
    has(&sitemap, &format!("<loc>{BASE}transcripts/chat/0/</loc>"));
    lacks(&sitemap, "search");
    lacks(&sitemap, "404");
}

#[test]
fn a_page_has_its_canonical_address_and_open_graph_tags() {
    let page = hosted().page("cases/old/");
    has(&page, &format!("rel=\"canonical\" href=\"{BASE}cases/old/\""));
    has(&page, &format!("\"og:url\" content=\"{BASE}cases/old/\""));
    has(&page, "\"og:title\" content=\"Old &amp; [slow]\"");
    has(&page, "\"og:description\" content=\"First.\"");
}

#[test]
fn the_404_page_links_from_the_root_that_the_flag_or_the_settings_give() {
    let site = hosted();
    for (flags, root) in [(&[][..], "/team/kb/"), (&["--base-url", "https://example.org"], "/")] {
        site.run(&[&["build"], flags].concat()).exits(0);
        let page = site.read("public/404.html");
        for url in ["href", "src"].iter().flat_map(|name| attributes(&page, name)) {
            let exists = |path: &str| site.path("public").join(path).exists();
            assert!(url.starts_with('#') || url.strip_prefix(root).is_some_and(exists), "{url}");
        }
    }
}

#[test]
fn what_needs_an_address_is_left_out_without_one() {
    let site = with_cases("");
    let output = site.output();
    let present = ["feed.xml", "sitemap.xml", "llms.txt", "404.html", ".nojekyll"]
        .map(|path| output.contains_key(path));
    assert_eq!(present, [false, false, true, true, true]);
    for part in ["canonical", "og:url", "feed.xml"] {
        lacks(&site.page("cases/old/"), part);
    }
    has(&site.read("public/llms.txt"), "- [New](cases/né/): Second.");
}

#[test]
fn llms_txt_links_each_article_and_the_data() {
    let llms = hosted().read("public/llms.txt");
    assert!(llms.starts_with("# Test\n"));
    has(&llms, &format!("- [Old & \\[slow\\]]({BASE}cases/old/): First."));
    has(&llms, &format!("({BASE}archive.json)"));
}

#[test]
fn an_alias_redirects_to_its_article() {
    let site = with_aliases(&["/2024/old%20name/", "posts/a.html"]);
    assert_eq!(site.build().codes(), [""; 0]);
    for (path, url) in [("2024/old name/index.html", "../../cases/a/"), ("posts/a.html", "../cases/a/")] {
        let page = site.read(&format!("public/{path}"));
        assert!(attributes(&page, "content").contains(&format!("0; url={url}")), "{page}");
        assert_eq!(links(path, &page), ["cases/a/"]);
    }
}

#[test]
fn an_alias_that_leaves_the_site_or_takes_anothers_place_is_left_out() {
    let long = "/segment".repeat(600);
    let aliases = [
        "../../out/",
        "/a/%2e%2e/%2e%2e/%2e%2e/out/",
        "..\\out/",
        "/.git/hooks/",
        "https://example.org/a/",
        "/",
        "/cases/",
        "/Cases/A/",
        "/404.html",
        "/archive.json/a/",
        &long,
    ];
    let site = with_aliases(&aliases);
    site.build();
    assert_eq!(site.problems().matches("\"ignored-alias\"").count(), aliases.len());
    let plain = with_aliases(&[]);
    plain.build();
    assert!(site.output() == plain.output());
    assert!(!site.outside("out").exists());
}

#[test]
fn every_page_has_a_policy_that_allows_nothing_inline_or_remote() {
    for (path, bytes) in hosted().output().into_iter().filter(|(path, _)| path.ends_with(".html")) {
        let page = String::from_utf8(bytes).unwrap();
        let policy = attributes(element(&page, "head", "head"), "content").swap_remove(0);
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{path}: {policy}");
        for loophole in ["unsafe", "http", "data:", "*"] {
            lacks(&policy, loophole);
        }
    }
}

#[test]
fn only_the_page_with_a_remote_picture_may_load_one() {
    let site = Site::new();
    site.write("content/cases/a.md", "![a](https://example.org/a.png)").build();
    has(&site.page("cases/a/"), "img-src 'self' https:;");
    has(&site.page(""), "img-src 'self';");
}

#[test]
fn a_changed_stylesheet_gets_a_new_name_and_a_custom_one_is_linked() {
    let site = Site::new();
    let is_sites_style = |url: &String| url.ends_with(".css") && !url.contains("dialogs");
    let styles = || {
        site.build();
        attributes(&site.page(""), "href").into_iter().filter(is_sites_style).collect::<Vec<_>>()
    };
    let before = styles();
    site.write("static/style.css", "a {}").write("static/custom.css", "b {}");
    let after = styles();
    assert_eq!((before.len(), after.len()), (1, 2));
    assert_ne!(before[0], after[0]);
    assert_eq!(
        after.iter().map(|url| site.read(&format!("public/{url}"))).collect::<Vec<_>>(),
        ["a {}", "b {}"]
    );
}

/// Other systems cannot hold the two files that this test needs.
#[cfg(target_os = "linux")]
#[test]
fn two_files_that_differ_only_in_letter_case_get_a_note() {
    let site = Site::new();
    for path in [
        "static/Logo.txt",
        "static/logo.txt",
        "static/Index.html",
        "content/cases/É.png",
        "content/cases/é.png",
    ] {
        site.write(path, path);
    }
    site.write("static/404.html", "Replaces the page").write("content/cases/a.md", "![a](É.png) ![b](é.png)");
    let run = site.run(&["build", "--strict"]).exits(0);
    assert_eq!(run.codes(), ["letter-case-clash"; 3]);
    run.says("`logo.txt` and `Logo.txt`")
        .says("`Index.html` and `index.html`")
        .says("`pictures/cases/é.png` and");
    assert_eq!(site.read("public/Logo.txt"), "static/Logo.txt");
}
