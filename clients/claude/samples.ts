// Payloads in the shape that Claude Code sends, for running the real hook with no client.
export function claudeSamples(cwd: string, session: string) {
  const event = (hook_event_name: string, rest: object) => ({
    session_id: session,
    cwd,
    hook_event_name,
    permission_mode: 'default',
    model: 'claude-opus-5-6',
    effort: { level: 'high' },
    ...rest,
  });
  const tool = (name: string, tool_name: string, call: string, tool_input: object, rest?: object) =>
    event(name, { tool_name, tool_input, tool_use_id: call, ...rest });
  const agent = (id: string) => ({ agent_id: id, agent_type: 'general-purpose' });

  return {
    spawn: (call: string, asked?: object) =>
      tool('PreToolUse', 'Agent', call, { description: 'Fix the bug', prompt: 'Fix the bug.', ...asked }),
    spawned: (call: string, id: string) => tool('PostToolUse', 'Agent', call, {}, { tool_response: { agentId: id } }),
    start: (id: string) => event('SubagentStart', agent(id)),
    stop: (id: string, said: string, { model, effort }: { model?: string; effort?: string }) =>
      event('SubagentStop', { ...agent(id), model, effort: { level: effort }, last_assistant_message: said }),
    shell: (call: string, command: string) => tool('PreToolUse', 'Bash', call, { command }),
    ran: (call: string, command: string, exit: number, stdout: string) =>
      exit === 0
        ? tool('PostToolUse', 'Bash', call, { command }, { tool_response: { stdout } })
        : tool('PostToolUseFailure', 'Bash', call, { command }, { error: `Exit code ${exit}\n${stdout}` }),
    session: (name: 'SessionStart' | 'Stop' | 'SessionEnd') => event(name, { background_tasks: [] }),
  };
}
