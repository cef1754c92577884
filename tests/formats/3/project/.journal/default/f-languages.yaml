# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: finding
claim: Each language is read
influences:
- type: codebase
  role: decisive
  ref: languages/queue.sh:parse
  pin: {path: languages/queue.sh, symbol: parse, blob: 5ed00c42a993c74e01f10b8ffdeca9d36cba98a0, fingerprint: 'v2:f0161e.d1699102a4.0.ab8c69be25.0.4ba3e355d0b11533.9', around: none, line: '3'}
- type: codebase
  role: decisive
  ref: languages/queue.c:parse
  pin: {path: languages/queue.c, symbol: parse, blob: f672f728a6403c68e988cbf29c65821ce70f737a, fingerprint: 'v2:549e1e.feabbfa1d9.0.2e7f063773.0.7e9a83dca76f15d3.9', around: none, line: '9'}
- type: codebase
  role: decisive
  ref: languages/queue.cpp:parse
  pin: {path: languages/queue.cpp, symbol: parse, blob: a030c17bacbd1c2a65b2457297c54b097cdd2cf9, fingerprint: 'v2:279fce.feabbfa1d9.0.2e7f063773.0.7e9a83dca76f15d3.9', around: none, line: '9'}
- type: codebase
  role: decisive
  ref: languages/Queue.cs:Queue.Parse
  pin: {path: languages/Queue.cs, symbol: Queue.Parse, blob: 0fad8010a264bfe234bb9d069ac371ab9edd65a1, fingerprint: 'v2:32671f.296bc21f73.0.846ae6c33b.0.decfb5f40bca125d.9', around: none, core: bca57ed47d2d.4f5.4f5.2e4, line: '11'}
- type: codebase
  role: decisive
  ref: languages/site.css:.button.content
  pin: {path: languages/site.css, symbol: .button.content, blob: b59112cdfdb955d105797cfaad4d820e64d9f0cd, fingerprint: 'v2:e625b7.627f9c19d8.0.0.92df3ce8f6.ac19bd2315f17bf0.2', around: 1f34db26ac, line: '11'}
- type: codebase
  role: decisive
  ref: languages/queue.dart:parse
  pin: {path: languages/queue.dart, symbol: parse, blob: 06856d283b0d75d30fd7618264ee24205d95d525, fingerprint: 'v2:263cf6.cea1fae5d8.0.635e3ab107.0.a68cfcbe41a43e83.9', around: none, core: 29dc7d5dbfbb.bd4.4f5.2e4, line: '6'}
- type: codebase
  role: decisive
  ref: languages/queue.ex:App.Queue.parse
  pin: {path: languages/queue.ex, symbol: App.Queue.parse, blob: 53d8bbb454fdc06a8cccb3090e5a4c9aba196ee3, fingerprint: 'v2:6e0021.5855109e9f.0.4bb39a16fb.0.142ae7ec929f3080.9', around: none, line: '8'}
- type: codebase
  role: decisive
  ref: languages/queue.go:Parse
  pin: {path: languages/queue.go, symbol: Parse, blob: 115a8f87f3318e3a7437117d742d55aa3c85d5cd, fingerprint: 'v2:910e84.ef76345c44.0.c5ba4173ba.0.60e17ababa172145.9', around: none, core: 5be8ff7af27f.4f5.4f5.2e4, line: '12'}
- type: codebase
  role: decisive
  ref: languages/main.tf:aws_lb.web.idle_timeout
  pin: {path: languages/main.tf, symbol: aws_lb.web.idle_timeout, blob: 214e2da6fca36666d30c4c3e6c74844832db6975, fingerprint: 'v2:61ca0a.2bf2779a08.0.0.84ad0d9898.e368703e3dbca73b.6', around: d2d8864e26, line: '11'}
- type: codebase
  role: decisive
  ref: languages/Queue.java:Queue.parse
  pin: {path: languages/Queue.java, symbol: Queue.parse, blob: c4f744bb86fd2b88219a376907b52383be8f8e92, fingerprint: 'v2:2de59a.1c2c490f42.0.1f8398605d.0.c1a3234949bb363f.9', around: none, core: 9377d6a49e9c.4f5.4f5.2e4, line: '10'}
- type: codebase
  role: decisive
  ref: languages/queue.js:parse
  pin: {path: languages/queue.js, symbol: parse, blob: 3358620da5afb9e2fd7c367e32f9fd8d440ed9e8, fingerprint: 'v2:f6ebbc.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9', around: none, core: d4668eec652b.4f5.4f5.2e4, line: '4'}
- type: codebase
  role: decisive
  ref: languages/package.json:engines.node
  pin: {path: languages/package.json, symbol: engines.node, blob: e3d54bdf2f2f4f42e2a0a113519138df9310b9d3, fingerprint: 'v2:e5b197.0.0.0.1aaf981f60.1aaf981f604ce6a6.1', line: '4'}
- type: codebase
  role: decisive
  ref: languages/Queue.kt:parse
  pin: {path: languages/Queue.kt, symbol: parse, blob: 096e1864891cbddc98a0409f0c631aac0caf9840, fingerprint: 'v2:23aa72.434dbfac85.0.a080566691.0.f5a47cd9ea13e677.9', around: none, core: f37660a945f8.4f5.4f5.2e4, line: '5'}
- type: codebase
  role: decisive
  ref: languages/queue.lua:parse
  pin: {path: languages/queue.lua, symbol: parse, blob: 4d8908e0a46901efc8ee55d3c63221dcb30400ff, fingerprint: 'v2:22273c.0daf47ab5a.0.a55975c518.0.c363fcc571ada0d4.9', around: none, core: 2b54a9692780.b4f.4f5.2e4, line: '5'}
- type: codebase
  role: decisive
  ref: languages/guide.md:Retry policy, v1.2
  pin: {path: languages/guide.md, symbol: 'Retry policy, v1.2', blob: 35e218b5d2eaf6c52e298c0263e24abd8a1ea182, fingerprint: 'v2:728cfb.0.0.561f8e7ca6.0.561f8e7ca6cd2d64.8', line: '6'}
- type: codebase
  role: decisive
  ref: languages/queue.php:parse
  pin: {path: languages/queue.php, symbol: parse, blob: 972470f230be9250eedab6d275d65f151a0f104b, fingerprint: 'v2:67975a.02b41b0cf3.0.d4a11d4183.0.8f23aafa2a0c72b6.9', around: none, core: 7df1be952d24.4f5.4f5.2e4, line: '8'}
- type: codebase
  role: decisive
  ref: languages/queue.py:parse
  pin: {path: languages/queue.py, symbol: parse, blob: b05e9401d3d35ba3b80352087e814ed7b5c2408e, fingerprint: 'v2:da1b0f.7a531061f2.1ee090d568.76c83c4aa2.0.addd5917fe63f167.9', around: none, core: 4a705b037da2.4f5.4f5.2e4, line: '5'}
- type: codebase
  role: decisive
  ref: languages/queue.rb:parse
  pin: {path: languages/queue.rb, symbol: parse, blob: 80cb9fe3dd648417f9105bcc4c040928e5f0f723, fingerprint: 'v2:39eb55.e8f2c1accd.0.4473c4efce.0.880a48ea67aa5cac.9', around: none, core: 8d748cf8267f.b1c.4f5.2e4, line: '6'}
- type: codebase
  role: decisive
  ref: languages/queue.rs:parse
  pin: {path: languages/queue.rs, symbol: parse, blob: 8f0be1224ad86a44094554370a06e8d0851d458a, fingerprint: 'v2:32ccd2.12c26f0ceb.0.b6a5e9e88e.0.7ac61ad5c5078c20.9', around: none, core: 151d74e21812.b1c.4f5.2e4, line: '4'}
- type: codebase
  role: decisive
  ref: languages/Queue.scala:parse
  pin: {path: languages/Queue.scala, symbol: parse, blob: 2146ca6fd852df53b6574fd3792f7e3314a789f9, fingerprint: 'v2:153ee9.58acc9f499.0.27dfb41d17.0.aa259958daab6605.9', around: none, core: 2c5c051542f9.bd4.4f5.2e4, line: '6'}
- type: codebase
  role: decisive
  ref: languages/Queue.svelte:size
  pin: {path: languages/Queue.svelte, symbol: size, blob: fb878e445b51cf74497e78e625d321630c1ca71e, fingerprint: 'v2:93c6cc.292f67767e.0.0.4db04b00be.6ffc8882beb4f946.1', around: none, core: 40f314e01e7d.4f5.4f5.2e4, line: '6'}
- type: codebase
  role: decisive
  ref: languages/Queue.swift:parse
  pin: {path: languages/Queue.swift, symbol: parse, blob: 8b2b964f72836c7b4b7d4ae665998a8434306178, fingerprint: 'v2:100be5.552ef5e7d1.0.01d2dda9b0.0.119254d47578ad07.9', around: none, core: fe019f072c67.bd4.4f5.2e4, line: '6'}
- type: codebase
  role: decisive
  ref: languages/pyproject.toml:project.requires-python
  pin: {path: languages/pyproject.toml, symbol: project.requires-python, blob: 913bc08878632e4e9ef44c78410dc1761c3f7b00, fingerprint: 'v2:1c0cf1.0.0.0.a4d558d929.a4d558d929015300.1', line: '2'}
- type: codebase
  role: decisive
  ref: languages/queue.tsx:parse
  pin: {path: languages/queue.tsx, symbol: parse, blob: fc801f6a07f868aa6c94b7282354ff8df4c8cbd4, fingerprint: 'v2:402dce.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9', around: none, core: d4668eec652b.4f5.4f5.2e4, line: '4'}
- type: codebase
  role: decisive
  ref: languages/queue.ts:parse
  pin: {path: languages/queue.ts, symbol: parse, blob: 363ff2d18da61d446d5dead1a74be3fb8cf4b081, fingerprint: 'v2:93c6cc.0d2b55b059.0.b4dcbcb0bd.0.8ce79b80187012ad.9', around: none, core: d4668eec652b.4f5.4f5.2e4, line: '4'}
- type: codebase
  role: decisive
  ref: languages/Queue.vue:default.methods.push
  pin: {path: languages/Queue.vue, symbol: default.methods.push, blob: 7e3953fb206954ea4a8fd07bfd4e0d27795b0100, fingerprint: 'v2:93c6cc.886c950e0e.0.8ef253c318.0.46e0cdb7762a07c5.4', around: none, core: fd6e6cebfeed.4f5.4f5.2e4, line: '10'}
- type: codebase
  role: decisive
  ref: languages/pom.xml:dependencies.guava.version
  pin: {path: languages/pom.xml, symbol: dependencies.guava.version, blob: dd7c536c4f07fccfad8cca55b860a91d18cf07e8, fingerprint: 'v2:97441e.62297c5000.0.0.0215d6f654.8c32544fb8d7305b.1', around: none, line: '13'}
- type: codebase
  role: decisive
  ref: languages/ci.yml:defaults.python
  pin: {path: languages/ci.yml, symbol: defaults.python, blob: 2104ae924bb2fdd25dd88fd37ace882a9b3ec3cb, fingerprint: 'v2:08b141.0.0.0.8c24597eb8.8c24597eb83d3c7f.1', line: '2'}
author: human
time: '2027-01-03T03:03:00.377Z'
id: f-languages
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
