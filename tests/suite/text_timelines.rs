//! Timelines that are written in the text, and what else an ordinary postmortem carries.

use serde_json::{Value, json};

use crate::crawl::assert_no_dead_links;
use crate::html::{text, texts};
use crate::site::{Site, has, lacks};

const DATED: &str = "---\ndate: 2026-03-09\n---\n";

/// Builds one site with a case for each text, and gives them in that order.
pub fn cases(site: &Site, texts: &[String]) -> Vec<Value> {
    for (number, text) in texts.iter().enumerate() {
        site.write(&format!("content/cases/{number:03}.md"), text);
    }
    site.run(&["build", "--strict"]).exits(0);
    let mut cases = site.archive()["cases"].as_array().unwrap().clone();
    cases.sort_by_key(|case| case["slug"].to_string());
    cases
}

/// Each entry's time in UTC, or else its date, without the year if that is 2026.
fn times(case: &Value) -> String {
    let time = |entry: &Value| {
        let time = entry["time"].as_str().or(entry["date"].as_str()).unwrap();
        time.trim_start_matches("2026-").trim_end_matches(":00Z").replace('T', " ")
    };
    case["timeline"].as_array().unwrap().iter().map(time).collect::<Vec<_>>().join(", ")
}

/// Each text is the timeline section of a case dated 9 March 2026, in a site that keeps Berlin's time.
#[track_caller]
fn assert_times(table: &[(&str, &str)]) {
    let site = Site::new();
    site.settings("timezone = \"Europe/Berlin\"");
    let texts: Vec<_> =
        table.iter().map(|(rows, _)| format!("{DATED}# Outage\n\n## Timeline\n\n{rows}\n")).collect();
    let found: Vec<_> = cases(&site, &texts).iter().map(times).collect();
    let wrong: Vec<_> = table.iter().zip(&found).filter(|((_, expected), found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_start_of_an_action_item_is_not_the_day_of_the_incident() {
    assert_times(&[(
        "- 10:00 a\n\n## Action items\n\n- Add an alert\n- Start date: 2026-04-01",
        "03-09 09:00",
    )]);
}

#[test]
fn a_time_is_read_as_people_write_it() {
    assert_times(&[
        ("- 2026-03-08 15:36 a", "03-08 14:36"),
        ("- **Mar 8, 10:18 AM** – a", "03-08 09:18"),
        ("- **16:58 UTC:** a", "03-09 16:58"),
        ("1. 8:40 a\n2. ~10:45: b", "03-09 07:40, 03-09 09:45"),
        ("- `2026-03-08T23:30:00-08:00` a", "03-09 07:30"),
        ("- 2026-03-08T23:30:15Z a", "03-08 23:30:15Z"),
        ("- [14:02] a\n- (14h30) b\n- around 3pm, c", "03-09 13:02, 03-09 13:30, 03-09 14:00"),
        ("- 4:33 p.m. 6 April 2025: a", "2025-04-06 14:33"),
        ("- Sun 8th of March at 09:00 a", "03-08 08:00"),
        ("- 14:00-14:10 UTC a\n- 4:00–4:30 PM b", "03-09 14:00, 03-09 16:00"),
        ("- 10:00 UTC+5:30 a", "03-09 04:30"),
        ("- 10:00 – March 7 – a\n- 11:00 - 50-60 (per cent)", "03-07 09:00, 03-07 10:00"),
        ("- 10:00 PT a", "03-09 17:00"),
        ("- 8/3/26 10:00 a\n- 26/03/09 10:00 b", "03-08 09:00"),
        ("- 03/08 10:00 a", "03-08 09:00"),
        ("- Friday 10:00 a\n- Sat 09:00 b", "03-06 09:00, 03-07 08:00"),
        ("- 2026-03-01: a\n- March 4 – b", "03-01, 03-04"),
        ("10:00 - a\n10:05 - b, which goes\non here\n\n10:10 Done", "03-09 09:00, 03-09 09:05, 03-09 09:10"),
        ("### 10:00 – a\n\nText.\n\n### 10:30 – b", "03-09 09:00, 03-09 09:30"),
    ]);
}

#[test]
fn words_that_look_like_part_of_a_time_are_left_in_the_note() {
    assert_times(&[
        ("- 10:00 May 5 hosts be down?", "03-09 09:00"),
        ("- 10:00 Monday's batch fails\n- 10:05 POST requests fail", "03-09 09:00, 03-09 09:05"),
        ("- 10:00 - 5 hosts fail\n- 10:05 3/4 of them recover", "03-09 09:00, 03-09 09:05"),
        ("10:00 was the deadline.\n\nWe missed it, and it was not until\n11:00 UTC that we knew.", ""),
        ("- Draft within 48 hours\n- 3-5 reviewers", ""),
        ("```\n10:00 a\n```", ""),
        ("| Elapsed time | Event |\n|-|-|\n| 00:05 | a |", ""),
        ("- 10:00 a\n\n## Lessons\n\n- 11:00 b", "03-09 09:00"),
    ]);
}

#[test]
fn a_table_gives_its_time_column() {
    assert_times(&[
        ("| Who | Time (UTC) | What |\n|-|-|-|\n| ops | **10:00** | a |", "03-09 10:00"),
        (
            "| Date | Time | What |\n|-|-|-|\n| Mar 7 | 10:00 | a |\n| | 11:00 | b |",
            "03-07 09:00, 03-07 10:00",
        ),
        ("| UTC | CET | What |\n|-|-|-|\n| 10:00 | 11:00 | a |", "03-09 10:00"),
        (
            "| Time | What |\n|-|-|\n| 23:12-23:2x | a |\n| 23:5x | b |\n| 00:07 | c |",
            "03-09 22:12, 03-09 23:07",
        ),
        ("| Time | What |\n|-|-|\n| 11:00 PST / 19:00 UTC | a |", "03-09 19:00"),
        ("| Day | Date (2025) | Time | What |\n|-|-|-|-|\n| Fri | Nov 7 | 10:00 | a |", "2025-11-07 09:00"),
        ("| Uhrzeit | Was |\n|-|-|\n| 10:00 | a |", "03-09 09:00"),
        ("| When | What |\n|-|-|\n| **March 7** | |\n| 10:00 (approx.) | a |", "03-07 09:00"),
        ("| Date | What |\n|-|-|\n| 2026-03-01 | a |", "03-01"),
    ]);
}

#[test]
fn a_missing_day_or_year_comes_from_above() {
    assert_times(&[
        ("- Mar 7 10:00 a\n- 11:00 b", "03-07 09:00, 03-07 10:00"),
        ("### Day 1 — March 6\n- 10:00 a\n\n### Saturday\n- 09:00 b", "03-06 09:00, 03-07 08:00"),
        ("- Start time (detected): 2026-03-07 10:00\n\n11:00 - a", "03-07 10:00"),
        ("**7 March**\n\n- 10:00 a", "03-07 09:00"),
        ("- March 7\n  - 10:00 a\n    - a detail\n- March 8\n  - 09:00 b", "03-07 09:00, 03-08 08:00"),
        ("- Dec 31, 23:00 a\n- Jan 1, 02:00 b", "2025-12-31 22:00, 01-01 01:00"),
        ("### 2024\n- May 3 10:00 a", "2024-05-03 08:00"),
        ("The bug was merged on March 1, and lay there unnoticed.\n\n- 10:00 a", "03-09 09:00"),
    ]);
}

#[test]
fn midnight_rolls_over_and_a_row_out_of_order_does_not() {
    assert_times(&[
        ("- 23:50 a\n- 00:10 b\n- 08:00 c", "03-09 22:50, 03-09 23:10, 03-10 07:00"),
        ("- 11:50 PM a\n- 12:10 AM b", "03-09 22:50, 03-09 23:10"),
        ("- 17:00 a\n- 09:00 b", "03-09 16:00, 03-10 08:00"),
        ("- 14:05 a\n- 14:02 b\n- 14:10 c", "03-09 13:02, 03-09 13:05, 03-09 13:10"),
        ("- 11:50 a\n- 12:10 b\n- 1:10 c", "03-09 10:50, 03-09 11:10, 03-09 12:10"),
        ("- 2:15 PM a\n- 2:30 b", "03-09 13:15, 03-09 13:30"),
        ("- 10:00 a\n- Next day, 11:00 b", "03-09 09:00, 03-10 10:00"),
        ("- 00:30 c\n- 00:10 b\n- 23:00 a", "03-08 22:00, 03-08 23:10, 03-08 23:30"),
        ("- 2026-10-25 02:40 a\n- 02:10 b", "10-25 00:40, 10-25 01:10"),
    ]);
}

#[test]
fn a_zone_comes_from_the_row_the_column_or_a_line() {
    assert_times(&[
        ("All times in PST.\n\n- 10:00 a\n- 19:00 UTC b", "03-09 18:00, 03-09 19:00"),
        ("- 10:00 a\n\n*Times are UTC.*", "03-09 10:00"),
        ("All times are Asia/Tokyo, on March 7.\n\n- 10:00 a", "03-07 01:00"),
        ("2026-03-07 (all times UTC)\n\n- 10:00 a", "03-07 10:00"),
        ("All times are approximate.\n\n- 10:00 a", "03-09 09:00"),
        ("All times in EST.\n\n| Time (UTC) | What |\n|-|-|\n| 10:00 | a |", "03-09 10:00"),
    ]);
}

#[test]
fn a_row_in_doubt_is_left_out_with_those_that_depend_on_it() {
    assert_times(&[
        ("- 10:00 a\n- Later, b\n- 25:00 c\n- 10:5x d\n- 11:00 e", "03-09 09:00, 03-09 10:00"),
        ("- 14:00 a\n- 10:00 b\n- 15:00 c\n- Mar 10 16:00 d", "03-09 13:00, 03-10 15:00"),
        ("- 10:00 a\n- Two days later: b\n- 11:00 c", "03-09 09:00"),
        ("- 10:00 a\n\n### Day 3\n\n- 11:00 b", "03-09 09:00"),
        ("- 2026-02-30 10:00 a\n- 11:00 b", ""),
        ("- 05/06/2026 10:00 a", ""),
        ("- 10:00 IST a", ""),
        ("All times in Sydney time.\n\n- 10:00 a", ""),
        ("| Time | What |\n|-|-|\n| before 10:00 | a |\n| T+5m | b |", ""),
    ]);
}

#[test]
fn a_zone_and_am_or_pm_carry_between_rows() {
    assert_times(&[
        ("- 14:05 PST a\n- 14:30 b", "03-09 22:05, 03-09 22:30"),
        ("- 14:05 a\n- 14:30 utc b", "03-09 14:05, 03-09 14:30"),
        ("- 09:00 a\n- 10:00 UTC b\n- 12:00 CET c\n- 12:10 d", "03-09 10:00, 03-09 11:00, 03-09 11:10"),
        ("- 2:05 a\n- 2:30 PM b\n- 6:45 c", "03-09 13:05, 03-09 13:30, 03-09 17:45"),
        ("- 11:50 a\n- 12:10 PM b", "03-09 10:50, 03-09 11:10"),
        ("- 02:15 PM a\n- 02:30 b", "03-09 13:15, 03-09 13:30"),
        ("- 1:00 a\n- 9:00 PM b", "03-09 20:00"),
        ("- Mar 7 2:15 PM a\n- Mar 8 3:00 b", "03-07 13:15"),
        ("- 10/14/2025 a\n- 11/03/2025 b", "2025-10-14, 2025-11-03"),
    ]);
}

#[test]
fn an_offset_beats_a_name_and_the_sites_own_name_follows_its_clocks() {
    assert_times(&[
        ("All times in PST (UTC-7)\n\n- 10:00 a", "03-09 17:00"),
        ("All times are in\nUTC.\n\n- 10:00 a", "03-09 10:00"),
        ("- 10:00 BRT (UTC-3) a\n- 11:00 b", "03-09 13:00, 03-09 14:00"),
        ("- 10:00 UTC -7 a", "03-09 17:00"),
        ("- 10:00 UTC - 5 hosts fail", "03-09 10:00"),
        ("- 10:00 Pacific Time: a", "03-09 17:00"),
        ("- 2026-07-01 10:00 CET a", "07-01 08:00"),
        ("- 2026-10-25 02:30 CET a", "10-25 01:30"),
        ("It must be up at all times. Ops knew that.\n\n- 10:00 on NAT gateways, a", "03-09 09:00"),
    ]);
}

/// Each text is a timeline with the times given, and so many notes about rows that were left out.
#[track_caller]
fn assert_notes(table: &[(&str, &str, usize)]) {
    assert_times(&table.iter().map(|(rows, times, _)| (*rows, *times)).collect::<Vec<_>>());
    let site = Site::new();
    for (number, (rows, ..)) in table.iter().enumerate() {
        site.write(
            &format!("content/cases/{number:03}.md"),
            format!("{DATED}# A\n\n## Timeline\n\n{rows}\n"),
        );
    }
    let report = site.run(&["check", "--strict", "--format", "json"]).exits(0).stdout;
    for (number, (rows, _, notes)) in table.iter().enumerate() {
        assert_eq!(report.matches(&format!("/{number:03}.md\"")).count(), *notes, "{rows}\n{report}");
    }
}

#[test]
fn what_is_not_understood_is_never_replaced_by_a_default() {
    assert_notes(&[
        ("- 14:05 BRT a\n- 14:30 b", "", 1),
        ("- 14:05 (Sydney time) a", "", 1),
        ("- 14:05 UTC+25 a", "", 1),
        ("All times in US/Pacfic\n\n- 07:30 a", "", 1),
        ("Time zone: Lisbon\n\n- 07:30 a", "", 1),
        ("| Time BRT | What |\n|-|-|\n| 07:30 | a |", "", 1),
        ("- 10:00 a\n\n### 10. März\n\n- 11:00 b", "03-09 09:00", 1),
        ("- 10:00 a\n- 10. März 11:00 b\n- 12:00 c", "03-09 09:00", 2),
        ("- 10:00 a\n- Mrach 10, 11:00 b\n- 12:00 c", "03-09 09:00", 2),
        ("- 11:00, 10. März: a", "", 1),
        ("- 10:00 a\n- Mar 7 11:00 b", "03-07 10:00", 1),
        ("Times are minutes and seconds after the deploy.\n\n- 01:30 a\n- 04:10 b", "", 1),
        ("| Time (mm:ss) | What |\n|-|-|\n| 01:30 | a |", "", 1),
        ("| Elapsed | What |\n|-|-|\n| 01:30 | a |", "", 1),
        ("- 00:00 a\n- 02:30 b", "", 1),
        ("- T+0:00 a\n- T+5m b", "", 1),
    ]);
}

#[test]
fn no_row_is_lost_without_a_note_and_a_detail_gets_none() {
    assert_notes(&[
        ("### 14:00\n\nWe try:\n\n1. a\n2. b\n\n### 14:20\n\nc", "03-09 13:00, 03-09 13:20", 0),
        ("- 14:00 a\n  - b\n\nWe learnt:\n\n- c\n- d", "03-09 13:00", 0),
        (
            "### 14:00\n\na\n\n### 2X:XX\n\nb\n\n### 22:00\n\nc\n\n### Causes\n\n- d",
            "03-09 13:00, 03-09 21:00",
            1,
        ),
        ("10:00 - a\n10:5x - b\n11:00 - c", "03-09 09:00, 03-09 10:00", 1),
        (
            "- 10:00 a\n\nDuration: 11:00 to 12:00, which is an hour in all.\n\n- 11:00 b",
            "03-09 09:00, 03-09 10:00",
            0,
        ),
        (
            "- 10:00 a\n\nThe next morning it was back, and worse than before.\n\n- 11:00 b",
            "03-09 09:00, 03-10 10:00",
            0,
        ),
        ("- Reported (at ~15:00)\n- Deployed (at 18:00)", "", 1),
        ("10:00 alert fires\n10:05 restarted", "03-09 09:00, 03-09 09:05", 0),
        ("```\n10:00 a\n10:05 b\n```", "03-09 09:00, 03-09 09:05", 0),
        ("### 2026-03-08\n\na\n\n### 11. March, 09:00\n\nb", "03-08, 03-11 08:00", 0),
        ("- 10:00 a\n\n## March 10\n\n- 11:00 b\n\n## Lessons\n\n- 12:00 c", "03-09 09:00, 03-10 10:00", 0),
        (
            "- 10:00 a\n\nOn March 11 we went on with it, once the vendor had answered.\n\n- 11:00 b",
            "03-09 09:00, 03-11 10:00",
            0,
        ),
        (
            "Unless noted, all events happened on 2026-03-07.\n\n- 2026-03-05 10:00 a\n- 11:00 b",
            "03-05 09:00, 03-07 10:00",
            0,
        ),
        (
            "- 10:00 a\n\n### Next steps\n\n- 2026-04-01: b\n\n## Proposed timeline\n\n- 2026-05-01: c",
            "03-09 09:00",
            0,
        ),
    ]);
}

#[test]
fn a_story_that_is_a_list_of_times_is_a_timeline() {
    let texts = [
        "## :warning: Leadup\n- 10:00 a\n- 11:00 b",
        "## Leadup\n- 10:00 a\n- b",
        "## Cron\n- 10:00 a\n- 11:00 b",
    ];
    let found: Vec<_> =
        cases(&Site::new(), &texts.map(|text| format!("{DATED}# A\n{text}"))).iter().map(times).collect();
    assert_eq!(found, ["03-09 10:00, 03-09 11:00", "", ""]);
}

#[test]
fn a_timed_heading_takes_its_words_from_below() {
    let rows = "### 14:00\n\nAlert fired for depth.\n\nMore.\n\n### 14:10 (or so)\n\n- Restart\n\n### 14:20 - Own\n\nText.";
    let case = cases(&Site::new(), &[format!("{DATED}# A\n## Timeline\n{rows}")]).remove(0);
    let notes: Vec<_> =
        case["timeline"].as_array().unwrap().iter().map(|entry| entry["note"].clone()).collect();
    assert_eq!(notes, ["Alert fired for depth.", "Restart", "Own"]);
    assert_eq!(case["timeline"][0]["kind"], "symptom");
}

#[test]
fn the_day_that_the_text_states_beats_its_date() {
    let table = [
        ("# Outage of 2026-03-02", "03-02 10:00"),
        ("# A\nIncident date: 2 March 2026", "03-02 10:00"),
        ("# A\nOn Monday, March 2, the queue stalled.", "03-02 10:00"),
        ("# A\n## Summary\nThe outage began on Friday.", "03-06 10:00"),
        ("# A\nOn March 1 we merged it. On March 9 it broke.", "03-09 10:00"),
        ("# A\nA change from March 1 stalled the queue.", ""),
        ("# A\nThe queue stalled yesterday.", ""),
        ("# A\nDate: 2. März 2026", ""),
    ];
    let texts = table.map(|(top, _)| format!("{DATED}{top}\n\n## Timeline\n\n- 10:00 a"));
    let found: Vec<_> = cases(&Site::new(), &texts).iter().map(times).collect();
    assert_eq!(found, table.map(|(_, times)| times));
}

#[test]
fn a_label_counts_where_it_opens_a_sentence_and_is_not_taken_back() {
    let table = [
        ("Root cause identified as a full disk", Some("root-cause")),
        ("The root cause was found in the pool", Some("root-cause")),
        ("Alert fired for queue depth", Some("symptom")),
        ("Rolled back. Service is restored.", Some("fix")),
        ("Fix: restarted the failed pods", Some("fix")),
        ("Fix for the pool proposed", None),
        ("Alert threshold raised", None),
        ("Fix deployed to staging", None),
        ("Fix (failed): restart", None),
        ("Fix: restart, which did not help", None),
        ("Fix applied, but errors continue", None),
        ("Root cause (suspected): DNS", None),
        ("Root cause?", None),
    ];
    let texts = table.map(|(row, _)| format!("{DATED}# A\n## Timeline\n- 10:00 {row}"));
    for (case, (row, kind)) in cases(&Site::new(), &texts).iter().zip(table) {
        assert_eq!(case["timeline"][0]["kind"].as_str(), kind, "{row}");
    }
}

#[test]
fn the_time_to_fix_runs_to_the_fix_that_held() {
    let table = [
        ("- 10:10 Fix: restart\n- 12:00 Fix: rollback", Some(7200)),
        ("- 10:10 Fix: rollback\n- 12:00 Fix (failed): restart", Some(600)),
        ("- 10:10 Fix: restart\n- 12:00 Alert fired again", None),
        ("- 10:10 Fix: restart\n- 12:5x Fix: rollback", None),
        ("- Later: Detected: more\n- 12:00 Fix: rollback", None),
    ];
    let texts = table.map(|(rows, _)| format!("{DATED}# A\n## Timeline\n- 10:00 Detected: a\n{rows}"));
    for (case, (rows, seconds)) in cases(&Site::new(), &texts).iter().zip(table) {
        assert_eq!(case["figures"]["seconds_to_fix"].as_u64(), seconds, "{rows}");
    }
}

#[test]
fn a_row_that_is_left_out_gets_a_note_and_stays_in_the_text() {
    let site = Site::new();
    site.write(
        "content/cases/a.md",
        format!("{DATED}# A\n\n## Timeline\n\n- 10:00 Alert\n- Soon after, a restart\n"),
    );
    let run = site.run(&["build", "--strict"]).exits(0).says("a.md:9:3").says("the time cannot be read");
    assert_eq!(run.codes(), ["unread-timeline-row"]);
    has(&text(&site.page("cases/a/")), "Soon after, a restart");

    site.write("content/cases/a.md", "# A\n\n## Timeline\n\n- 10:00 a\n- 10:05 b\n- 10:10 c\n");
    let run = site.build().says("this row and 2 rows below it").says("give the file a `date`");
    assert_eq!(run.codes(), ["unread-timeline-row"]);
}

#[test]
fn a_name_that_zones_share_means_the_sites_own() {
    let site = Site::new();
    site.settings("timezone = \"Asia/Kolkata\"");
    assert_eq!(
        times(&cases(&site, &[format!("{DATED}# A\n## Timeline (IST)\n- 10:00 a")])[0]),
        "03-09 04:30"
    );
}

#[test]
fn an_undated_case_takes_its_date_from_its_timeline() {
    let site = Site::new();
    site.chat("chat", 3);
    let texts = [
        "# A\n## Incident timeline\n- 2025-11-02 10:00 a",
        "# A\n## Timeline\n- 2025-01-02 10:00 Merged\n- 2025-11-02 10:00 Detected: a",
        "# A\n**Date:** 2 November 2025\n## Timeline\n- 10:00 a",
        "# Timeline of the outage of 2025-11-02\n- 10:00 a",
        "# A\n## Timeline\n- 11:02 a [msg chat:2]",
    ];
    let dates: Vec<_> =
        cases(&site, &texts.map(String::from)).iter().map(|case| case["date"].clone()).collect();
    assert_eq!(dates, ["2025-11-02", "2025-11-02", "2025-11-02", "2025-11-02", "2026-03-09"]);
}

#[test]
fn labels_and_citations_count_in_the_case_and_in_its_incident() {
    let site = Site::new();
    let rows = "| Time | Event | Evidence |\n|-|-|-|\n| 10:00 | **Detected:** checkout fails | [msg 9] |\n\
        | 10:10 | Root cause: unknown | |\n| 10:20 | We look for the root cause | |\n\
        | 10:30 | Root cause: the pool is full [msg 4]. | |\n| 11:00 | Resolved | [msg 4] |";
    let case =
        format!("---\ndate: 2026-03-09\nincident: x\n---\n# A\n## Timeline\n{rows}\n## Fix\nA larger pool.");
    site.chat("chat", 10).write("content/cases/chat/a.md", case).build();
    assert_no_dead_links(&site.path("public"));

    let archive = site.archive();
    let (case, incident) = (&archive["cases"][0], &archive["incidents"][0]);
    let pick = |entry: &Value| json!([entry["number"], entry["kind"], entry["note"]]);
    assert_eq!(
        case["timeline"].as_array().unwrap().iter().map(pick).collect::<Value>(),
        json!([
            [9, "symptom", "checkout fails"],
            [null, null, "Root cause: unknown"],
            [null, null, "We look for the root cause"],
            [4, "root-cause", "the pool is full."],
            [4, "fix", "Resolved"],
        ])
    );
    assert_eq!((&case["timeline"], &case["figures"]), (&incident["timeline"], &incident["figures"]));
    assert_eq!([&case["figures"]["seconds_to_root_cause"], &case["figures"]["seconds_to_fix"]], [1800, 3600]);
    has(&site.page("cases/chat/a/"), "class=\"drawing");
    // "Resolved" says when, and the section says what.
    has(&text(&site.page("incidents/x/")), "A larger pool.");
}

#[test]
fn a_label_counts_in_the_column_of_events_wherever_that_is() {
    let table = "| Time | Who | Event | Status |\n|-|-|-|-|\n| 10:00 | ops | Root cause found | Resolved |";
    let case = cases(&Site::new(), &[format!("{DATED}# A\n## Timeline\n{table}")]).remove(0);
    assert_eq!(case["timeline"][0]["kinds"], json!(["root-cause"]));
}

#[test]
fn a_case_that_only_cites_has_no_drawing() {
    let site = Site::new();
    site.chat("chat", 3).write("content/cases/chat/a.md", "[msg 1] and [msg 3]").build();
    lacks(&site.page("cases/chat/a/"), "class=\"drawing");
    assert_eq!(site.archive()["cases"][0]["timeline"], json!([]));
}

#[test]
fn plain_text_has_timelines_too() {
    let site = Site::new();
    site.write(
        "content/cases/2026-03-09-a.txt",
        "An outage\n\nTimeline\n\n10:00 Alert fires\n10:30 Resolved: restarted\n",
    );
    site.build();
    assert_eq!(times(&site.archive()["cases"][0]), "03-09 10:00, 03-09 10:30");
}

#[test]
fn a_secret_in_a_row_or_a_fact_goes_nowhere() {
    let site = Site::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let front = format!("---\ndate: 2026-03-09\nincident: x\nowner: {token}\nroot_cause: {token}\n---\n");
    site.write(
        "content/cases/a.md",
        format!("{front}# A\n## Timeline\n- 10:00 Fix: {token}\n- soon {token}\n- 10:05 b"),
    );
    lacks(&site.build().stderr, &token);
    for (path, content) in site.output() {
        assert!(!String::from_utf8_lossy(&content).contains(&token), "{path}");
    }
}

#[test]
fn a_postmortems_front_matter_is_shown_and_searched() {
    let site = Site::new();
    let front = "symptoms: [pods flap]\nroot_cause: a `stale` lease\nseverity: sev2\nstatus: watching\n\
        owner: storage\ncomponent: [scheduler, kubelet]";
    site.write("content/cases/a.md", format!("---\ntitle: Found\n{front}\n---\nText.")).build();
    let page = site.page("cases/a/");
    assert_eq!(texts(&page, "dd"), ["pods flap", "a stale lease", "storage", "scheduler, kubelet"]);
    for word in ["flap", "lease", "sev2", "watching", "storage", "kubelet"] {
        has(&text(&page), word);
        has(&site.run(&["search", word]).exits(0).stdout, "Found");
    }
}

#[test]
fn a_summary_can_be_read_alone() {
    let table = [
        (
            "**Date:** 2026-03-09\n**Authors:** ops, storage and the on-call team\n\nThe pool ran dry.",
            "The pool ran dry.",
        ),
        ("- Severity: high\n- Region: eu-west-1\n\nThe pool ran dry.", "The pool ran dry."),
        ("Date: 2026-03-09\nThe pool ran dry.", "The pool ran dry."),
        (
            "March 9, 2026\n\nhttps://example.com/i/4\n\n[Ticket](https://example.com)\n\nIt ran dry.",
            "It ran dry.",
        ),
        ("| Owner | ops |\n|-|-|\n| Date | today |\n\nIt ran dry.", "It ran dry."),
        ("Problem: the pool runs dry under load.", "Problem: the pool runs dry under load."),
        ("Blameless, as ever.\n\n## 1. Summary\n\nIt ran dry.", "It ran dry."),
        ("It failed with:\n\n    pool is dry\n\nwhich nobody had seen.", "It failed with: pool is dry"),
        ("Setup:\n\n- two hosts\n- one pool\n\nThe pool ran dry.", "The pool ran dry."),
        (
            "The nightly job failed on every host with this error:\n\n    dry\n\nNothing else.",
            "The nightly job failed on every host with this error…",
        ),
        ("Date: 2026-03-09", ""),
        (
            "- **Key events**\n  - Detected at noon\n- **Impact**: The pool ran dry for an hour.",
            "Impact: The pool ran dry for an hour.",
        ),
        ("**What happened**\n\nIt ran dry.", "It ran dry."),
        (
            "Severity: high\nServices hit: the API, the dashboard and both of the workers\n\nIt ran dry.",
            "It ran dry.",
        ),
        ("## Timeline\n\n- **Mar 9** an alert, which\n  goes on\n\n## Cause\n\nIt ran dry.", "It ran dry."),
    ];
    let texts = table.map(|(body, _)| format!("# Title\n\n{body}\n"));
    let summaries: Vec<_> = cases(&Site::new(), &texts).iter().map(|case| case["summary"].clone()).collect();
    assert_eq!(summaries, table.map(|(_, summary)| summary));
}
