//! Whether there is room for a request. Bodies and programs each have a fixed amount of room, which bounds the
//! service's memory. A request that finds none is refused at once, and never made to wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Refusal;
use crate::text::Setting;

/// All the bodies together may be this many times as large as the largest.
const LARGEST_BODIES_AT_ONCE: usize = 8;
/// How long a client may take to send a body.
const BODY_DEADLINE: Duration = Duration::from_secs(60);

pub struct Admission {
    queue_length: u32,
    programs: Arc<Semaphore>,
    max_body_bytes: usize,
    body_bytes: Arc<Semaphore>,
    is_draining: AtomicBool,
}

/// Room that a request holds until this is dropped.
pub type Room = OwnedSemaphorePermit;

impl Admission {
    pub fn new(queue_length: u32, max_body_bytes: usize) -> Self {
        Self {
            queue_length,
            programs: Arc::new(Semaphore::new(queue_length as usize)),
            max_body_bytes,
            body_bytes: Arc::new(Semaphore::new(max_body_bytes * LARGEST_BODIES_AT_ONCE)),
            is_draining: AtomicBool::new(false),
        }
    }

    /// How many programs are waiting or running.
    pub fn programs_in_hand(&self) -> usize {
        self.queue_length as usize - self.programs.available_permits()
    }

    /// From now on no program is admitted.
    pub fn start_draining(&self) {
        self.is_draining.store(true, Ordering::SeqCst);
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::SeqCst)
    }

    pub fn admit_programs(&self, count: usize) -> Result<Room, Refusal> {
        if count > self.queue_length as usize {
            return Err(Refusal::too_large(format!(
                "the request has {count} submissions, and the service's {} holds {}",
                Setting("queue"),
                self.queue_length
            )));
        }
        let room = self.programs.clone().try_acquire_many_owned(count as u32);
        // This is asked after the room is taken, so that a drain never misses a program.
        if self.is_draining() {
            return Err(Refusal::try_again("the service is stopping"));
        }
        room.map_err(|_| Refusal::try_again("the queue is full"))
    }

    pub async fn read_body(&self, request: Request) -> Result<(Vec<u8>, Room), Refusal> {
        let media_type = request
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        // A web page can send other types with no leave from the server.
        if !media_type.is_some_and(|name| name.to_ascii_lowercase().starts_with("application/json"))
        {
            return Err(Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send the header `Content-Type: application/json`",
            ));
        }
        match tokio::time::timeout(BODY_DEADLINE, self.collect_body(request)).await {
            Ok(body) => body,
            Err(_) => Err(Refusal::try_again(
                "the body did not arrive within a minute",
            )),
        }
    }

    /// A body that is refused is still read to its end. Otherwise its client would see a broken connection, and not why.
    async fn collect_body(&self, request: Request) -> Result<(Vec<u8>, Room), Refusal> {
        let take = |bytes: usize| {
            self.body_bytes
                .clone()
                .try_acquire_many_owned(u32::try_from(bytes).ok()?)
                .ok()
        };
        let mut kept = take(0).map(|room| (Vec::new(), room));
        let mut length = 0;
        let mut chunks = request.into_body().into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?;
            length += chunk.len();
            if length <= self.max_body_bytes
                && let Some((body, room)) = &mut kept
                && let Some(more_room) = take(chunk.len())
            {
                body.extend_from_slice(&chunk);
                room.merge(more_room);
            } else {
                kept = None;
            }
        }
        if length > self.max_body_bytes {
            let limit = self.max_body_bytes >> 20;
            return Err(Refusal::too_large(format!(
                "the body is over the service's {} of {limit} MiB",
                Setting("max_body")
            )));
        }
        kept.ok_or_else(|| {
            Refusal::try_again("the service holds as many requests as its memory allows")
        })
    }
}

/// The error names the field that is wrong.
pub fn parse_body<T: DeserializeOwned>(body: Vec<u8>) -> Result<T, Refusal> {
    let mut json = serde_json::Deserializer::from_slice(&body);
    let parsed = serde_path_to_error::deserialize(&mut json).map_err(Refusal::invalid)?;
    json.end().map_err(Refusal::invalid)?;
    Ok(parsed)
}
