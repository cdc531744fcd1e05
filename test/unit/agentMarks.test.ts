import assert from 'node:assert/strict';
import { markOf } from '../../src/model/agentMarks';

describe('an agent’s mark', () => {
  it('differs between the main agents in its letters, and by at least 40 degrees in its hue', () => {
    const marks = ['claude', 'codex', 'gemini', 'copilot', 'cursor', 'cline', 'opencode'].map(markOf);
    assert.equal(new Set(marks.map(({ letters }) => letters)).size, marks.length);
    const hues = marks.map(({ hue }) => hue).sort((a, b) => a - b);
    const gaps = hues.map((hue, index) => (hues[index + 1] ?? hues[0] + 360) - hue);
    assert.ok(Math.min(...gaps) >= 40, String(gaps));
  });

  it('is the same under the name that an agent connects with', () => {
    assert.deepEqual(markOf('Claude Code'), markOf('claude'));
    assert.deepEqual(markOf('codex-mcp-client'), markOf('codex'));
  });

  it('exists for any name, and holds no markup', () => {
    const wanted = {
      aider: 'AI',
      g3: 'G3',
      'lean-ctx': 'LC',
      x: 'X',
      ßeta: 'SS',
      通义灵码: '通义',
      '<b>&': 'B',
      constructor: 'CO',
      '🤖': '?',
      '': '?',
    };
    for (const [name, letters] of Object.entries(wanted)) {
      const mark = markOf(name);
      assert.equal(mark.letters, letters);
      assert.ok(Number.isInteger(mark.hue) && mark.hue >= 0 && mark.hue < 360, name);
    }
  });
});
