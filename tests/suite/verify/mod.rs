//! `casebook verify`, with a scripted reader.

#[cfg(unix)]
mod command;
mod packet;
mod shown;
mod stored;

use regex::Regex;
use serde_json::{Value, json};

use crate::claims;
use crate::site::{Run, Site, has, lacks};

const CASE: &str = "content/t/a.md";
const VERDICTS: &str = "content/verdicts/t/a.jsonl";
const TEXT: &str =
    "The drain test broke [msg 3]. Nobody suspected the timer [msg 2].\n\nIt was rolled back [msg 7].\n";

/// A site whose case has a true sentence, a false one and an invented one.
fn site() -> Site {
    let site = claims::site();
    site.write(CASE, TEXT);
    site
}

fn packet(site: &Site) -> String {
    site.run(&["verify", "--print"]).exits(0).stdout
}

fn ids_in(packet: &str) -> Vec<String> {
    let entry = Regex::new("(?m)^id ([0-9a-f]{16}), citing").unwrap();
    entry.captures_iter(packet).map(|found| found[1].to_owned()).collect()
}

/// The IDs of the sentences that have no verdict.
fn unread(site: &Site) -> Vec<String> {
    ids_in(&packet(site))
}

fn answer(id: &str, verdict: &str, quote: &str) -> String {
    format!("{}\n", json!({"id": id, "verdict": verdict, "why": "So it reads.", "quote": quote}))
}

fn record(site: &Site, answers: &str) -> Run {
    site.write("answers.txt", answers).run(&["verify", "--record", "answers.txt", "--by", "Script"])
}

/// Records `not-shown` for each sentence of the next packet.
pub fn dispute_all(site: &Site) {
    // The site may have errors.
    let ids = ids_in(&site.run(&["verify", "--print"]).stdout);
    record(site, &ids.iter().map(|id| answer(id, "not-shown", "")).collect::<String>());
}

/// The right answers for [`TEXT`].
fn right_answers(site: &Site) -> [String; 3] {
    let ids = unread(site);
    [
        answer(&ids[0], "supported", "FAIL: TestDrain"),
        answer(&ids[1], "contradicted", "I suspect the lease timer."),
        answer(&ids[2], "not-shown", ""),
    ]
}

fn judged_site() -> Site {
    let site = site();
    record(&site, &right_answers(&site).concat()).exits(0);
    site
}

fn stored(site: &Site, path: &str) -> Vec<Value> {
    site.read(path).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn verdicts_are_found_in_whatever_a_model_puts_around_them() {
    let site = site();
    let [first, second, third] = right_answers(&site);
    let spread = format!("{:#}", serde_json::from_str::<Value>(&second).unwrap());
    let third = third.replace("not-shown", "Not shown");
    let text = format!("Here {{it}} is:\n```json\n- {first}```\n{{\"all\": [{spread},\n{third}]}}\nDone.");
    record(&site, &text).exits(0).says("Recorded 3 verdicts").says("3 cited, 1 verified, 2 disputed");
    let verdicts: Vec<_> =
        stored(&site, VERDICTS).iter().map(|line| json!([line["verdict"], line["by"]])).collect();
    assert_eq!(
        json!(verdicts),
        json!([["supported", "Script"], ["contradicted", "Script"], ["not-shown", "Script"]])
    );
    assert_eq!(site.run(&["verify", "--print"]).exits(0).says("no packet").stdout, "");
}

#[test]
fn a_verdict_counts_only_with_a_quote_from_a_message_that_its_sentence_cites() {
    let site = site();
    let id = &unread(&site)[0];
    for quote in
        ["", "I suspect the lease timer.", "The drain test broke", "FAIL: TestDra", "FAIL … leases", ":"]
    {
        for verdict in ["supported", "contradicted"] {
            record(&site, &answer(id, verdict, quote)).exits(2).says("a.md:1: the verdict on");
        }
    }
    assert!(!site.path(VERDICTS).exists());
    record(&site, &answer(id, "supported", "  $ go test   ./pool/..."))
        .exits(0)
        .says("Left with no verdict: 2");
    assert_eq!(stored(&site, VERDICTS)[0]["quote"], "go test ./pool/...");
}

#[test]
fn a_message_with_no_text_supports_nothing() {
    let site = Site::new();
    site.transcript("t", [json!({"role": "user", "kind": "compaction"})])
        .write(CASE, "It compacted [msg 1].");
    has(&packet(&site), "(no text)");
    for quote in ["", "invented words"] {
        record(&site, &answer(&unread(&site)[0], "supported", quote)).exits(2).says("0 verified");
    }
}

#[test]
fn bad_answers_are_named_and_the_good_ones_are_kept() {
    let site = site();
    let [good, second, third] = right_answers(&site);
    let unknown = answer("0123456789abcdef", "not-shown", "");
    let text = format!("{good}{}{}\n{unknown}", second.replace("contradicted", "maybe"), &third[..30]);
    record(&site, &text)
        .exits(2)
        .says("line 2 of the answer does not count: a verdict is")
        .says("line 3 of the answer does not count: it is not valid JSON")
        .says("no sentence here has the ID 0123456789abcdef")
        .says("Left with no verdict: 2 sentences of content/t/a.md, at lines 1, 3");
    assert_eq!(stored(&site, VERDICTS).len(), 1);
    record(&site, "All fine!").exits(2).says("the answer has no verdict");
}

#[test]
fn a_later_verdict_replaces_an_earlier_one() {
    let site = site();
    let id = &unread(&site)[0];
    record(&site, &answer(id, "not-shown", "")).exits(0);
    record(&site, &answer(id, "supported", "TestDrain")).exits(0).says("1 verified, 0 disputed");
    assert_eq!(stored(&site, VERDICTS).len(), 1);
}

#[test]
fn a_reader_is_named_on_the_command_line_and_nowhere_else() {
    let site = site();
    site.run(&["verify"]).exits(2).says("there is no terminal");
    site.run(&["verify", "--record", "-"]).exits(2).says("--by");
    site.settings("[checks]\nwith = \"touch ran\"");
    site.run(&["verify", "--print"]).exits(1).says("unknown-config-key");
}

#[test]
fn a_case_that_spells_out_a_secret_goes_to_no_reader() {
    let site = Site::new();
    site.transcript("t", [crate::skim::user("DB_PASSWORD=Xk29fjqLm30z\nlogin with Xk29fjqLm30z failed")]);
    site.write(CASE, "The login with Xk29fjqLm30z failed [msg 1].")
        .write("content/t/b.md", "It was set [msg 1].");
    let run = site.run(&["verify", "--print"]).exits(1).says("pasted-secret");
    lacks(&(run.stdout + &run.stderr), "Xk29");
    has(&site.run(&["verify", "--print", "content/t/b.md"]).exits(0).stdout, "It was set");
}
