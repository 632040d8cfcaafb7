//! What every message and explanation must keep to.

use super::golden;
use crate::finding::Code;

/// `lint` asks the subjects whether a finding rests on a variable, so a value that is only in the text misleads it.
#[test]
fn each_value_and_hostname_in_a_message_is_among_its_subjects() {
    let mut loose = Vec::new();
    for (_, plan) in golden::cases() {
        for finding in plan.findings() {
            let quoted = finding.message.split('"').skip(1).step_by(2).filter(|text| !text.contains('\\'));
            let hostnames = finding.message.split([' ', ',', '"']).filter(|word| word.ends_with(".example.com"));
            let is_loose = |text: &&str| !finding.texts().any(|subject| subject.contains(text.trim_end_matches('…')));
            loose.extend(quoted.chain(hostnames).filter(is_loose).map(|text| format!("{text} in {}", finding.message)));
        }
    }
    assert_eq!(loose, [] as [String; 0]);
}

#[test]
fn an_explanation_that_speaks_of_a_hub_says_whose() {
    let assumes_a_hub = |text: &str| (text.contains("hub") || text.contains("invite")) && !text.contains("Towonel");
    assert_eq!(Code::ALL.iter().filter(|code| assumes_a_hub(code.explanation())).collect::<Vec<_>>(), [] as [&Code; 0]);
}
