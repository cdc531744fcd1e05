import { realPath } from '../disk/paths';
import type { Scope } from './scope';
import { agentTrace } from './tools/agent-trace';
import { attribution } from './tools/attribution';
import { claudeCode } from './tools/claude-code';
import { cline } from './tools/cline';
import { codex } from './tools/codex';
import { copilotCli } from './tools/copilot-cli';
import { cursor } from './tools/cursor';
import { g3 } from './tools/g3';
import { geminiCli } from './tools/gemini-cli';
import { leanCtx } from './tools/lean-ctx';
import { opencode } from './tools/opencode';
import { vscodeChat } from './tools/vscode-chat';
import type { AgentCli, Source } from './source';

export const SOURCES: readonly Source[] = [
  agentTrace,
  claudeCode,
  codex,
  geminiCli,
  vscodeChat,
  copilotCli,
  cline,
  cursor,
  opencode,
  g3,
  leanCtx,
  attribution,
];

export const AGENT_CLIS: readonly AgentCli[] = SOURCES.flatMap((source) => source.cli ?? []);

export const sourceById = (id: string): Source | undefined => SOURCES.find((source) => source.id === id);

/**
 * The folders where the tools keep their own files, with links resolved. A folder of transcripts is named besides the
 * one that holds it, since people link it to another place.
 */
export function agentFolders(scope: Scope): string[] {
  const folders = SOURCES.flatMap((source) => source.ownFolders?.(scope) ?? []);
  return [...new Set(folders.map(realPath))];
}
