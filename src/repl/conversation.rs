//! The interface that the prompt needs of a session, so that a local or a remote one will do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::kb::Session;
use crate::model::Result;
use crate::render::Reply;

/// Each method does the same as the method of [`Session`] with its name.
pub trait Conversation {
    fn run(&mut self, text: &str) -> Result<Vec<Reply>>;
    fn run_file(&mut self, path: &str) -> Result<Vec<Reply>>;
    fn complete(&self, prefix: &str, most: usize) -> Vec<String>;
    fn scenario(&self) -> Option<String>;
    fn cancel_flag(&self) -> Arc<AtomicBool>;
    fn progress(&self) -> Arc<AtomicU64>;

    fn share_done(&self) -> Arc<AtomicU64> {
        Arc::default()
    }
}

impl Conversation for Session {
    fn run(&mut self, text: &str) -> Result<Vec<Reply>> {
        Session::run(self, text)
    }

    fn run_file(&mut self, path: &str) -> Result<Vec<Reply>> {
        Session::run_file(self, path)
    }

    fn complete(&self, prefix: &str, most: usize) -> Vec<String> {
        Session::complete(self, prefix, most)
    }

    fn scenario(&self) -> Option<String> {
        Session::scenario(self)
    }

    fn cancel_flag(&self) -> Arc<AtomicBool> {
        Session::cancel_flag(self)
    }

    fn progress(&self) -> Arc<AtomicU64> {
        Session::progress(self)
    }

    fn share_done(&self) -> Arc<AtomicU64> {
        Session::share_done(self)
    }
}
