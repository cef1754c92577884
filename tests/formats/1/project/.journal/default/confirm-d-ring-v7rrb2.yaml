schema: 1
id: confirm-d-ring-v7rrb2
kind: confirmation
time: '2026-12-25T05:12:06.861Z'
author: human
target: d-ring
note: A year in use
base: 5e63ef56592c48d958557b6a350b95684611fbb4
