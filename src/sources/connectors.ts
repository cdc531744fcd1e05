import { UsageError } from '../base/problem';
import { SOURCES } from '.';
import type { Connector } from './connector';

/** In the command's build, `SOURCES` here holds only the connectors, so that a hook loads no transcript reader. */
export const CONNECTORS: readonly Connector[] = SOURCES.flatMap((source) => source.connector ?? []);

export const connectorOfClient = (client: string | undefined): Connector | undefined =>
  CONNECTORS.find(({ mcpClient, otherMcpClients = [] }) => [mcpClient, ...otherMcpClients].includes(client ?? ''));

export function connectorFor(name: string): Connector {
  const found = CONNECTORS.find((connector) => connector.name === name);
  if (found) return found;
  const known = CONNECTORS.map((connector) => connector.name).join(', ');
  throw new UsageError(`Unknown agent ${JSON.stringify(name)}. Choose one of: ${known}.`);
}
