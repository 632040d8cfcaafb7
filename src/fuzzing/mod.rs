//! What must hold for any input to a parser of ours. `fuzz/` feeds these, and `cargo test` replays its seeds.

mod files;
mod objects;
mod remote;
mod values;

#[cfg(test)]
pub(crate) use self::objects::admission;
pub use self::{
    files::{import, lint, variables},
    objects::{annotations, resources, review},
    remote::{answers, doctor, secrets},
    values::{hostname, origin, values},
};

#[test]
fn the_corpus_passes() {
    let targets = [
        ("annotations", annotations as fn(&[u8])),
        ("answers", answers),
        ("doctor", doctor),
        ("hostname", hostname),
        ("import", import),
        ("lint", lint),
        ("origin", origin),
        ("resources", resources),
        ("review", review),
        ("secrets", secrets),
        ("values", values),
        ("variables", variables),
    ];
    let fuzz = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz");
    assert_eq!(fuzz.join("fuzz_targets").read_dir().unwrap().count(), targets.len(), "a target is not replayed");
    for (name, target) in targets {
        let seeds = fuzz.join("seeds").join(name).read_dir().unwrap().map(|file| file.unwrap().path());
        let replayed = seeds.inspect(|seed| println!("{seed:?}")).map(|seed| target(&std::fs::read(seed).unwrap()));
        assert!(replayed.count() > 0, "{name} has no seeds");
    }
}
