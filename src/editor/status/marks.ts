import * as vscode from 'vscode';
import { markOf, type AgentMark } from '../../model/agentMarks';
import type { Session } from '../../model/session';
import { isLive } from '../../model/status';
import type { Look } from './appearance';

// A long title pushes a row's description out of sight, but never its icon or its badge. So the icon says whose the
// session is, and the badge how it stands.

const BADGE_SCHEME = 'baton-badge';
const PINNED_SIGN = '★';

/** Saturation and lightness, to go with an agent's hue. */
type Shades = Record<'fill' | 'edge' | 'letters', string>;

const SHADES: Record<'live' | 'over', Record<'light' | 'dark', Shades>> = {
  live: {
    light: { fill: '80%,26%', edge: '80%,26%', letters: '0%,100%' },
    dark: { fill: '75%,72%', edge: '75%,72%', letters: '60%,7%' },
  },
  over: {
    light: { fill: '75%,93%', edge: '45%,62%', letters: '85%,22%' },
    dark: { fill: '35%,15%', edge: '35%,42%', letters: '75%,80%' },
  },
};

export interface MarkIcon {
  light: vscode.Uri;
  dark: vscode.Uri;
}

/** The agent's letters on a tile, which is solid while the session is live. */
export function markIcon({ agent, status }: Pick<Session, 'agent' | 'status'>): MarkIcon {
  const mark = markOf(agent);
  const { light, dark } = SHADES[isLive(status) ? 'live' : 'over'];
  return { light: tile(mark, light), dark: tile(mark, dark) };
}

function tile({ letters, hue }: AgentMark, shades: Shades): vscode.Uri {
  // Fonts differ between systems, so two letters are fitted to the tile.
  const fit = letters.length > 1 ? 'textLength="12" lengthAdjust="spacingAndGlyphs"' : '';
  const svg = [
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16" font-family="Arial,sans-serif" font-size="9.5">',
    `<rect x=".5" y=".5" width="15" height="15" rx="3" fill="hsl(${hue},${shades.fill})" stroke="hsl(${hue},${shades.edge})"/>`,
    `<text x="8" y="11.5" text-anchor="middle" font-weight="700" fill="hsl(${hue},${shades.letters})" ${fit}>${letters}</text>`,
    '</svg>',
  ].join('');
  return vscode.Uri.from({ scheme: 'data', path: `image/svg+xml;base64,${Buffer.from(svg).toString('base64')}` });
}

/** The editor gives badges only to resources. This one spells out its own badge, which so can never be out of date. */
export function badgeResource({ sign, color = '' }: Look, pinned: boolean): vscode.Uri {
  return vscode.Uri.from({ scheme: BADGE_SCHEME, path: `/${pinned ? PINNED_SIGN : ''}${sign},${color}` });
}

export const badgeProvider: vscode.FileDecorationProvider = {
  provideFileDecoration({ scheme, path }) {
    if (scheme !== BADGE_SCHEME) return undefined;
    const [badge, color] = path.slice(1).split(',');
    if (!badge) return undefined;
    return new vscode.FileDecoration(badge, undefined, color ? new vscode.ThemeColor(color) : undefined);
  },
};
