//! A request that gets no result, with the status that tells its client whether to try again.

use std::fmt::Display;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::excerpt;

/// A cause may quote any part of the request, and is cut to this many characters.
const LONGEST_CAUSE: usize = 1000;

#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// The cause, for a person to read.
    error: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Display) -> Self {
        Self {
            status,
            error: excerpt(&cause.to_string(), LONGEST_CAUSE),
        }
    }

    /// The request can never succeed as it stands.
    pub fn invalid(cause: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, cause)
    }

    pub fn too_large(cause: impl Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    }

    /// The same request may succeed later, or at another replica.
    pub fn try_again(cause: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, cause)
    }

    /// Says where in the request the cause lies.
    pub fn at(self, place: impl Display) -> Self {
        Self::new(self.status, format!("{place}: {}", self.error))
    }

    /// verl tries again only after 504, and gives any other refusal a reward of zero.
    pub fn for_verl(mut self) -> Self {
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            self.status = StatusCode::GATEWAY_TIMEOUT;
        }
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = self.status;
        let mut response = (status, Json(self)).into_response();
        let headers = response.headers_mut();
        if matches!(
            status,
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT
        ) {
            headers.insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
