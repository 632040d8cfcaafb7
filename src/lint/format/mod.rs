//! A report for each reader: people, programs, code scanning, workflow logs and pull requests.

pub mod github;
pub mod json;
pub mod markdown;
pub mod sarif;
pub mod table;
pub mod text;

/// Spells out control characters, so that text from a file cannot steer a terminal or start a line.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
