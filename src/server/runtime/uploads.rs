//! The only files that a client's statements can name: those of its request and of the response.
//!
//! A file goes by `upload://TOKEN_NAME/PATH`. So sending a name again replaces what it stated, two
//! experts' files of one name stay apart, and none can pass for a file of the operator's.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::tokens::Caller;
use crate::kb::{Access, Files, Publish, UPLOADS};
use crate::model::{Error, ErrorKind, Message, Result, message};
use crate::server::protocol::paths::{normalised, own_path};
use crate::server::protocol::responses::Alias;

/// Files by their located names.
type Folder = BTreeMap<String, Vec<u8>>;

pub struct Uploads {
    caller: Caller,
    sent: Folder,
    /// The file that each path stands for, keyed by the file that mentions the path and by the path.
    aliases: BTreeMap<(Option<String>, String), String>,
    /// Each path that goes through a link, in full, keyed as [`Files::linked_path`] is asked for it.
    links: BTreeMap<(Option<String>, String), String>,
    /// The path through a link to each file that has one.
    linked: BTreeMap<String, String>,
    /// `None` if the client takes no files back.
    written: Option<Arc<Mutex<Folder>>>,
}

impl Uploads {
    pub fn none(caller: &Caller) -> Uploads {
        let (sent, aliases, links, linked) = Default::default();
        Uploads { caller: caller.clone(), sent, aliases, links, linked, written: None }
    }

    pub fn add(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.sent.insert(self.place(name, None)?, bytes);
        Ok(())
    }

    pub fn alias(&mut self, Alias { path, beside, file, link }: Alias) -> Result<()> {
        let beside = beside.map(|beside| self.place(&beside, None)).transpose()?;
        let file = self.place(&file, None)?;
        if let Some(link) = link.map(|link| self.place(&link, None)).transpose()? {
            let beside = beside.as_ref().map(|beside| self.linked.get(beside).unwrap_or(beside).clone());
            self.links.insert((beside, path.clone()), link.clone());
            self.linked.insert(file.clone(), link);
        }
        self.aliases.insert((beside, path), file);
        Ok(())
    }

    pub fn allow_writing(&mut self) {
        self.written = Some(Arc::default());
    }

    /// What the transaction wrote, by each file's path among the caller's own.
    pub fn take_written(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let take =
            |written: &Arc<Mutex<_>>| std::mem::take(&mut *written.lock().unwrap_or_else(PoisonError::into_inner));
        let written: Folder = self.written.as_ref().map(take).unwrap_or_default();
        written.into_iter().map(|(located, bytes)| (own_path(&located).to_owned(), bytes))
    }

    /// Where a file that is sent goes. Only an administrator may send one in another's name.
    fn place(&self, path: &str, beside: Option<&str>) -> Result<String> {
        let located = self.name_of(path, beside);
        if !located.starts_with(&format!("{UPLOADS}{}/", self.caller.name)) {
            self.caller.access.require(Access::Administer, message!(deed_name_others_file))?;
        }
        Ok(located)
    }

    fn name_of(&self, path: &str, beside: Option<&str>) -> String {
        let (owner, folder, path) = match path.strip_prefix(UPLOADS).and_then(|rest| rest.split_once('/')) {
            Some((owner, path)) => (owner, "", path),
            None => {
                let beside = beside.filter(|_| !path.starts_with('/')).map_or("", own_path);
                (&*self.caller.name, beside.rsplit_once('/').map_or("", |(folder, _)| folder), path)
            }
        };
        format!("{UPLOADS}{owner}/{}", normalised(&format!("{folder}/{path}")))
    }
}

impl Files for Uploads {
    fn locate(&self, path: &str, beside: Option<&str>) -> Result<String> {
        let alias = self.aliases.get(&(beside.map(str::to_owned), path.to_owned()));
        Ok(alias.cloned().unwrap_or_else(|| self.name_of(path, beside)))
    }

    fn linked_path(&self, path: &str, beside: Option<&str>) -> Option<String> {
        self.links.get(&(beside.map(str::to_owned), path.to_owned())).cloned()
    }

    fn read(&self, located: &str) -> Result<Vec<u8>> {
        self.place(located, None)?;
        self.sent.get(located).cloned().ok_or_else(|| {
            let name = own_path(located);
            refusal(message!(file_not_sent, file = name))
        })
    }

    fn stage(&self, located: &str, bytes: &[u8]) -> Result<Publish> {
        let written = self.written.clone().ok_or_else(|| refusal(message!(download_needed)))?;
        let (located, bytes) = (self.place(located, None)?, bytes.to_vec());
        Ok(Box::new(move || {
            written.lock().unwrap_or_else(PoisonError::into_inner).insert(located, bytes);
            Ok(())
        }))
    }
}

fn refusal(message: Message) -> Error {
    Error::caused_by(ErrorKind::Forbidden, message)
}
