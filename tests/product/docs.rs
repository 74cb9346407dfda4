//! Runs the examples in the manual. The blocks of one page share a knowledge base.
//!
//! A `prentice` block is statements that must succeed. A `session` block is a script of statements
//! and their results, as in `tests/scripts`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::scripts::{Player, compare};

#[test]
fn the_statements_in_every_page_run_as_shown() {
    let mut faults = Vec::new();
    for path in pages() {
        let (page, mut player) = (fs::read_to_string(&path).unwrap(), Player::default());
        let mut replayed = Vec::new();
        for (nth, part) in page.split("```").enumerate() {
            match part.split_once('\n').filter(|_| nth % 2 == 1) {
                Some(("session", script)) => replayed.push(format!("session\n{}", player.replay(script))),
                Some(("prentice", statements)) => {
                    faults.extend(
                        player
                            .session
                            .run(statements)
                            .err()
                            .map(|error| format!("{}: {error}\n{statements}", path.display())),
                    );
                    replayed.push(part.to_owned());
                }
                _ => replayed.push(part.to_owned()),
            }
        }
        faults.extend(compare(&path, &page, &replayed.join("```")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}
