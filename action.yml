name: tdlens
description: Check LLVM TableGen files, and annotate the findings
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  args:
    description: More flags for `tdlens check`, separated by white space
    default: ''
  sarif-file:
    description: Also write the findings to this file as SARIF
    default: ''
  diff-base:
    description: Also write what has changed since this Git revision to the job summary
    default: ''
  working-directory:
    description: The folder to run in
    default: .

runs:
  using: composite
  steps:
    - name: Download the released tdlens
      id: release
      shell: bash
      env:
        RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
      # A branch or a commit has no release.
      run: |
        if bash "$GITHUB_ACTION_PATH/scripts/download-release" "$RELEASE" "$RUNNER_TEMP/tdlens/bin"; then
          echo "found=true" >> "$GITHUB_OUTPUT"
        fi

    - name: Identify the sources of tdlens
      id: sources
      if: steps.release.outputs.found != 'true'
      shell: bash
      # hashFiles() sees only the workspace, and the action lies outside it.
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock server tree-sitter-td -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - id: cache
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tdlens
        key: tdlens-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    - name: Build tdlens
      if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path server/tdlens --root "$RUNNER_TEMP/tdlens"

    # Now and not after the job, which findings make fail.
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tdlens
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Summarise the changes
      if: inputs.diff-base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.diff-base }}
      # The next step reports TableGen errors better, so they must not end the job here.
      run: |
        IFS=$'\r\n' read -r -d '' -a paths <<< "$PATHS" || true
        "$RUNNER_TEMP/tdlens/bin/tdlens" diff --base="$BASE" --format markdown -- "${paths[@]}" >> "$GITHUB_STEP_SUMMARY" ||
          echo "::warning::tdlens could not compare all roots; this step's log says why"

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        read -r -d '' -a flags <<< "$ARGS" || true
        IFS=$'\r\n' read -r -d '' -a paths <<< "$PATHS" || true
        check() { "$RUNNER_TEMP/tdlens/bin/tdlens" check --format "$1" "${flags[@]}" -- "${paths[@]}"; }
        if [ -n "$SARIF_FILE" ]; then
          # An empty or partial log would close the alerts of all that was not checked.
          check sarif > "$SARIF_FILE" || [ $? = 1 ] || { rm -f -- "$SARIF_FILE"; exit 2; }
        fi
        check github
