//! `init --ci`. `.ci/run` checks the syntax of the GitHub workflows with actionlint.

use serde_yaml::Value;

use crate::site::{Site, has, lacks};

const GITHUB: &str = ".github/workflows/casebook.yml";
const GITLAB: &str = ".gitlab-ci.yml";
const SERVICES: [(&str, &str); 2] = [("github", GITHUB), ("gitlab", GITLAB)];

fn yaml(site: &Site, path: &str) -> Value {
    serde_yaml::from_str(&site.read(path)).unwrap()
}

#[test]
fn a_new_site_gets_a_workflow_and_an_existing_one_gets_nothing_else() {
    let site = Site::new();
    site.run(&["init", "../new", "--ci", "github"]).exits(0).says("casebook.yml");
    site.run(&["check", "--strict", "--root", "../new"]).exits(0);

    site.run(&["init", "--ci", "github"]).exits(0);
    assert_eq!(site.read(GITHUB), site.read(&format!("../new/{GITHUB}")));
    assert!(!site.path("content").exists());
}

#[test]
fn only_deploy_deploys_and_it_says_who_can_read_the_site() {
    for (service, path) in SERVICES {
        let site = Site::new();
        site.run(&["init", "--ci", service]).exits(0).says("deploys nothing");
        assert!(yaml(&site, path).is_mapping());
        lacks(&site.read(path).to_lowercase(), "pages");

        let site = Site::new();
        site.run(&["init", "--deploy"]).exits(2).says("--ci");
        site.run(&["init", "--ci", service, "--deploy"])
            .exits(0)
            .says("able to read the site")
            .says("is private");
        let workflow = yaml(&site, path);
        if service == "github" {
            has(workflow["jobs"]["deploy"]["steps"][0]["uses"].as_str().unwrap(), "actions/deploy-pages@");
            let upload = workflow["jobs"]["check"]["steps"].as_sequence().unwrap().last().unwrap();
            assert_eq!(upload["with"]["include-hidden-files"], true);
        } else {
            assert_eq!(workflow["casebook-pages"]["pages"]["publish"], "casebook-public");
        }
    }
}

#[test]
fn casebooks_address_is_written_into_the_workflow() {
    let site = Site::new();
    let address = "ssh://git@example.org/casebook.git";
    for (service, _) in SERVICES {
        let run =
            site.run(&["init", "--ci", service, "--casebook-repository", address, "--casebook-ref", "1.10"]);
        lacks(&run.exits(0).stderr, "warning");
    }
    let github = &yaml(&site, GITHUB)["env"];
    assert_eq!(github["CASEBOOK_REPOSITORY"], format!("${{{{ vars.CASEBOOK_REPOSITORY || '{address}' }}}}"));
    assert_eq!(github["CASEBOOK_REF"], "${{ vars.CASEBOOK_REF || '1.10' }}");
    let gitlab = &yaml(&site, GITLAB)[".casebook"]["variables"];
    assert_eq!([&gitlab["CASEBOOK_REPOSITORY"], &gitlab["CASEBOOK_REF"]], [address, "1.10"]);

    let without = Site::new().run(&["init", "--ci", "github"]).exits(0);
    assert_eq!(without.stderr.contains("`CASEBOOK_REPOSITORY`"), env!("CARGO_PKG_REPOSITORY").is_empty());
}

#[test]
fn an_address_that_cannot_be_committed_or_built_is_refused() {
    let site = Site::new();
    for (address, reason) in [
        ("git@example.org:casebook.git", "`ssh://`"),
        ("https://token@example.org/casebook.git", "password"),
        ("https://example.org/it's", "only letters"),
    ] {
        site.run(&["init", "--ci", "github", "--casebook-repository", address]).exits(2).says(reason);
    }
    assert!(!site.path(GITHUB).exists());
}

#[test]
fn a_workflow_is_never_replaced() {
    for (service, path) in SERVICES {
        let site = Site::new();
        site.run(&["init", "--ci", service]).exits(0);
        site.run(&["init", "--ci", service]).exits(0).says("up to date");
        let edited = site.read(path) + "# Ours.\n";
        site.write(path, &edited).run(&["init", "--ci", service]).exits(2).says("differs");
        assert_eq!(site.read(path), edited);
    }
}

#[test]
fn a_project_with_its_own_pipeline_is_told_what_to_include() {
    let site = Site::new();
    site.write(".gitlab-ci.yml", "build:\n  script: make\n");
    site.run(&["init", "--ci", "gitlab"]).exits(0).says("include: .gitlab/casebook.yml");
    assert_eq!(site.read(".gitlab-ci.yml"), "build:\n  script: make\n");
    assert_eq!(yaml(&site, ".gitlab/casebook.yml")["casebook-check"]["stage"], "test");
}

#[test]
fn the_workflow_of_a_site_in_a_folder_goes_to_the_top_and_runs_when_that_folder_changes() {
    let site = Site::new();
    site.write("../repository/.git/HEAD", "");
    for (service, path) in SERVICES {
        site.run(&["init", "../repository/c++/[our] #1", "--ci", service, "--deploy"]).exits(0);
        site.run(&["init", "--ci", service, "--deploy"]).exits(0);
        lacks(&site.read(path), &format!("\"{path}\""));
    }
    let github = yaml(&site, &format!("../repository/{GITHUB}"));
    assert_eq!(github["env"]["SITE"], "./c++/[our] #1");
    for event in ["push", "pull_request"] {
        assert_eq!(github["on"][event]["paths"], Value::from(vec![r"c\+\+/\[our] #1/**", GITHUB]));
    }
    let gitlab = yaml(&site, &format!("../repository/{GITLAB}"));
    assert_eq!(gitlab[".casebook"]["variables"]["SITE"], "./c++/[our] #1");
    for job in ["casebook-check", "casebook-pages"] {
        assert_eq!(gitlab[job]["rules"][0]["changes"], Value::from(vec![r"c++/\[our\] #1/**/*", GITLAB]));
    }
}

/// Runs the workflows' own commands, as their jobs would.
#[cfg(unix)]
mod commands {
    use std::path::Path;
    use std::process::Command;

    use super::*;
    use crate::site::Run;

    const COMMIT: &str = "git add -A && git commit -q --allow-empty -m Change";

    #[track_caller]
    fn shell(site: &Site, script: &str) -> String {
        site.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.org\n");
        let programs = Path::new(env!("CARGO_BIN_EXE_casebook")).parent().unwrap();
        let mut command = Command::new("bash");
        command.args(["-eo", "pipefail", "-c", script]).current_dir(site.path("")).env_clear();
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        command.env("HOME", site.outside("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["RUNNER_TEMP", "TMPDIR"].map(|name| (name, site.outside(""))));
        command.env("CI_PROJECT_DIR", site.path(""));
        command.env("GITHUB_STEP_SUMMARY", site.outside("summary.md")).env("SITE", ".");
        command.envs(["BASE", "CI_MERGE_REQUEST_DIFF_BASE_SHA"].map(|name| (name, "HEAD~")));
        command.envs(["BASE_URL", "CI_PAGES_URL"].map(|name| (name, "https://pages.example/kb")));
        Run::from(command.output().unwrap()).exits(0).stdout
    }

    #[test]
    fn they_check_review_and_build_a_branch_that_adds_a_case() {
        for (service, path, review, output) in [
            ("github", GITHUB, "../summary.md", "../public"),
            ("gitlab", GITLAB, "casebook-review.md", "casebook-public"),
        ] {
            let site = Site::new();
            site.chat("chat", 2).write("content/cases/old.md", "An earlier finding [msg chat:1].");
            site.write("public/app.js", "The repository's own");
            shell(&site, &format!("git init -q && casebook init --ci {service} --deploy && {COMMIT}"));
            shell(site.write("content/cases/new.md", "A later finding [msg chat:2]."), COMMIT);

            for line in site.read(path).lines() {
                let command = line.trim().trim_start_matches("run: ").trim_start_matches("- ");
                if command.starts_with("casebook ") {
                    shell(&site, command);
                }
            }
            has(&site.read(review), "A later finding");
            lacks(&site.read(review), "An earlier finding");
            has(&site.read(&format!("{output}/sitemap.xml")), "https://pages.example/kb/cases/new/");
        }
    }

    #[test]
    fn they_find_exactly_the_named_revision_of_casebook() {
        let site = Site::new();
        shell(&site, &format!("git init -q -b main && {COMMIT} && git tag -a -m Release v1 && {COMMIT}"));
        shell(
            &site,
            &format!("git checkout -q -b wip/main && {COMMIT} && git tag wip/v1 && git checkout -q main"),
        );
        let tagged = shell(&site, "git rev-parse v1^{commit}");
        let main = shell(&site, "git rev-parse main");
        for (service, path) in SERVICES {
            site.run(&["init", "--ci", service]).exits(0);
            let workflow = site.read(path);
            let find: Vec<_> = workflow
                .lines()
                .filter(|line| line.contains("source=") || line.contains("$source"))
                .collect();
            for (name, commit) in [("", &main), ("main", &main), ("v1", &tagged), (tagged.trim(), &tagged)] {
                let script = format!(
                    "CASEBOOK_REPOSITORY=$PWD CASEBOOK_REF={name}\n{}\necho $commit",
                    find.join("\n")
                );
                assert_eq!(&shell(&site, &script), commit, "{service} {name}");
            }
        }
    }
}
