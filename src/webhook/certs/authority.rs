//! The self-issued CA and the leaves that it signs. No I/O, and the time is passed in.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;
use k8s_openapi::ByteString;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use rustls::pki_types::PrivatePkcs8KeyDer;
use time::{Duration, OffsetDateTime};

use super::x509::{Certificate, Identity, to_pem};

const CA_LIFE: Duration = Duration::days(365);
const LEAF_LIFE: Duration = Duration::days(7);
/// For API servers whose clocks are behind ours.
const BACKDATE: Duration = Duration::hours(1);

pub struct Authority {
    pub certificate: Certificate,
    key: KeyPair,
    /// Earlier CAs, which stay trusted until they expire.
    predecessors: Vec<Certificate>,
}

impl Authority {
    pub fn generate(replaces: Option<&Self>, now: OffsetDateTime) -> anyhow::Result<Self> {
        let name = format!("towonel-operator CA {}", now.unix_timestamp());
        let mut params = params(&name, Vec::new(), now, now + CA_LIFE)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate()?;
        let certificate = Certificate::from_der(params.self_signed(&key)?.der().clone())?;
        Ok(Self { certificate, key, predecessors: replaces.map(|old| old.roots(now)).unwrap_or_default() })
    }

    /// Fails unless the data holds a CA that can sign a certificate that is valid now.
    pub fn from_secret(data: &BTreeMap<String, ByteString>, now: OffsetDateTime) -> anyhow::Result<Self> {
        let field = |name: &str| data.get(name).map_or(&[][..], |bytes| &bytes.0);
        let certificate = Certificate::all_in(field("tls.crt")).into_iter().next();
        let certificate = certificate.context("tls.crt holds no certificate")?;
        anyhow::ensure!(!certificate.expired(now), "it expired at {}", certificate.not_after);
        let key = KeyPair::from_pem(&String::from_utf8_lossy(field("tls.key"))).ok();
        let mut predecessors = Certificate::all_in(field("ca.crt"));
        predecessors.retain(|other| *other != certificate);
        let authority = Self { certificate, key: key.context("tls.key holds no PKCS #8 key")?, predecessors };

        let trial = authority.issue(&BTreeSet::from(["trial.invalid".to_owned()]), now)?;
        trial.verify(&trial.roots, "trial.invalid", now).context("tls.key does not sign for tls.crt")?;
        Ok(authority)
    }

    pub fn to_secret(&self, now: OffsetDateTime) -> BTreeMap<String, ByteString> {
        BTreeMap::from([
            ("tls.crt".into(), ByteString(to_pem([&self.certificate]))),
            ("tls.key".into(), ByteString(self.key.serialize_pem().into_bytes())),
            ("ca.crt".into(), ByteString(to_pem(&self.roots(now)))),
        ])
    }

    pub fn roots(&self, now: OffsetDateTime) -> Vec<Certificate> {
        self.predecessors.iter().chain([&self.certificate]).filter(|ca| !ca.expired(now)).cloned().collect()
    }

    pub fn issue(&self, names: &BTreeSet<String>, now: OffsetDateTime) -> anyhow::Result<Identity> {
        let not_after = self.certificate.not_after.min(now + LEAF_LIFE);
        let mut params = params("towonel-operator", names.iter().cloned().collect(), now, not_after)?;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let issuer = Issuer::from_ca_cert_der(&self.certificate.der, &self.key)?;
        let leaf = Certificate::from_der(params.signed_by(&key, &issuer)?.der().clone())?;
        Identity::new(vec![leaf], PrivatePkcs8KeyDer::from(key.serialize_der()).into(), self.roots(now))
    }
}

fn params(
    common_name: &str,
    names: Vec<String>,
    now: OffsetDateTime,
    not_after: OffsetDateTime,
) -> anyhow::Result<CertificateParams> {
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.not_before = now - BACKDATE;
    params.not_after = not_after;
    Ok(params)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub const HOST: &str = "towonel-operator.ops.svc";

    pub fn day(number: i64) -> OffsetDateTime {
        rcgen::date_time_ymd(2030, 1, 1) + Duration::days(number)
    }

    pub fn names() -> BTreeSet<String> {
        BTreeSet::from([HOST.to_owned(), "::1".to_owned()])
    }

    #[test]
    fn a_leaf_holds_for_its_names_and_is_due_after_two_thirds_of_a_week() {
        let leaf = Authority::generate(None, day(0)).unwrap().issue(&names(), day(0)).unwrap();
        let fault = |name, now| leaf.verify(&leaf.roots, name, now).err().map(|error| error.to_string());
        assert_eq!(fault(HOST, day(0) - Duration::minutes(59)), None);
        assert_eq!(fault("::1", day(6)), None);
        assert!(fault("other.svc", day(0)).unwrap().contains("not valid for name"));
        assert!(fault(HOST, day(7)).unwrap().contains("expired"));
        assert_eq!((leaf.leaf.due(day(4)), leaf.leaf.due(day(5))), (false, true));
    }

    #[test]
    fn a_renewed_ca_keeps_its_predecessor_until_that_expires() {
        let old = Authority::generate(None, day(0)).unwrap();
        assert_eq!((old.certificate.due(day(243)), old.certificate.due(day(244))), (false, true));
        let stored = Authority::generate(Some(&old), day(244)).unwrap().to_secret(day(244));
        let new = Authority::from_secret(&stored, day(245)).unwrap();
        assert_eq!(new.roots(day(364)), [old.certificate, new.certificate.clone()]);
        assert_eq!(new.roots(day(365)), std::slice::from_ref(&new.certificate));
    }

    #[test]
    fn an_unusable_secret_says_why() {
        let secret = || Authority::generate(None, day(0)).unwrap().to_secret(day(0));
        let fault = |data, now| Authority::from_secret(&data, now).err().unwrap().to_string();
        let with_key = |key| secret().into_iter().chain([("tls.key".to_owned(), key)]).collect();
        assert_eq!(fault(BTreeMap::new(), day(0)), "tls.crt holds no certificate");
        assert_eq!(fault(with_key(ByteString(vec![0xff])), day(0)), "tls.key holds no PKCS #8 key");
        assert_eq!(fault(with_key(secret()["tls.key"].clone()), day(0)), "tls.key does not sign for tls.crt");
        assert!(fault(secret(), day(365)).starts_with("it expired at 2031-01-01"));
    }
}
