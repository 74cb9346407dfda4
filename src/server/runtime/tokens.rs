//! Tokens. Only their hashes are kept; being long and random, they need no slow hash.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::kb::{Access, TOKEN_FILES};
use crate::model::{Error, Field, Result, error};

/// The name that the server's own token goes by.
const MAIN_NAME: &str = "admin";
const LONGEST_NAME: usize = 64;

/// All the tokens that a server accepts.
pub struct Tokens {
    main: TokenEntry,
    file: Option<TokenFile>,
    named: Mutex<NamedTokens>,
}

#[derive(Default)]
struct NamedTokens {
    /// The file's time and length when the entries were read.
    version: Option<(SystemTime, u64)>,
    entries: Vec<TokenEntry>,
}

/// The named tokens of a store. A running server sees each change at its next request.
pub struct TokenFile(PathBuf);

#[derive(Clone, Serialize, Deserialize)]
pub struct TokenEntry {
    pub name: Arc<str>,
    pub access: Access,
    pub added: String,
    sha256: String,
}

/// The holder of a valid token.
#[derive(Clone, Debug)]
pub struct Caller {
    pub name: Arc<str>,
    pub access: Access,
}

pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| error!(token_not_made, cause = Field::text(error)))?;
    Ok(format!("prentice_{}", URL_SAFE_NO_PAD.encode(bytes)))
}

impl Tokens {
    /// The holder of the token `main` may administer, and is named `admin`.
    pub fn new(main: &str, file: Option<TokenFile>) -> Result<Tokens> {
        if main.is_empty() || !main.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(error!(token_invalid));
        }
        file.iter().try_for_each(|file| file.list().map(drop))?;
        Ok(Tokens { main: TokenEntry::new(MAIN_NAME, Access::Administer, main), file, named: Mutex::default() })
    }

    pub fn holder(&self, token: &str) -> Option<Caller> {
        let hash = hash(token);
        let holder = |entry: &TokenEntry| {
            let matches = bool::from(entry.sha256.as_bytes().ct_eq(hash.as_bytes()));
            matches.then(|| Caller { name: entry.name.clone(), access: entry.access })
        };
        holder(&self.main).or_else(|| {
            let file = self.file.as_ref()?;
            let metadata = fs::metadata(&file.0).ok()?;
            let version = Some((metadata.modified().ok()?, metadata.len()));
            let mut named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
            if named.version != version {
                *named = NamedTokens { version, entries: file.list().ok()? };
            }
            named.entries.iter().find_map(holder)
        })
    }
}

impl TokenFile {
    pub fn of_store(folder: &Path) -> TokenFile {
        TokenFile(folder.join(TOKEN_FILES))
    }

    pub fn list(&self) -> Result<Vec<TokenEntry>> {
        match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(|error| self.failure(&error)),
        }
    }

    /// Returns the new token. Only its hash is kept, so it cannot be shown again.
    pub fn add(&self, name: &str, access: Access) -> Result<String> {
        let is_fit = |c: char| c.is_alphanumeric() || "._-@".contains(c);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_fit) || name.len() > LONGEST_NAME {
            return Err(error!(token_name_invalid, most = LONGEST_NAME));
        }
        if name.eq_ignore_ascii_case(MAIN_NAME) {
            return Err(error!(token_name_reserved, name = MAIN_NAME));
        }
        let token = new_token()?;
        self.edit(|entries| {
            if entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
                return Err(error!(token_name_taken, name));
            }
            entries.push(TokenEntry::new(name, access, &token));
            Ok(())
        })?;
        Ok(token)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        if self.list()?.iter().all(|entry| *entry.name != *name) {
            return Err(error!(token_name_unknown, name));
        }
        self.edit(|entries| {
            entries.retain(|entry| *entry.name != *name);
            Ok(())
        })
    }

    fn edit(&self, change: impl FnOnce(&mut Vec<TokenEntry>) -> Result<()>) -> Result<()> {
        let folder = self.0.parent().unwrap_or(Path::new("."));
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(format!("{TOKEN_FILES}.lock"))));
        let _held = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|error| self.failure(&error))?;
        let mut entries = self.list()?;
        change(&mut entries)?;
        let replace = || -> io::Result<()> {
            // Only its owner can read a temporary file.
            let mut staged = tempfile::NamedTempFile::with_prefix_in(TOKEN_FILES, folder)?;
            staged.write_all(&serde_json::to_vec_pretty(&entries)?)?;
            staged.as_file().sync_all()?;
            staged.persist(&self.0)?;
            if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
        };
        replace().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Error {
        error!(Storage: token_file_unusable, path = Field::text(self.0.display()), cause = Field::text(error))
    }
}

impl TokenEntry {
    fn new(name: &str, access: Access, token: &str) -> TokenEntry {
        let added = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
        TokenEntry { name: name.into(), access, added, sha256: hash(token) }
    }
}

fn hash(token: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}
