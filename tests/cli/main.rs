//! Tests of the real binary. They are one crate, so that they are linked once.

mod collect;
mod common;
mod judge;
mod release;
mod sample;
mod sandbox;
mod server;
mod shared_judge;
mod shared_sites;
