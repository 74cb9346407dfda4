//! Many searches for a rule list, each minimising description length. The resulting lists are the rivals.
//!
//! `list` scores a list. `search` builds one from the tests in its `view`, and `polish` improves it. `contest` runs the
//! searches and weights their results.

pub mod contest;
pub mod list;
pub mod polish;
pub mod search;
pub mod view;
