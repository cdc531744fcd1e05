import type { VNode } from 'preact';
import type { Stop } from '../../model/entry';
import { STOP_LABELS } from '../../model/session';
import { plural } from '../../base/text';
import { act, request } from '../host';
import { Banner } from '../parts/banner';
import { Button } from '../parts/controls';
import { capitalized, duration, timeNear } from '../parts/format';
import { useNow } from '../parts/hooks';
import type { Header } from '../protocol';

/** What the user should know before reading on, each with its way out. */
export function Banners({ header, failure }: { header: Header; failure?: string }): VNode {
  const { stop, blocked, trusted, enabled, loss, problems } = header;
  return (
    <div class="banners" aria-live="polite">
      {failure && <Banner tone="error">{failure}</Banner>}
      {stop && blocked && <Stopped header={header} stop={stop} />}
      {loss && <Banner tone="info">{loss}</Banner>}
      {!trusted && <Banner tone="info">Baton only shows sessions until you trust this workspace.</Banner>}
      {trusted && !enabled && (
        <Banner tone="info" action={<Button onClick={() => act('enable')}>Enable</Button>}>
          Checkpoints are off in this folder.
        </Banner>
      )}
      {problems.length > 0 && (
        <Banner tone="warning">
          <details>
            <summary>{plural(problems.length, 'problem')} in reading this session. The rest is shown.</summary>
            <pre class="output" tabIndex={0}>
              {problems.join('\n')}
            </pre>
          </details>
        </Banner>
      )}
    </div>
  );
}

function Stopped({ header, stop }: { header: Header; stop: Stop }): VNode {
  const now = useNow();
  const next = header.chain[header.chain.findIndex(({ key }) => key === header.key) + 1];
  const action = next ? (
    <Button onClick={() => request({ type: 'openSession', key: next.key })}>Continued in {next.agent}</Button>
  ) : (
    header.trusted && (
      <Button primary onClick={() => act('continueIn')}>
        Continue in…
      </Button>
    )
  );
  return (
    <Banner tone={stop.reason === 'error' ? 'error' : 'warning'} action={action}>
      <strong>
        {capitalized(header.agent)} {STOP_LABELS[stop.reason]}.
      </strong>{' '}
      {stop.resetsAt === undefined ? stop.message : resetText(Date.parse(stop.resetsAt), now)}
    </Banner>
  );
}

const resetText = (at: number, now: number): string =>
  at > now
    ? `It resets in ${duration(at - now)} (${timeNear(at, now)}).`
    : `It has reset since (${timeNear(at, now)}).`;
