schema: 1
id: keep-d-ring-y57kw5
kind: keep
time: '2026-12-25T05:12:06.879Z'
author: human
target: d-ring
note: Still wanted
base: 5e63ef56592c48d958557b6a350b95684611fbb4
