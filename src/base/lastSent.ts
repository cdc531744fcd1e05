/** Remembers what a receiver has of each named part, so that it is sent only the parts that differ. */
export class LastSent {
  private readonly sent = new Map<string, string>();

  /** Returns the parts that differ, and counts them as sent. */
  changed<Parts extends object>(parts: Parts): Partial<Parts> {
    const changed: [string, unknown][] = [];
    for (const [name, part] of Object.entries(parts)) {
      const json = JSON.stringify(part);
      if (json === this.sent.get(name)) continue;
      this.sent.set(name, json);
      changed.push([name, part]);
    }
    return Object.fromEntries(changed) as Partial<Parts>;
  }

  /** Call this when the receiver has dropped all other parts. */
  keepOnly(names: readonly string[]): void {
    const kept = new Set(names);
    for (const name of this.sent.keys()) if (!kept.has(name)) this.sent.delete(name);
  }
}
