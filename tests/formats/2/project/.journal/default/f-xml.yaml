# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: f-xml
kind: finding
time: '2026-12-25T15:58:47.350Z'
author: agent
claim: A symbol in xml
influences:
- type: codebase
  role: decisive
  ref: languages/pom.xml:dependencies.guava.version
  pin:
    path: languages/pom.xml
    symbol: dependencies.guava.version
    blob: dd7c536c4f07fccfad8cca55b860a91d18cf07e8
    fingerprint: v2:97441e.62297c5000.0.0.0215d6f654.8c32544fb8d7305b.1
base: c46977d2288220f9e9133bc745e118385e092bb0
