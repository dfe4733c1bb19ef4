//! Parses solution posts.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::io::input::Id;
use crate::text::regex;

pub fn topics(reply: &Value) -> Result<Vec<String>> {
    let posts = reply["data"]["ugcArticleSolutionArticles"]["edges"]
        .as_array()
        .context("the reply has no list of posts")?;
    Ok(posts
        .iter()
        .filter_map(|post| Some(Id::deserialize(&post["node"]["topicId"]).ok()?.0))
        .collect())
}

/// The Python solutions in a post's Markdown. A fence's label is often missing or wrong, so the code decides.
pub fn python(post: &str) -> Vec<String> {
    // Older posts arrive with their line breaks escaped.
    let post = if post.contains('\n') {
        post.to_owned()
    } else {
        post.replace("\\n", "\n")
            .replace("\\t", "\t")
            .replace("\\'", "'")
    };
    let blocks = regex!(r"(?ms)^[ \t]*```[^\n]*\n(.*?)```")
        .captures_iter(&post)
        .map(|found| found[1].to_owned());
    blocks
        .filter(|code| regex!(r"(?m)^class Solution(?:\([a-z]*\))?:").is_match(code))
        .collect()
}
