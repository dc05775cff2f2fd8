//! `casebook --help`, with the commands grouped by task. clap can only put them all under one heading.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;

const TASKS: [(&str, &[&str]); 7] = [
    ("Start", &["init", "guide"]),
    ("Bring in a log", &["import", "backlog", "show"]),
    ("Write", &["new", "serve"]),
    ("Check", &["check", "review", "verify", "stale"]),
    ("Publish", &["audit", "build", "publish", "export"]),
    ("Find again", &["search", "recall"]),
    ("Tools", &["mcp", "lsp", "completions"]),
];

/// The definition of the command line, with its help grouped. Each command's line is its own `about`.
pub fn command() -> Command {
    let cli = Cli::command();
    let (heading_style, name_style) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (task, names) in TASKS {
        let _ = writeln!(template, "\n{heading_style}{task}:{heading_style:#}");
        for name in names {
            let about = cli.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            let _ = writeln!(template, "  {name_style}{name:width$}{name_style:#}  {about}");
        }
    }
    let _ = write!(template, "\n{heading_style}Options:{heading_style:#}\n{{options}}{{after-help}}");
    cli.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let cli = Cli::command();
        let mut defined: Vec<_> = cli.get_subcommands().map(Command::get_name).collect();
        let mut listed = TASKS.map(|(_, names)| names).concat();
        defined.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, defined);
    }
}
