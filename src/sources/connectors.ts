import { UsageError } from '../base/problem';
import { SOURCES } from '.';
import type { Connector } from './connector';

/** For the command, the build replaces `SOURCES` here by the connectors alone, so that a hook loads no transcript reader. */
export const CONNECTORS: readonly Connector[] = SOURCES.flatMap((source) => source.connector ?? []);

export function connectorFor(name: string): Connector {
  const found = CONNECTORS.find((connector) => connector.name === name);
  if (found) return found;
  const known = CONNECTORS.map((connector) => connector.name).join(', ');
  throw new UsageError(`Unknown agent ${JSON.stringify(name)}. Choose one of: ${known}.`);
}
