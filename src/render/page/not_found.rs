//! The 404 page of a site that does not know its own address. A host shows it at any depth, where no
//! relative link works, so it alone has its styles and a script inline. Its policy names them by hash.

use base64::Engine;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tera::Context;

use super::hosting;
use crate::render::html::Html;
use crate::render::{Host, Theme};

#[derive(Serialize)]
struct Inline {
    style: Html,
    script: Html,
}

pub fn inline_assets(theme: &Theme, context: &mut Context) {
    // A browser hashes the text with its line breaks normalised, and `</` could end the element.
    let text = |name: &str| {
        String::from_utf8_lossy(&theme.assets[name].content).replace('\r', "").replace("</", "<\\/")
    };
    // In a layer, these rules yield to the site's stylesheets once those are found.
    let (style, script) = (format!("@layer {{\n{}}}", text("style.css")), text("lost.js"));
    let mut policy = hosting::content_security_policy(Host::Server, None);
    for (directive, content) in [("style-src 'self'", &style), ("script-src 'self'", &script)] {
        let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(content));
        policy = policy.replace(directive, &format!("{directive} 'sha256-{hash}'"));
    }
    context.insert("policy", &policy);
    context.insert("inline", &Inline { style: Html(style), script: Html(script) });
}
