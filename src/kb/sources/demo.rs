//! The Grenada story, built in so that it plays wherever Prentice is installed.

use super::files::{Files, Publish};
use crate::model::{Result, error};

/// An ordinary script. Run it in a session whose files are [`DemoFiles`].
pub const DEMO_SCRIPT: &str = include_str!("../../../examples/grenada.kb");
const FILES: [(&str, &str); 4] = [
    ("ontology.kb", include_str!("../../../kb/center-of-gravity/ontology.kb")),
    ("grenada-1983.kb", include_str!("../../../kb/center-of-gravity/grenada-1983.kb")),
    ("sicily-1943.kb", include_str!("../../../kb/center-of-gravity/sicily-1943.kb")),
    ("lessons.kb", include_str!("../../../kb/center-of-gravity/lessons.kb")),
];

/// The files of `kb/center-of-gravity`, by their names alone.
#[derive(Clone, Copy, Debug)]
pub struct DemoFiles;

impl Files for DemoFiles {
    fn locate(&self, path: &str, _beside: Option<&str>) -> Result<String> {
        Ok(path.rsplit('/').next().unwrap_or(path).to_owned())
    }

    fn read(&self, located: &str) -> Result<Vec<u8>> {
        let file = FILES.iter().find(|(name, _)| *name == located);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or_else(|| error!(demo_file_unknown, path = located))
    }

    fn stage(&self, located: &str, _bytes: &[u8]) -> Result<Publish> {
        Err(error!(demo_cannot_write, path = located))
    }
}
