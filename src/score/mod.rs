//! Statistics over runs, and over LiveCodeBench's published results. Nothing here runs a program.
//!
//! A [`Loader`] reads runs and published files into one [`ModelResults`] for each model, source and [`Category`].
//! Three analyses start from those: [`score`] makes a ranked table, [`compare`] measures the difference between two
//! results, and [`contamination`] looks for a drop in score over time. Each takes a request that holds the shared
//! [`Options`]. The means and intervals that they have in common are in `stats`.

pub mod compare;
pub mod contamination;
mod dates;
mod load;
mod models;
mod namesakes;
mod own_run;
mod published;
mod ranking;
mod regression;
mod results;
mod stats;
mod table;

pub use load::{Loader, Options, is_published_file};
pub use ranking::as_shown;
pub use results::{
    Category, CutoffBasis, ItemResult, ModelResults, Origin, Profile, Sample, by_category,
    model_label,
};
pub use stats::Estimate;
pub use table::{Request, Score, score, score_paths};
