name: nodesize
description: Lint the files that define EKS nodes, annotate the lines at fault, and show what a pull request changes
branding: {icon: server, color: orange}
inputs:
  paths:
    description: Files and folders to lint, one on each line
    default: "."
  strict:
    description: With true, a warning fails the step too
    default: "false"
  sarif-file:
    description: A file to write SARIF to, for code scanning
    default: ""
  diff:
    description: With true, the summary of a pull request's job shows what the change does to the nodes
    default: "false"
# Inputs reach the scripts as variables, so that none is ever read as code.
runs:
  using: composite
  steps:
    - name: Download nodesize
      id: install
      shell: bash
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install"
    - if: steps.install.outputs.build == 'true'
      uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - name: Build nodesize
      if: steps.install.outputs.build == 'true'
      shell: bash
      env:
        GOWORK: "off"
      run: go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/" ./cmd/nodesize
    - name: Lint
      id: lint
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/lint"
    - name: Summarise the change
      if: ${{ !cancelled() && steps.lint.outcome != 'skipped' && inputs.diff == 'true' && github.event.pull_request }}
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/diff"
