# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-swift
kind: finding
time: '2026-12-25T15:58:45.281Z'
author: agent
claim: A symbol in swift
influences:
- type: codebase
  role: decisive
  ref: languages/Queue.swift:parse
  pin:
    path: languages/Queue.swift
    symbol: parse
    blob: 8b2b964f72836c7b4b7d4ae665998a8434306178
    fingerprint: v2:100be5.552ef5e7d1.0.01d2dda9b0.0.119254d47578ad07.9
base: c46977d2288220f9e9133bc745e118385e092bb0
