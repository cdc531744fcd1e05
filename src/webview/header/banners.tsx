import type { ComponentChildren, VNode } from 'preact';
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
  const { stop, blocked, canGoOn, trusted, enabled, loss, problems } = header;
  return (
    <div class="banners" aria-live="polite">
      {failure && <Banner tone="error">{failure}</Banner>}
      {stop && blocked && <Stopped header={header} stop={stop} />}
      {stop?.resetsAt && canGoOn && <LimitOver header={header} resetAt={stop.resetsAt} />}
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
  const resetsAt = stop.resetsAt === undefined ? undefined : Date.parse(stop.resetsAt);
  const action = (
    <WayOn header={header} primary onClick={() => act('continueIn')}>
      Continue in…
    </WayOn>
  );
  return (
    <Banner tone={stop.reason === 'error' ? 'error' : 'warning'} action={action}>
      <strong>
        {capitalized(header.agent)} {STOP_LABELS[stop.reason]}.
      </strong>{' '}
      {resetsAt === undefined ? stop.message : `It resets in ${duration(resetsAt - now)} (${timeNear(resetsAt, now)}).`}
    </Banner>
  );
}

function LimitOver({ header, resetAt }: { header: Header; resetAt: string }): VNode {
  const now = useNow();
  const action = (
    <WayOn header={header} onClick={() => act('resume')}>
      Resume
    </WayOn>
  );
  return (
    <Banner tone="info" action={action}>
      The usage limit has reset ({timeNear(resetAt, now)}), so {header.agent} can go on.
    </Banner>
  );
}

interface WayOnProps {
  header: Header;
  primary?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** A button that goes on with a stopped session. Where another session has done so already, it leads there instead. */
function WayOn({ header, ...button }: WayOnProps): VNode | null {
  const next = header.chain[header.chain.findIndex(({ key }) => key === header.key) + 1];
  if (!next) return header.trusted ? <Button {...button} /> : null;
  return <Button onClick={() => request({ type: 'openSession', key: next.key })}>Continued in {next.agent}</Button>;
}
