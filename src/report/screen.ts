import type { Secrets } from '../engine/secrets.ts';
import { type Colour, type ColourSettings, painter } from './paint.ts';
import type { Screen } from './text.ts';

/** Something that is redrawn at the foot of the terminal. */
export interface Footer {
  /** Calls `print` at a moment when the footer is off the screen. */
  makeRoom(print: () => void): void;
  /** Keeps the footer off the screen until `work` ends. */
  hiddenDuring<T>(work: () => Promise<T>): Promise<T>;
}

// A process has one terminal, whichever part of it prints or asks.
let footer: Footer | undefined;
let printBacklog: (() => void) | undefined;
let transcript: Transcript | undefined;

/** Hears all that is printed, with the colour of what goes to standard error. */
export type Transcript = (text: string, colour?: Colour) => void;

export function setTranscript(kept: Transcript): void {
  transcript = kept;
}

/** `print` brings out the lines that are being held back. */
export function setBacklog(print: () => void): void {
  printBacklog = print;
}

export function setFooter(shown: Footer | undefined): void {
  footer = shown;
}

/** For work that needs the terminal to itself, such as a prompt. */
export function withoutFooter<T>(work: () => Promise<T>): Promise<T> {
  printBacklog?.();
  return footer ? footer.hiddenDuring(work) : work();
}

function write(stream: NodeJS.WriteStream, text: string, colour?: Colour): void {
  transcript?.(text, colour);
  const print = (): void => void stream.write(`${text}\n`);
  if (footer) footer.makeRoom(print);
  else print();
}

/** Writes text that a program reads, with no line end added. The log gets what a person would see of it. */
export function writeFramed(stream: NodeJS.WriteStream, text: string, seen: string): void {
  if (seen.trim()) transcript?.(seen);
  stream.write(text);
}

/** Standard output and error. Errors do not all come as events, so their secrets are masked here. */
export function standardScreen(secrets: Secrets, colours: ColourSettings = {}): Screen {
  const [paint, paintError] = [painter(process.stdout, colours), painter(process.stderr, colours)];
  return {
    paint,
    mask: (text) => secrets.maskText(text),
    print: (text) => write(process.stdout, text),
    printError: (text, colour) => write(process.stderr, paintError(secrets.maskText(text), colour), colour),
  };
}
