//! What must hold at Cloudflare, at every moment, for the hostnames that ask for a guard.

use std::sync::atomic::{AtomicBool, Ordering};

use super::site::*;

/// No rule has a guard without its application.
pub fn rules_have_their_applications(state: &State) -> Result<()> {
    let rules = state.live_tunnels().flat_map(|it| it.config["ingress"].as_array()).flatten();
    for rule in rules.filter(|it| !it["originRequest"]["access"].is_null()) {
        let audience = &rule["originRequest"]["access"]["audTag"][0];
        ensure!(state.applications.iter().any(|it| *audience == it.aud), "no application is there for {rule}");
    }
    Ok(())
}

/// [`is_never_open`], from the time that the name first has an application.
pub fn stays_guarded(name: &'static str) -> impl Fn(&State) -> Result<()> {
    let (hostname, had_one) = (format!("{name}.example.com"), AtomicBool::new(false));
    move |state| {
        let has_one = state.applications.iter().any(|it| it.domain == hostname);
        if had_one.fetch_or(has_one, Ordering::Relaxed) || has_one { is_never_open(name)(state) } else { Ok(()) }
    }
}

/// `<name>.example.com` has no record without an application, and its own origin gets only those who log in.
pub fn is_never_open(name: &'static str) -> impl Fn(&State) -> Result<()> {
    let hostname = format!("{name}.example.com");
    move |state| {
        let has_one = state.applications.iter().any(|it| it.domain == hostname);
        ensure!(has_one || state.record(&hostname).is_err(), "{hostname} has a record and no application");
        ensure!(!state.visits(&hostname, "/", false).contains(&origin(name)), "{hostname} is open");
        Ok(())
    }
}
