//! The manifests in the README and the manual are ones that a cluster takes.

use crate::support::*;

#[tokio::test]
async fn every_example_is_admitted_without_advice() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages = vec![root.join("README.md")];
    for folder in ["docs", "docs/reference"] {
        pages.extend(root.join(folder).read_dir()?.flatten().map(|page| page.path()).filter(|path| path.is_file()));
    }
    let mut manifests = String::new();
    for page in pages {
        let text = std::fs::read_to_string(page)?;
        let blocks = text.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
        let is_ours = |block: &&str| block.starts_with("apiVersion:") && block.contains("towonel.io/");
        manifests.extend(blocks.filter(is_ours).flat_map(|block| ["---\n", block]));
    }
    let objects = towonel_sandbox::documents(&manifests)?;
    assert!(objects.len() >= 12, "only {} examples were found", objects.len());
    for namespace in objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str()) {
        sandbox.create_namespace(namespace).await?;
    }
    let warnings = sandbox
        .kubectl_with("apply --server-side --force-conflicts --dry-run=server -f -", &manifests)
        .await?
        .ok()?
        .stderr;
    // A dry run stores nothing, so examples miss each other.
    assert_eq!(warnings.lines().filter(|line| !line.ends_with("-not-found]")).collect::<Vec<_>>(), [] as [&str; 0]);
    Ok(())
}
