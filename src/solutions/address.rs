//! Git addresses: telling one from a folder, and naming a repository and its owner.

use anyhow::{Result, ensure};
use url::Url;

use crate::text::regex;

/// On these hosts the first part of a path is the owner's name.
const FORGES: [&str; 5] = [
    "github.com",
    "gitlab.com",
    "codeberg.org",
    "bitbucket.org",
    "gitee.com",
];

/// Whether git would take the text for a remote: `scheme://...`, or `user@host:path`.
pub fn is_url(text: &str) -> bool {
    regex!(r"^[A-Za-z][A-Za-z0-9+.-]*://|^[A-Za-z0-9_][A-Za-z0-9._-]*@[A-Za-z0-9.-]+:")
        .is_match(text)
}

/// The address is stored, printed and published, so it must hold no secret.
pub fn refuse_credentials(address: &str) -> Result<()> {
    if let Some(url) = parse(address) {
        let has_token = url.scheme().starts_with("http") && !url.username().is_empty();
        ensure!(
            url.password().is_none() && !has_token,
            "the address of {} holds credentials: leave them out, and give them to a git credential helper",
            public_name(address)
        );
    }
    Ok(())
}

fn parse(address: &str) -> Option<Url> {
    if address.contains("://") {
        Url::parse(address).ok()
    } else if is_url(address) {
        Url::parse(&format!("ssh://{}", address.replacen(':', "/", 1))).ok()
    } else {
        None
    }
}

fn without_git_suffix(text: &str) -> &str {
    let text = text.trim_end_matches('/');
    text.strip_suffix(".git")
        .unwrap_or(text)
        .trim_end_matches('/')
}

fn forge(url: &Url) -> Option<&'static str> {
    let host = url.host_str()?.trim_start_matches("www.");
    FORGES
        .into_iter()
        .find(|forge| forge.eq_ignore_ascii_case(host))
}

/// What a credit calls the repository. A path on this machine gives only its last part.
pub fn public_name(address: &str) -> String {
    let Some(mut url) = parse(address) else {
        let name = without_git_suffix(address).rsplit('/').next();
        return name.unwrap_or_default().to_owned();
    };
    if let Some(forge) = forge(&url) {
        return format!("https://{forge}{}", without_git_suffix(url.path()));
    }
    // These fail only for an address that cannot hold credentials.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.into()
}

/// The same for every way of writing one repository's address.
pub fn identity(address: &str) -> String {
    match parse(address) {
        Some(url) if forge(&url).is_some() => public_name(address).to_lowercase(),
        Some(url) if url.scheme() == "file" => without_git_suffix(url.path()).to_owned(),
        _ => without_git_suffix(address).to_owned(),
    }
}

/// The account that holds the repository where the address shows one, and otherwise the repository itself.
pub fn owner(address: &str) -> String {
    let identity = identity(address);
    let is_on_forge = parse(address).is_some_and(|url| forge(&url).is_some());
    match identity.rsplit_once('/') {
        Some((account, _)) if is_on_forge => account.to_owned(),
        _ => identity,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_account_is_one_owner_however_its_address_is_written() {
        let first = owner("https://github.com/Ann/atcoder.git");
        assert_eq!(first, owner("git@github.com:ann/codeforces"));
        assert_ne!(first, owner("https://github.com/bob/atcoder"));
        assert_ne!(
            owner("https://git.example/all/ann"),
            owner("https://git.example/all/bob")
        );
        assert_eq!(owner("file:///srv/ann.git/"), owner("/srv/ann"));
    }

    #[test]
    fn a_public_name_holds_no_secret_and_no_local_path() {
        assert_eq!(
            public_name("https://token@github.com/ann/a.git"),
            "https://github.com/ann/a"
        );
        assert_eq!(
            public_name("https://ann:token@git.example/a"),
            "https://git.example/a"
        );
        assert_eq!(public_name("/home/ann/solutions/.git"), "solutions");
        assert!(refuse_credentials("https://token@github.com/ann/a").is_err());
        assert!(refuse_credentials("git@github.com:ann/a").is_ok());
    }
}
