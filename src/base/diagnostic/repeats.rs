//! Keeps a code that repeats from burying the other problems in a terminal.

use std::collections::HashMap;

use super::{Diagnostic, report};
use crate::base::display;

/// A code that occurs no more often than this is shown every time.
const MOST_SHOWN_WHOLE: usize = 10;
/// How many different problems are shown of a code that occurs more often.
const FIRST_FEW: usize = 5;

/// The text of each problem that is shown, in order. The last one of a code that was cut short is followed
/// by a count of the rest.
pub fn abridge(problems: &[&Diagnostic]) -> Vec<String> {
    let kind = |problem: &Diagnostic| (problem.code, problem.severity);
    let mut counts: HashMap<_, usize> = HashMap::new();
    for problem in problems {
        *counts.entry(kind(problem)).or_default() += 1;
    }

    let mut shown = Vec::new();
    let mut examples: HashMap<_, Vec<&Diagnostic>> = HashMap::new();
    for &problem in problems {
        let earlier = examples.entry(kind(problem)).or_default();
        let is_new =
            || earlier.iter().all(|one| (&one.message, &one.hint) != (&problem.message, &problem.hint));
        if counts[&kind(problem)] <= MOST_SHOWN_WHOLE || (earlier.len() < FIRST_FEW && is_new()) {
            earlier.push(problem);
            shown.push(problem);
        }
    }

    let mut texts = Vec::new();
    for problem in shown {
        let (count, examples) = (counts[&kind(problem)], &examples[&kind(problem)]);
        let is_last = examples.last().is_some_and(|last| std::ptr::eq(*last, problem));
        let rest = (is_last && count > examples.len()).then(|| {
            let (more, all) = (display::thousands(count - examples.len()), display::thousands(count));
            format!("and {more} more like this; `casebook check --format json` lists all {all}")
        });
        texts.push(report::human_with_note(problem, rest.as_deref()));
    }
    texts
}
