# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-hcl
kind: finding
time: '2026-12-25T15:58:38.948Z'
author: agent
claim: A symbol in hcl
influences:
- type: codebase
  role: decisive
  ref: languages/main.tf:aws_lb.web.idle_timeout
  pin:
    path: languages/main.tf
    symbol: aws_lb.web.idle_timeout
    blob: 214e2da6fca36666d30c4c3e6c74844832db6975
    fingerprint: v2:61ca0a.2bf2779a08.0.0.84ad0d9898.e368703e3dbca73b.6
base: c46977d2288220f9e9133bc745e118385e092bb0
