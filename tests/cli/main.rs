//! Tests of the real binary. They are one crate, so that they are linked once.

mod asking;
mod assist;
mod collect;
mod common;
mod cpp;
mod cron;
mod extras;
mod files;
mod format_1;
mod hidden_tests;
mod judge;
mod model;
mod release;
mod sample;
mod sandbox;
mod scenarios;
mod score;
mod server;
mod shards;
mod shared_judge;
mod shared_scenarios;
mod shared_scores;
mod shared_sites;
mod shared_tests;
mod snapshots;
