import type { Counts } from '../engine/events.ts';
import type { Colour, Paint } from './paint.ts';

const COLUMNS: readonly (readonly [keyof Counts, Colour])[] = [
  ['ok', 'green'],
  ['changed', 'yellow'],
  ['unreachable', 'brightRed'],
  ['failed', 'red'],
  ['skipped', 'cyan'],
  ['rescued', 'green'],
  ['ignored', 'purple'],
];

/** One host's line of the `PLAY RECAP`, spaced as Ansible's since scripts read it. */
export function recapLine(host: string, counts: Readonly<Counts>, paint: Paint): string {
  const healthy = counts.changed > 0 ? 'yellow' : 'green';
  const cells = COLUMNS.map(([name, colour]) =>
    paint(`${name}=${String(counts[name]).padEnd(4)}`, counts[name] ? colour : undefined),
  );
  return `${paint(host.padEnd(26), counts.failed + counts.unreachable > 0 ? 'red' : healthy)} : ${cells.join(' ')}`;
}
