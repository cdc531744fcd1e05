import { UsageError } from '../session/problem';
import { claudeConnector } from './claude-code/connector';
import { codexConnector } from './codex/connector';
import type { Connector } from './connector';
import { geminiConnector } from './gemini-cli/connector';

/** Listed apart from the sources, so that a hook loads no transcript reader. */
export const CONNECTORS: readonly Connector[] = [claudeConnector, codexConnector, geminiConnector];

export function connectorFor(name: string): Connector {
  const found = CONNECTORS.find((connector) => connector.name === name);
  if (found) return found;
  const known = CONNECTORS.map((connector) => connector.name).join(', ');
  throw new UsageError(`Unknown agent ${JSON.stringify(name)}. Choose one of: ${known}.`);
}
