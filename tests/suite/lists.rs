//! The home page, lists and tags.

use crate::crawl::assert_no_dead_links;
use crate::html::{attributes, element, links, prose, resolve, text};
use crate::site::{Site, has};

/// The pages under `folder` that a list links to, in order, less the list's own.
fn listed(site: &Site, address: &str, folder: &str) -> Vec<String> {
    let mut found = links(address, element(&site.page(address), "main", "main"));
    found.retain(|url| url.starts_with(folder) && url != folder && !url.ends_with("/page/2/"));
    found.dedup();
    found
}

#[test]
fn cases_are_listed_newest_first_and_undated_last() {
    let site = Site::new();
    site.write("content/cases/a.md", "Undated.");
    site.write("content/cases/b.md", "---\ndate: 2025-01-01\n---\n");
    site.write("content/cases/c.md", "---\ndate: 2026-01-01\n---\n").build();
    for address in ["", "cases/"] {
        assert_eq!(listed(&site, address, "cases/"), ["cases/c/", "cases/b/", "cases/a/"]);
    }
}

#[test]
fn long_lists_are_paged_with_each_item_once() {
    let site = Site::new();
    for number in 10..31 {
        site.write(
            &format!("content/cases/n{number}.md"),
            format!("---\ntags: [t]\nincident: n{number}\n---\n"),
        );
        site.chat(&format!("n{number}"), 1);
    }
    site.build();
    for (list, folder) in [
        ("cases/", "cases/"),
        ("tags/t/", "cases/"),
        ("incidents/", "incidents/"),
        ("transcripts/", "transcripts/"),
    ] {
        let all: Vec<_> = (10..31).map(|number| format!("{folder}n{number}/")).collect();
        let second = format!("{list}page/2/");
        assert_eq!(listed(&site, list, folder), all[..20]);
        assert_eq!(listed(&site, &second, folder), all[20..]);
        assert!(links(list, &site.page(list)).contains(&second));
        assert!(!site.path(&format!("public/{list}page/3")).exists());
    }
    assert_no_dead_links(&site.path("public"));
}

/// Cases `c0`, `c1` and so on, each a day newer than the last.
fn with_many_cases(count: i64) -> Site {
    let site = Site::new();
    for number in 0..count {
        let date = jiff::civil::date(2020, 1, 1) + jiff::Span::new().days(number);
        site.write(
            &format!("content/cases/c{number}.md"),
            format!("---\ndate: {date}\ntags: [t]\n---\nText."),
        );
    }
    site
}

#[test]
fn a_very_long_list_reads_newest_first_and_every_page_number_leads_somewhere() {
    let site = with_many_cases(200);
    site.build();
    let titled = |address: &str| -> Vec<_> {
        let cards =
            links(address, element(element(&site.page(address), "div", "unfiltered"), "div", "cards"));
        cards.into_iter().filter(|url| url.starts_with("cases/c")).collect()
    };
    let (mut address, mut seen) = ("cases/".to_owned(), titled("cases/"));
    while let Some((_, next)) = site.page(&address).split_once("rel=\"next\" href=\"") {
        address = resolve(&address, next.split('"').next().unwrap());
        seen.extend(titled(&address));
    }
    assert_eq!(seen, (0..200).rev().map(|number| format!("cases/c{number}/")).collect::<Vec<_>>());

    for number in 5..=10 {
        let address = format!("cases/page/{number}/");
        let target = resolve(&address, &attributes(&site.page(&address), "data-target")[0]);
        assert!(titled(&target).contains(&seen[(number - 1) * 20]), "{address}");
    }
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn a_new_case_of_any_date_changes_a_small_part_of_the_lists() {
    let site = with_many_cases(1500);
    site.settings("base_url = 'https://example.org/'").build();
    let lists = || {
        let mut files = site.output();
        let starts = ["cases/page/", "tags/", "catalogue/", "llms", "sitemap"];
        files.retain(|path, _| starts.iter().any(|start| path.starts_with(start)));
        files
    };
    for (name, front) in [("new", "date: 2030-01-01"), ("old", "date: 2021-06-01"), ("undated", "")] {
        let before = lists();
        site.write(&format!("content/cases/{name}.md"), format!("---\n{front}\ntags: [t]\n---\nText."))
            .build();
        let after = lists();
        let pages = after.iter().filter(|(path, _)| path.ends_with(".html"));
        let changed = pages.filter(|(path, bytes)| before.get(*path) != Some(bytes));
        let changed =
            changed.filter(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("has moved")).count();
        assert!(changed <= 16, "{name}: {changed} pages");

        for start in ["catalogue/cards", "llms", "sitemap-"] {
            let files: Vec<_> = after.iter().filter(|(path, _)| path.starts_with(start)).collect();
            assert!(files.iter().any(|(path, bytes)| before.get(*path) == Some(bytes)), "{name}: {start}");
            let all: String = files.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
            assert_eq!(all.matches("cases/c").count(), 1500, "{name}: {start}");
            let index = site.read(match start {
                "llms" => "public/llms.txt",
                "sitemap-" => "public/sitemap.xml",
                _ => "public/catalogue/facets.js",
            });
            assert!(files.iter().all(|(path, _)| *path == "llms.txt" || index.contains(*path)), "{index}");
        }
    }
}

#[test]
fn symbols_in_a_tag_are_spelled_out() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\ntags: [C, C++, \"C#\"]\n---\n").build();
    assert_eq!(listed(&site, "tags/", "tags/"), ["tags/c/", "tags/c-plus-plus/", "tags/c-sharp/"]);
}

#[test]
fn tags_that_differ_in_letter_case_are_one() {
    let site = Site::new();
    site.write("content/cases/a.md", "---\ntags: [GPU, gpu]\n---\n");
    site.write("content/cases/b.md", "---\ntags: [Gpu]\n---\n").build();
    assert_eq!(listed(&site, "tags/gpu/", "cases/"), ["cases/a/", "cases/b/"]);
}

#[test]
fn awkward_tags_each_get_a_page() {
    let site = Site::new();
    let tags = r#"["..", "a/b", "a b", "a-b", "a?b", "🔥", "page", "<i>", "障害"]"#;
    site.write("content/cases/a.md", format!("---\ntags: {tags}\n---\n")).build();
    assert_eq!(listed(&site, "tags/", "tags/").len(), 9);
    assert_no_dead_links(&site.path("public"));
}

#[test]
fn index_files_introduce_their_pages_and_are_not_cases() {
    let site = Site::new();
    site.write("content/index.md", "Welcome.").write("content/cases/index.md", "Ours.").build();
    assert_eq!([text(&prose(&site, "")), text(&prose(&site, "cases/"))], ["Welcome.", "Ours."]);
    assert_eq!(site.archive()["cases"], serde_json::json!([]));
}

#[test]
fn an_introduction_with_sections_keeps_its_first_heading() {
    let site = Site::new();
    site.write("content/index.md", "## Start here\n\nOne.\n\n## Then\n\nTwo.").build();
    has(&text(element(&site.page(""), "main", "main")), "Start here");
}

#[test]
fn an_empty_list_says_how_to_fill_it() {
    let site = Site::new();
    site.build();
    for list in ["cases", "incidents", "transcripts", "tags"] {
        has(&site.page(&format!("{list}/")), &format!("No {list} yet"));
    }
}
