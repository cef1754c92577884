schema: 1
id: obs-zig
kind: environment
time: '2026-12-25T05:12:06.282Z'
author: human
interpreter: /opt/zig
version: '0.13.0'
platform: linux-x86_64
packageManager: none
flags: -O ReleaseSafe
base: 508d1d93996b34eb3c1f37cfe13b39e05a3dfa6d
