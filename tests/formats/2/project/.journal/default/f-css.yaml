# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-css
kind: finding
time: '2026-12-25T15:58:37.417Z'
author: agent
claim: A symbol in css
influences:
- type: codebase
  role: decisive
  ref: languages/site.css:.button.content
  pin:
    path: languages/site.css
    symbol: .button.content
    blob: b59112cdfdb955d105797cfaad4d820e64d9f0cd
    fingerprint: v2:e625b7.627f9c19d8.0.0.92df3ce8f6.ac19bd2315f17bf0.2
base: c46977d2288220f9e9133bc745e118385e092bb0
