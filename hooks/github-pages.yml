# Copy to .github/workflows/journal-site.yml, and put in the owner and commit of your agent-journal.
# In the repository's settings, under Pages, choose GitHub Actions as the source.
# The site quotes the cited code, and Pages can be public even where the repository is private.
name: Decision journal site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: journal-site
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # The diff behind an alarm needs the code as it was cited.
      - name: Install agent-journal
        run: pipx install git+https://github.com/OWNER/agent-journal@main
      - name: Build the site
        # Exit 1 is a damaged record. The site says so on every page, which a stale site would not.
        run: |
          out="$RUNNER_TEMP/site"
          agent-journal site --out "$out" || { [ $? = 1 ] && [ -f "$out/damage.html" ]; }
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
