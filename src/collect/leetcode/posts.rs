//! Parses the list of a question's solution posts, and finds the code in one post.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::io::input::Id;
use crate::text::regex;

/// The ids of the listed posts.
pub fn topics(reply: &Value) -> Result<Vec<String>> {
    let posts = reply["data"]["ugcArticleSolutionArticles"]["edges"]
        .as_array()
        .context("the reply has no list of posts")?;
    let mut topics = Vec::new();
    for post in posts {
        if let Ok(id) = Id::deserialize(&post["node"]["topicId"]) {
            topics.push(id.0);
        }
    }
    Ok(topics)
}

/// The solutions in a post's Markdown that are in the default language.
/// A fence's label is often missing or wrong, so the code decides.
pub fn solutions(post: &str) -> Vec<String> {
    // Older posts arrive with their line breaks escaped.
    let post = if post.contains('\n') {
        post.to_owned()
    } else {
        post.replace("\\n", "\n")
            .replace("\\t", "\t")
            .replace("\\'", "'")
    };
    let fenced_block = regex!(r"(?ms)^[ \t]*```[^\n]*\n(?<code>.*?)```");
    let solution_class = regex!(r"(?m)^class Solution(?:\([a-z]*\))?:");
    let mut solutions = Vec::new();
    for block in fenced_block.captures_iter(&post) {
        if solution_class.is_match(&block["code"]) {
            solutions.push(block["code"].to_owned());
        }
    }
    solutions
}
