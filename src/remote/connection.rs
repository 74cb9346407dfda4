//! The HTTP connection to a server.

use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::{Request, Response};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::{Host, Url};

use super::decoding::{self, ReceivedResults};
use crate::model::{Error, ErrorKind, Result};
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
        let url = url.ok_or_else(|| Error::new("--connect takes a URL such as http://127.0.0.1:7470"))?;
        let root = url.origin().ascii_serialization() + url.path().trim_end_matches('/');
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
            host => host == Some(Host::Domain("localhost")),
        };
        if url.scheme() == "http" && !is_local && !destination.allows_plain_http {
            return Err(Error::new(format!(
                "the token would travel to {root} in the clear; use https, or --plain-http on a network that you trust"
            )));
        }
        let token =
            url.fragment().and_then(|fragment| fragment.strip_prefix("token=")).or(destination.token.as_deref());
        let token = token.ok_or_else(|| Error::new("the server needs a token; put it in PRENTICE_TOKEN"))?;

        let mut config =
            Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_connect(Some(PATIENCE));
        if is_local {
            config = config.proxy(None);
        }
        if let Some(path) = destination.certificates.as_ref().filter(|_| url.scheme() == "https") {
            let failed =
                |cause: String| Error::new(format!("cannot read certificates from {}: {cause}", path.display()));
            let pem = std::fs::read(path).map_err(|error| failed(error.to_string()))?;
            let mut roots = Vec::new();
            for item in parse_pem(&pem) {
                if let PemItem::Certificate(certificate) = item.map_err(|error| failed(error.to_string()))? {
                    roots.push(certificate);
                }
            }
            if roots.is_empty() {
                return Err(failed("it has none in PEM form (SSL_CERT_FILE names this file)".to_owned()));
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
        let request = request.map_err(|_| Error::new("the token has characters that no token has"))?;
        self.receive(self.agent.run(self.agent.configure_request(request).timeout_global(Some(PATIENCE)).build()))
    }

    fn receive<T: DeserializeOwned>(&self, response: Result<Response<ureq::Body>, ureq::Error>) -> Result<T> {
        let failure = |message| Error::of_kind(ErrorKind::Storage, message);
        let broken = |error: ureq::Error| {
            let cause = match error {
                ureq::Error::Io(error) => error.to_string(),
                error => error.to_string(),
            };
            failure(match certificate_fault(&cause) {
                Some(fault) => format!("the certificate of {} is not trusted: {fault}", self.root),
                None => format!("no answer from {}: {cause}", self.root),
            })
        };
        let (head, body) = response.map_err(broken)?.into_parts();
        let bytes = body.into_with_config().read_to_vec().map_err(broken)?;
        let strange = |_| failure(format!("{} answered {}, and not as a Prentice server does", self.root, head.status));
        if head.status.is_success() {
            return serde_json::from_slice(&bytes).map_err(strange);
        }
        Err(decoding::error(serde_json::from_slice::<Refusal>(&bytes).map_err(strange)?.error))
    }
}

/// The cause and the remedy, if the TLS library's `message` is about the server's certificate.
fn certificate_fault(message: &str) -> Option<String> {
    let (_, fault) = message.split_once("invalid peer certificate: ")?;
    Some(if fault.contains("CaUsedAsEndEntity") {
        "it is marked as an authority's, as self-signed ones are by default, and a server may not use such a one; \
         make it again with `-addext basicConstraints=CA:FALSE`, and name it in SSL_CERT_FILE"
            .to_owned()
    } else if fault.contains("UnknownIssuer") || fault.contains("BadSignature") {
        "no trusted authority has signed it; if it is self-signed or your organisation's own, name it or its \
         authority's certificate in SSL_CERT_FILE"
            .to_owned()
    } else if fault.contains("not valid for name") {
        format!("{fault}; connect by a name that it has, or make it again with this one in `subjectAltName`")
    } else {
        fault.to_owned()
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
            assert!(certificate_fault(&format!("invalid peer certificate: {fault}")).unwrap().contains(remedy));
        }
        assert_eq!(certificate_fault("Connection refused"), None);
    }
}
