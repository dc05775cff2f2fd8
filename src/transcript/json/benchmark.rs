//! Times [`Json`] against `serde_json::Value`. `bench/README.md` has the command and the results.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::Json;

const PASSES: usize = 7;

#[test]
#[ignore = "a benchmark, which needs a folder of logs in CASEBOOK_LOGS"]
#[expect(clippy::print_stdout)]
fn parsing() {
    let mut records = Vec::new();
    for entry in WalkDir::new(std::env::var("CASEBOOK_LOGS").unwrap()) {
        let Ok(log) = std::fs::read_to_string(entry.unwrap().path()) else { continue };
        let is_json = |text: &&str| serde_json::from_str::<Value>(text).is_ok();
        if is_json(&log.as_str()) {
            records.push(log);
        } else {
            records.extend(log.lines().filter(is_json).map(str::to_owned));
        }
    }
    assert!(!records.is_empty(), "the folder has no JSON");

    let (mut ours, mut theirs): (Vec<_>, Vec<_>) =
        (0..PASSES).map(|_| (time::<Json>(&records), time::<Value>(&records))).unzip();
    ours.sort();
    theirs.sort();
    let bytes: usize = records.iter().map(String::len).sum();
    println!("{bytes} bytes: ours {:.0?}, serde_json::Value {:.0?}", ours[PASSES / 2], theirs[PASSES / 2]);
}

fn time<'a, T: Deserialize<'a>>(records: &'a [String]) -> Duration {
    let start = Instant::now();
    for record in records {
        black_box(serde_json::from_str::<T>(record).unwrap());
    }
    start.elapsed()
}
