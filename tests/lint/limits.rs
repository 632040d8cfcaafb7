//! Input past a limit is refused by name, and the other files are still checked.

use std::fs::File;

use crate::support::*;

#[track_caller]
fn assert_refused(repository: &Repository, limit: &str) {
    repository.write("shop.yaml", site("shop", "shop"));
    let report = repository.check(".");
    assert_eq!(report.codes(), ["error file-too-large", "error invalid-hostname"]);
    assert_mentions(&report.advice(), &[limit]);
    assert_mentions(&report.unchecked().join("\n"), &["unreadable big.yaml"]);
}

/// Each level after the first is `template` with `@` as an alias of the level before.
fn levels(first: &str, template: &str, count: usize) -> String {
    let next = |level| format!("a{level}: &a{level} {}\n", template.replace('@', &format!("*a{}", level - 1)));
    format!("a0: &a0 {first}\n") + &(1..count).map(next).collect::<String>()
}

#[test]
fn a_gibibyte_is_refused_unread() {
    let repository = Repository::with(&[]);
    File::create(repository.path().join("big.yaml")).unwrap().set_len(1 << 30).unwrap();
    assert_refused(&repository, "limit of 32 MiB");
}

#[test]
fn aliases_may_repeat_only_so_much() {
    let many_values = levels("[]", "[@, @, @, @, @, @, @, @, @]", 30);
    let long_text = levels(&"x".repeat(100_000), "[@, @, @, @, @, @, @, @, @, @]", 3);
    let merges = levels("{k: v}", "{<<: [@, @, @, @]}", 40);
    let many_documents = format!("---\n{}", levels("x", "[@, @, @, @]", 9)).repeat(20);
    for bomb in [many_values, long_text, merges, many_documents] {
        assert_refused(&Repository::with(&[("big.yaml", &bomb)]), "aliases expand to more than the limit of 8 MiB");
    }
}

#[test]
fn nesting_is_limited_however_it_is_written() {
    for deep in ["[".repeat(100_000), "- ".repeat(101) + "x", levels("x", "[@]", 200)] {
        assert_refused(&Repository::with(&[("big.yaml", &deep)]), "limit of 100 levels");
    }
    assert_eq!(check("", &[&"- ".repeat(100), "x"]).codes(), NONE);
}

#[test]
fn a_document_holds_only_so_many_values() {
    let flat = format!("[{}]", "0,".repeat(2_000_000));
    assert_refused(&Repository::with(&[("big.yaml", &flat)]), "limit of 2000000 values");
}
