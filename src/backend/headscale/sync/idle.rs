//! Answers the HeadscaleUsers that need nothing of a server: those with no tunnel or no right, and the retained.

use std::{sync::Arc, time::Duration};

use super::{
    members::{duty, users},
    user_writer::UserWriter,
};
use crate::{
    api::conditions::{INVALID_CONFIG, PENDING},
    backend::headscale::{api::USER, rules::retains_key},
    finding::{Class, Code, Finding},
    model::Companion,
    plan::Plan,
    reconcile::{Leader, POLL, Stop},
};

const PAUSE: Duration = Duration::from_millis(200);

/// All that is needed of the plan, so that none is held while the API server is called.
struct Idle {
    user: Arc<Companion>,
    finding: Option<Finding>,
}

/// Never returns.
pub async fn run(leader: &Leader<'_>) {
    let mut plans = leader.mirror.subscribe();
    loop {
        let (mut has_failed, all) = (false, idle_users(&leader.mirror.plan()));
        for Idle { user, finding } in all {
            let mut writer = UserWriter::new(leader, &user);
            let done = if user.meta.deleting { let_go(&mut writer).await } else { explain(&mut writer, finding).await };
            if let Some((_, error)) = done.as_ref().err().and_then(Stop::not_ready) {
                tracing::warn!(object = %writer.reference(), error, "cannot write a HeadscaleUser");
            }
            has_failed |= done.is_err();
        }
        tokio::select! {
            _ = plans.changed() => tokio::time::sleep(PAUSE).await,
            () = tokio::time::sleep(POLL), if has_failed => {}
        }
    }
}

fn idle_users(plan: &Plan) -> Vec<Idle> {
    let idle = |user: &Arc<Companion>| {
        let id = user.tunnel.as_ref().filter(|id| !plan.snapshot().is_unreadable(&id.reference()))?;
        let finding = plan.findings_of(&user.meta.id.of_kind(USER)).find(|it| it.code.class() != Class::Advice);
        let is_idle = plan.snapshot().tunnel(id).is_none_or(|tunnel| duty(plan, tunnel, user).is_none());
        is_idle.then(|| Idle { user: user.clone(), finding: finding.cloned() })
    };
    users(plan).filter_map(idle).collect()
}

async fn explain(writer: &mut UserWriter<'_>, finding: Option<Finding>) -> Result<(), Stop> {
    // With its tunnel gone, it may name another.
    writer.status.user.clear();
    let Some(finding) = finding else { return writer.tell(PENDING, "it waits for its tunnel").await };
    let reason = match finding.code {
        Code::TunnelNotFound => "TunnelNotFound",
        Code::PolicyDenied => "PolicyDenied",
        _ => INVALID_CONFIG,
    };
    writer.tell(reason, format!("{finding}{}", live_key(writer))).await
}

async fn let_go(writer: &mut UserWriter<'_>) -> Result<(), Stop> {
    if !writer.body.has_finalizer() {
        return Ok(());
    }
    if retains_key(writer.user) {
        for name in writer.secret_names() {
            match writer.secret(&name).await {
                // Another's.
                Err(Stop::Blocked(..)) => {}
                other => other?.disown().await?,
            }
        }
    } else {
        let message = format!("its tunnel is gone, so the user stays on the server{}", live_key(writer));
        tracing::warn!(object = %writer.reference(), "{message}");
        writer.warn("UserKept", &message).await;
    }
    writer.set_finalizer(false).await
}

/// Its tunnel went without expiring it.
fn live_key(writer: &UserWriter) -> String {
    writer.status.key_expires.as_ref().map(|end| format!("; its key is valid until {}", end.0)).unwrap_or_default()
}
