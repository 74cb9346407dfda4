//! `prentice serve`, `prentice token` and `--connect`.

use std::env;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use url::Url;

use super::ExitResult;
use super::arguments::Options;
use crate::kb::{Access, KnowledgeBase};
use crate::model::{Result, Table, error, message};
use crate::remote::{Destination, RemoteSession};
use crate::render::{Format, Reply, print};
use crate::server::{
    DEFAULT_IDLE_TIME, DEFAULT_LIMITS, DEFAULT_REQUEST_BYTES, DEFAULT_SESSION_TIME, Server, Settings, TokenFile,
    Tokens, new_token,
};

#[derive(Debug, Args)]
pub(super) struct Serving {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 7470)]
    port: u16,

    /// The address to listen on; any but loopback needs a proxy that adds TLS
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,

    /// A URL by which clients reach the server, such as a proxy's; other host names are refused
    #[arg(long, value_name = "URL")]
    public_url: Vec<Url>,

    /// Refuse a request that is larger than this
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u16).range(1..))]
    #[arg(default_value_t = (DEFAULT_REQUEST_BYTES >> 20) as u16)]
    request_limit: u16,

    /// Close a connection that sends no request for this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    #[arg(default_value_t = DEFAULT_IDLE_TIME.as_secs() as u16)]
    idle_limit: u16,

    /// End a session that sends no request for this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(default_value_t = DEFAULT_SESSION_TIME.as_secs() as u32)]
    session_limit: u32,
}

#[derive(Debug, Subcommand)]
pub(super) enum TokenCommand {
    /// Make a token and print it, this once
    Add {
        /// The name under which its changes are recorded
        name: String,

        /// What its holder may do
        #[arg(long, value_enum, default_value = "read")]
        may: Right,
    },

    /// List the tokens' names
    List,

    /// Stop accepting a token, at once
    Revoke { name: String },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Right {
    /// Only ask /v1/decide for decisions
    Decide,
    /// Ask, solve, decide and export; change nothing
    Read,
    /// Also state, teach, learn and send files
    Teach,
    /// Also erase, take backups, restore dumps, and replace the files that others sent
    Administer,
}

pub(super) fn connect(url: &str, options: &Options) -> Result<RemoteSession> {
    RemoteSession::connect(&Destination {
        url: url.to_owned(),
        token: token_from_environment(),
        allows_plain_http: options.plain_http,
        certificates: env::var_os("SSL_CERT_FILE").map(Into::into),
    })
}

/// The token in `PRENTICE_TOKEN`, which both the server and the client read.
fn token_from_environment() -> Option<String> {
    env::var("PRENTICE_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

pub(super) fn serve(serving: &Serving, options: &Options) -> ExitResult {
    let given = token_from_environment();
    let token = given.clone().map_or_else(new_token, Ok)?;
    let settings = Settings {
        tokens: Tokens::new(&token, options.store().as_deref().map(TokenFile::of_store))?,
        limits: options.limits_or(DEFAULT_LIMITS),
        request_bytes: usize::from(serving.request_limit) << 20,
        idle_time: Duration::from_secs(serving.idle_limit.into()),
        session_time: Duration::from_secs(serving.session_limit.into()),
        public_urls: serving.public_url.clone(),
    };
    let base = options.store().map_or_else(|| Ok(KnowledgeBase::in_memory()), super::open_store)?;
    let server = Server::bind(base, SocketAddr::new(serving.host, serving.port), settings)?;
    let termination = server.termination()?;
    announce(server.address(), given.is_none().then_some(&token), options)?;
    server.run(termination);
    Ok(ExitCode::SUCCESS)
}

fn announce(address: SocketAddr, made_token: Option<&str>, options: &Options) -> io::Result<()> {
    if !address.ip().is_loopback() {
        writeln!(
            io::stderr(),
            "warning: other machines can connect, and without a TLS proxy tokens travel in the clear"
        )?;
    }
    let url = format!("http://{address}");
    if options.format != Format::Table {
        let mut table = Table::new(if made_token.is_some() { &["url", "token"] } else { &["url"] });
        table.push([url.as_str()].into_iter().chain(made_token).map(Into::into).collect::<Vec<_>>());
        return options.format.print_reply(&Reply::default().with_table("server", table));
    }
    let keeping = options.store().map_or("nothing is kept".to_owned(), |path| format!("kept in {}", path.display()));
    let entrance = match made_token {
        Some(token) => {
            format!("Workbench: {url}/#token={token}\nThat token may do everything, until the server stops.")
        }
        None => format!("Workbench: {url}/\nSign in with the token in PRENTICE_TOKEN, or a named one."),
    };
    print(&format!("Serving on {url}; {keeping}. Ctrl-C stops.\n{entrance}\n"))
}

pub(super) fn manage_tokens(command: &TokenCommand, options: &Options) -> ExitResult {
    let folder = options.store().ok_or_else(|| error!(tokens_need_store))?;
    let file = TokenFile::of_store(&folder);
    let mut reply = Reply::default();
    match command {
        TokenCommand::Add { name, may } => {
            let access = match may {
                Right::Decide => Access::Decide,
                Right::Read => Access::Read,
                Right::Teach => Access::Teach,
                Right::Administer => Access::Administer,
            };
            let token = file.add(name, access)?;
            if options.format == Format::Table {
                // Print only the token on standard output, so that a script can capture it.
                print(&format!("{token}\n"))?;
                writeln!(io::stderr(), "With this token {name} may {access}. It cannot be shown again.")?;
                return Ok(ExitCode::SUCCESS);
            }
            reply = reply.with_table("token", Table::new(&["name", "may", "token"]));
            reply.table.push([name.as_str().into(), access.to_string().into(), token.into()]);
        }
        TokenCommand::List => {
            reply = reply.with_table("tokens", Table::new(&["name", "may", "added"]));
            for entry in file.list()? {
                reply.table.push([(*entry.name).into(), entry.access.to_string().into(), entry.added.into()]);
            }
        }
        TokenCommand::Revoke { name } => {
            file.revoke(name)?;
            reply.add_note(&message!(token_revoked, name), &Default::default());
        }
    }
    options.format.print_reply(&reply)?;
    Ok(ExitCode::SUCCESS)
}
