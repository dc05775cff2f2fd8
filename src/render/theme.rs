//! Templates and static files: the built-in ones, each replaced by the site's file of that name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Serialize;
use tera::{Context, ErrorKind, Tera};

use super::html::Html;
use crate::diagnostic::{Code, Diagnostic, Source};
use crate::load::{File, text};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static STATIC: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

pub struct Theme {
    tera: Tera,
    sources: BTreeMap<String, Source>,
    /// The theme's styles and scripts, by name.
    pub assets: BTreeMap<&'static str, Asset>,
    /// The site's static files, by their path in the output.
    pub statics: BTreeMap<String, File>,
    /// Whether any template differs from the built-in ones, which are known to render.
    pub is_customised: bool,
}

pub struct Asset {
    /// Has a hash of the content in it, so that a cache never pairs old styles with new pages.
    pub path: String,
    pub content: Cow<'static, [u8]>,
}

impl Theme {
    pub fn new(templates: &[Source], statics: &[File], problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut sources: BTreeMap<_, _> = built_in(&TEMPLATES)
            .map(|(name, content)| {
                (
                    name.to_owned(),
                    Source::new(
                        format!("templates/{name}"),
                        String::from_utf8_lossy(content).replace('\r', ""),
                    ),
                )
            })
            .collect();
        let mut is_customised = false;
        for source in templates {
            let replaced = sources.insert(
                source.path["templates/".len()..].to_owned(),
                Source::new(&source.path, source.text.clone()),
            );
            is_customised |= replaced.is_none_or(|built_in| built_in.text != source.text);
        }

        let statics: BTreeMap<_, _> =
            statics.iter().map(|file| (file.path["static/".len()..].to_owned(), file.clone())).collect();
        let asset = |(name, content): (&'static str, &'static [u8])| {
            let own = statics.get(name).and_then(|file| {
                text::bytes(file, crate::limits::DOCUMENT_BYTES)
                    .map_err(|problem| problems.push(problem))
                    .ok()
            });
            let content = own.map_or(Cow::Borrowed(content), Cow::Owned);
            (name, Asset { path: hashed_name(name, &content), content })
        };
        let assets = built_in(&STATIC).map(asset).collect();

        let mut theme = Self { tera: Tera::default(), sources, assets, statics, is_customised };
        theme.tera.autoescape_on([".html", ".htm", ".xml", ".svg"]);
        theme.tera.register_filter("count", |number: u64, kwargs: tera::Kwargs, _: &tera::State| {
            kwargs.must_get::<&str>("of").map(|noun| crate::words::count(number as usize, noun))
        });
        let paths: BTreeMap<_, _> = theme.assets.iter().map(|(name, asset)| (*name, &asset.path)).collect();
        theme.tera.global_context().insert("assets", &paths);
        match theme.tera.add_raw_templates(theme.sources.iter().map(|(name, source)| (name, &source.text))) {
            Ok(()) => Some(theme),
            Err(error) => {
                problems.extend(theme.load_failures(&error));
                None
            }
        }
    }

    pub fn render(&self, name: &str, context: &Context) -> Result<Vec<u8>, Diagnostic> {
        let mut page = Vec::with_capacity(32 * 1024);
        self.tera.render_to(name, context, &mut page).map_err(|error| self.explain(name, &error))?;
        Ok(page)
    }

    /// Renders a component whose one parameter is named like it.
    pub fn component(
        &self,
        name: &'static str,
        value: &impl Serialize,
        body: Option<&Html>,
    ) -> Result<Html, Diagnostic> {
        let mut context = Context::new();
        context.insert(name, value);
        let html = self.tera.render_component(name, &context, body.map(|body| body.0.as_str()), true);
        html.map(Html).map_err(|error| self.explain("components", &error))
    }

    /// Tera stops at the first bad template, so each is parsed again alone to find them all.
    fn load_failures(&self, first: &tera::Error) -> Vec<Diagnostic> {
        let syntax_error = |(name, source): (&String, &Source)| {
            let error = Tera::default().add_raw_template(name, &source.text).err()?;
            matches!(error.kind(), ErrorKind::SyntaxError(_)).then(|| self.explain(name, &error))
        };
        let failures: Vec<_> = self.sources.iter().filter_map(syntax_error).collect();
        if failures.is_empty() { vec![self.explain("", first)] } else { failures }
    }

    fn explain(&self, name: &str, error: &tera::Error) -> Diagnostic {
        let placed = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let source = self.sources.get(report.filename());
                source.map(|source| {
                    source.diagnostic(Code::TemplateError, report.span().range.clone(), report.message())
                })
            }
            _ => None,
        };
        let unplaced = || {
            Diagnostic::new(
                Code::TemplateError,
                format!("templates/{name}"),
                error.to_string().trim_start_matches("error: "),
            )
        };
        placed
            .unwrap_or_else(unplaced)
            .hint("templates are written for Tera 2; remove the file to use the built-in one")
    }
}

fn built_in(folder: &'static Dir) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let files = folder.files().chain(folder.dirs().flat_map(Dir::files));
    files
        .filter_map(|file| Some((file.path().to_str()?, file.contents())))
        .filter(|(name, _)| !crate::load::scan::is_ignored(name))
}

/// `style.css` as `style.0123456789ab.css`.
pub fn hashed_name(name: &str, content: &[u8]) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    format!("{stem}.{:012x}.{extension}", xxhash_rust::xxh3::xxh3_64(content) >> 16)
}
