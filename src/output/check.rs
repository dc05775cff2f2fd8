//! Finds every problem that a build would, and writes nothing.

use rayon::prelude::*;

use super::build::make;
use super::hosts;
use crate::archive::Audience;
use crate::check::Hints;
use crate::workspace::{SiteInputs, Snapshot};

/// How much of a build a check goes through. Each depth includes the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckDepth {
    Sources,
    /// The site's own templates are run.
    Templates,
    /// Every file is made, and held against the limits of hosts.
    Output,
}

/// The site with its drafts, and its problems both with and without them. A draft can hide a problem: it may
/// be all that publishes a message to which another case links.
pub fn check(inputs: &SiteInputs, depth: CheckDepth) -> Snapshot {
    let with_drafts = inputs.snapshot(Audience::Reviewer, Hints::Full);
    if !with_drafts.site().is_some_and(|site| site.has_drafts()) {
        return deepened(with_drafts, depth);
    }
    let public = deepened(inputs.snapshot(Audience::Public, Hints::Full), depth);
    // Drafts are no part of the output.
    let with_drafts = deepened(with_drafts, depth.min(CheckDepth::Templates));
    with_drafts.with_problems(public.problems_lacking_in(&with_drafts))
}

fn deepened(snapshot: Snapshot, depth: CheckDepth) -> Snapshot {
    match depth {
        CheckDepth::Sources => snapshot,
        CheckDepth::Templates => snapshot.with_template_problems(),
        CheckDepth::Output => with_build_problems(&snapshot),
    }
}

/// Makes every file as a build would, and keeps only the problems: a template that fails, a file
/// that cannot be copied, or output that passes a host's limit.
fn with_build_problems(snapshot: &Snapshot) -> Snapshot {
    let Some(site) = snapshot.sound_site() else { return snapshot.with_template_problems() };
    let renderer = site.renderer();
    let measure = |page| make(site, &renderer, page, |file| Some((file.path, file.content.len() as u64)));
    let pages = renderer.pages();
    let results: Vec<_> = pages.par_iter().map(measure).collect();

    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(made) => files.extend(made),
            Err(problem) => problems.push(problem),
        }
    }
    problems.extend(hosts::notes(files.iter().map(|(path, length)| (path.as_str(), *length))));
    snapshot.with_problems(problems)
}
