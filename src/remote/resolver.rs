//! A name is checked each time that it is looked up, since whoever owns it can point it anywhere.

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::model::server_url::is_forbidden;

pub(super) struct WaryResolver {
    /// Any other name is the proxy that the operator's environment sets.
    pub server: String,
    pub allows_loopback: bool,
}

impl Resolve for WaryResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (is_server, allows_loopback) = (name.as_str() == self.server, self.allows_loopback);
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if is_server && found.iter().any(|address| is_forbidden(&address.ip().to_string(), allows_loopback)) {
                return Err("its name leads to a loopback or link-local address".into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_server_is_kept_off_loopback() {
        let refusal = Some("its name leads to a loopback or link-local address");
        for (server, allows_loopback, expected) in
            [("localhost", false, refusal), ("localhost", true, None), ("behind.a.proxy", false, None)]
        {
            let found = WaryResolver { server: server.into(), allows_loopback }.resolve("localhost".parse().unwrap());
            assert_eq!(found.await.err().map(|error| error.to_string()).as_deref(), expected);
        }
    }
}
