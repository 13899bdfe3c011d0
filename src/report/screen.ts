import type { Secrets } from '../engine/secrets.ts';
import { type ColourSettings, painter } from './paint.ts';
import type { Screen } from './text.ts';

/** Standard output and error. Errors do not all come as events, so their secrets are masked here. */
export function standardScreen(secrets: Secrets, colours: ColourSettings = {}): Screen {
  const [paint, paintError] = [painter(process.stdout, colours), painter(process.stderr, colours)];
  return {
    paint,
    mask: (text) => secrets.maskText(text),
    print: (text) => process.stdout.write(`${text}\n`),
    printError: (text, colour) => process.stderr.write(`${paintError(secrets.maskText(text), colour)}\n`),
  };
}
