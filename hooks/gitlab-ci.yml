# Add to .gitlab-ci.yml, and set the CI variable AGENT_JOURNAL_URL to the git URL of agent-journal.
#
# The job joins every pipeline that your other jobs make, those of merge requests too. GitLab starts
# no pipeline for `.post` alone, so the job never gets one to itself, which "Pipelines must succeed"
# would look at in place of your tests. If the project has no other job, delete `stage` and `rules`.
decision-journal:
  stage: .post
  needs: []  # It starts at once, and reports even when a test fails.
  rules:
    - when: always
  image: python:3.13
  variables:
    GIT_DEPTH: "0"
    JOURNAL_FAIL_ON: failing  # or drifted, or touched; empty only reports
  script:
    - pip install --quiet "git+$AGENT_JOURNAL_URL"
    - |
      # A merged-results pipeline builds on the target's tip, which only the first of these names.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      if [ -n "${CI_COMMIT_TAG:-}" ]; then
        base=HEAD  # A tag proposes no change.
      elif [ -z "$base" ]; then
        base=refs/remotes/origin/$CI_DEFAULT_BRANCH
        git fetch --quiet --no-tags origin "+refs/heads/$CI_DEFAULT_BRANCH:$base"
      fi
    - agent-journal diff "$base" --format markdown >journal.md 2>/dev/null || true
    - agent-journal diff "$base" --format gitlab >journal-quality.json 2>/dev/null || true
    - |
      status=0
      agent-journal diff "$base" --format text ${JOURNAL_FAIL_ON:+--fail-on "$JOURNAL_FAIL_ON"} || status=$?
      # Exit 1 is a damaged or newer record. It is reported, and fails only a job that is a gate.
      if [ "$status" = 1 ] && [ -z "$JOURNAL_FAIL_ON" ]; then status=0; fi
      exit "$status"
  artifacts:
    when: always
    expose_as: Decision journal
    paths: [journal.md]
    reports:
      codequality: journal-quality.json
