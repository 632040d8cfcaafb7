//! What must hold for any input.

use super::{
    find::Sought,
    handshake::{Opening, Reply, mismatch, read_reply},
};
use crate::{model::value, plan::Backends};

pub fn question(text: &str, backends: &Backends) {
    match Sought::parse(text, "web", backends) {
        // It goes into the path of a request.
        Ok(sought) => assert!(value::is_dns_label(&sought.namespace)),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    }
}

/// Each 12 bytes are the start of the reply to one opening.
pub fn replies(bytes: &[u8]) {
    let openings = [(false, true), (true, true), (false, false), (true, false)];
    let openings = openings.map(|(has_header, is_tls)| Opening { has_header, is_tls });
    let mut replies = Vec::new();
    for (opening, start) in openings.into_iter().zip(bytes.as_chunks().0) {
        let reply = read_reply(opening, start);
        assert!(reply != Reply::Understood || start.starts_with(b"HTTP/") != opening.is_tls);
        replies.push((opening, reply));
        if reply == Reply::Understood {
            break;
        }
    }
    for sent in openings {
        assert_eq!(mismatch(sent, &replies).is_none(), replies.contains(&(sent, Reply::Understood)));
    }
}
