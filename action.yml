name: Towonel lint
description: Checks Towonel annotations and resources, and shows what a change makes public.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line.
    default: .
  against:
    description: The same files before the change, one path a line. The difference goes in the job summary.
    default: ""
  args:
    description: More arguments, one a line, such as --var=SITE=prod or --deny=proxy-protocol-mismatch.
    default: ""

runs:
  using: composite
  steps:
    - name: Build towonel-operator, unless it is on PATH
      shell: bash
      run: |
        if ! command -v towonel-operator >/dev/null; then
          cargo install --locked --debug --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/towonel"
          echo "$RUNNER_TEMP/towonel/bin" >>"$GITHUB_PATH"
        fi
    - name: Check the manifests
      shell: bash
      # Inputs travel as variables, so that the shell never reads them as code.
      env:
        PATHS: ${{ inputs.paths }}
        AGAINST: ${{ inputs.against }}
        ARGS: ${{ inputs.args }}
      run: |
        paths=() against=() args=()
        while IFS= read -r line; do [ -z "$line" ] || paths+=("$line"); done <<<"$PATHS"
        while IFS= read -r line; do [ -z "$line" ] || against+=("$line"); done <<<"$AGAINST"
        while IFS= read -r line; do [ -z "$line" ] || args+=("$line"); done <<<"$ARGS"
        if [ -n "$AGAINST" ]; then
          # Exit code 1 means findings, which lint reports next.
          towonel-operator plan --format markdown "${against[@]/#/--against=}" "${args[@]}" -- "${paths[@]}" \
            >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
        fi
        towonel-operator lint --format github "${against[@]/#/--exclude=}" "${args[@]}" -- "${paths[@]}"
