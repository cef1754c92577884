# Copy to .github/workflows/journal-weekly.yml, and set the repository's variable AGENT_JOURNAL_URL
# to the git URL of agent-journal.
name: Decision journal, weekly
on:
  schedule:
    - cron: '17 6 * * 1'
  workflow_dispatch:
permissions:
  contents: read
  issues: read
  pull-requests: read
jobs:
  journal:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Install agent-journal
        env:
          URL: ${{ vars.AGENT_JOURNAL_URL }}
        run: pipx install "git+$URL"
      - name: Check
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          # The token is for the server that runs this job, which may be a company's own.
          tracker="journal.tracker.${GITHUB_SERVER_URL#*://}"
          git config "$tracker.kind" github
          git config "$tracker.api" "$GITHUB_API_URL"
          git config "$tracker.tokenEnv" GITHUB_TOKEN
          # The second run has the kept answers, and gives the exit code and the warnings.
          agent-journal decay --online --format markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
          agent-journal decay --online --format text --fail-on drifted
