# Copy to .github/workflows/journal.yml, and put in the owner and commit of your agent-journal.
name: Decision journal
on: pull_request
permissions:
  contents: read
  pull-requests: write  # only for the comment
jobs:
  journal:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: OWNER/agent-journal/hooks/github-action@main
        with:
          fail-on: failing
          comment: true
