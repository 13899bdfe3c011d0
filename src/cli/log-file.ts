import { appendFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { operatorName } from '../controller/operator.ts';
import type { Listener } from '../engine/events.ts';
import type { Secrets } from '../engine/secrets.ts';
import { messageOf } from '../errors.ts';
import type { Settings } from '../playbook/settings.ts';
import { type Colour, printable } from '../report/paint.ts';
import type { Transcript } from '../report/screen.ts';
import { TextReport } from '../report/text.ts';

const LEVELS: Partial<Record<Colour, string>> = { red: 'ERROR', brightRed: 'ERROR', purple: 'WARNING' };

function localTime(): string {
  const now = new Date();
  const shifted = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, -1).replace('T', ' ').replace('.', ',');
}

/** Appends to `log_path`, in the form of Ansible's log. A log that cannot be written never ends a run. */
export function logFile(path: string, warn: (message: string) => void): Transcript {
  const source = `p=${process.pid} u=${operatorName()} n=deployctl`;
  let isBroken = false;
  return (text, colour) => {
    if (isBroken) return;
    const level = (colour && LEVELS[colour]) ?? 'INFO';
    try {
      appendFileSync(path, `${localTime()} ${source} ${level}| ${stripVTControlCharacters(text).trim()}\n`);
    } catch (error) {
      isBroken = true;
      warn(`The log_path cannot be written, so nothing more is logged: ${messageOf(error)}`);
    }
  };
}

/** For a run that prints nothing: the log gets the text that a terminal would. */
export function withLog(listener: Listener, settings: Settings, secrets: Secrets): Listener {
  if (!settings.logPath) return listener;
  const log = logFile(settings.logPath, (message) => listener({ type: 'warning', message, position: undefined }));
  const mask = (text: string): string => secrets.maskText(text);
  const printError: Transcript = (text, colour) => log(printable(mask(text)), colour);
  const report = new TextReport({ paint: printable, mask, print: log, printError }, settings);
  return (event) => {
    listener(event);
    report.hear(event);
  };
}
