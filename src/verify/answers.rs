//! Picks a reader's verdicts out of its text. Models wrap them in fences, lists, arrays and remarks.

use serde::Deserialize;
use serde_json::{Deserializer, Value};

use crate::content::verdicts::{Judgement, SentenceId};

pub struct ReaderAnswer {
    pub id: SentenceId,
    pub verdict: Judgement,
    pub why: String,
    pub quote: String,
}

impl ReaderAnswer {
    /// Each JSON object in `text` that has an `id` and a `verdict`, or else what is wrong with it.
    pub fn all_in(text: &str) -> Vec<Result<Self, String>> {
        let mut answers = Vec::new();
        let (mut from, mut line) = (0, 1);
        while let Some(start) = text[from..].find('{').map(|skipped| from + skipped) {
            line += text[from..start].matches('\n').count();
            let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
            from = start + 1;
            let answer = match values.next() {
                // The instructions show the form with `…`, and a reader may repeat them.
                Some(Ok(value))
                    if value.get("verdict").is_some() && value.get("id").is_some_and(|id| id != "…") =>
                {
                    Self::new(&value)
                }
                Some(Err(_)) if text[from..].trim_start_matches(' ').starts_with("\"id\"") => {
                    Err("it is not valid JSON")
                }
                _ => continue,
            };
            answers
                .push(answer.map_err(|fault| format!("line {line} of the answer does not count: {fault}")));
        }
        answers
    }

    fn new(value: &Value) -> Result<Self, &'static str> {
        let text = |key: &str| value[key].as_str().unwrap_or_default();
        let verdict = Value::from(text("verdict").trim().to_lowercase().replace([' ', '_'], "-"));
        Ok(Self {
            id: text("id").trim().parse()?,
            verdict: Judgement::deserialize(verdict)
                .map_err(|_| "a verdict is `supported`, `contradicted` or `not-shown`")?,
            why: text("why").to_owned(),
            quote: text("quote").to_owned(),
        })
    }
}
