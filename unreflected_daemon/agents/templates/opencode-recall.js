// After a command fails, adds what cured that failure before to its output. OpenCode 1 and 2.
import { execFile } from "node:child_process"
import path from "node:path"

const [program, ...args] = HOOK_COMMAND

// Resolves to the hint or to nothing, and never rejects.
function ask(event) {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { timeout: 5000 }, (error, output) =>
      error ? reject(error) : resolve(output),
    )
    child.stdin?.on("error", () => {})
    child.stdin?.end(JSON.stringify(event))
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => undefined)
}

function hint(directory, session_id, input, tool_response) {
  const cwd = path.resolve(directory, input?.workdir ?? ".")
  const tool_input = { command: input?.command }
  return ask({ hook_event_name: "PostToolUse", cwd, session_id, tool_input, tool_response })
}

export default {
  id: "unreflected.recall",
  async server({ directory }) {
    ask({ cwd: directory }) // with no command, it only brings the cures up to date
    return {
      async "tool.execute.after"(call, result) {
        if (call.tool !== "bash") return
        const text = await hint(directory, call.sessionID, call.args, result.output)
        if (text) result.output += `\n${text}`
      },
    }
  },
  async setup(context) {
    const directory = context.location?.directory
    if (!directory || !context.tool?.hook) return
    ask({ cwd: directory })
    await context.tool.hook("execute.after", async (call) => {
      const content = call.result?.content
      if (call.tool !== "shell" || !Array.isArray(content)) return
      const output = content.map((part) => part.text ?? "").join("\n")
      const text = await hint(directory, call.sessionID, call.input, output)
      if (text) content.push({ type: "text", text: `\n${text}` })
    })
  },
}
