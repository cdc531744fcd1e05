import { once } from 'node:events';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CLIENT_INFO_META_KEY, isJSONRPCRequest, McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import pLimit, { type LimitFunction } from 'p-limit';
import { version } from '../../package.json';
import { AGENT_INSTRUCTIONS, callerFolder, createEngine } from '../engine';
import type { CallerOptions, Engine, EngineOptions, ToolCall } from '../engine/api';
import { asObject, asString } from '../base/json';
import { maskAndClip } from '../analysis/secrets/mask';
import { messageOf } from '../base/problem';
import { clipBytes } from '../base/text';
import { READING_TOOLS } from './readingTools';
import { SAVING_TOOLS } from './savingTools';
import { MAX_REPLY_BYTES } from './tool';

const ERROR_CHARS = 2000;
/** The tools stay listed in such a project, so that they work as soon as it is enabled. */
const TURNED_OFF =
  'Baton is turned off in this project, so its tools read and save nothing here. Do not call them unless the user turns it on, with Enable in the editor or with "baton init".';

export interface Stdio {
  input: Readable;
  output: Writable;
  /** Ends the connection, as the end of the input does. */
  signal: AbortSignal;
}

/** A workspace to serve, and how the caller came to it. */
export interface Served {
  place: EngineOptions;
  who: CallerOptions;
}

/**
 * Serves one client, and resolves when it has gone and its session is ended. With `servedAt`, a call from a session in
 * another folder is answered from that folder's workspace.
 */
export async function serveMcp(
  { place, who }: Served,
  { input, output, signal }: Stdio,
  servedAt?: (folder: string) => Served,
): Promise<void> {
  // Each call reads the sessions, so the client's handshake need not wait for them.
  const engine = createEngine(place);
  // Clients send calls in parallel, and expect them to take effect in order.
  const inTurn = pLimit(1);
  await engine.attachCaller(who);
  const instructions = (await engine.isCallerServed()) ? AGENT_INSTRUCTIONS : TURNED_OFF;
  const engines = new Map([[who.cwd, engine]]);

  async function engineFor(call: ToolCall): Promise<Engine> {
    const folder = servedAt && callerFolder(call, place, who.parentPid);
    const served = folder ? servedAt(folder) : { place, who };
    const known = engines.get(served.who.cwd);
    if (known) return known;
    const opened = createEngine(served.place);
    await opened.attachCaller(served.who);
    engines.set(served.who.cwd, opened);
    return opened;
  }

  // The SDK drops the calls under way when its input ends, so it reads from a stream that never ends.
  const transport = new StdioServerTransport(input.pipe(new PassThrough(), { end: false }), output);
  const connection = serveStdio(() => createServer(engineFor, inTurn, instructions), {
    transport,
    onerror: (error) => place.warn?.(maskAndClip(error.message, ERROR_CHARS)),
  });
  const { onmessage, onclose } = transport;
  transport.onmessage = (message) => {
    if (isJSONRPCRequest(message)) void inTurn(() => engine.callerHeartbeat());
    onmessage?.(message);
  };
  await new Promise<void>((resolve) => {
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    input.on('end', resolve).on('close', resolve).on('error', resolve);
    void (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() => resolve());
  });

  await nextTurn();
  await inTurn(() => Promise.all(Array.from(engines.values(), (each) => each.detachCaller())));
  await nextTurn();
  await connection.close();
  input.destroy();
}

function createServer(
  engineFor: (call: ToolCall) => Promise<Engine>,
  inTurn: LimitFunction,
  instructions: string,
): McpServer {
  const server = new McpServer({ name: 'baton', title: 'Baton', version }, { instructions });
  for (const tool of [...READING_TOOLS, ...SAVING_TOOLS]) {
    const { name, title, description, input: inputSchema } = tool;
    const annotations = { readOnlyHint: tool.readOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(name, { title, description, inputSchema, annotations }, (input, { mcpReq }) => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- clients of the 2025 protocols give their name only there
      const client = asObject(asObject(mcpReq.envelope)[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion());
      const call = { tool: name, arguments: input, meta: asObject(mcpReq._meta), client: asString(client.name) };
      return inTurn(async (): Promise<CallToolResult> => {
        try {
          const engine = await engineFor(call);
          if (!(await engine.isCallerServed())) throw new Error(TURNED_OFF);
          await engine.refresh();
          const text = await tool.run(input, { engine, call, signal: mcpReq.signal });
          return { content: [{ type: 'text', text: clipBytes(text, MAX_REPLY_BYTES) }] };
        } catch (error) {
          return { content: [{ type: 'text', text: maskAndClip(messageOf(error), ERROR_CHARS) }], isError: true };
        }
      });
    });
  }
  return server;
}
