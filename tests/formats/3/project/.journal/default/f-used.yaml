# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: finding
claim: A permanent use
tier: permanent
author: human
time: '2027-01-03T03:03:02.767Z'
id: f-used
base: 17fde5792310e303f7887bbfc38ffd3ec240dcff
schema: 3
