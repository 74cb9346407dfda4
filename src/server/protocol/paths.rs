//! The paths by which both ends name a file that a client sent.

use crate::kb::UPLOADS;

/// A path with `/` between its parts, none of which is empty, `.` or `..`.
pub fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What follows `upload://TOKEN_NAME/`.
pub fn own_path(located: &str) -> &str {
    located.strip_prefix(UPLOADS).and_then(|rest| rest.split_once('/')).map_or(located, |(_, path)| path)
}
