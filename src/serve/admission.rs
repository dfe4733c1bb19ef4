//! Whether there is room for a request. Bodies and programs each have a fixed amount of room, which bounds the
//! service's memory. A request that finds none is refused at once, and never made to wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Refusal;
use crate::io::input::without_lone_surrogates;
use crate::text::Setting;

/// All the bodies together may be this many times as large as the largest.
const LARGEST_BODIES_AT_ONCE: usize = 8;
/// The compressed tests of one request may inflate to this many times the largest body.
const MOST_INFLATION: usize = 4;
/// The queue has one more place for every so many, which only a request of one program can take. So no batch shuts those out.
const PLACES_FOR_A_SPARE_ONE: u32 = 16;
/// One connection in this many is kept from requests that wait for programs, so that the rest can be told to try again.
const CONNECTIONS_FOR_A_FREE_ONE: usize = 8;

pub struct Admission {
    queue_length: u32,
    spare_places: u32,
    programs: Arc<Semaphore>,
    requests: Arc<Semaphore>,
    max_body_bytes: usize,
    body_bytes: Arc<Semaphore>,
    is_draining: AtomicBool,
}

/// Room that a request holds until this is dropped.
pub type Room = OwnedSemaphorePermit;

impl Admission {
    pub fn new(queue_length: u32, max_body_bytes: usize, connections: usize) -> Self {
        let spare_places = queue_length / PLACES_FOR_A_SPARE_ONE;
        Self {
            queue_length,
            spare_places,
            programs: Arc::new(Semaphore::new(
                queue_length as usize + spare_places as usize,
            )),
            requests: Arc::new(Semaphore::new(
                connections - connections / CONNECTIONS_FOR_A_FREE_ONE,
            )),
            max_body_bytes,
            body_bytes: Arc::new(Semaphore::new(max_body_bytes * LARGEST_BODIES_AT_ONCE)),
            is_draining: AtomicBool::new(false),
        }
    }

    /// How many programs are waiting or running.
    pub fn programs_in_hand(&self) -> usize {
        self.queue_length as usize + self.spare_places as usize - self.programs.available_permits()
    }

    /// From now on no program is admitted.
    pub fn start_draining(&self) {
        self.is_draining.store(true, Ordering::SeqCst);
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::SeqCst)
    }

    pub fn admit_programs(&self, count: usize) -> Result<[Room; 2], Refusal> {
        if count > self.queue_length as usize {
            return Err(Refusal::too_large(format!(
                "the request has {count} submissions, and the service's {} holds {}",
                Setting("queue"),
                self.queue_length
            )));
        }
        let places = self
            .programs
            .clone()
            .try_acquire_many_owned(count as u32)
            .ok();
        let takes_spare_places =
            count > 1 && self.programs.available_permits() < self.spare_places as usize;
        let places = places.filter(|_| !takes_spare_places);
        // This is asked after the room is taken, so that a drain never misses a program.
        if self.is_draining() {
            return Err(Refusal::try_again("the service is stopping"));
        }
        match (places, self.requests.clone().try_acquire_owned()) {
            (Some(places), Ok(request)) => Ok([places, request]),
            _ => Err(Refusal::try_again("the queue is full")),
        }
    }

    pub fn most_inflated_bytes(&self) -> u64 {
        (MOST_INFLATION * self.max_body_bytes) as u64
    }

    /// Room for a part of a body, or for what that has been inflated to.
    pub fn admit_bytes(&self, bytes: usize) -> Result<Room, Refusal> {
        let room = u32::try_from(bytes)
            .ok()
            .and_then(|bytes| self.body_bytes.clone().try_acquire_many_owned(bytes).ok());
        room.ok_or_else(|| {
            Refusal::try_again("the service holds as many requests as its memory allows")
        })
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
        self.collect_body(request).await
    }

    /// A body that is refused is still read to its end. Otherwise its client would see a broken connection, and not why.
    async fn collect_body(&self, request: Request) -> Result<(Vec<u8>, Room), Refusal> {
        let mut kept = self.admit_bytes(0).map(|room| (Vec::new(), room));
        let mut length = 0;
        let mut chunks = request.into_body().into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?;
            length += chunk.len();
            kept = kept.and_then(|(mut body, mut room)| {
                if length > self.max_body_bytes {
                    return Err(Refusal::too_large(format!(
                        "the body is over the service's {} of {} MiB",
                        Setting("max_body"),
                        self.max_body_bytes >> 20
                    )));
                }
                room.merge(self.admit_bytes(chunk.len())?);
                body.extend_from_slice(&chunk);
                Ok((body, room))
            });
        }
        kept
    }
}

/// The error names the field that is wrong. A model can write half of a surrogate pair, which must not spoil a request.
pub fn parse_body<T: DeserializeOwned>(body: Vec<u8>) -> Result<T, Refusal> {
    let text = without_lone_surrogates(str::from_utf8(&body).map_err(Refusal::invalid)?);
    let mut json = serde_json::Deserializer::from_str(&text);
    let parsed = serde_path_to_error::deserialize(&mut json).map_err(Refusal::invalid)?;
    json.end().map_err(Refusal::invalid)?;
    Ok(parsed)
}
