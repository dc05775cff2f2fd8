//! What casebook prints. Results go to standard output and everything else to standard error, in
//! colour only where a person is reading.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};

use crate::base::diagnostic::{Diagnostic, repeats, report};

pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const MARKED: Style = AnsiColor::Yellow.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default().bold();

/// Writes results. Unlike `println!`, it returns an error when the reader has gone away.
pub fn results(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Whether output stopped because its reader, such as `head`, had seen enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A line for standard error. If that is closed, there is nobody left to tell.
pub fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A line such as `Built 5 cases`, with its verb picked out.
pub fn status(verb: &str, rest: &str) {
    note(&format!("{GOOD}{verb}{GOOD:#} {rest}"));
}

/// Asks the person at the terminal, and gives the line that they type.
pub fn ask(question: &str) -> io::Result<String> {
    write!(anstream::stderr(), "{STRONG}{question}{STRONG:#} ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}

/// A warning that is about no file in the site.
pub fn warning(message: &str) {
    note(&format!("{MARKED}warning{MARKED:#}{STRONG}: {message}{STRONG:#}"));
}

pub fn failure(message: &str) {
    note(&format!("{BAD}error{BAD:#}{STRONG}: {message}{STRONG:#}"));
}

pub fn diagnostics<'a>(problems: impl IntoIterator<Item = &'a Diagnostic>) {
    for problem in problems {
        note(&(report::human(problem) + "\n"));
    }
}

/// Like [`diagnostics`], but with only the first few of a code that repeats. `check` can list the rest.
pub fn site_diagnostics<'a>(problems: impl IntoIterator<Item = &'a Diagnostic>) {
    for text in repeats::abridge(&Vec::from_iter(problems)) {
        note(&(text + "\n"));
    }
}
