import { agentTrace } from './agent-trace';
import { attribution } from './attribution';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { g3 } from './g3';
import { geminiCli } from './gemini-cli';
import { leanCtx } from './lean-ctx';
import type { AgentCli, Source } from './source';

export const SOURCES: readonly Source[] = [agentTrace, claudeCode, codex, geminiCli, g3, leanCtx, attribution];

export const AGENT_CLIS: readonly AgentCli[] = SOURCES.flatMap((source) => source.cli ?? []);

export const sourceById = (id: string): Source | undefined => SOURCES.find((source) => source.id === id);
