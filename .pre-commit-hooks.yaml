- id: agent-journal
  name: agent-journal
  description: Say which recorded decisions this commit breaks.
  # Only exit 3 blocks: any other failure is a broken install.
  entry: >-
    python -I -c "import subprocess, sys;
    sys.exit(subprocess.call([sys.executable, '-I', '-m', 'agent_journal', *sys.argv[1:]]) == 3)"
    hooks run pre-commit
  language: python
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  # The framework hides a passing hook's output, and skips commits that only delete.
  verbose: true
  always_run: true
  pass_filenames: false
