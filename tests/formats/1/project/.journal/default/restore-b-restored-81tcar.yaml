schema: 1
id: restore-b-restored-81tcar
kind: restoration
time: '2026-12-25T05:12:06.931Z'
author: human
target: b-restored
replaces:
- archive-b-restored-0rhc0r
base: 5e63ef56592c48d958557b6a350b95684611fbb4
