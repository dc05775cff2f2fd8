//! Times a part of casebook against the crate that could replace it. `bench/README.md` has the command
//! and the results.

use std::hint::black_box;
use std::time::Instant;

use walkdir::WalkDir;

/// The text of each file below the folder that `CASEBOOK_LOGS` names.
pub fn logs() -> Vec<String> {
    let files = WalkDir::new(std::env::var("CASEBOOK_LOGS").unwrap()).into_iter().flatten();
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
}

/// Prints the median time that each function takes over all of `texts`, from passes made in turn.
#[expect(clippy::print_stdout)]
pub fn compare(name: &str, texts: &[String], ours: impl Fn(&str) -> usize, theirs: impl Fn(&str) -> usize) {
    const PASSES: usize = 7;
    assert!(!texts.is_empty(), "the folder has no logs");
    let time = |work: &dyn Fn(&str) -> usize| {
        let start = Instant::now();
        black_box(texts.iter().map(|text| work(text)).sum::<usize>());
        start.elapsed()
    };
    let (mut own, mut other): (Vec<_>, Vec<_>) = (0..PASSES).map(|_| (time(&ours), time(&theirs))).unzip();
    own.sort();
    other.sort();
    let bytes: usize = texts.iter().map(String::len).sum();
    println!("{name}, {bytes} bytes: ours {:.2?}, the crate's {:.2?}", own[PASSES / 2], other[PASSES / 2]);
}
