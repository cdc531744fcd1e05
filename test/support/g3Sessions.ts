import * as fs from 'node:fs';
import { join } from 'node:path';

export const G3_SAMPLES = {
  current: 'add_a_discount_code_field_3f9a1c7e5b2d4086',
  agent: 'fowler_8c41d2e07ab9f315',
  olderAgent: 'fowler_2b6d90f4c8e1a773',
  full: 'migrate_the_orders_table_to_b7e20c94d1f6a358',
  overflowed: 'why_does_checkout_return_500_5d0e6f1a92c3b74',
};

export const g3Path = (box, id, name = '') => join(box.root, '.g3', 'sessions', id, name);

/** The sample store with its link to the current session, which git cannot carry to every system. */
export function installG3(box) {
  box.install('g3', box.root);
  fs.symlinkSync(g3Path(box, G3_SAMPLES.current), join(box.root, '.g3', 'session'), 'junction');
  return box;
}

export function editJson(path, edit) {
  const json = JSON.parse(fs.readFileSync(path, 'utf8'));
  edit(json);
  fs.writeFileSync(path, JSON.stringify(json, null, 2));
}
