//! Certificates as values: reading, writing and checking them. The time is always passed in.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use rustls::RootCertStore;
use rustls::client::{WebPkiServerVerifier, danger::ServerCertVerifier};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject};
use rustls::server::ParsedCertificate;
use rustls::sign::CertifiedKey;
use time::OffsetDateTime;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub not_before: OffsetDateTime,
    pub not_after: OffsetDateTime,
}

impl Certificate {
    pub fn from_der(der: CertificateDer<'static>) -> anyhow::Result<Self> {
        let (_, parsed) = x509_parser::parse_x509_certificate(&der).context("not an X.509 certificate")?;
        let validity = parsed.validity();
        let (not_before, not_after) = (validity.not_before.to_datetime(), validity.not_after.to_datetime());
        Ok(Self { der, not_before, not_after })
    }

    /// Every readable certificate of a PEM text.
    pub fn all_in(pem: &[u8]) -> Vec<Self> {
        CertificateDer::pem_slice_iter(pem).filter_map(|der| Self::from_der(der.ok()?).ok()).collect()
    }

    pub fn expired(&self, now: OffsetDateTime) -> bool {
        now >= self.not_after
    }

    /// Two thirds of its life are over.
    pub fn due(&self, now: OffsetDateTime) -> bool {
        self.not_after - now <= (self.not_after - self.not_before) / 3
    }
}

pub fn to_pem<'a>(certificates: impl IntoIterator<Item = &'a Certificate>) -> Vec<u8> {
    let config = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    let encode = |it: &Certificate| pem::encode_config(&pem::Pem::new("CERTIFICATE", it.der.as_ref()), config);
    // `encode_many` would put an empty line between them.
    certificates.into_iter().map(encode).collect::<String>().into_bytes()
}

/// A certificate that can be served, with the CAs that a client needs for it.
#[derive(Clone)]
pub struct Identity {
    pub leaf: Certificate,
    pub key: Arc<CertifiedKey>,
    /// Empty when someone else keeps `caBundle`.
    pub roots: Vec<Certificate>,
}

impl Identity {
    pub fn new(chain: Vec<Certificate>, key: PrivateKeyDer<'static>, roots: Vec<Certificate>) -> anyhow::Result<Self> {
        let leaf = chain.first().context("tls.crt holds no PEM certificate")?.clone();
        let chain = chain.into_iter().map(|certificate| certificate.der).collect();
        let key = CertifiedKey::from_der(chain, key, &rustls::crypto::aws_lc_rs::default_provider())
            .context("tls.key is not a usable key for tls.crt")?;
        Ok(Self { leaf, key: Arc::new(key), roots })
    }

    /// Checks it as an API server would that has `bundle` and dials `name`.
    pub fn verify(&self, bundle: &[Certificate], name: &str, now: OffsetDateTime) -> anyhow::Result<()> {
        ensure!(!bundle.is_empty(), "caBundle is empty");
        ensure!(!self.leaf.expired(now), "the certificate expired at {}", self.leaf.not_after);
        let name = ServerName::try_from(name)?;
        // Go accepts a self-signed certificate that is marked as a CA; webpki does not.
        if bundle.contains(&self.leaf) {
            return Ok(rustls::client::verify_server_name(&ParsedCertificate::try_from(&self.leaf.der)?, &name)?);
        }
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(bundle.iter().filter(|ca| !ca.expired(now)).map(|ca| ca.der.clone()));
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider).build()?;
        let now = UnixTime::since_unix_epoch(Duration::from_secs(now.unix_timestamp().unsigned_abs()));
        let intermediates = self.key.cert.get(1..).unwrap_or_default();
        verifier.verify_server_cert(&self.leaf.der, intermediates, &name, &[], now)?;
        Ok(())
    }
}
