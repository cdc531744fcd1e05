import { eventually } from './patience';

/**
 * Clicks part of a list row. The editor reuses a row's element for another row whenever the list changes, so
 * Playwright's own click, which holds on to the element, can land on the wrong one. This clicks the place instead.
 */
export async function clickInRow(locator, options) {
  const { x, y } = await eventually(async () => {
    // The tooltip of the row under the pointer may cover this one.
    await locator.page().mouse.move(0, 0);
    // Aiming at the middle of a label that is cut off would scroll its text sideways.
    await locator.hover({ timeout: 10_000, position: { x: 4, y: 8 } });
    return locator.evaluateAll(([element]) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      const point = { x: left + Math.min(width / 2, 60), y: top + height / 2 };
      return element.closest('.monaco-list-row').contains(document.elementFromPoint(point.x, point.y)) && point;
    });
  }, `${locator} to be clickable`);
  await locator.page().mouse.click(x, y, options);
}
