import { listOf } from '../../base/text';
import { SERVER_NAME } from '../../sources/connector';
import { CONNECTORS } from '../../sources/connectors';
import { launcherCommand } from './launcher';

/** The agents whose transcripts Baton reads and whose calls it knows, as "A, B or C". */
export const RECOGNISED_AGENTS = listOf(
  [
    ...new Set(CONNECTORS.flatMap(({ label, otherMcpClients = [] }) => [label, ...otherMcpClients])),
    'GitHub Copilot in VS Code',
  ],
  Infinity,
  'or',
);

export const ONLY_WHEN_CALLED = 'Baton cannot read this agent’s logs, so it shows up only when it calls Baton’s tools.';

/** This text is for an agent's instructions file. The server sends it too, but not every client passes it on. */
export const AGENT_INSTRUCTIONS = `Baton keeps your work, so that you or another agent can resume it. Use the tools of the MCP server "${SERVER_NAME}":
- When asked to continue earlier work, or when you have lost your context, call get_resume_context first.
- Where the briefing leaves out something that you need, call read_session.
- Call add_note for each lasting instruction, decision, finding or dead end that a successor would need.
- Unless you are ${RECOGNISED_AGENTS}, whose transcripts Baton reads:
  - when you start a task, call add_note with the kind "task", and note your todos and test results too;
  - after you create, change or delete a file, call record_change;
  - before a risky change, and when you finish, call create_checkpoint.
`;

/** Settings for any MCP client. They name the workspace, because many clients start their servers elsewhere. */
export function serverSnippet(home: string, root: string): string {
  const server = launcherCommand(home, ['mcp', '--root', root]);
  return `${JSON.stringify({ mcpServers: { [SERVER_NAME]: server } }, null, 2)}\n`;
}
