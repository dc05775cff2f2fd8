//! Input past a limit, and odd input within them.

use std::fs::OpenOptions;

use crate::site::Site;

const MIB: u64 = 1 << 20;
const LOG: &str = "content/transcripts/chat.jsonl";

#[track_caller]
fn refused(site: &Site, words: &str) {
    assert_eq!(site.run(&["check"]).exits(1).says(words).says("help:").codes(), ["limit-exceeded"]);
}

/// A site with a sparse file, which starts with `start`.
fn padded(path: &str, start: &str, length: u64) -> Site {
    let site = Site::new();
    OpenOptions::new().write(true).open(site.write(path, start).path(path)).unwrap().set_len(length).unwrap();
    site
}

fn front_matter(fence: &str, lines: &str) -> Site {
    let site = Site::new();
    site.write("content/cases/a.md", format!("{fence}\n{lines}\n{fence}\n"));
    site
}

#[test]
fn a_file_may_not_be_too_large() {
    refused(&padded("content/cases/a.md", "", 8 * MIB + 1), "8 MiB");
    refused(&padded("site.toml", "", 8 * MIB + 1), "8 MiB");
    refused(&padded(LOG, "", 512 * MIB + 1), "512 MiB");
}

#[test]
fn an_endless_line_is_refused_with_its_number() {
    refused(&padded(LOG, "{\"casebook\":1}\r\n{\"text\":\"", 129 * MIB), "chat.jsonl:2:1");
}

/// A zstd frame that holds `start` and then 128 KiB of line breaks, `blocks` times.
fn zstd(start: &str, blocks: usize) -> Vec<u8> {
    let header = |size: usize, kind: usize| (size << 3 | kind << 1).to_le_bytes()[..3].to_vec();
    let breaks = [header(128 << 10, 1), vec![b'\n']].concat().repeat(blocks);
    [b"\x28\xb5\x2f\xfd\x00\x38", &header(start.len(), 0)[..], start.as_bytes(), &breaks, b"\x01\0\0"]
        .concat()
}

#[test]
fn a_zstd_bomb_is_refused() {
    refused(
        Site::new().write(LOG, zstd("{}", 3000).repeat(2)),
        "decompresses to more than the limit of 512 MiB",
    );
}

#[test]
fn front_matter_may_not_be_too_large() {
    refused(&front_matter("---", &format!("a: {}", "x".repeat(256 << 10))), "256 KiB");
}

#[test]
fn aliases_may_not_multiply() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    refused(
        &front_matter("---", &format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>())),
        "aliases",
    );
    refused(
        &front_matter("---", &format!("a: &a {}\nb: [{}]", "x".repeat(99_999), "*a,".repeat(50))),
        "4 MiB",
    );
}

#[test]
fn yaml_may_not_be_nested_too_deeply() {
    for lines in
        [format!("a: {}", "[".repeat(9999)), format!("a:\n{}x", "- ".repeat(200)), "a: &a [*a]".into()]
    {
        refused(&front_matter("---", &lines), "127 levels");
    }
}

#[test]
fn toml_may_not_be_nested_too_deeply() {
    let mixed = format!("{{{}a = ", "a.".repeat(78)).repeat(78) + "1" + &"}".repeat(78);
    for line in
        [format!("a = {}", "[".repeat(9999)), format!("{}a = 1", "a.".repeat(9999)), format!("a = {mixed}")]
    {
        refused(&front_matter("+++", &line), "80 levels");
        refused(Site::new().settings(&format!("[extra]\n{line}")), "80 levels");
    }
}

#[test]
fn json_may_not_be_nested_too_deeply() {
    let deep = "{\"a\":".repeat(9999) + "1" + &"}".repeat(9999);
    refused(Site::new().write(LOG, &deep), "127 levels");
    refused(Site::new().write(LOG, format!("{{\"casebook\":1}}\n{deep}\n")), "chat.jsonl:2:");
}

#[test]
fn markdown_may_be_nested_to_any_depth() {
    for marks in [">", "[", "- ", "*", "_"].map(|mark| mark.repeat(10_000)) {
        let text = format!("{marks}core{marks}");
        let site = Site::new();
        site.transcript("chat", [serde_json::json!({"role": "assistant", "text": text})]);
        site.write("content/cases/a.md", &text)
            .write("content/cases/b.txt", format!("Title\n\n{text}"))
            .build();
        for page in ["cases/a/", "cases/b/", "transcripts/chat/0/"] {
            assert!(site.page(page).contains("core"), "{page} {}", &marks[..2]);
        }
    }
}
