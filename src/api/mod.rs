//! What other Rust programs may rely on.
//!
//! Everything here is a thin wrapper with types of its own, so that the modules below are free to change. Whatever is
//! made public here must keep working in every later version.

mod error;
mod evaluate;
mod judge;
mod refresh;
mod release;
mod score;
mod window;

pub use error::{Error, ErrorKind};
pub use evaluate::{Evaluated, Evaluation};
pub use judge::{Judge, Outcome, Program};
pub use refresh::{Refresh, Refreshed};
pub use release::{Problem, Release, Test};
pub use score::{Score, score};
pub use window::Window;

/// Runs `work` on a thread of its own, and waits for it. The HTTP clients start an async runtime, which is not allowed
/// on a thread that is running the caller's.
fn on_own_thread<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> Result<T, Error> {
    match std::thread::scope(|scope| scope.spawn(work).join()) {
        Ok(result) => result.map_err(Error),
        Err(panic) => std::panic::resume_unwind(panic),
    }
}
