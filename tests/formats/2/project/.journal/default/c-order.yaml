# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-order
kind: constraint
time: '2026-12-25T15:58:32.981Z'
author: agent
statement: Items leave in order
rules:
- no text .pop() in src
base: c46977d2288220f9e9133bc745e118385e092bb0
