// The price table is large, so the command loads this file only when it has something to price.

import { calcPrice } from '@pydantic/genai-prices';
import type { Spend } from '../../model/entry';

/** Gives null for a model that the table lacks. A price can depend on the request's size and date. */
export function estimateCost(spend: Spend, at: number): number | null {
  const { model, input, cacheRead, cacheWrite, cacheWriteHour = 0, output } = spend;
  if (model === null) return null;
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    cache_write_1h_tokens: Math.min(cacheWriteHour, cacheWrite),
    output_tokens: output,
  };
  // Routers put the maker before the model's name, as in `anthropic/claude-sonnet-4.5`.
  const name = model.slice(model.lastIndexOf('/') + 1);
  return calcPrice(usage, name, { timestamp: new Date(at) })?.total_price ?? null;
}
