//! Recognises bot checks, so that the collector can stop. It never tries to pass one.

use crate::text::regex;

/// The name of the bot check that this page is, if it is one.
///
/// Ordinary pages load Cloudflare's scripts too, and a statement may say anything, so neither counts.
pub fn bot_check(body: &str) -> Option<&'static str> {
    if !body.trim_start().starts_with('<')
        || body.contains("problem-statement")
        || body.contains("task-statement")
    {
        return None;
    }
    let title = match regex!(r"(?is)<title[^>]*>(.*?)</title>").captures(body) {
        Some(found) => found[1].trim().to_lowercase(),
        None => String::new(),
    };
    if body.contains("_cf_chl_opt")
        || title.starts_with("just a moment")
        || title.starts_with("attention required")
    {
        Some("a Cloudflare challenge")
    } else if title.contains("verification")
        && (body.contains("turnstile") || body.contains("captcha"))
    {
        Some("a verification page")
    } else if body.contains("browser is being checked") || body.contains("slowAES") {
        Some("a browser check")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_are_told_from_pages_that_mention_them() {
        assert!(bot_check("<html><title>Just a moment...</title>").is_some());
        assert!(bot_check("<title>Verification</title><div class=cf-turnstile>").is_some());
        assert!(bot_check("<p>Your browser is being checked.</p>").is_some());
        assert!(
            bot_check("<title>Contests</title><script src='/cdn-cgi/challenge-platform/a.js'>")
                .is_none()
        );
        assert!(
            bot_check("<div class=problem-statement>Your browser is being checked.</div>")
                .is_none()
        );
        assert!(bot_check("{\"content\": \"Your browser is being checked.\"}").is_none());
    }
}
