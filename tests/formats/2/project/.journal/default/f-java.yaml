# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-java
kind: finding
time: '2026-12-25T15:58:39.263Z'
author: agent
claim: A symbol in java
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.java:Queue.parse
  pin:
    path: languages/Queue.java
    symbol: Queue.parse
    blob: c4f744bb86fd2b88219a376907b52383be8f8e92
    fingerprint: v1:2de59a.1c2c490f42.0.1f8398605d.0.c1a3234949bb363f.9
base: c46977d2288220f9e9133bc745e118385e092bb0
