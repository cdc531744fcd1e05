import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { UsageGroup } from '../../model/usage';
import type { OverviewParts, OverviewQuery, OverviewRequest } from './protocol';

/** What the user has chosen. It survives hiding the page and reloading the window. */
export interface Choices {
  reach: OverviewQuery['reach'];
  laneDays: number;
  /** The lanes show the period that lies this many periods before the present one. */
  periodsBack: number;
  unfolded: string[];
  costDays: number;
  group: UsageGroup;
  measure: 'cost' | 'tokens';
}

export interface Choosing {
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
}

const FIRST_CHOICES: Choices = {
  reach: 'workspace',
  laneDays: 1,
  periodsBack: 0,
  unfolded: [],
  costDays: 7,
  group: 'agent',
  measure: 'cost',
};

declare function acquireVsCodeApi(): {
  postMessage(message: OverviewRequest): void;
  getState(): Partial<Choices> | undefined;
  setState(state: Choices): void;
};

const editor = acquireVsCodeApi();

export const request = (message: OverviewRequest): void => editor.postMessage(message);

export function useChoices(): Choosing {
  const [choices, setChoices] = useState({ ...FIRST_CHOICES, ...editor.getState() });
  useEffect(() => editor.setState(choices), [choices]);
  return { choices, choose: (change) => setChoices((before) => ({ ...before, ...change })) };
}

export function useParts(): Partial<OverviewParts> {
  const [parts, setParts] = useState<Partial<OverviewParts>>({});
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<Partial<OverviewParts>>): void =>
      setParts((before) => ({ ...before, ...data }));
    window.addEventListener('message', receive);
    request({ type: 'ready' });
    return () => window.removeEventListener('message', receive);
  }, []);
  return parts;
}
