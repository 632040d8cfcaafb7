//! The code table in words.

use crate::finding::{Class, Code};

const INTRODUCTION: &str = "\
# Findings

A finding names the object, the field, what is wrong and the fix. Its code is stable, and `towonel-operator explain CODE`
says why the rule exists. All of an object's findings are reported at once.

| Class | At `kubectl apply` | In `lint` | What is published |
|---|---|---|---|
| Wrong in the object itself | Denied | Error | Nothing from that source. On a tunnel, only the faulty field is unusable |
| Depends on other objects | Warning | Error | All but the claims concerned |
| Probably not what you meant | Warning | Warning | What the object asks for |

Only the first class denies, because Flux dry-runs a whole set before it creates any of it, and Helm renames by creating
first. An update is denied only for faults that it introduces, so an object that was already faulty can still be labelled
or deleted. A route with none of our annotations is never denied.

`serve` and `lint` take `--deny CODE` and `--allow CODE` for the other two classes. They change the report, never what is
published. In a cluster, every finding is also an Event on its object and a count in `towonel_operator_findings`; the first
that stops a claim is in the annotation `towonel.io/status`.
";

pub fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    let classes = [
        (Class::Invalid, "Wrong in the object itself"),
        (Class::Dependent, "Depends on other objects"),
        (Class::Advice, "Probably not what you meant"),
    ];
    for (class, title) in classes {
        page += &format!("\n## {title}\n\n| Code | Why |\n|---|---|\n");
        for code in Code::ALL.iter().filter(|code| code.class() == class) {
            page += &format!("| `{code}` | {} |\n", code.explanation());
        }
    }
    page
}
