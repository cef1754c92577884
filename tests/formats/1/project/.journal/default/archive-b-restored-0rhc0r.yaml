schema: 1
id: archive-b-restored-0rhc0r
kind: archival
time: '2026-12-25T05:12:06.915Z'
author: human
target: b-restored
reason: decayed
base: 5e63ef56592c48d958557b6a350b95684611fbb4
