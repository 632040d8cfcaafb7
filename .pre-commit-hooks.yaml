- id: towonel-lint
  name: Check Towonel annotations and resources
  description: Builds towonel-operator from source and checks the staged manifests.
  language: rust
  # A commit holds only some files, so what depends on other objects is a warning.
  entry: towonel-operator lint --partial
  files: '(?i)\.(ya?ml|json)$'
  require_serial: true

- id: towonel-lint-system
  name: Check Towonel annotations and resources
  description: Checks the staged manifests with the towonel-operator on PATH.
  language: system
  entry: towonel-operator lint --partial
  files: '(?i)\.(ya?ml|json)$'
  require_serial: true

- id: towonel-render
  name: Check what Flux or Argo CD will apply for Towonel
  description: Builds towonel-operator from source and checks the whole repository. Needs kustomize or kubectl, and helm.
  language: rust
  entry: towonel-operator lint --render .
  files: '(?i)(\.(ya?ml|json|tpl|env)|(^|/)Kustomization)$'
  pass_filenames: false

- id: towonel-render-system
  name: Check what Flux or Argo CD will apply for Towonel
  description: Checks the whole repository with the towonel-operator on PATH. Needs kustomize or kubectl, and helm.
  language: system
  entry: towonel-operator lint --render .
  files: '(?i)(\.(ya?ml|json|tpl|env)|(^|/)Kustomization)$'
  pass_filenames: false
