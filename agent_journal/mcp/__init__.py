"""The journal as MCP tools. Only `server` imports the SDK."""
