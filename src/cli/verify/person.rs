//! A person as the reader, at a terminal. Each verdict is saved as soon as it is given.

use anyhow::Result;

use crate::base::ansi;
use crate::base::terminal::{self, QUIET, STRONG};
use crate::content::verdicts::{Judgement, SentenceId};
use crate::review::evidence::{EvidenceFinder, Room};
use crate::review::text::{self, TextLine};
use crate::verify::{ReaderAnswer, VerifyJob, unreadable};

/// About a screenful. Asking for more multiplies it.
const FIRST_ROOM: Room = Room { messages: 4, bytes: 1200 };

enum Keypress {
    Judge(Judgement),
    More,
    Skip,
    Quit,
}

pub fn ask(job: &mut VerifyJob, by: Option<&str>) -> Result<()> {
    let total = job.left();
    if total == 0 {
        return job.tidy();
    }
    let by = match by {
        Some(by) => by.to_owned(),
        None => terminal::ask("Your name, as pages will show it:")?,
    };
    crate::verify::require_name(&by)?;
    let mut asked = 0;
    for article in 0..job.articles.len() {
        let mut finder = EvidenceFinder::new(job.site, job.articles[article].article);
        for position in 0..job.articles[article].sentences.len() {
            if job.articles[article].sentences[position].has_verdict {
                continue;
            }
            asked += 1;
            let mut room = FIRST_ROOM;
            loop {
                let (path, sentence) =
                    (job.articles[article].path(), &job.articles[article].sentences[position]);
                terminal::note(&format!("\n{QUIET}{path}:{}, {asked} of {total}{QUIET:#}", sentence.line));
                terminal::note(&format!("{STRONG}{}{STRONG:#}", ansi::printable(&sentence.text)));
                let chosen = finder.choose(sentence.statement, &sentence.text, room).map_err(unreadable)?;
                let zone = &job.site.archive.config.timezone;
                let evidence = finder.evidence(&chosen);
                let quotable = show(evidence.iter().map(|evidence| text::lines(evidence, zone)));
                match keypress()? {
                    Keypress::Judge(judgement) => {
                        let id = sentence.id;
                        judge(job, id, judgement, &quotable, &by)?;
                        break;
                    }
                    Keypress::More => {
                        room = Room {
                            messages: room.messages.saturating_mul(4),
                            bytes: room.bytes.saturating_mul(4),
                        }
                    }
                    Keypress::Skip => break,
                    Keypress::Quit => return Ok(()),
                }
            }
        }
    }
    Ok(())
}

/// Prints messages with a number before each line of the log's text, and gives those lines.
fn show(messages: impl Iterator<Item = Vec<TextLine>>) -> Vec<String> {
    let mut quotable = Vec::new();
    for lines in messages {
        terminal::note("");
        for TextLine { margin, text } in lines {
            if margin.is_empty() {
                terminal::note(&format!("    {QUIET}{text}{QUIET:#}"));
            } else {
                terminal::note(&format!("{:>4}{margin}{text}", quotable.len() + 1));
                quotable.push(text);
            }
        }
    }
    quotable
}

fn keypress() -> Result<Keypress> {
    loop {
        let typed =
            terminal::ask("\n[s]upported, [c]ontradicted, [n]ot shown, [m]ore, [q]uit, or Enter to skip:")?;
        return Ok(match typed.to_lowercase().as_str() {
            "s" | "supported" => Keypress::Judge(Judgement::Supported),
            "c" | "contradicted" => Keypress::Judge(Judgement::Contradicted),
            "n" | "not shown" | "not-shown" => Keypress::Judge(Judgement::NotShown),
            "m" | "more" => Keypress::More,
            "q" | "quit" => Keypress::Quit,
            "" | "skip" => Keypress::Skip,
            _ => continue,
        });
    }
}

/// Asks for the reason and the deciding line, until the verdict counts or the person gives no line.
fn judge(
    job: &mut VerifyJob,
    id: SentenceId,
    verdict: Judgement,
    quotable: &[String],
    by: &str,
) -> Result<()> {
    let why = if verdict == Judgement::Supported { String::new() } else { terminal::ask("Why?")? };
    loop {
        let mut quote = String::new();
        if verdict != Judgement::NotShown && !quotable.is_empty() {
            let typed = terminal::ask("The deciding line, by its number or its words, or Enter to skip:")?;
            let numbered =
                typed.parse::<usize>().ok().and_then(|number| quotable.get(number.checked_sub(1)?));
            quote = numbered.cloned().unwrap_or(typed);
            if quote.is_empty() {
                return Ok(());
            }
        }
        let has_no_quote = quote.is_empty();
        let recorded = job.record(vec![Ok(ReaderAnswer { id, verdict, why: why.clone(), quote })], by)?;
        if recorded.count > 0 || has_no_quote {
            return Ok(());
        }
        terminal::warning("those words are in no message that the sentence cites");
    }
}
