//! The one policy by which requests to sites and to models are tried again.

use std::fmt::Display;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tracing::info;

/// A server that asks for a longer wait than this is left alone until the next run.
pub const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// Says of a failure whether it may pass.
pub trait Retriable: Display {
    fn is_worth_retrying(&self) -> bool;

    /// The wait that the server asked for, if it did.
    fn requested_wait(&self) -> Option<Duration>;
}

/// The wait doubles after each failure.
#[derive(Clone, Copy)]
pub struct RetryPolicy {
    /// How many further tries follow the first.
    pub retries: u32,
    pub first_wait: Duration,
    pub longest_backoff: Duration,
    pub pacing: Pacing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pacing {
    /// For a site that we visit as a guest. The wait is our own or the one that the site asks for, whichever is longer.
    Polite,
    /// For an API that gets many requests at once. The wait that the server asks for is taken as it is. Our own waits
    /// are lengthened at random, so that requests which failed together do not come back together.
    Concurrent,
}

impl RetryPolicy {
    /// Runs `attempt` until it succeeds, and otherwise gives its last failure. That comes when the retries are used up,
    /// when a failure is not worth retrying, or when the server asks for more than [`LONGEST_WAIT`].
    /// Each wait is logged under `label`.
    pub async fn run<T, E: Retriable, Attempt: Future<Output = Result<T, E>>>(
        self,
        label: &str,
        attempt: impl FnMut() -> Attempt,
    ) -> Result<T, E> {
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(self.first_wait.min(self.longest_backoff))
            .with_max_delay(self.longest_backoff)
            .with_max_times(self.retries as usize);
        if self.pacing == Pacing::Concurrent {
            backoff = backoff.with_jitter();
        }
        attempt
            .retry(backoff)
            .when(E::is_worth_retrying)
            .adjust(|failure, own_wait| self.wait(own_wait?, failure.requested_wait()))
            .notify(|failure, wait| info!("{label}: {failure}; trying again in {wait:.1?}"))
            .await
    }

    /// `None` means giving up.
    fn wait(self, own: Duration, requested: Option<Duration>) -> Option<Duration> {
        match (requested, self.pacing) {
            (None, _) => Some(own),
            (Some(requested), _) if requested > LONGEST_WAIT => None,
            (Some(requested), Pacing::Polite) => Some(requested.max(own)),
            (Some(requested), Pacing::Concurrent) => Some(requested),
        }
    }
}
