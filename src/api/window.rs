//! A range of contest dates.

use super::Error;
use crate::io::input;
use crate::problem::Selection;

/// Whole UTC days, both ends included. The default has no ends.
#[derive(Clone, Debug, Default)]
pub struct Window(pub(super) Selection);

impl Window {
    /// Each end is written `YYYY-MM-DD`, or left open.
    pub fn new(since: Option<&str>, until: Option<&str>) -> Result<Self, Error> {
        let day = |text: Option<&str>| text.map(input::parse_day).transpose().map_err(Error::usage);
        Ok(Self(Selection {
            since: day(since)?,
            until: day(until)?,
            ..Selection::default()
        }))
    }
}
