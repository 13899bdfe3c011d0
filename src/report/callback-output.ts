import type { Secrets } from '../engine/secrets.ts';
import { printable } from './paint.ts';
import { writeFramed } from './screen.ts';
import type { Screen } from './text.ts';

const COLOUR = /(\x1b\[[\d;]*m)/;
/** What ansible-runner's callback prints around each event, for ansible-runner to find on the terminal. */
const FRAME = /(\x1b\[K(?:[A-Za-z0-9+/=]+\x1b\[\d+D)+\x1b\[K)/;

export type Stream = 'out' | 'err';

/** Takes what a plugin prints, in whatever pieces. */
export interface Printer {
  write(text: string, stream: Stream): void;
  /** The plugin has dealt with an event. */
  endEvent(): void;
  close(): void;
}

/** Leaves what `kept` matches as it is. */
function mapBetween(text: string, kept: RegExp, change: (part: string) => string): string {
  return text
    .split(kept)
    .map((part, at) => (at % 2 === 1 ? part : change(part)))
    .join('');
}

function safe(text: string, secrets: Secrets): string {
  return mapBetween(secrets.maskText(text, false), COLOUR, printable);
}

/** Prints whole lines. With `isAside`, standard output holds JSON and nothing else. */
export function linePrinter(screen: Screen, secrets: Secrets, isAside: boolean): Printer {
  const unfinished = { out: '', err: '' };
  const write: Printer['write'] = (text, stream) => {
    const all = unfinished[stream] + text;
    const end = all.lastIndexOf('\n');
    unfinished[stream] = all.slice(end + 1);
    if (end < 0) return;
    if (stream === 'out' && !isAside) screen.print(safe(all.slice(0, end), secrets));
    else screen.printError(all.slice(0, end).replace(new RegExp(COLOUR, 'g'), ''), 'grey');
  };
  const close = (): void => {
    for (const stream of ['out', 'err'] as const) if (unfinished[stream]) write('\n', stream);
  };
  return { write, endEvent: () => {}, close };
}

/** For ansible-runner. Each event is written at once, with its frame, so that nothing else can come into it. */
export function framePrinter(secrets: Secrets): Printer {
  const pieces: { stream: Stream; text: string }[] = [];
  const endEvent = (): void => {
    for (const { stream, text } of pieces.splice(0)) {
      const framed = mapBetween(text, FRAME, (part) => safe(part, secrets));
      writeFramed(
        stream === 'out' ? process.stdout : process.stderr,
        framed,
        framed.replace(new RegExp(FRAME, 'g'), ''),
      );
    }
  };
  const write: Printer['write'] = (text, stream) => {
    const last = pieces.at(-1);
    if (last?.stream === stream) last.text += text;
    else pieces.push({ stream, text });
  };
  return { write, endEvent, close: endEvent };
}
