//! Writes the pages of `docs/reference` that come from the code. Only tests compile it, so the binary holds none of their text.

mod annotations;
mod findings;
mod flags;
mod meanings;

use std::{fs, path::Path};

/// With `INSTA_UPDATE=always` it rewrites them first.
#[test]
fn the_pages_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
    for (name, page) in [("annotations", annotations::page()), ("findings", findings::page()), ("flags", flags::page())]
    {
        let path = folder.join(name).with_extension("md");
        let page = format!("<!-- Made by `just generate` from src/reference. Do not edit. -->\n\n{page}");
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::write(&path, &page).unwrap();
        }
        assert!(fs::read_to_string(&path).is_ok_and(|it| it == page), "{path:?} is stale: run `just generate`");
    }
}
