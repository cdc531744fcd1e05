import type * as z from 'zod';
import type { Engine, ToolCall } from '../engine/api';

/** No reply is longer, in bytes of UTF-8. */
export const MAX_REPLY_BYTES = 32 * 1024;

export interface ToolContext {
  engine: Engine;
  call: ToolCall;
  signal: AbortSignal;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  readOnly: boolean;
  input: Input;
  /** Resolves with the reply. What it throws becomes a tool error. */
  run(input: z.infer<Input>, context: ToolContext): Promise<string>;
}

/** Infers the type of `run`'s argument from the schema. */
export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;
