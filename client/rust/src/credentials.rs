//! How a client trusts a server, and proves itself to it.

use std::fmt;
use std::path::PathBuf;

/// The files are in PEM form, and each implies `tls`.
#[derive(Clone, Default)]
pub struct Credentials {
    pub tls: bool,
    /// Who may sign the server's certificate; by default, the system's list.
    pub tls_ca: Option<PathBuf>,
    /// With `client_key`, for mutual TLS.
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    /// Sent with each call, with or without TLS.
    pub api_key: Option<String>,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Credentials")
            .field("tls", &self.tls)
            .field("tls_ca", &self.tls_ca)
            .field("client_cert", &self.client_cert)
            .field("client_key", &self.client_key)
            .field("api_key", &self.api_key.as_ref().map(|_| "hidden"))
            .finish()
    }
}
