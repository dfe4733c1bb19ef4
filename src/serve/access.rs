//! Who may ask: anyone with the token, or anyone on this machine if there is none. Never a web page.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Refusal, Service};
use crate::text::{Setting, digest};

pub async fn check(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let headers = request.headers();
    // A browser sends this header with whatever a page submits, and no other client has a reason to.
    if headers.contains_key(ORIGIN) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "the service takes no requests from web pages",
        ));
    }
    match &service.token {
        // Comparing digests takes a time that says nothing about the token.
        Some(token)
            if given_token(headers).is_some_and(|given| digest([&given]) == digest([token])) => {}
        Some(_) => {
            let advice = "send the service's token as `Authorization: Bearer TOKEN`, or in the address as http://:TOKEN@HOST";
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, advice));
        }
        None if is_addressed_to_loopback(headers) => {}
        // A page can make its own site's name lead to this machine, and then read the answers.
        None => {
            let cause = format!(
                "with no {}, the service answers only to localhost or a loopback address",
                Setting("token")
            );
            return Err(Refusal::new(StatusCode::FORBIDDEN, cause));
        }
    }
    Ok(next.run(request).await)
}

/// Clients that can set no header, such as verl's, send the password in their address as basic authentication.
fn given_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, value) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(value.trim().to_owned()),
        "basic" => {
            let pair = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
            let (_user, password) = pair.split_once(':')?;
            Some(password.to_owned())
        }
        _ => None,
    }
}

fn is_addressed_to_loopback(headers: &HeaderMap) -> bool {
    let Some(Ok(authority)) = headers
        .get(HOST)
        .map(|host| Authority::try_from(host.as_bytes()))
    else {
        return false;
    };
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}
