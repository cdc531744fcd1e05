/** Fills the holes of a template, so that the routine of a long session is never quite the same twice. */
import { pick, type Random } from '../../test/support/secrets';

const FILLERS = {
  thing: [
    'cart',
    'coupon',
    'invoice',
    'refund',
    'address',
    'shipment',
    'wishlist',
    'review',
    'receipt',
    'stock',
    'search',
    'profile',
    'banner',
    'gift card',
    'newsletter',
    'warehouse',
    'subscription',
    'category',
    'thumbnail',
    'currency',
  ],
  part: [
    'form',
    'handler',
    'serializer',
    'view',
    'query',
    'validator',
    'job',
    'mapper',
    'hook',
    'route',
    'fixture',
    'modal',
  ],
  fault: [
    'returns null',
    'renders twice',
    'times out',
    'drops the last row',
    'ignores the locale',
    'throws on empty input',
    'shows a stale total',
    'leaks a listener',
    'sorts as text',
    'flickers on load',
  ],
  name: ['toCents', 'loadAll', 'withRetry', 'parseRange', 'isActive', 'formatLine', 'byOwner', 'mergeRows', 'nextPage'],
};

export const fill = (random: Random, template: string): string =>
  template.replace(/\{(thing|part|fault|name)\}/g, (_, slot) => pick(random, FILLERS[slot]));

export const sourcePath = (random: Random): string => fill(random, 'src/{thing}/{part}.ts').replace(' ', '-');
export const chore = (random: Random): string => fill(random, 'Fix the {thing} {part} that {fault}');
