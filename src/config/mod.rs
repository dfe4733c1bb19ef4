//! The home folder, and the settings that the operator keeps in it.
//!
//! [`Home`] names the files of a home. [`Sources`] holds each platform's settings, and [`Errata`] the corrections to
//! single problems. Both start from the defaults in the repository's `sources/` folder, which are built into the
//! program, and the home's files override those key by key. [`ModelsFile`] has what the operator knows of models.

mod errata;
mod home;
mod models;
mod sources;

pub use errata::{Errata, Erratum};
pub use home::Home;
pub use models::ModelsFile;
pub use sources::{RATES, Source, Sources};
