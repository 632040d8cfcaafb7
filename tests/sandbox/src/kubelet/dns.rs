//! Stands in for cluster DNS, so that a pod asks no other resolver.

use std::net::IpAddr;

use tokio::net::UdpSocket;

const HEADER_BYTES: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];

pub async fn serve<F: Future<Output = Option<IpAddr>>>(socket: UdpSocket, resolve: impl Fn(String) -> F) {
    let mut buffer = [0; 1500];
    while let Ok((length, sender)) = socket.recv_from(&mut buffer).await {
        let Some((name, question)) = question(&buffer[..length]) else { continue };
        let address = resolve(name.trim_end_matches(".cluster.local").into()).await;
        let record = match address {
            // The question's name, class IN, and no time to live.
            Some(IpAddr::V4(address)) if question[question.len() - 4..].starts_with(&TYPE_A) => {
                [&[0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4][..], &address.octets()].concat()
            }
            _ => Vec::new(),
        };
        let (code, answers) = (if address.is_some() { 0 } else { 3 }, u8::from(!record.is_empty()));
        let header = [buffer[0], buffer[1], 0x85, 0x80 | code, 0, 1, 0, answers, 0, 0, 0, 0];
        let _ = socket.send_to(&[&header, question, &record].concat(), sender).await;
    }
}

/// The name that is asked for, and the bytes of the whole question.
fn question(query: &[u8]) -> Option<(String, &[u8])> {
    let (mut labels, mut at) = (Vec::new(), HEADER_BYTES);
    while let length @ 1.. = usize::from(*query.get(at)?) {
        labels.push(str::from_utf8(query.get(at + 1..=at + length)?).ok()?);
        at += length + 1;
    }
    Some((labels.join("."), query.get(HEADER_BYTES..at + 5)?))
}
