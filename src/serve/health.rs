//! `GET /health`, for a load balancer or a script that waits for the service.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Refusal, Service};

#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
    version: &'static str,
    /// How many programs can run at once.
    workers: usize,
    /// How many programs are waiting or running.
    queued: usize,
}

pub async fn health(State(service): State<Arc<Service>>) -> Result<Json<Health>, Refusal> {
    if service.admission.is_draining() {
        return Err(Refusal::try_again("the service is stopping"));
    }
    Ok(Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
        workers: service.judge.worker_count(),
        queued: service.admission.programs_in_hand(),
    }))
}
