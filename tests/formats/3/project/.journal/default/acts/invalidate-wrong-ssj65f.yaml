kind: invalidation
target: a-wrong
title: Jobs are small
reason: Some are huge
author: human
time: '2027-01-03T03:03:02.630Z'
id: invalidate-wrong-ssj65f
base: 10d1fa636348efce5c71b47defff11fe6db375b7
schema: 3
