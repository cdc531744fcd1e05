import '@vscode/codicons/dist/codicon.css';
import '../page.css';
import './overview.css';
import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { plural } from '../../base/text';
import { Banner } from '../parts/banner';
import { useNow } from '../parts/hooks';
import { Cost } from './cost';
import { request, useChoices, useParts } from './host';
import { LanesSection } from './lanes';
import { Limits, Needs } from './needs';
import { Choice, midnight } from './parts';

const REACHES = [
  { value: 'workspace', label: 'This workspace' },
  { value: 'all', label: 'All projects' },
] as const;

function Overview(): VNode {
  const { needs, limits = [], lanes, usage, window, busy, problems = [], failure } = useParts();
  const choosing = useChoices();
  const { laneDays, periodsBack, unfolded, costDays } = choosing.choices;
  const reach = window?.hasFolders === false ? 'all' : choosing.choices.reach;
  const now = useNow();
  const start = midnight(now, 1 - laneDays * (periodsBack + 1));
  const end = midnight(start, laneDays);
  const costSince = midnight(now, 1 - costDays);
  useEffect(
    () => request({ type: 'ask', query: { reach, period: { start, end }, unfolded, costSince } }),
    [reach, start, end, unfolded, costSince],
  );

  const showsProjects = reach === 'all' || new Set(lanes?.lanes.map(({ session }) => session.project)).size > 1;
  const place = { keys: new Set(window?.keys), isTrusted: window?.isTrusted ?? false, showsProjects };
  const isBusy = Boolean(busy) || !usage;
  return (
    <main class="overview" aria-busy={isBusy}>
      {isBusy && !failure && <div class="busy" role="progressbar" aria-label={busy ?? 'Reading the sessions'} />}
      <header class="section-head">
        <h1>Overview</h1>
        <span class="summary" role="status">
          {busy}
        </span>
        {window?.hasFolders && (
          <Choice label="Projects" options={REACHES} value={reach} onChoose={(reach) => choosing.choose({ reach })} />
        )}
      </header>
      {failure && <Banner tone="error">{failure}</Banner>}
      <Needs needs={needs} place={place} now={now}>
        <Limits limits={limits} now={now} />
      </Needs>
      <LanesSection lanes={lanes} period={{ start, end }} place={place} now={now} {...choosing} />
      <Cost usage={usage} now={now} {...choosing} />
      {problems.length > 0 && (
        <Banner tone="warning">
          <details>
            <summary>{plural(problems.length, 'problem')} in reading these sessions. The rest is counted.</summary>
            <pre class="output" tabIndex={0}>
              {problems.join('\n')}
            </pre>
          </details>
        </Banner>
      )}
    </main>
  );
}

render(<Overview />, document.body);
