import { digest } from '../../../disk/digest';
import { asObject, asString, type Json } from '../../../base/json';
import { textIn } from './rows';
import { typedText } from './typedText';

/** The only reason for leaving the queue that means the agent got the words. Older versions give no reason. */
const ABSORBED = 'absorbed_mid_turn';

interface Queued {
  key: string;
  text: string;
  /** An attachment has recorded it already. */
  attached?: boolean;
}

/**
 * Follows what the user types while the agent works. A prompt that waits for the next turn gets a row of its own, and
 * in newer versions so does one that joins the turn. In older ones, its removal from the queue is the only trace.
 * Claude Code serves the user before background tasks, so their notices need no place here.
 */
export class PromptQueue {
  private readonly known = new Set<string>();
  private waiting: Queued[] = [];
  /** Taken from the queue, and with no row of their own so far. */
  private removed: Queued[] = [];
  private feedsNextTurn = false;

  /** Takes a `queue-operation` row. */
  apply(row: Json, turnIsOpen: boolean): void {
    if (row.operation === 'enqueue') this.enqueue(row);
    else if (row.operation === 'dequeue') this.dequeue();
    else if (row.operation === 'popAll') this.waiting = [];
    else if (row.operation === 'popOne') this.take(row);
    else if (row.operation === 'remove') {
      const queued = this.take(row);
      const joinsTurn = turnIsOpen && (row.reason ?? ABSORBED) === ABSORBED;
      if (queued && joinsTurn && !queued.attached) this.removed.push(queued);
    }
  }

  /** Takes a `queued_command` attachment, which comes before or after the removal and knows better who sent it. */
  attach(row: Json, isPrompt: boolean): void {
    const text = typedText({}, asObject(row.attachment).prompt);
    const same = [...this.removed, ...this.waiting].find((queued) => queued.text === text && !queued.attached);
    // An attachment can spell out a paste or an image that the queue only named.
    const queued = same ?? (isPrompt ? this.removed[0] : undefined);
    if (queued) queued.attached = true;
    this.removed = this.removed.filter((each) => each !== queued);
  }

  /** Gives the prompts that joined the turn without a row, once the agent is seen to go on. */
  deliver(): Queued[] {
    return this.removed.splice(0);
  }

  /**
   * A turn whose prompt did not come from the queue proves that the queue is empty, so any prompts that a killed
   * process left in it are dropped.
   */
  turnOpened(): void {
    if (!this.feedsNextTurn) this.waiting = [];
    this.feedsNextTurn = false;
    this.removed = [];
  }

  private enqueue(row: Json): void {
    const text = typedText(row, row.content);
    if (text === undefined) return;
    const key = `${digest(`${asString(row.timestamp) ?? ''}${text}`)}:prompt`;
    if (!this.known.has(key)) this.waiting.push({ key, text });
    this.known.add(key);
  }

  /**
   * A dequeue means that the turn is over, so the latest removals were of background notices and not of the user's
   * prompts. Those prompts go back into the queue before its first one is taken.
   */
  private dequeue(): void {
    this.waiting = [...this.removed.splice(0), ...this.waiting].slice(1);
    this.feedsNextTurn = true;
  }

  /**
   * Takes the prompt that the row names out of the queue. Older versions name none, so the first prompt that is not a
   * slash command is taken: slash commands wait for the end of the turn.
   */
  private take(row: Json): Queued | undefined {
    const named = textIn(row.content) !== '';
    const text = typedText({}, row.content);
    const index = this.waiting.findIndex((queued) => (named ? queued.text === text : !queued.text.startsWith('/')));
    return index === -1 ? undefined : this.waiting.splice(index, 1)[0];
  }
}
