//! The open connections, with bounds on their number, on how long a client may keep one waiting, and on the bytes of
//! responses that have not been read.
//!
//! A connection carries one request. So none is ever idle between two, and closing one never races with the next.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};
use tokio::sync::Notify;

/// How long a client may take over its headers, and pause in sending a body or in reading a response.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How long it may take over a whole body or response.
const LONGEST_TRANSFER: Duration = Duration::from_secs(120);
/// The same two limits where another client needs the room.
const HEADERS_WHEN_CROWDED: Duration = Duration::from_millis(500);
const TRANSFER_WHEN_CROWDED: Duration = Duration::from_secs(2);
/// The most bytes of responses that wait to be read. A larger response is let through if it is the only one.
const UNREAD_BYTES: usize = 128 << 20;
/// A response up to this size goes straight to the system's buffer, and is not counted.
const SMALL_RESPONSE: usize = 16 << 10;
/// How many connections there may be beyond one for each place in the queue.
const SPARE_CONNECTIONS: usize = 1024;
/// The descriptors that are kept for each worker's jails, and once more for the service itself.
const DESCRIPTORS_FOR_A_WORKER: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Headers,
    Body,
    /// The client waits for the service, which may take any time.
    Work,
    Response,
}

pub struct Connections {
    pub most: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The oldest first.
    open: BTreeMap<u64, Progress>,
    next_number: u64,
}

struct Progress {
    stage: Stage,
    stage_began: Instant,
    last_moved: Instant,
    unread_bytes: usize,
    dismissal: Arc<Notify>,
}

/// It has its place among the connections until it is dropped or dismissed.
pub struct Connection {
    all: Arc<Connections>,
    number: u64,
    dismissal: Arc<Notify>,
}

impl Connections {
    pub fn new(queue_length: usize, workers: usize) -> Self {
        let descriptors = getrlimit(Resource::Nofile)
            .current
            .map_or(usize::MAX, |limit| limit as usize);
        let kept = (DESCRIPTORS_FOR_A_WORKER * (workers + 1)).min(descriptors / 4 * 3);
        Self {
            most: (queue_length + SPARE_CONNECTIONS).min(descriptors - kept),
            state: Mutex::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().open.is_empty()
    }

    /// `None` if there is no room, and no client is slow enough to lose its place.
    pub fn admit(self: &Arc<Self>) -> Option<Connection> {
        let mut state = self.state.lock();
        let has_room = state.open.len() < self.most
            || state
                .dismiss_oldest(|open| open.is_slower_than(Stage::Headers, HEADERS_WHEN_CROWDED))
            || state.dismiss_oldest(|open| open.is_slower_than(Stage::Body, TRANSFER_WHEN_CROWDED))
            || state
                .dismiss_oldest(|open| open.is_slower_than(Stage::Response, TRANSFER_WHEN_CROWDED));
        if !has_room {
            return None;
        }
        let (number, dismissal) = (state.next_number, Arc::<Notify>::default());
        state.next_number += 1;
        let progress = Progress {
            stage: Stage::Headers,
            stage_began: Instant::now(),
            last_moved: Instant::now(),
            unread_bytes: 0,
            dismissal: dismissal.clone(),
        };
        state.open.insert(number, progress);
        Some(Connection {
            all: self.clone(),
            number,
            dismissal,
        })
    }

    pub fn dismiss_overdue(&self) {
        let mut state = self.state.lock();
        for (_, overdue) in state.open.extract_if(.., |_, open| open.is_overdue()) {
            overdue.dismissal.notify_one();
        }
    }
}

impl State {
    fn dismiss_oldest(&mut self, is_fit: impl Fn(&Progress) -> bool) -> bool {
        let oldest = self.open.extract_if(.., |_, open| is_fit(open)).next();
        oldest
            .inspect(|(_, open)| open.dismissal.notify_one())
            .is_some()
    }

    fn unread_bytes(&self) -> usize {
        self.open.values().map(|open| open.unread_bytes).sum()
    }
}

impl Progress {
    fn is_slower_than(&self, stage: Stage, limit: Duration) -> bool {
        self.stage == stage && self.stage_began.elapsed() > limit
    }

    fn is_overdue(&self) -> bool {
        self.stage != Stage::Work
            && (self.last_moved.elapsed() > LONGEST_PAUSE
                || self.stage_began.elapsed() > LONGEST_TRANSFER)
    }
}

impl Connection {
    /// Notes that it has reached the stage, or has moved on within it.
    pub fn moved(&self, stage: Stage) {
        if let Some(progress) = self.all.state.lock().open.get_mut(&self.number) {
            progress.last_moved = Instant::now();
            if progress.stage != stage {
                (progress.stage, progress.stage_began) = (stage, progress.last_moved);
            }
        }
    }

    /// Makes room for a response of this size, at the cost of clients that do not read theirs. Says whether it could.
    pub fn hold_response(&self, bytes: usize) -> bool {
        if bytes <= SMALL_RESPONSE {
            return true;
        }
        let mut state = self.all.state.lock();
        let is_not_reading = |open: &Progress| {
            open.unread_bytes > 0 && open.last_moved.elapsed() > TRANSFER_WHEN_CROWDED
        };
        while state.unread_bytes() > UNREAD_BYTES.saturating_sub(bytes) {
            if !state.dismiss_oldest(is_not_reading) {
                return false;
            }
        }
        if let Some(progress) = state.open.get_mut(&self.number) {
            progress.unread_bytes = bytes;
        }
        true
    }

    /// Ends when the connection must be closed.
    pub async fn dismissed(&self) {
        self.dismissal.notified().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.all.state.lock().open.remove(&self.number);
    }
}
