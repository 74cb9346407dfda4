//! The regular expressions of `matches`.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::Hir;

use crate::model::{Result, error};

/// The most bytes that a compiled pattern may take.
const LARGEST: usize = 4 << 20;

/// The meaning of a pattern. A full stop in it stands for any character, even a line break.
pub fn parse_pattern(pattern: &str) -> Result<Hir> {
    regex_syntax::ParserBuilder::new().dot_matches_new_line(true).build().parse(pattern).map_err(|error| {
        let cause = match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        };
        error!(pattern_invalid, cause)
    })
}

pub fn compile_pattern(pattern: &str) -> Result<Regex> {
    parse_pattern(pattern)?;
    let compiled = RegexBuilder::new(pattern).dot_matches_new_line(true).size_limit(LARGEST).build();
    compiled.map_err(|_| error!(Limit: pattern_too_large))
}
