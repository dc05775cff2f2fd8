//! The two shapes in which VS Code stores text.

use crate::transcript::json::Json;

/// The source of Markdown, which is stored as a string or as an object around one.
pub fn markdown<'a>(text: &'a Json) -> &'a str {
    text.as_str().unwrap_or(text["value"].text())
}

/// The text of a result or of the model's reasoning, which is stored as a tree.
pub fn leaves(tree: &Json) -> String {
    fn gather(node: &Json, text: &mut String) {
        if node["lineBreakBefore"].is_true() && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(node.as_str().unwrap_or(node["text"].text()));
        let branches = [&node["value"], &node["node"], &node["children"]];
        for branch in node.items().iter().chain(branches).filter(|branch| branch.exists()) {
            gather(branch, text);
        }
    }
    let mut text = String::new();
    gather(tree, &mut text);
    text
}
