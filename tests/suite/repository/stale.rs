//! `casebook stale`.

use std::fs;

use serde_json::Value;

use super::{CASE, FIXED, POOL, commit, commits, edit, fix, git, git_on, repository, write_case};
use crate::site::{Run, Site, has};

/// A repository in which the cited fix was committed on the 2nd.
fn fixed() -> Site {
    let site = repository();
    site.write("src/pool.py", FIXED);
    write_case(&site, &[fix()], "", "Fixed in [msg 1].");
    commit(&site, 2);
    site
}

#[track_caller]
fn reasons(site: &Site) -> Vec<String> {
    let cases: Vec<Value> = serde_json::from_str(&site.run(&["stale", "--json"]).exits(0).stdout).unwrap();
    assert!(cases.iter().all(|case| case["file"] == "content/cases/pool.md"));
    let reasons = cases.iter().flat_map(|case| case["reasons"].as_array().unwrap());
    reasons.map(|reason| reason.as_str().unwrap().to_owned()).collect()
}

fn add_key(site: &Site, line: &str) {
    site.write(CASE, site.read(CASE).replacen("\n---", &format!("\n{line}\n---"), 1));
}

#[test]
fn a_fix_that_is_there_is_not_stale_committed_or_not_and_however_laid_out() {
    let site = repository();
    site.write("src/pool.py", FIXED);
    write_case(&site, &[fix()], "", "Fixed in [msg 1].");
    assert!(reasons(&site).is_empty());
    commit(&site, 2);
    site.write("src/pool.py", FIXED.replace("timeout = 30", "\ttimeout=\r\n30"));
    commit(&site, 3);
    site.run(&["stale"]).exits(0).says("1 write-up: 0 stale");
}

#[test]
fn a_file_is_followed_through_its_renames() {
    let site = fixed();
    git(&site, "mv src/pool.py src/db.py");
    assert_eq!(reasons(&site), ["`src/pool.py` was renamed to `src/db.py` in the working tree"]);
    commit(&site, 3);
    git(&site, "mv src lib");
    let renamed = commit(&site, 4);
    assert_eq!(
        reasons(&site),
        [format!("`src/pool.py` was renamed to `lib/db.py` in {renamed} on 2026-03-04")]
    );
    git(&site, "rm -q lib/db.py");
    let deleted = commit(&site, 5);
    assert_eq!(
        reasons(&site),
        [format!("`src/pool.py` was deleted, as `lib/db.py`, in {deleted} on 2026-03-05")]
    );
}

#[test]
fn lost_lines_name_the_commit_that_took_them_until_the_case_is_updated() {
    let site = fixed();
    site.write("src/pool.py", FIXED.replace("30", "300"));
    let id = commit(&site, 9);
    let [reason] = &reasons(&site)[..] else { panic!("{:?}", reasons(&site)) };
    has(reason, "`src/pool.py` has lost the line that the cited edits added");
    has(reason, &format!("in {id} on 2026-03-09: timeout = 30"));

    add_key(&site, "updated: 2026-03-08");
    assert_eq!(reasons(&site).len(), 1);
    site.write(CASE, site.read(CASE).replace("2026-03-08", "2026-03-09"));
    assert!(reasons(&site).is_empty());
    git(&site, "rm -q src/pool.py");
    commit(&site, 10);
    assert_eq!(reasons(&site).len(), 1);
    add_key(&site, "superseded_by: later");
    site.write("kb/content/cases/later.md", "Later");
    assert!(reasons(&site).is_empty());
}

#[test]
fn a_control_character_in_a_diff_hides_nothing_after_it() {
    let site = fixed();
    site.write("src/pool.py", format!("SEPARATOR = '\u{1}'\n{POOL}"));
    let id = commit(&site, 9);
    has(&reasons(&site)[0], &format!("most recently in {id}"));
}

#[test]
fn what_was_only_tried_is_no_part_of_the_fix() {
    let site = fixed();
    let tried = edit("/home/dev/shop/src/pool.py", "", "    print(timeout)");
    let scratch = edit("/home/dev/shop/try.py", "", "import pool");
    write_case(&site, &[tried, scratch, fix()], "", "See [msg 1-3].");
    assert!(reasons(&site).is_empty());
    site.write(CASE, "---\ntranscript: chat\ntimeline: [{ msg: 1, kind: dead-end }]\n---\nNo use.");
    assert!(reasons(&site).is_empty());
    site.write(CASE, "Fixed in [msg chat:1].");
    assert_eq!(reasons(&site), ["no line that the cited edits added is in `src/pool.py`"]);
}

#[test]
fn a_commit_outside_the_branch_is_stale_unless_its_lines_are_here() {
    let site = repository();
    git(&site, "switch -q -c work");
    site.write("src/pool.py", FIXED);
    let id = commit(&site, 2);
    git(&site, "switch -q main");
    write_case(&site, &[], &format!("commit: {id}"), "");
    assert_eq!(
        reasons(&site),
        [format!("commit {id} is not in this branch's history, which lacks the line that it added")]
    );

    git(&site, "merge -q --squash work");
    git_on(&site, 3, "commit -q -m Squashed");
    assert!(reasons(&site).is_empty());
    site.write("src/pool.py", POOL);
    commit(&site, 4);
    has(&reasons(&site)[0], &format!("has lost the line that commit {id} added"));
}

#[test]
fn a_commit_that_the_clone_lacks_is_judged_by_the_cited_edits() {
    let site = fixed();
    write_case(&site, &[fix(), commits("abc1234")], "", "See [msg 1-2].");
    assert!(reasons(&site).is_empty());
    write_case(&site, &[fix(), commits("abc1234")], "", "See [msg 2].");
    assert_eq!(reasons(&site), ["commit abc1234 is not in this branch's history, nor in this clone"]);
}

#[test]
fn what_cannot_be_told_is_said() {
    let site = fixed();
    add_key(&site, &format!("commit: {}", git(&site, "rev-parse HEAD")));
    commit(&site, 3);
    git(&site, "clone -q --depth 1 --no-local . ../shallow");
    fs::write(site.outside("shallow/src/pool.py"), FIXED).unwrap();
    fs::write(site.outside("shallow").join(CASE), site.read(CASE).replace("[msg 1]", "")).unwrap();
    let run =
        Run::from(site.command(&["stale", "--json"]).current_dir(site.outside("shallow")).output().unwrap());
    assert_eq!(run.exits(0).says("this clone is shallow").stdout.trim(), "[]");

    Site::new().run(&["stale"]).exits(2).says("no git repository");
}
