// Payloads in the shape that Codex sends, for running the real hook with no client.
export function codexSamples(cwd: string, session: string) {
  return {
    spawn: (call: string, asked?: object) => ({
      session_id: session,
      cwd,
      hook_event_name: 'PreToolUse',
      permission_mode: 'default',
      model: 'gpt-6.2-sol',
      tool_name: 'collaborationspawn_agent',
      tool_input: { task_name: 'fix_the_bug', message: 'Fix the bug.', ...asked },
      tool_use_id: call,
    }),
  };
}
