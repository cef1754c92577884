# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-yaml
kind: finding
time: '2026-12-25T15:58:47.721Z'
author: agent
claim: A symbol in yaml
influences:
- type: codebase
  role: decisive
  ref: languages/ci.yml:defaults.python
  pin:
    path: languages/ci.yml
    symbol: defaults.python
    blob: 2104ae924bb2fdd25dd88fd37ace882a9b3ec3cb
    fingerprint: v1:08b141.0.0.0.8c24597eb8.8c24597eb83d3c7f.1
base: c46977d2288220f9e9133bc745e118385e092bb0
