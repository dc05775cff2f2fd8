//! Templates and static files: the built-in ones, each replaced by the site's file of that name.

#![allow(clippy::disallowed_methods, reason = "the code that `Embed` derives calls `canonicalize`")]

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::Regex;
use rust_embed::Embed;
use serde::Serialize;
use tera::{Context, ErrorKind, Tera};

use super::html::Html;
use crate::base::diagnostic::{Code, Diagnostic, Source};
use crate::base::file::SourceFile;
use crate::base::fingerprint;

/// A release has these files built in. A debug build reads them from the source folder, so that an edit
/// needs no compiling.
#[derive(Embed)]
#[folder = "templates"]
struct Templates;

#[derive(Embed)]
#[folder = "static"]
struct Assets;

const HINT: &str = "templates are written for Tera 2; remove the file to use the built-in one";

pub struct Theme {
    tera: Tera,
    sources: BTreeMap<String, Source>,
    /// The theme's styles and scripts, by name.
    pub assets: BTreeMap<String, Asset>,
    /// The site's static files, by their path in the output.
    pub statics: BTreeMap<String, SourceFile>,
    /// Whether any template differs from the built-in ones, which are known to render.
    pub is_customised: bool,
    /// Whether one of those may show an article's or a message's text, which search then cannot find on its page.
    pub has_own_text_markup: bool,
    /// Whether pages must hold their previews, since the site's own files expect or draw them, or replace
    /// the scripts or the markup by which they are fetched.
    pub holds_previews: bool,
    /// Changes whenever a page might, because of the theme.
    pub revision: u64,
}

pub struct Asset {
    /// Has a hash of the content in it, so that a cache never pairs old styles with new pages.
    pub path: String,
    pub content: Cow<'static, [u8]>,
}

impl Theme {
    /// The name of the built-in asset that the site's file at `path` takes the place of.
    pub fn asset_replaced_by(path: &str) -> Option<&str> {
        path.strip_prefix("static/").filter(|wanted| Assets::iter().any(|name| name == *wanted))
    }

    /// `own_assets` has the content of those `statics` that replace a built-in asset.
    pub fn new(
        templates: &[Source],
        mut own_assets: BTreeMap<&str, Vec<u8>>,
        statics: &[SourceFile],
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let mut sources = BTreeMap::new();
        for (name, content) in built_in::<Templates>() {
            let text = String::from_utf8_lossy(&content).replace('\r', "");
            sources.insert(name.clone(), Source::new(format!("templates/{name}"), text));
        }
        let (mut is_customised, mut has_own_text_markup) = (false, false);
        let mut holds_previews = own_assets.keys().any(|name| name.ends_with(".js"));
        for source in templates {
            let name = source.path["templates/".len()..].to_owned();
            let shows_text = name.starts_with("components/")
                || ["case.html", "incident.html", "messages.html"].contains(&&*name);
            let may_stop_fetching = match name.as_str() {
                "messages.html" | "components/message.html" => true,
                "base.html" => !source.text.contains("evidence.js"),
                _ => false,
            };
            let replaced = sources.insert(name, Source::new(&source.path, source.text.clone()));
            let built_in = replaced.as_ref().map(|built_in| built_in.text.as_str());
            if built_in != Some(&source.text) {
                is_customised = true;
                has_own_text_markup |= shows_text;
                holds_previews |= may_stop_fetching
                    || source.text.contains("previews")
                    || preview_component(&source.text) != built_in.and_then(preview_component);
            }
        }

        let statics: BTreeMap<_, _> =
            statics.iter().map(|file| (file.path["static/".len()..].to_owned(), file.clone())).collect();
        let mut assets = BTreeMap::new();
        for (name, content) in built_in::<Assets>() {
            let content = own_assets.remove(name.as_str()).map_or(content, Cow::Owned);
            let path = hashed_name(&name, &content);
            assets.insert(name, Asset { path, content });
        }
        let revision = fingerprint::of(&(
            sources.iter().map(|(name, source)| (name, &source.text)).collect::<Vec<_>>(),
            assets.values().map(|asset| &asset.path).collect::<Vec<_>>(),
            statics.contains_key("custom.css"),
            holds_previews,
        ));

        let tera = Tera::default();
        let mut theme = Self {
            tera,
            sources,
            assets,
            statics,
            is_customised,
            has_own_text_markup,
            holds_previews,
            revision,
        };
        theme.tera.autoescape_on([".html", ".htm", ".xml", ".svg"]);
        theme.tera.register_filter("count", |number: u64, kwargs: tera::Kwargs, _: &tera::State| {
            kwargs.must_get::<&str>("of").map(|noun| crate::base::display::count(number as usize, noun))
        });
        let paths: BTreeMap<_, _> = theme.assets.iter().map(|(name, asset)| (name, &asset.path)).collect();
        theme.tera.global_context().insert("assets", &paths);
        match theme.tera.add_raw_templates(theme.sources.iter().map(|(name, source)| (name, &source.text))) {
            Ok(()) => Some(theme),
            Err(error) => {
                problems.extend(theme.load_failures(&error));
                None
            }
        }
    }

    /// Whether a template has `variable` anywhere in its text.
    pub fn mentions(&self, template: &str, variable: &str) -> bool {
        self.sources[template].text.contains(variable)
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
        if !failures.is_empty() {
            return failures;
        }
        let placed = match first.kind() {
            ErrorKind::MissingParent { current, parent } => {
                let problem =
                    self.at_mention(current, parent, format!("there is no template `{parent}` to extend"));
                Vec::from_iter(problem.map(|problem| self.suggest_template(problem, parent)))
            }
            ErrorKind::CircularExtend { tpl, inheritance_chain: chain }
            | ErrorKind::CircularInclude { tpl, include_chain: chain } => {
                let problem = chain.iter().find_map(|other| self.at_mention(tpl, other, first.to_string()));
                let hint = "a template replaces the built-in one of its name, so it cannot build on that one";
                Vec::from_iter(problem.map(|problem| problem.hint(hint)))
            }
            ErrorKind::Msg(reports) => self.unknown_names(reports),
            _ => Vec::new(),
        };
        if placed.is_empty() { vec![self.explain("", first)] } else { placed }
    }

    /// A problem at the `extends` or `include` in `template` that names `other`.
    fn at_mention(&self, template: &str, other: &str, message: String) -> Option<Diagnostic> {
        let source = self.sources.get(template)?;
        let tag = format!(r#"\{{%-?\s*(?:extends|include)\s*["'`]({})["'`]"#, regex::escape(other));
        let name = Regex::new(&tag).ok()?.captures(&source.text)?.get(1)?;
        Some(source.diagnostic(Code::TemplateError, name.range(), message))
    }

    /// Tera reports unknown filters, tests, components, blocks and includes only as finished text.
    fn unknown_names(&self, reports: &str) -> Vec<Diagnostic> {
        let report =
            Regex::new(r"(?m)^error: (?<message>.*)\n *--> (?<template>.*):(?<line>\d+):(?<column>\d+)$")
                .expect("the pattern is valid");
        let mut problems = Vec::new();
        for parts in report.captures_iter(reports) {
            let Some(source) = self.sources.get(&parts["template"]) else { continue };
            let [line, column] = ["line", "column"].map(|name| parts[name].parse::<usize>().unwrap_or(1) - 1);
            let line_start: usize = source.text.split_inclusive('\n').take(line).map(str::len).sum();
            let rest = &source.text[line_start..];
            let start = line_start + rest.chars().take(column).map(char::len_utf8).sum::<usize>();

            let message = &parts["message"];
            let name = message.split('`').nth(1).unwrap_or_default();
            let start =
                start + source.text[start..].lines().next().and_then(|rest| rest.find(name)).unwrap_or(0);
            let (first_word, other_words) = message.split_once(' ').unwrap_or((message, ""));
            let message = format!("{} {other_words}", first_word.to_lowercase());
            let is_template = other_words.starts_with("template");
            let problem = source.diagnostic(Code::TemplateError, start..start + name.len(), message);
            problems.push(if is_template {
                self.suggest_template(problem, name)
            } else {
                problem.hint(HINT)
            });
        }
        problems
    }

    fn suggest_template(&self, problem: Diagnostic, typed: &str) -> Diagnostic {
        problem.suggest(typed, self.sources.keys().map(String::as_str), "write its path within `templates/`")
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
        placed.unwrap_or_else(unplaced).hint(HINT)
    }
}

/// The definition of the component `preview`, if the template has it.
fn preview_component(template: &str) -> Option<&str> {
    let (_, rest) = template.split_once("component preview(")?;
    rest.split("endcomponent").next()
}

/// The name and the content of each file in one of the theme's folders.
fn built_in<Folder: Embed>() -> impl Iterator<Item = (String, Cow<'static, [u8]>)> {
    let names = Folder::iter().filter(|name| !name.split('/').any(crate::base::file::is_ignored));
    names.filter_map(|name| Some((name.to_string(), Folder::get(&name)?.data)))
}

/// `style.css` as `style.0123456789ab.css`.
pub fn hashed_name(name: &str, content: &[u8]) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    format!("{stem}.{:012x}.{extension}", xxhash_rust::xxh3::xxh3_64(content) >> 16)
}
