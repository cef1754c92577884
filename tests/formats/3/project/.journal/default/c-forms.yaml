# yaml-language-server: $schema=../../.journal-schema/record.schema.json
kind: constraint
statement: Imports go down
rules:
- layers app/fetch.py > app/store.py
- no cycle in app ignoring types
- no use os.environ in app ignoring tests
- no import app/fetch.py in app/store.py indirectly
- version lowest pyproject.toml:project.requires-python >= 3.10
author: human
time: '2027-01-03T03:03:01.924Z'
id: c-forms
base: 13256031c4cb490ba77b751761514b3d6c4e2810
schema: 3
