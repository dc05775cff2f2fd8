//! A message as lines of text. Escape codes in a log are dropped, so that it cannot drive a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::Selection;
use super::brief::{BriefCall, BriefPart};
use crate::base::ansi;
use crate::text::excerpt;
use crate::transcript::action::CallAction;
use crate::transcript::{Message, Part, ToolCall};

const PLAIN: Style = Style::new();

/// The styles to print in. The default has none, and gives plain text.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    /// What a person sent.
    pub person: Style,
    pub heading: Style,
    pub strong: Style,
    pub quiet: Style,
    pub failure: Style,
    pub added: Style,
    pub removed: Style,
}

pub struct Printer<'a> {
    pub out: &'a mut dyn Write,
    pub selection: &'a Selection,
    pub palette: Palette,
}

impl Printer<'_> {
    /// Prints all that a message holds.
    pub fn whole(&mut self, message: &Message) -> io::Result<()> {
        let Palette { person, quiet, .. } = self.palette;
        self.opening(message)?;
        for part in &message.parts {
            match part {
                Part::Text { text } => self.lines(PLAIN, "", text)?,
                Part::Reasoning { text } => self.aside("reasoning", text)?,
                Part::Injected { text, label: Some(label) } => {
                    self.aside("inserted by the tool", &format!("{label}:\n{text}"))?
                }
                Part::Injected { text, label: None } => self.aside("inserted by the tool", text)?,
                Part::Interjection { text } => self.lines(person, "user: ", text)?,
                Part::Tool(call) => {
                    self.input(call)?;
                    self.output(call)?;
                }
                Part::File(file) => {
                    self.aside("file", file.name.as_deref().or(file.mime.as_deref()).unwrap_or_default())?
                }
                Part::Unknown { name, data } => self.lines(quiet, "", &format!("({name}) {data}"))?,
            }
        }
        self.closing(message)
    }

    /// Prints a message's prose, and a line or two for each of its other parts.
    pub fn brief(&mut self, message: &Message) -> io::Result<()> {
        self.opening(message)?;
        for part in &message.parts {
            match BriefPart::new(part) {
                BriefPart::Text { text } => self.lines(PLAIN, "", &text)?,
                BriefPart::Reasoning { text } => self.aside("reasoning", &text)?,
                BriefPart::Injected { text } => self.aside("inserted by the tool", &text)?,
                BriefPart::Interjection { text } => self.lines(self.palette.person, "user: ", &text)?,
                BriefPart::Tool(call) => self.brief_call(&call)?,
                BriefPart::File { name } => self.aside("file", &name)?,
                BriefPart::Unknown { name } => self.aside(&name, "")?,
            }
        }
        self.closing(message)
    }

    fn opening(&mut self, message: &Message) -> io::Result<()> {
        let Palette { person, heading, strong, quiet, .. } = self.palette;
        let Selection { name, zone, .. } = self.selection;
        let style = if message.is_prompt() { person } else { heading };
        write!(self.out, "{style}[msg {name}:{}] {}{style:#}", message.number, message.role.name())?;
        if let Some(author) = &message.author {
            let bot = if author.is_bot { ", a bot" } else { "" };
            write!(self.out, " {style}({}{bot}){style:#}", excerpt::plain(&author.name, 60))?;
        }
        if let Some(number) = message.reply_to {
            write!(self.out, "  {quiet}in reply to {number}{quiet:#}")?;
        }
        for badge in message.badges.iter().map(String::as_str).chain(message.abandoned.then_some("abandoned"))
        {
            write!(self.out, "  {quiet}{}{quiet:#}", excerpt::plain(badge, 60))?;
        }
        if let Some(time) = message.time {
            write!(
                self.out,
                "  {quiet}{}{quiet:#}",
                time.to_zoned_datetime(zone.clone()).strftime("%F %T %Z")
            )?;
        }
        writeln!(self.out)?;
        match message.kind.zip(message.meaning()) {
            Some((kind, meaning)) => self.lines(strong, "", &format!("({}: {meaning})", kind.name())),
            None if message.parts.is_empty() => self.aside("empty", ""),
            None => Ok(()),
        }
    }

    fn closing(&mut self, message: &Message) -> io::Result<()> {
        if let Some(error) = &message.error {
            self.lines(self.palette.failure, "", &format!("(error) {error}"))?;
        }
        writeln!(self.out)
    }

    fn brief_call(&mut self, call: &BriefCall) -> io::Result<()> {
        let Palette { strong, failure, .. } = self.palette;
        if call.is_command {
            self.lines(strong, "$ ", &call.subject)?;
        } else {
            self.lines(strong, "▸ ", &format!("{} {}", call.name, call.subject))?;
        }
        self.lines(if call.failed { failure } else { PLAIN }, "│ ", &call.result)
    }

    fn input(&mut self, call: &ToolCall) -> io::Result<()> {
        let Palette { strong, quiet, added, removed, .. } = self.palette;
        let heading = format!("{} {}", call.name, call.subject());
        match call.action() {
            CallAction::Shell { command, .. } => self.lines(strong, "", &format!("$ {command}")),
            CallAction::Edit { path, change } => {
                self.lines(strong, "▸ ", &heading)?;
                for line in change.diff(path).lines() {
                    let style = match line.chars().next() {
                        Some('+') => added,
                        Some('-') => removed,
                        _ => PLAIN,
                    };
                    self.lines(style, "│ ", line)?;
                }
                Ok(())
            }
            CallAction::Write { content: text, .. } | CallAction::Subagent { prompt: text, .. } => {
                self.lines(strong, "▸ ", &heading)?;
                self.lines(quiet, "│ ", text)
            }
            CallAction::Read => self.lines(strong, "▸ ", &heading),
            CallAction::Wait { typed } => {
                self.lines(strong, "▸ ", &heading)?;
                self.lines(PLAIN, "input: ", typed)
            }
            CallAction::Other if call.input.is_null() => self.lines(strong, "▸ ", &call.name),
            CallAction::Todos(_) | CallAction::Questions(_) | CallAction::Other => {
                self.lines(strong, "▸ ", &format!("{} {}", call.name, call.input))
            }
        }
    }

    fn output(&mut self, call: &ToolCall) -> io::Result<()> {
        let Palette { person, quiet, failure, .. } = self.palette;
        if let Some(started) = &call.continues {
            self.aside(&format!("started in message {}", started.message), "")?;
        }
        self.lines(PLAIN, "│ ", &call.output)?;
        if call.preview {
            self.aside("only a preview: the file with the whole output is missing", "")?;
        }
        if let Some(number) = call.continued_in {
            self.aside(&format!("still running; continued in message {number}"), "")?;
        }
        self.lines(person, "answer: ", &call.answers.concat().join("\n"))?;
        let style = if call.outcome.is_failure() { failure } else { quiet };
        self.lines(style, "", &call.ending().unwrap_or_default())
    }

    fn aside(&mut self, label: &str, text: &str) -> io::Result<()> {
        self.lines(self.palette.quiet, "", &format!("({label}) {text}"))
    }

    fn lines(&mut self, style: Style, margin: &str, text: &str) -> io::Result<()> {
        for line in ansi::plain(text).trim_end().lines() {
            let line = line.replace(|c: char| c.is_control() && c != '\t', "");
            writeln!(self.out, "  {style}{margin}{line}{style:#}")?;
        }
        Ok(())
    }
}
