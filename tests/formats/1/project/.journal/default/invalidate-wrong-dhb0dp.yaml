schema: 1
id: invalidate-wrong-dhb0dp
kind: invalidation
time: '2026-12-25T05:12:06.843Z'
author: human
target: a-wrong
reason: Payments are not
base: 5e63ef56592c48d958557b6a350b95684611fbb4
