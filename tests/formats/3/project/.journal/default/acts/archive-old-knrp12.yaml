kind: archival
target: a-old
title: Jobs are small
reason: forgotten
author: human
time: '2027-01-03T03:03:02.684Z'
id: archive-old-knrp12
base: 10d1fa636348efce5c71b47defff11fe6db375b7
schema: 3
