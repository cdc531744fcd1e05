import type { Stop } from '../../../model/entry';

/** Enough of a prompt to know its copy by. */
const COMPARED_CHARS = 200;

/**
 * Tells the user's rewinds from the CLI's own. Both are written as `$rewindTo`: the CLI also drops the last turn when
 * its request fails or is cancelled, and the user still wants what that turn asked for.
 */
export class Rewinds {
  /** The model was sent something and has not answered. */
  awaitsAnswer = false;
  private readonly positions = new Map<unknown, number>();
  private readonly standing: { key: string; position: number; start: string; opensTurn: boolean }[] = [];

  addMessage(id: string): void {
    this.positions.set(id, this.positions.size);
  }

  /** Takes a prompt in the message that was added last. */
  addPrompt(key: string, text: string, opensTurn: boolean): void {
    this.standing.push({ key, position: this.positions.size - 1, start: text.slice(0, COMPARED_CHARS), opensTurn });
  }

  /** A compression writes the prompts that it keeps under new ids, and a later rewind names those. */
  addCopy(id: string, text: string): void {
    const original = this.standing.findLast(({ start }) => start === text.slice(0, COMPARED_CHARS));
    if (original) this.positions.set(id, original.position);
  }

  /** Gives the key of the first prompt that is taken back, if the user did it. `stop` is how the last turn ended. */
  rewindTo(id: unknown, stop: Stop | null): string | undefined {
    const target = this.positions.get(id) ?? Infinity;
    const first = this.standing.findIndex(({ position }) => position >= target);
    if (first === -1) return undefined;
    const [from, ...later] = this.standing.splice(first);
    const spansTurns = later.some(({ opensTurn }) => opensTurn);
    const wasCutShort = stop === null || (stop.reason === 'interrupted' && this.awaitsAnswer);
    return wasCutShort && !spansTurns ? undefined : from?.key;
  }
}
