//! The log of changes, kept in sled.
