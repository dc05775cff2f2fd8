//! What an exported file takes from the theme: its template, the styles and the drawn timeline.

use std::sync::LazyLock;

use regex::Regex;
use tera::Context;

use super::drawing;
use crate::archive::Article;
use crate::base::{limits, read};
use crate::render::view::CurrentPage;
use crate::render::{Html, Rendered, Renderer};

impl Renderer<'_> {
    pub fn export(&self, template: &str, mut context: Context) -> Rendered<String> {
        /// Comments, which nobody sees, and whatever would be fetched.
        static NOT_SENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r#"(?si)/\*.*?\*/|@import\s*(?:url\([^)]*\))?[^;]*;|url\((\s*["']?(?:data:|#))?[^)]*\)"#,
            )
            .expect("the pattern is valid")
        });
        let mut style = self.theme.assets["style.css"].content.to_vec();
        if let Some(custom) = self.theme.statics.get("custom.css") {
            style.extend(read::bytes(custom, limits::DOCUMENT_BYTES)?);
        }
        let style = String::from_utf8_lossy(&style);
        let style = NOT_SENT.replace_all(&style, |found: &regex::Captures| {
            if found.get(1).is_some() { found[0].to_owned() } else { String::new() }
        });
        context.insert("style", &Html(style.replace("</", "<\\/")));
        context.insert_value("site", self.site.clone());
        Ok(String::from_utf8_lossy(&self.theme.render(template, &context)?).into_owned())
    }

    /// `places` has, for each entry of the article's timeline, the `id` of its place in the file, if any.
    pub fn drawing_for_export(&self, article: Option<&Article>, places: &[Option<String>]) -> tera::Value {
        let view = CurrentPage::new(self, String::new());
        let drawing = article.and_then(|article| drawing::draw(&view, article));
        tera::Value::from_serializable(&drawing.map(|drawing| drawing.without_tooltips(places)))
    }
}
