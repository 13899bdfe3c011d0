import { expect, test } from 'vitest';
import { followLines } from '../../src/engine/latest-line.ts';
import { printable } from '../../src/report/paint.ts';
import { Progress } from '../../src/report/progress.ts';

const task = { id: 1, name: 'Pull images', action: 'command', position: undefined, handler: false };

function playOn(count) {
  const progress = new Progress(0);
  const hosts = Array.from({ length: count }, (_, index) => `node${index + 1}`);
  progress.hear({ type: 'play-start', name: 'all', hosts }, 0);
  progress.hear({ type: 'task-start', task, hosts }, 0);
  return progress;
}

test('250 hosts fit the screen, with the one at work and the failed one first', () => {
  const progress = playOn(250);
  progress.hear({ type: 'task-result', task, host: 'node100', status: 'failed' }, 0);
  progress.hear({ type: 'host-start', task, host: 'node200' }, 1000);
  progress.hear({ type: 'progress', task, host: 'node200', message: 'waiting for port 6443' }, 1000);
  const lines = progress.lines({ rows: 10, columns: 80 }, 3000, printable);
  expect(lines).toHaveLength(10);
  expect(lines[0]).toContain('1 of 250 hosts at work  1 failed  Pull images');
  expect(lines[1]).toMatch(/node200 .* 2.0 s +waiting for port 6443/);
  expect(lines[2]).toMatch(/node100 .* failed/);
  expect(lines[9]).toContain('and 242 more hosts');
});

test("a host's output stays on its line and cannot drive the terminal", () => {
  const progress = playOn(1);
  progress.hear({ type: 'host-start', task, host: 'node1' }, 0);
  progress.hear({ type: 'progress', task, host: 'node1', message: `\x1b[2Ja\n\x08${'b'.repeat(200)}` }, 0);
  const [, row] = progress.lines({ rows: 10, columns: 60 }, 0, printable);
  expect(row).toMatch(/ a \\x08b+…$/);
  expect(row).toHaveLength(59);
});

test('only whole lines are told, since half a secret would not be masked', () => {
  const told = [];
  const take = followLines((line) => told.push(line));
  for (const chunk of ['one\ntwo\nhal', 'f', ' and half\r\n\n']) take(Buffer.from(chunk));
  expect(told).toEqual(['two', 'half and half']);
});
