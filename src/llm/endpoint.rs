//! Where a model is reached: its provider's protocol, the address, and the key.

use anyhow::{Result, bail};
use reqwest::RequestBuilder;
use reqwest::header::HeaderMap;
use url::Url;

use super::{Api, Header, Protocol, Sampling, Transport, anthropic, gemini, openai, responses_api};
use crate::text::{Setting, UsageError, regex};

/// The one parameter that an address may have. Azure needs it on every request.
const API_VERSION: &str = "api-version";
/// A shorter key is a placeholder for a local server. It may be any word, so it is not taken out of replies.
const SHORTEST_REAL_KEY: usize = 8;
/// A key of Anthropic's that is tied to no workspace needs this one, as in its SDK.
pub const WORKSPACE_VARIABLE: &str = "ANTHROPIC_WORKSPACE_ID";

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    /// OpenAI, or any other server that speaks its protocol.
    OpenAi,
    Anthropic,
    Gemini,
}

pub struct Endpoint {
    pub provider: Provider,
    pub(super) protocol: &'static dyn Protocol,
    /// The model's name without its provider.
    pub model: String,
    address: Address,
    key: Option<String>,
    own_headers: HeaderMap,
    /// The variable that must be set before anything is sent. A server that the operator names may need no key.
    pub missing_variable: Option<String>,
}

/// The addresses have no slash at their end.
struct Address {
    root: String,
    /// Where the model is asked. Only Azure has this apart from the root.
    of_model: String,
    /// Azure's `api-version=...`.
    query: Option<String>,
}

impl Provider {
    /// Goes by the first part of `provider/name`. Any word that is not known stands for OpenAI's protocol.
    pub fn of(model: &str) -> Self {
        match model.split('/').next() {
            Some("anthropic") => Self::Anthropic,
            Some("gemini" | "google") => Self::Gemini,
            _ => Self::OpenAi,
        }
    }
}

impl Endpoint {
    /// Reads the key from the environment.
    pub fn new(sampling: &Sampling, transport: &Transport) -> Result<Self> {
        let base_url = transport.base_url.as_ref();
        let (prefix, model) = sampling.model.split_once('/').unwrap_or_default();
        if prefix.is_empty() || model.is_empty() {
            bail!(UsageError(format!(
                "{} {} must be provider/name, as in openai/gpt-6.1-sol",
                Setting("model"),
                sampling.model
            )));
        }
        let provider = Provider::of(&sampling.model);
        if provider == Provider::OpenAi && prefix != "openai" && base_url.is_none() {
            bail!(UsageError(format!(
                "the provider {prefix} needs {}; only openai, anthropic and gemini have an address of their own",
                Setting("base_url")
            )));
        }
        let protocol = protocol(provider, prefix, sampling)?;
        let model = base_url.and_then(azure_deployment).unwrap_or(model);
        let address = match base_url {
            None => Address::plain(format!("{}{}", protocol.host(), protocol.version_path())),
            Some(url) => {
                check_address(provider, sampling.api, url)?;
                match url.query() {
                    Some(_) => Address::of_azure(url, model, sampling.api),
                    None => Address::plain(with_version(provider, protocol, url)),
                }
            }
        };

        let variables = key_variables(provider, prefix);
        let key = variables.iter().find_map(|variable| read_key(variable));
        let needs_key = key.is_none() && base_url.is_none();
        let mut own_headers = HeaderMap::new();
        if provider == Provider::Anthropic && read_key(WORKSPACE_VARIABLE).is_some() {
            let workspace: Header =
                format!("anthropic-workspace-id: ${{{WORKSPACE_VARIABLE}}}").parse()?;
            own_headers.insert(workspace.name, workspace.value);
        }
        for header in transport.headers.iter().cloned() {
            own_headers.insert(header.name, header.value);
        }
        Ok(Self {
            provider,
            protocol,
            model: model.to_owned(),
            address,
            key,
            own_headers,
            missing_variable: needs_key.then(|| variables[0].clone()),
        })
    }

    /// The address at which the model is asked. `path` starts with a slash.
    pub fn model_url(&self, path: &str) -> String {
        self.with_query(format!("{}{path}", self.address.of_model))
    }

    /// The address of anything else that the API serves, such as files and batches.
    pub fn url(&self, path: &str) -> String {
        self.with_query(format!("{}{path}", self.address.root))
    }

    /// Whether the address is on the same server, and so may be sent the key.
    pub fn serves(&self, url: &str) -> bool {
        match (Url::parse(url), Url::parse(&self.address.root)) {
            (Ok(url), Ok(root)) => url.origin() == root.origin(),
            _ => false,
        }
    }

    fn with_query(&self, url: String) -> String {
        match &self.address.query {
            Some(query) => format!("{url}?{query}"),
            None => url,
        }
    }

    /// Adds the key, whatever else the provider wants with every request, and the operator's headers.
    pub fn with_headers(&self, mut request: RequestBuilder) -> RequestBuilder {
        for (name, value) in self.protocol.headers(self.key.as_deref()) {
            request = request.header(name, value);
        }
        // Azure reads a key from a header of its own.
        if let (Some(_), Some(key)) = (&self.address.query, &self.key) {
            request = request.header("api-key", key);
        }
        request.headers(self.own_headers.clone())
    }

    /// The address as it may be recorded. A user name can be a token, and a gateway may have the key in its path.
    pub fn public_address(&self) -> String {
        let without_user = regex!(r"://[^/]*@").replace(&self.address.of_model, "://");
        self.redacted(&without_user)
    }

    /// A server's message without the key or the values of the operator's headers, whole or in their parts.
    pub fn without_secrets(&self, message: &str) -> String {
        let mut message = self.redacted(message);
        let values = self
            .own_headers
            .values()
            .filter_map(|value| value.to_str().ok());
        for word in values.flat_map(str::split_whitespace) {
            if word.len() >= SHORTEST_REAL_KEY {
                message = message.replace(word, "[header]");
            }
        }
        message
    }

    /// The text without the key. Servers quote a key that they reject, and it must not reach a log or a run.
    pub fn redacted(&self, text: &str) -> String {
        match &self.key {
            Some(key) if key.len() >= SHORTEST_REAL_KEY => text.replace(key, "[key]"),
            _ => text.to_owned(),
        }
    }
}

/// The variables that may hold the key, the usual one first.
fn key_variables(provider: Provider, prefix: &str) -> Vec<String> {
    if provider == Provider::Gemini {
        return vec!["GEMINI_API_KEY".to_owned(), "GOOGLE_API_KEY".to_owned()];
    }
    if prefix == "azure" {
        return vec![
            "AZURE_API_KEY".to_owned(),
            "AZURE_OPENAI_API_KEY".to_owned(),
        ];
    }
    vec![format!(
        "{}_API_KEY",
        prefix.to_uppercase().replace(['-', '.'], "_")
    )]
}

fn read_key(variable: &str) -> Option<String> {
    let key = std::env::var(variable).ok()?.trim().to_owned();
    (!key.is_empty()).then_some(key)
}

/// Fails on a setting that the protocol has no place for.
fn protocol(
    provider: Provider,
    prefix: &str,
    sampling: &Sampling,
) -> Result<&'static dyn Protocol> {
    let refusal =
        |setting: Setting, target: &str| UsageError(format!("{setting} cannot apply to {target}"));
    match (provider, sampling.api) {
        (Provider::OpenAi, Api::Chat) => Ok(&openai::OpenAi),
        (Provider::OpenAi, Api::Responses) if sampling.completions => {
            bail!(refusal(Setting("completions"), "the Responses API"))
        }
        (Provider::OpenAi, Api::Responses) if !sampling.stop.is_empty() => {
            bail!(refusal(Setting("stop"), "the Responses API"))
        }
        (Provider::OpenAi, Api::Responses) => Ok(&responses_api::Responses),
        (_, Api::Responses) => bail!(refusal(Setting("api"), prefix)),
        _ if sampling.completions => bail!(refusal(Setting("completions"), prefix)),
        (Provider::Anthropic, Api::Chat) => Ok(&anthropic::Anthropic),
        (Provider::Gemini, Api::Chat) => Ok(&gemini::Gemini),
    }
}

/// The deployment that an address for Azure names. It takes the place of the model's name, because a batch and a
/// response find their deployment by the name in the body.
fn azure_deployment(url: &Url) -> Option<&str> {
    let is_for_azure = url.query().is_some();
    if !is_for_azure {
        return None;
    }
    let named = regex!(r"/deployments/([^/]+)").captures(url.path())?;
    Some(named.get(1)?.as_str())
}

fn check_address(provider: Provider, api: Api, url: &Url) -> Result<()> {
    // An address is logged and recorded, so it may hold nothing that could be a secret.
    let has_only_version =
        provider == Provider::OpenAi && url.query_pairs().all(|(name, _)| name == API_VERSION);
    if !matches!(url.scheme(), "http" | "https")
        || (url.query().is_some() && !has_only_version)
        || url.password().is_some()
    {
        bail!(UsageError(format!(
            "{} must be a plain http or https address, or one for Azure with ?{API_VERSION}=; a key goes in the environment",
            Setting("base_url")
        )));
    }
    if url.path().ends_with("/responses") && api == Api::Chat {
        bail!(UsageError(format!(
            "that address needs {} responses",
            Setting("api")
        )));
    }
    Ok(())
}

/// The operator's address, with the API's version added where it is lacking.
fn with_version(provider: Provider, protocol: &dyn Protocol, url: &Url) -> String {
    let version = protocol.version_path();
    let given = url.as_str().trim_end_matches('/');
    // By convention, an address for Anthropic's API leaves the version out even when it has a path.
    let lacks_version = match provider {
        Provider::Anthropic => !url.path().trim_end_matches('/').ends_with(version),
        Provider::OpenAi | Provider::Gemini => url.path() == "/",
    };
    if lacks_version {
        format!("{given}{version}")
    } else {
        given.to_owned()
    }
}

impl Address {
    fn plain(root: String) -> Self {
        Self {
            of_model: root.clone(),
            root,
            query: None,
        }
    }

    /// Takes a resource's address, a deployment's, or the whole target address that Azure's portal shows. A chat is
    /// asked of a deployment, which is named like the model unless the address names it. All else is at `/openai`.
    fn of_azure(url: &Url, model: &str, api: Api) -> Self {
        let without_query = url[..url::Position::AfterPath].trim_end_matches('/');
        let mut given = regex!(r"/(?:chat/completions|completions|responses)$")
            .replace(without_query, "")
            .into_owned();
        if url.path() == "/" {
            given += "/openai";
        }
        let root = regex!(r"/deployments/[^/]+$")
            .replace(&given, "")
            .into_owned();
        let of_model = match api {
            Api::Responses => root.clone(),
            Api::Chat if given.ends_with("/openai") => format!("{given}/deployments/{model}"),
            Api::Chat => given,
        };
        Self {
            root,
            of_model,
            query: url.query().map(str::to_owned),
        }
    }
}
