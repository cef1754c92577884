# yaml-language-server: $schema=../../.journal-schema/record.schema.json
schema: 2
id: c-offline-by-default
kind: constraint
time: '2026-12-25T11:08:02.173Z'
author: agent
statement: No command opens a connection unless the user asks for it.
origin: Hooks and agents run the tool all day, on private code.
rules:
- no import socket http urllib.request httpx requests aiohttp in agent_journal except agent_journal/remote
base: 44cf46d8c532ddd26e6ec302d6244e6a678306d9
