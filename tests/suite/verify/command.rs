//! `verify --with`.

use super::{VERDICTS, packet, right_answers, site, stored};
use crate::site::lacks;

#[test]
fn the_command_gets_the_packet_in_the_current_folder() {
    let site = site();
    let expected = packet(&site);
    site.write("content/answers", right_answers(&site).concat());
    let mut command =
        site.command(&["verify", "t/a.md", "--with", "cat - > ../given; cat answers # key=s3cret"]);
    assert!(command.current_dir(site.path("content")).output().unwrap().status.success());
    assert_eq!(site.read("given"), expected);
    assert_eq!(stored(&site, VERDICTS)[0]["by"], "cat");
    lacks(&site.read(VERDICTS), "s3cret");

    site.run(&["verify", "--with", "touch again"]).exits(0).says("1 verified");
    assert!(!site.path("again").exists());
    site.run(&["verify", "--with", "KEY=s3cret cat"]).exits(2).says("give that with `--by`");
}

#[test]
fn a_command_that_fails_hangs_or_answers_in_part_loses_nothing() {
    let site = site();
    let [first, second, third] = right_answers(&site);
    site.write("first", first).write("second", second).write("third", third);
    site.run(&["verify", "--with", "echo Not logged in"])
        .exits(2)
        .says("gave no verdict; it printed: Not logged in");
    site.run(&["verify", "--with", "cat"]).exits(2).says("gave no verdict");
    site.run(&["verify", "--with", "cat first"]).exits(2).says("Left with no verdict: 2 sentences");
    site.run(&["verify", "--with", "cat second; exit 3"])
        .exits(2)
        .says("the command failed")
        .says("1 sentence of");
    // The run could not end while `sleep` held its standard error.
    site.run(&["verify", "--timeout", "1", "--with", "cat third; sleep 600 | cat"])
        .exits(2)
        .says("was stopped after 1 s");
    assert_eq!(stored(&site, VERDICTS).len(), 3);
}

#[test]
fn what_another_run_records_meanwhile_is_kept() {
    let site = site();
    let [first, second, third] = right_answers(&site);
    site.write("first", first).write("others", second + &third);
    let other_run =
        format!("'{}' verify --record others --by Other; cat first", env!("CARGO_BIN_EXE_casebook"));
    site.run(&["verify", "--with", &other_run, "--by", "Slow"]);
    let readers: Vec<_> = stored(&site, VERDICTS).iter().map(|line| line["by"].clone()).collect();
    assert_eq!(readers, ["Slow", "Other", "Other"]);
}
