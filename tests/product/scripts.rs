//! Runs each file of `tests/scripts`: statements, each followed by what it must print.
//!
//! A statement starts with `> ` and continues on lines that start with `| `. Lines that start with
//! `#` are comments. `= NAME` makes the `| ` lines after it a file that statements can read.
//! `UPDATE_SCRIPTS=1 cargo test scripts` rewrites the results; read the difference before committing it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use prentice::kb::{Files, KnowledgeBase, Publish, Session};
use prentice::model::{Error, Result};
use prentice::render::Screen;

#[test]
fn every_script_prints_what_it_says() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts");
    let mut differing = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let expected = fs::read_to_string(&path).unwrap();
        differing.extend(compare(&path, &expected, &Player::default().replay(&expected)));
    }
    assert!(differing.is_empty(), "{}", differing.join("\n\n"));
}

/// Where the two first differ. With `UPDATE_SCRIPTS`, the file is rewritten instead.
pub fn compare(path: &Path, expected: &str, actual: &str) -> Option<String> {
    if actual == expected {
        return None;
    }
    if env::var_os("UPDATE_SCRIPTS").is_some() {
        fs::write(path, actual).unwrap();
        return None;
    }
    let line = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let around = |text: &str| text.lines().skip(line.saturating_sub(2)).take(8).collect::<Vec<_>>().join("\n");
    Some(format!("{}:{}\n-- expected\n{}\n-- got\n{}", path.display(), line + 1, around(expected), around(actual)))
}

/// A knowledge base in memory, whose files are those that it is given or writes, or else the project's.
pub struct Player {
    pub session: Session,
    pub files: ScriptFiles,
}

impl Default for Player {
    fn default() -> Player {
        let (mut session, files) = (KnowledgeBase::in_memory().session("expert"), ScriptFiles::default());
        session.set_files(Arc::new(files.clone()));
        Player { session, files }
    }
}

impl Player {
    /// The script, with its results as they come out now.
    pub fn replay(&mut self, script: &str) -> String {
        let (mut lines, mut out) = (script.lines().peekable(), String::new());
        while let Some(line) = lines.next() {
            let Some((mark, first)) = line.split_at_checked(2).filter(|(mark, _)| ["> ", "= "].contains(mark)) else {
                out.extend((line.is_empty() || line.starts_with('#')).then(|| format!("{line}\n")));
                continue;
            };
            out += &format!("{line}\n");
            let mut rest = String::new();
            while let Some(more) = lines.next_if(|line| line.starts_with('|')) {
                out += &format!("{more}\n");
                rest += &format!("{}\n", more.get(2..).unwrap_or_default());
            }
            if mark == "= " {
                self.files.put(first, &rest);
                continue;
            }
            let printed = match self.session.run(format!("{first}\n{rest}").trim_end()) {
                Ok(replies) => replies.iter().map(|reply| Screen::default().reply(reply)).collect(),
                Err(error) => format!("error: {error}\n"),
            };
            let kept = printed.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("hint: "));
            out.extend(kept.map(|line| format!("{}\n", without_times(line.trim_end()))));
        }
        out
    }
}

/// Blanks out each time such as `2024-03-01T12:00:00Z`.
fn without_times(line: &str) -> String {
    let blanked = |word: &str| match word.split_at_checked(20) {
        Some((time, rest)) if time.parse::<jiff::Timestamp>().is_ok() => format!("YYYY-MM-DDThh:mm:ssZ{rest}"),
        _ => word.to_owned(),
    };
    line.split(' ').map(blanked).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Default)]
pub struct ScriptFiles(Arc<Mutex<HashMap<String, Vec<u8>>>>);

impl ScriptFiles {
    pub fn put(&self, name: &str, text: &str) {
        self.0.lock().unwrap().insert(name.to_owned(), text.into());
    }

    /// A file that holds only `-> OTHER` is a link.
    fn target_of(&self, name: &str) -> Option<String> {
        Some(str::from_utf8(self.0.lock().unwrap().get(name)?).ok()?.strip_prefix("-> ")?.trim().to_owned())
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name).unwrap()).unwrap()
    }
}

impl Files for ScriptFiles {
    fn locate(&self, path: &str, beside: Option<&str>) -> Result<String> {
        let folder = beside.and_then(|file| Path::new(file).parent()).unwrap_or(Path::new(""));
        let spelled = folder.join(path).to_string_lossy().into_owned();
        Ok(self.target_of(&spelled).unwrap_or(spelled))
    }

    fn linked_path(&self, path: &str, _: Option<&str>) -> Option<String> {
        self.target_of(path).map(|_| path.to_owned())
    }

    fn read(&self, located: &str) -> Result<Vec<u8>> {
        let in_project = || fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(located)).ok();
        let given = self.0.lock().unwrap().get(located).cloned();
        given.or_else(in_project).ok_or_else(|| Error::new(format!("there is no file {located}")))
    }

    fn stage(&self, located: &str, bytes: &[u8]) -> Result<Publish> {
        let (files, name, bytes) = (self.clone(), located.to_owned(), bytes.to_vec());
        Ok(Box::new(move || {
            files.0.lock().unwrap().insert(name, bytes);
            Ok(())
        }))
    }
}
