//! The workflows that `init --ci` writes, from the templates in `starter/ci/`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;
use tera::{Delimiters, Tera};

use crate::base::{checkout, file, terminal};

const GITHUB_FILE: &str = ".github/workflows/casebook.yml";
const GITLAB_FILE: &str = ".gitlab-ci.yml";
/// GitLab reads only one file, so a project that has its own includes this one from there.
const GITLAB_INCLUDED_FILE: &str = ".gitlab/casebook.yml";

#[derive(clap::Args)]
pub struct WorkflowArgs {
    /// Write a workflow that checks and reviews pull requests
    #[arg(long, value_enum, value_name = "SERVICE")]
    pub ci: Option<Service>,
    /// Have the workflow deploy the default branch to Pages, where it may be public
    #[arg(long, requires = "ci")]
    deploy: bool,
    /// The git address from which the workflow builds casebook
    #[arg(long, requires = "ci", value_name = "URL", value_parser = git_address)]
    casebook_repository: Option<String>,
    /// The tag, branch or commit of casebook to build [default: its default branch]
    #[arg(long, requires = "ci", value_name = "REF", value_parser = plain_word)]
    casebook_ref: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Service {
    /// GitHub Actions and GitHub Pages
    Github,
    /// GitLab CI/CD and GitLab Pages
    Gitlab,
}

impl WorkflowArgs {
    /// Writes the workflow for the site in `folder`, and never over a file that is there.
    pub fn write(&self, service: Service, folder: &Path) -> Result<()> {
        let site =
            dunce::canonicalize(folder).with_context(|| format!("cannot open `{}`", folder.display()))?;
        // Both services look for workflows only at the top of a repository.
        let repository = checkout::top_of(&site).unwrap_or(&site);
        let workflow_file = service.workflow_file(repository);
        let text = self.render(service, &file::relative(repository, &site), workflow_file)?;
        let target = repository.join(workflow_file);
        let shown = super::shown(&target);

        if !target.exists() {
            let cannot_write = || format!("cannot write `{shown}`");
            let staged = file::stage(&target, &text).with_context(cannot_write)?;
            staged.persist_noclobber(&target).with_context(cannot_write)?;
            terminal::status("Created", &shown);
        } else if fs::read_to_string(&target).is_ok_and(|existing| existing.replace('\r', "") == text) {
            terminal::status("Kept", &format!("{shown}, which is up to date"));
        } else {
            bail!("`{shown}` exists and differs from this workflow; move it away, and run this again");
        }
        if workflow_file == GITLAB_INCLUDED_FILE {
            terminal::note(&format!("Add `include: {GITLAB_INCLUDED_FILE}` to `{GITLAB_FILE}`."));
        }
        if self.repository().is_empty() {
            terminal::warning(&format!(
                "the workflow does not say where casebook's source is; write that git address between the quotes of `CASEBOOK_REPOSITORY` in `{shown}`"
            ));
            terminal::note("A variable of that name works too, except in pull requests from forks.");
        }
        if self.deploy {
            terminal::note(service.deployment_notice());
        } else {
            terminal::note(
                "It checks and reviews, and deploys nothing. `--deploy` writes one that also deploys.",
            );
        }
        Ok(())
    }

    /// The git address of casebook's source. It is empty if neither the user nor `Cargo.toml` gives one.
    fn repository(&self) -> &str {
        self.casebook_repository.as_deref().unwrap_or(env!("CARGO_PKG_REPOSITORY"))
    }

    /// `folder` is the site's path in the repository, and is empty at the top.
    fn render(&self, service: Service, folder: &str, workflow_file: &str) -> Result<String> {
        if folder.contains('$') {
            bail!("a workflow would read the `$` in `{folder}` as a variable; rename that folder");
        }
        // `./` keeps a name that starts with a dash from being a flag.
        let site = if folder.is_empty() { ".".to_owned() } else { format!("./{folder}") };
        let paths =
            (!folder.is_empty()).then(|| json!([service.files_below(folder), workflow_file]).to_string());
        // `site` and `paths` go into the file as JSON, which is also YAML.
        let values = json!({
            "site": json!(site).to_string(),
            "paths": paths,
            "deploy": self.deploy,
            "repository": self.repository(),
            "reference": self.casebook_ref.as_deref().unwrap_or(""),
        });
        let mut tera = Tera::new();
        // Use `[[ ]]` for variables, since GitHub's own expressions use `{{ }}`.
        tera.set_delimiters(Delimiters {
            variable_start: "[[".into(),
            variable_end: "]]".into(),
            ..Delimiters::default()
        })?;
        let template = service.template().replace('\r', "");
        Ok(tera.render_str(&template, &tera::Context::from_serialize(&values)?, false)?)
    }
}

impl Service {
    fn template(self) -> &'static str {
        match self {
            Self::Github => include_str!("../../starter/ci/github.yml"),
            Self::Gitlab => include_str!("../../starter/ci/gitlab.yml"),
        }
    }

    fn workflow_file(self, repository: &Path) -> &'static str {
        if self == Self::Github {
            return GITHUB_FILE;
        }
        let main_file = repository.join(GITLAB_FILE);
        let is_ours = fs::read_to_string(&main_file).is_ok_and(|text| text.contains("\ncasebook-check:"));
        if is_ours || !main_file.exists() { GITLAB_FILE } else { GITLAB_INCLUDED_FILE }
    }

    /// The service's pattern for every file in `folder`, at any depth.
    fn files_below(self, folder: &str) -> String {
        let (special, ending) = match self {
            Self::Github => ("\\*?+[!", "/**"),
            Self::Gitlab => ("\\*?[]{}", "/**/*"),
        };
        let mut pattern = String::new();
        for character in folder.chars() {
            if special.contains(character) {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        pattern + ending
    }

    /// Who will be able to read the deployed site, and what to set before the first push.
    fn deployment_notice(self) -> &'static str {
        match self {
            Self::Github => {
                "Anyone on the internet will be able to read the site, even if the repository is private. Only an\n\
                 organisation on Enterprise Cloud can restrict it. Each push to the default branch deploys without asking,\n\
                 so read `casebook audit` first. Then set the source under Settings > Pages to \"GitHub Actions\"."
            }
            Self::Gitlab => {
                "Who will be able to read the site is set under Settings > General > Visibility > Pages. If your GitLab\n\
                 has no such setting, anyone who can reach it will, even if the project is private. Each push to the\n\
                 default branch deploys without asking, so read `casebook audit` first."
            }
        }
    }
}

/// An address that `cargo install --git` takes, and that is safe to commit.
fn git_address(text: &str) -> Result<String, &'static str> {
    let Some((scheme, rest)) = text.split_once("://") else {
        return Err("give an address that starts with `https://` or `ssh://`");
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    // SSH needs a user's name. Elsewhere, what stands before the host is often a token.
    if authority.rsplit_once('@').is_some_and(|(user, _)| scheme != "ssh" || user.contains(':')) {
        return Err("the workflow is committed, so the address may not have a user or a password in it");
    }
    plain_word(text)
}

/// Text that means nothing special in YAML or in either service's expressions.
fn plain_word(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || !text.chars().all(|c| c.is_alphanumeric() || "/.:@%+~_-".contains(c)) {
        return Err("use only letters, digits and `/.:@%+~_-`");
    }
    Ok(text.to_owned())
}
