//! Runs the examples in the manual. The blocks of one page share a knowledge base.
//!
//! A `prentice` block is statements that must succeed. A `session` block is a script of statements
//! and their results, as in `tests/scripts`. An `sh` block is run in a folder that has the project's `kb`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
                Some(("", _)) => {
                    faults.push(format!("{} has a block of no language, which nothing would run", path.display()))
                }
                _ => replayed.push(part.to_owned()),
            }
        }
        faults.extend(compare(&path, &page, &replayed.join("```")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
#[cfg(unix)]
fn the_commands_in_every_page_succeed() {
    /// These build the project, or need a server or a cluster, and have tests of their own.
    const ELSEWHERE: [&str; 5] = ["cargo ", "prentice serve", "tests/", "psql ", "spark-"];
    let program = Path::new(env!("CARGO_BIN_EXE_prentice")).parent().unwrap();
    for path in pages() {
        let (page, folder) = (fs::read_to_string(&path).unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("kb"), folder.path().join("kb")).unwrap();
        for commands in blocks(&page, "sh").filter(|commands| !ELSEWHERE.iter().any(|word| commands.contains(word))) {
            let mut shell = Command::new("sh");
            shell
                .args(["-ec", commands])
                .current_dir(&folder)
                .stdin(Stdio::null())
                .env_clear()
                .env("HOME", folder.path());
            let output = shell.env("PATH", format!("{}:/usr/bin:/bin", program.display())).output().unwrap();
            assert!(
                output.status.success(),
                "{}:\n{commands}\n{}",
                path.display(),
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{} links to {link}", path.display());
            let slug = |heading: &str| heading.trim().to_lowercase().replace(['`', ','], "").replace(' ', "-");
            let has_heading = |page: String| {
                page.lines().any(|line| line.starts_with('#') && slug(line.trim_start_matches('#')) == anchor)
            };
            assert!(
                anchor.is_empty() || has_heading(fs::read_to_string(&target).unwrap()),
                "{} links to {link}",
                path.display()
            );
        }
    }
}

/// The fenced blocks of one language.
pub fn blocks<'p>(page: &'p str, language: &'p str) -> impl Iterator<Item = &'p str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([root.join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}
