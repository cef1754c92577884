# Add to .gitlab-ci.yml, and set the CI variable AGENT_JOURNAL_URL to the git URL of agent-journal.
decision-journal:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    JOURNAL_FAIL_ON: failing  # or drifted; empty only reports
  script:
    - pip install --quiet "git+$AGENT_JOURNAL_URL"
    - agent-journal diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown >journal.md 2>/dev/null || true
    - agent-journal diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format text ${JOURNAL_FAIL_ON:+--fail-on "$JOURNAL_FAIL_ON"}
  artifacts:
    when: always
    expose_as: Decision journal
    paths: [journal.md]
