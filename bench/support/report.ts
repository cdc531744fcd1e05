import type { Sample } from './measure';

export const formatMs = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms >= 100 ? 0 : ms >= 10 ? 1 : 2)} ms`;

export const formatSample = ({ ms, mb }: Sample): string =>
  mb === undefined ? formatMs(ms) : `${formatMs(ms)}, ${mb.toFixed(0)} MB`;

export const formatRatio = (ratio: number): string => `${ratio.toFixed(ratio >= 10 ? 1 : 2)}x`;

/** Prints a Markdown table. The first row's keys are the headings. */
export function printTable(title: string, rows: readonly Record<string, string | number>[]): void {
  const headings = Object.keys(rows[0]);
  const cells = [headings, ...rows.map((row) => headings.map((heading) => String(row[heading] ?? '')))];
  const widths = headings.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  cells.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const lines = cells.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  console.log(`\n${title}\n\n${lines.join('\n')}`);
}

export const verdict = (target: string, met: boolean): string => `${target}: ${met ? 'met' : 'MISSED'}`;

/** A row that sets a time against a yardstick's, of which it may take `most` times as long. */
export function ratioRow(name: string, measured: Sample, yardstick: Sample, most?: number): Record<string, string> {
  const ratio = measured.ms / yardstick.ms;
  return {
    Job: name,
    Measured: formatSample(measured),
    Against: formatSample(yardstick),
    Ratio: formatRatio(ratio),
    Target: most === undefined ? '' : verdict(formatRatio(most), ratio <= most),
  };
}
