import type { VNode } from 'preact';
import { baseName } from '../../base/text';
import { markOf } from '../../model/agentMarks';
import type { ProjectSession } from '../../model/lanes';
import { moveFocus } from '../parts/controls';
import { request } from './host';

/** What this window can do with a session. */
export interface Place {
  /** The sessions of this window's folders. */
  keys: ReadonlySet<string>;
  isTrusted: boolean;
  showsProjects: boolean;
}

/** The start of the local day that lies `days` after that of `time`. Not every day has 24 hours. */
export function midnight(time: number, days: number): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

/** Gives an element the colour of an agent, as `--agent`. */
export const colourOf = (agent: string): Record<string, number> => ({ '--hue': markOf(agent).hue });

export const AgentMark = ({ agent }: { agent: string }): VNode => (
  <span class="agent-mark hued" style={colourOf(agent)} role="img" aria-label={agent} title={agent}>
    {markOf(agent).letters}
  </span>
);

/** The title leads to the session's timeline, or to its project's window where this one does not have it. */
export function SessionLink({ session, place }: { session: ProjectSession; place: Place }): VNode {
  const { key, title, project } = session;
  const leadsTo = place.keys.has(key) ? 'Show the timeline' : `Open ${baseName(project)} in its own window`;
  return (
    <button class="session-link" title={`${title}\n${leadsTo}`} onClick={() => request({ type: 'open', key })}>
      {title}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly { value: T; label: string }[];
  value: T;
  onChoose: (value: T) => void;
}

export const Choice = <T,>({ label, options, value, onChoose }: ChoiceProps<T>): VNode => (
  <div class="segments" role="group" aria-label={label} onKeyDown={(event) => moveFocus(event)?.click()}>
    {options.map((option) => (
      <button
        key={option.label}
        class="choice"
        aria-pressed={option.value === value}
        tabIndex={option.value === value ? 0 : -1}
        onClick={() => onChoose(option.value)}
      >
        {option.label}
      </button>
    ))}
  </div>
);
