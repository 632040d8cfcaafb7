//! What must hold for any input.

use super::{
    find::Sought,
    handshake::{Greeting, Reply, mismatch, read_reply},
};
use crate::{model::value, plan::Backends};

pub fn question(text: &str, backends: &Backends) {
    match Sought::parse(text, "web", backends) {
        // It goes into the path of a request.
        Ok(sought) => assert!(value::is_dns_label(&sought.namespace)),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    }
}

/// Each 12 bytes are the start of the reply to one greeting.
pub fn replies(bytes: &[u8]) {
    let greetings = [(false, true), (true, true), (false, false), (true, false)];
    let greetings = greetings.map(|(has_header, is_tls)| Greeting { has_header, is_tls });
    let mut replies = Vec::new();
    for (greeting, start) in greetings.into_iter().zip(bytes.as_chunks().0) {
        let reply = read_reply(greeting, start);
        assert!(reply != Reply::Understood || start.starts_with(b"HTTP/") != greeting.is_tls);
        replies.push((greeting, reply));
        if reply == Reply::Understood {
            break;
        }
    }
    for sent in greetings {
        assert_eq!(mismatch(sent, &replies).is_none(), replies.contains(&(sent, Reply::Understood)));
    }
}
