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
  render:
    description: Whether to follow Flux and Argo CD with the real kustomize and Helm, which must be on PATH.
    default: "true"
  fail-on:
    description: What else fails the job, one a line. Either unchecked or newly-public.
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
        RENDER: ${{ inputs.render }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
      run: |
        paths=() against=() earlier=() gates=() args=() render=(--render)
        [ "$RENDER" != false ] || render=()
        while IFS= read -r line; do [ -z "$line" ] || paths+=("$line"); done <<<"$PATHS"
        while IFS= read -r line; do [ -z "$line" ] || against+=("$line"); done <<<"$AGAINST"
        while IFS= read -r line; do [ -z "$line" ] || gates+=("--fail-on=$line"); done <<<"$FAIL_ON"
        while IFS= read -r line; do
          case $line in
            "") ;;
            --fail-on=*) gates+=("$line") ;;
            --render | --rendered) render=("$line") ;;
            *) args+=("$line") ;;
          esac
        done <<<"$ARGS"
        # This action may be checked out among the manifests, and its examples are faulty on purpose.
        args+=("${render[@]}" ${GITHUB_ACTION_PATH:+"--exclude=$GITHUB_ACTION_PATH"})
        for path in "${against[@]}"; do
          # A folder that the base branch lacks is new, and so is all that it publishes.
          [ -e "$path" ] || path=$(mktemp -d)
          earlier+=("--against=$path")
        done
        status=0
        if [ $((${#against[@]} + ${#gates[@]})) -gt 0 ]; then
          towonel-operator plan --format markdown "${earlier[@]}" "${gates[@]}" "${args[@]}" -- "${paths[@]}" \
            >>"$GITHUB_STEP_SUMMARY" || status=$?
          # Exit code 1 means a gate, or findings, which lint puts on their lines next.
          [ "$status" -le 1 ] || exit "$status"
        fi
        towonel-operator lint --format github "${against[@]/#/--exclude=}" "${args[@]}" -- "${paths[@]}"
        exit "$status"
