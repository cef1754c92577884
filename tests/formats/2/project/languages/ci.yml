defaults: &defaults
  python: 3.10
  shell: bash
jobs:
  test:
    <<: *defaults
    steps:
      - run: make test
      - name: "lint it"
  script: |
    one
    two
  note: >
    folded
    text
app.kubernetes.io/name: demo
gone: true
---
jobs:
  second: 2
