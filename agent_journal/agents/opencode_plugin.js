// Written by `agent-journal agent install opencode`, which rewrites it while this line is here.
// OpenCode has no command hooks, so this plugin puts its events to `agent-journal agent hook`.
import { execFile } from "node:child_process"

const FLAGS = []
const TOOLS = new Set(["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"])

export const AgentJournal = async ({ client, directory }) => {
  const briefings = new Map()
  const sentBack = new Set()
  const interrupted = new Set()
  const lastPrompts = new Map()

  // Where the program is missing or fails, the answer is empty.
  const ask = (event, session, more) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: 30000 }
      const child = execFile("agent-journal", ["agent", "hook", ...FLAGS], options, (_, out) => {
        try {
          const reply = JSON.parse(out)
          resolve(reply.reason ?? reply.hookSpecificOutput.additionalContext)
        } catch {
          resolve("")
        }
      })
      const payload = { hook_event_name: event, session_id: session, cwd: directory, ...more }
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
    })

  const beforeStop = async (id) => {
    const wasSentBack = sentBack.delete(id)
    if (interrupted.delete(id) || wasSentBack) return
    const session = await client.session.get({ path: { id } })
    if (session.data?.parentID) return // A subagent's work is told when its parent stops.
    const text = await ask("Stop", id, { stop_hook_active: false })
    if (!text) return
    sentBack.add(id)
    const body = { ...lastPrompts.get(id), parts: [{ type: "text", text }] }
    await client.session.promptAsync({ path: { id }, body })
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return
      if (!briefings.has(sessionID)) briefings.set(sessionID, ask("SessionStart", sessionID))
      const briefing = await briefings.get(sessionID)
      if (briefing) output.system.push(briefing)
    },
    // A follow-up goes to the agent and the model that the user chose.
    "chat.message": async ({ sessionID, agent, model }) => {
      lastPrompts.set(sessionID, { agent, model })
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!TOOLS.has(tool)) return
      const text = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (text) output.output += `\n\n${text}`
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") await ask("PreCompact", properties.sessionID)
      if (type === "session.error") interrupted.add(properties.sessionID)
      if (type === "session.idle") await beforeStop(properties.sessionID).catch(() => {})
    },
  }
}
