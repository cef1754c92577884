# Add to .gitlab-ci.yml, set the CI variable AGENT_JOURNAL_URL to the git URL of agent-journal, and
# make a weekly pipeline schedule. For private tickets, set GITLAB_TOKEN to a token with read_api.
decision-journal-weekly:
  stage: test  # or another of yours. With only `.pre` or `.post`, the schedule would run nothing.
  needs: []
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0"
  script:
    - pip install --quiet "git+$AGENT_JOURNAL_URL"
    - git config "journal.tracker.$CI_SERVER_HOST.kind" gitlab
    - git config "journal.tracker.$CI_SERVER_HOST.api" "$CI_API_V4_URL"
    - git config "journal.tracker.$CI_SERVER_HOST.tokenEnv" GITLAB_TOKEN
    - agent-journal decay --online --format text --fail-on drifted
