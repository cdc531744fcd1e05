import type { Hit } from '../engine/api';
import { oneLine } from '../base/text';
import { printableJson, type Context } from './context';

/** Prints hits as they come and keeps none, since a common word can have more of them than memory should hold. */
export class HitPrinter {
  private lastSession: string | undefined;

  constructor(private readonly context: Context) {}

  print(hit: Omit<Hit, 'project'> & { project?: string }): void {
    const isFirst = this.lastSession === undefined;
    const place = hit.project === undefined ? '' : ` in ${hit.project}`;
    const name = oneLine(`${hit.sessionId} ${hit.agent}${place}: ${hit.title}`);
    const heading = this.lastSession === hit.sessionKey + place ? '' : `${name}\n`;
    this.lastSession = hit.sessionKey + place;
    if (this.context.json)
      process.stdout.write(`${isFirst ? '[' : ','}\n  ${printableJson(hit).replaceAll('\n', '\n  ')}`);
    else this.context.print(hit, `${heading}  ${hit.kind}: ${hit.snippet}`);
  }

  end(): void {
    if (this.lastSession === undefined) this.context.print([], 'Nothing found.');
    else if (this.context.json) process.stdout.write('\n]\n');
  }
}
