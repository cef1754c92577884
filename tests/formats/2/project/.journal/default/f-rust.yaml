# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 1
id: f-rust
kind: finding
time: '2026-12-25T15:58:44.060Z'
author: agent
claim: A symbol in rust
influences:
- type: codebase
  role: decisive
  ref: languages/queue.rs:parse
  pin:
    path: languages/queue.rs
    symbol: parse
    blob: 8f0be1224ad86a44094554370a06e8d0851d458a
    fingerprint: v1:32ccd2.12c26f0ceb.0.b6a5e9e88e.0.7ac61ad5c5078c20.9
base: c46977d2288220f9e9133bc745e118385e092bb0
