name: agent-journal
description: Show what a pull request adds to the decision journal, and which decisions it endangers.
inputs:
  base:
    description: The branch that the change is compared with.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  fail-on:
    description: Fail the step on newly `failing` citations, on `drifted` ones too, or on `touched` ones too. Empty only reports.
    default: ''
  comment:
    description: Also keep the report in one comment on the pull request. It needs `pull-requests` write permission.
    default: 'false'
  token:
    description: The token for that comment.
    default: ${{ github.token }}
  python:
    description: A Python 3.11 or later to install agent-journal with.
    default: python3
runs:
  using: composite
  steps:
    - name: Install agent-journal
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        # -I: the pull request's own files must not be importable.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/agent-journal"
        bin="$RUNNER_TEMP/agent-journal/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/agent-journal/Scripts"  # Windows
        "$bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.."
    - name: Fetch the base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
      run: |
        refspec="+refs/heads/$BASE:refs/remotes/origin/$BASE"
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$refspec" "$(git rev-parse HEAD)"
        elif ! git rev-parse --quiet --verify "refs/remotes/origin/$BASE" >/dev/null; then
          git fetch --quiet --no-tags origin "$refspec"
        fi
    - name: Compare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        bin="$RUNNER_TEMP/agent-journal/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/agent-journal/Scripts"  # Windows
        journal="$bin/agent-journal"
        # The second run gives the exit code and the warnings.
        "$journal" diff "origin/$BASE" --format markdown >"$RUNNER_TEMP/journal.md" 2>/dev/null || true
        cat "$RUNNER_TEMP/journal.md" >>"$GITHUB_STEP_SUMMARY"
        status=0
        "$journal" diff "origin/$BASE" --format github ${FAIL_ON:+--fail-on "$FAIL_ON"} || status=$?
        # Exit 1 is a damaged or newer record. It is reported, and fails only a step that is a gate.
        if [ "$status" = 1 ] && [ -z "$FAIL_ON" ]; then status=0; fi
        exit "$status"
    - name: Comment
      # A gate that has failed the step before is the best reason to comment.
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number }}
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        [ ! -f "$RUNNER_TEMP/journal.md" ] ||
          "$PYTHON" -I "$GITHUB_ACTION_PATH/comment.py" "$RUNNER_TEMP/journal.md"
