//! Files, HTTP and progress: how the program exchanges bytes with the world, whatever they mean.

pub mod files;
pub mod http;
pub mod input;
pub mod progress;
pub mod retry;
pub mod shortage;
pub mod slurm;
pub mod spool;
pub mod tar_file;
pub mod temporary;
