//! A knowledge base in memory, and short ways to ask it things.

use prentice::{KnowledgeBase, Reply, Session};

pub struct Base(pub Session);

impl Base {
    /// A base that has run `statements`.
    pub fn with(statements: &str) -> Base {
        let mut base = Base(KnowledgeBase::in_memory().session("expert"));
        base.run(statements);
        base
    }

    /// The reply to the last statement.
    #[track_caller]
    pub fn run(&mut self, statements: &str) -> Reply {
        match self.0.run(statements) {
            Ok(mut replies) => replies.pop().unwrap_or_default(),
            Err(error) => panic!("{statements}\nfailed: {error}"),
        }
    }

    #[track_caller]
    pub fn column(&mut self, statement: &str, name: &str) -> Vec<String> {
        self.run(statement).table.column(name).map(ToString::to_string).collect()
    }

    #[track_caller]
    pub fn refusal(&mut self, statement: &str) -> String {
        self.0.run(statement).expect_err(statement).to_string()
    }
}

/// A temporary folder for the files that statements name.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// In quotes, as a statement takes it.
    pub fn path(&self, name: &str) -> String {
        format!("{:?}", self.0.path().join(name))
    }

    /// Gives the file's [`Folder::path`].
    pub fn write(&self, name: &str, text: &str) -> String {
        std::fs::write(self.0.path().join(name), text).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}
