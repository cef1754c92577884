schema: 1
id: archive-p-archived-sk067n
kind: archival
time: '2026-12-25T05:12:06.897Z'
author: human
target: p-archived
reason: forgotten
base: 5e63ef56592c48d958557b6a350b95684611fbb4
