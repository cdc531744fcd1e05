import './cost.css';
import type { VNode } from 'preact';
import { baseName } from '../../base/text';
import { dayOf, groupUsage, tokenCount, totalOf, USAGE_GROUPS } from '../../model/usage';
import type { Spent, UsageGroup, UsageRow } from '../../model/usage';
import { compactNumber, costNotes, describeCost } from '../../render/usageText';
import { capitalized, shortDay, weekday } from '../parts/format';
import type { Choices, Choosing } from './host';
import { AgentMark, Choice, colourOf, midnight } from './parts';
import type { OverviewParts } from './protocol';

const LENGTHS = [7, 30].map((days) => ({ value: days, label: `${days} days` }));
const GROUPS = USAGE_GROUPS.map((group) => ({ value: group, label: capitalized(group) }));
const MEASURES = [
  { value: 'cost', label: 'Cost' },
  { value: 'tokens', label: 'Tokens' },
] as const;
const LABELLED_DAYS = 7;

const describeSpent = (spent: Spent): string =>
  tokenCount(spent) === 0 ? 'nothing' : `${describeCost(spent)}, ${compactNumber(tokenCount(spent))} tokens`;

export function Cost({
  usage,
  now,
  choices,
  choose,
}: Choosing & { usage?: OverviewParts['usage']; now: number }): VNode {
  const { costDays, group } = choices;
  const rows = usage?.rows ?? [];
  const total = totalOf(rows);
  const today = totalOf(rows.filter(({ day }) => day === dayOf(now)));
  // A chart of costs would be empty where no model has a price.
  const measure = total.costUsd === null ? 'tokens' : choices.measure;
  return (
    <section aria-labelledby="cost">
      <div class="section-head">
        <h2 id="cost">What did it cost?</h2>
        <span class="summary">{rows.length > 0 && `Today: ${describeSpent(today)}`}</span>
        {total.costUsd !== null && (
          <Choice label="Chart" options={MEASURES} value={measure} onChoose={(measure) => choose({ measure })} />
        )}
        <Choice label="Days of cost" options={LENGTHS} value={costDays} onChoose={(costDays) => choose({ costDays })} />
      </div>
      {usage && rows.length === 0 && <p class="nothing">No session has logged any tokens in this time.</p>}
      {usage && rows.length > 0 && (
        <>
          <Chart rows={rows} days={daysBetween(usage.since, now)} measure={measure} />
          <div class="section-head">
            <div class="legend summary">
              {groupUsage(rows, 'agent').map(({ name }) => (
                <span key={name} class="hued" style={colourOf(name)}>
                  {name}
                </span>
              ))}
            </div>
            <Choice label="Group by" options={GROUPS} value={group} onChoose={(group) => choose({ group })} />
          </div>
          <Table rows={rows} group={group} total={total} />
          <p class="nothing">{costNotes(total).join(' ')}</p>
        </>
      )}
    </section>
  );
}

function daysBetween(since: number, now: number): number[] {
  const days: number[] = [];
  for (let day = since; day <= now; day = midnight(day, 1)) days.push(day);
  return days;
}

function Chart({ rows, days, measure }: { rows: UsageRow[]; days: number[]; measure: Choices['measure'] }): VNode {
  const amountOf = (spent: Spent): number => (measure === 'cost' ? (spent.costUsd ?? 0) : tokenCount(spent));
  const labelOf = (spent: Spent): string =>
    measure === 'cost' ? describeCost(spent) : compactNumber(tokenCount(spent));
  const columns = days.map((at) => {
    const ofDay = rows.filter(({ day }) => day === dayOf(at));
    const agents = groupUsage(ofDay, 'agent').sort((a, b) => a.name.localeCompare(b.name));
    return { at, agents, sum: totalOf(ofDay) };
  });
  const most = Math.max(...columns.map(({ sum }) => amountOf(sum)), Number.MIN_VALUE);
  const labelsAll = days.length <= LABELLED_DAYS;
  return (
    <div class="cost-chart" role="list" aria-label={`${capitalized(measure)} by day and agent`}>
      {columns.map(({ at, agents, sum }, index) => {
        const lines = [
          `${shortDay(at)}: ${describeSpent(sum)}`,
          ...agents.map((one) => `${one.name}: ${describeSpent(one)}`),
        ];
        const amount = amountOf(sum);
        const hasDate = (days.length - 1 - index) % LABELLED_DAYS === 0;
        return (
          <div key={at} class="column" role="listitem" aria-label={lines.join('; ')} title={lines.join('\n')}>
            <div class="stack" style={{ '--share': amount / most }}>
              {amount > 0 && (labelsAll || amount === most) && <span class="amount">{labelOf(sum)}</span>}
              {agents.map((one) => (
                <span
                  key={one.name}
                  class="piece hued"
                  style={{ ...colourOf(one.name), flexGrow: (amountOf(one) / most) * 1e6 }}
                />
              ))}
            </div>
            <span class="column-day">{labelsAll ? weekday(at) : hasDate && shortDay(at)}</span>
          </div>
        );
      })}
    </div>
  );
}

function Table({ rows, group, total }: { rows: UsageRow[]; group: UsageGroup; total: Spent }): VNode {
  const sums = groupUsage(rows, group);
  return (
    <table class="cost-table">
      <thead>
        <tr>
          {[capitalized(group), 'Input', 'Cache read', 'Cache write', 'Output', 'Cost'].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {(group === 'day' ? sums.toReversed() : sums).map((sum) => (
          <tr key={sum.name}>
            <th scope="row" title={sum.name}>
              {group === 'agent' && <AgentMark agent={sum.name} />}{' '}
              {group === 'project' ? baseName(sum.name) : sum.name}
            </th>
            <Cells spent={sum} />
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">Total</th>
          <Cells spent={total} />
        </tr>
      </tfoot>
    </table>
  );
}

const Cells = ({ spent }: { spent: Spent }): VNode => (
  <>
    {[spent.input, spent.cacheRead, spent.cacheWrite, spent.output].map((count, index) => (
      <td key={index} title={count.toLocaleString('en-US')}>
        {compactNumber(count)}
      </td>
    ))}
    <td>{describeCost(spent)}</td>
  </>
);
