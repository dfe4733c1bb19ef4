//! Brings reference solutions into the store, from git repositories, folders, single files and JSON Lines.
//!
//! A source is opened as a `Tree` of paths. `paths.rs` matches those to the problems in an `Index` of the store,
//! and only the files that match are read. The store keeps each with its repository, commit and path. Nothing is run
//! here: `testgen` trusts a solution only once it has passed its problem's known tests in the sandbox.
//!
//! [`add`] reads a source once, and [`follow`] reads the followed ones again. `stored.rs` and `sources.rs` list and
//! remove what was added.

mod adding;
mod address;
mod claims;
mod following;
mod git;
mod index;
mod licence;
mod paths;
mod reading;
mod rows;
mod sources;
mod stored;
mod tree;

pub use adding::{Options, add, add_to_home};
pub use following::{Followed, follow};
pub use sources::{drop_source, list_sources, unfollow};
pub use stored::{list, remove};
