# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: assumption
assumed: Jobs are small
author: human
time: '2027-01-03T03:03:02.124Z'
id: a-wrong
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
