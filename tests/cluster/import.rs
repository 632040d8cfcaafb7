//! What `import` prints is taken by `lint` and by the API server, and the rest is refused with a reason.

use std::path::{Path, PathBuf};

use crate::support::*;

const MARKS: [&str; 3] = ["frp.zufardhiyaulhaq.com", "cfargotunnel.com", "cloudflare-tunnel"];
/// What an Ingress and cloudflared's configuration never say.
const IMPORT: [&str; 3] = ["import", "--account-id=0123456789abcdef0123456789abcdef", "--api-token-secret=cloudflare"];
/// As Flux would fill them in.
const VARIABLES: [(&str, &str); 3] =
    [("${ZONE}", "example.com"), ("${NAS_ADDRESS}", "192.0.2.7"), ("${NAS_PORT:=5001}", "5001")];

/// Our own files, and each file of `TOWONEL_SANDBOX_IMPORTS` by itself and with its neighbours.
fn inputs() -> Result<Vec<PathBuf>> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import");
    let names = ["frp-operator", "cloudflare-operator", "cloudflare-ingress", "cloudflared"];
    let mut inputs = Vec::from(names.map(|name| own.join(name).with_extension("yaml")));
    let folder = std::env::var_os("TOWONEL_SANDBOX_IMPORTS");
    for entry in folder.into_iter().flat_map(|folder| ignore::WalkBuilder::new(folder).standard_filters(false).build())
    {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "yaml")
            && let text = std::fs::read_to_string(&path)?
            && MARKS.iter().any(|mark| text.contains(mark))
        {
            inputs.extend(path.ancestors().find(|it| it.ends_with("manifests")).map(Path::to_owned));
            inputs.extend(path.parent().map(Path::to_owned).into_iter().chain([path]));
        }
    }
    inputs.sort();
    inputs.dedup();
    Ok(inputs)
}

#[tokio::test]
async fn each_object_is_converted_into_manifests_that_are_accepted_or_refused_with_the_reason() -> Result<()> {
    let (sandbox, folder) = (Sandbox::start(BINARY).await?, tempfile::tempdir()?);
    let run = async |arguments: &[&str], path: &Path| {
        anyhow::Ok(Output::from(
            tokio::process::Command::new(sandbox.binary()).args(arguments).arg(path).output().await?,
        ))
    };
    for input in inputs()? {
        let imported = run(&IMPORT, &input).await?;
        let errors: Vec<_> = imported.stderr.lines().filter(|line| line.starts_with("error: ")).collect();
        let has_reason = |error: &&str| error.contains(" is not converted: ") || error.contains(" needs a change: ");
        assert!(errors.iter().all(has_reason), "{input:?}: {errors:#?}");
        assert_eq!(imported.code, Some((!errors.is_empty()).into()), "{input:?}");
        if imported.stdout.is_empty() {
            assert!(!errors.is_empty(), "{input:?}");
            continue;
        }
        let printed = folder.path().join("printed.yaml");
        std::fs::write(&printed, &imported.stdout)?;
        let linted = run(&["lint", "--partial"], &printed).await?;
        // An example's placeholder is printed as it is, with an error that names the field.
        if imported.stdout.contains('<') && errors.iter().any(|error| error.contains(" needs a change: spec.")) {
            assert_eq!(linted.code, Some(1), "{input:?}");
            continue;
        }
        linted.ok().with_context(|| format!("{input:?}"))?;
        for object in towonel_sandbox::documents(&imported.stdout)? {
            sandbox.create_namespace(object["metadata"]["namespace"].as_str().unwrap_or("default")).await?;
        }
        let filled = VARIABLES.iter().fold(imported.stdout, |text, (variable, value)| text.replace(variable, value));
        sandbox
            .kubectl_with("apply --dry-run=server --validate=strict -f -", &filled)
            .await?
            .ok()
            .with_context(|| format!("{input:?}"))?;
    }
    Ok(())
}
