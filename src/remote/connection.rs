//! The HTTP connection to a server.

use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::{Request, Response};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::{Host, Url};

use super::decoding::{self, ReceivedResults};
use crate::model::{Error, ErrorKind, Field, Message, Result, error, message};
use crate::server::protocol::responses::Refusal;

/// The time limit for connecting, and for any request that runs no statement.
const PATIENCE: Duration = Duration::from_secs(5);

/// A server's address, and the credentials for it.
pub struct Destination {
    /// It may be a workbench link, with the token after its `#`.
    pub url: String,
    pub token: Option<String>,
    /// Whether the token may cross a network without TLS.
    pub allows_plain_http: bool,
    /// The certificates to trust, in place of the public authorities.
    pub certificates: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Connection {
    agent: Agent,
    /// With no credentials, query or fragment, and no final slash.
    root: String,
    credentials: String,
}

impl Connection {
    pub fn to(destination: &Destination) -> Result<Connection> {
        let url = Url::parse(&destination.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| error!(server_url_invalid))?;
        let root = url.origin().ascii_serialization() + url.path().trim_end_matches('/');
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
            host => host == Some(Host::Domain("localhost")),
        };
        if url.scheme() == "http" && !is_local && !destination.allows_plain_http {
            return Err(error!(token_unencrypted, server = root));
        }
        let token =
            url.fragment().and_then(|fragment| fragment.strip_prefix("token=")).or(destination.token.as_deref());
        let token = token.ok_or_else(|| error!(token_not_set))?;

        let mut config =
            Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_connect(Some(PATIENCE));
        if is_local {
            config = config.proxy(None);
        }
        if let Some(path) = destination.certificates.as_ref().filter(|_| url.scheme() == "https") {
            let failed = |cause: String| error!(certificates_unreadable, path = Field::text(path.display()), cause);
            let pem = std::fs::read(path).map_err(|error| failed(error.to_string()))?;
            let mut roots = Vec::new();
            for item in parse_pem(&pem) {
                if let PemItem::Certificate(certificate) = item.map_err(|error| failed(error.to_string()))? {
                    roots.push(certificate);
                }
            }
            if roots.is_empty() {
                return Err(error!(certificates_missing, path = Field::text(path.display())));
            }
            config = config.tls_config(TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots)).build());
        }
        Ok(Connection { agent: config.build().new_agent(), root, credentials: format!("Bearer {token}") })
    }

    pub fn run(&self, body: &str) -> Result<ReceivedResults> {
        let request = self.agent.post(format!("{}/v1/run", self.root)).header("Authorization", &self.credentials);
        self.receive(request.content_type("application/json").send(body))
    }

    /// A request with no body, which a server answers at once.
    pub fn ask<T: DeserializeOwned>(&self, method: &str, endpoint: &str, options: &[(&str, &str)]) -> Result<T> {
        let options = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(options).finish();
        let request = Request::builder().method(method).uri(format!("{}/v1/{endpoint}?{options}", self.root));
        let request = request.header("Authorization", &self.credentials).body(());
        let request = request.map_err(|_| error!(token_malformed))?;
        self.receive(self.agent.run(self.agent.configure_request(request).timeout_global(Some(PATIENCE)).build()))
    }

    fn receive<T: DeserializeOwned>(&self, response: Result<Response<ureq::Body>, ureq::Error>) -> Result<T> {
        let failure = |message| Error::caused_by(ErrorKind::Storage, message);
        let broken = |error: ureq::Error| {
            let cause = match error {
                ureq::Error::Io(error) => error.to_string(),
                error => error.to_string(),
            };
            failure(match certificate_fault(&cause) {
                Some(fault) => message!(certificate_untrusted, server = &self.root, fault),
                None => message!(server_unreachable, server = &self.root, cause),
            })
        };
        let (head, body) = response.map_err(broken)?.into_parts();
        let bytes = body.into_with_config().read_to_vec().map_err(broken)?;
        let strange =
            |_| failure(message!(server_not_prentice, server = &self.root, status = Field::text(head.status)));
        if head.status.is_success() {
            return serde_json::from_slice(&bytes).map_err(strange);
        }
        Err(decoding::error(serde_json::from_slice::<Refusal>(&bytes).map_err(strange)?.error))
    }
}

/// The cause and the remedy, if the TLS library's `message` is about the server's certificate.
fn certificate_fault(message: &str) -> Option<Message> {
    let (_, fault) = message.split_once("invalid peer certificate: ")?;
    Some(if fault.contains("CaUsedAsEndEntity") {
        message!(certificate_of_authority)
    } else if fault.contains("UnknownIssuer") || fault.contains("BadSignature") {
        message!(certificate_unsigned)
    } else if fault.contains("not valid for name") {
        message!(certificate_name_differs, cause = fault)
    } else {
        message!(certificate_refused, cause = fault)
    })
}

#[cfg(test)]
mod tests {
    use super::certificate_fault;

    #[test]
    fn a_refused_certificate_gets_its_remedy() {
        for (fault, remedy) in [
            ("Other(OtherError(CaUsedAsEndEntity))", "basicConstraints=CA:FALSE"),
            ("UnknownIssuer", "SSL_CERT_FILE"),
            (r#"certificate not valid for name "localhost""#, "subjectAltName"),
            ("Revoked", "Revoked"),
        ] {
            assert!(certificate_fault(&format!("invalid peer certificate: {fault}")).unwrap().text().contains(remedy));
        }
        assert_eq!(certificate_fault("Connection refused"), None);
    }
}
