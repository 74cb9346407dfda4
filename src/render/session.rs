//! The methods of a knowledge base and its sessions that need words.

use super::help::help;
use super::reply::{Reply, table_of};
use crate::kb::results::Renderer;
use crate::kb::{KnowledgeBase, Session};
use crate::model::Result;

impl KnowledgeBase {
    /// A session whose changes are recorded under the name `author`.
    pub fn session(&self, author: &str) -> Session {
        self.session_with(author, Renderer { table: table_of, help })
    }
}

impl Session {
    /// Runs the statements as one transaction, and gives one reply for each.
    pub fn run(&mut self, text: &str) -> Result<Vec<Reply>> {
        Ok(self.execute(text)?.into_iter().map(Reply::from).collect())
    }

    /// Loads a file as one transaction, and gives the replies that are not silent.
    pub fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        Ok(self.execute_file(path)?.into_iter().map(Reply::from).collect())
    }
}
