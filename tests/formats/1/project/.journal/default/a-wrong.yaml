schema: 1
id: a-wrong
kind: assumption
time: '2026-12-25T05:12:06.613Z'
author: human
assumed: Jobs are idempotent
ifWrong: Double sends
checked: 'no'
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
