schema: 1
ignore_changes: [annotations]
anchors: false
allowed_secrets: []
review:
  idle_days: 90
  max_uses: 1
  keep_days: 30
