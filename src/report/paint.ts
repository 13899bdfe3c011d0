const CODES = {
  red: '0;31',
  brightRed: '1;31',
  green: '0;32',
  yellow: '0;33',
  cyan: '0;36',
  purple: '1;35',
  grey: '2',
} as const;
export type Colour = keyof typeof CODES;

/** Makes text fit to print, and colours it if colour is on. */
export type Paint = (text: string, colour?: Colour) => string;

export interface ColourSettings {
  readonly noColor?: boolean;
  readonly forceColor?: boolean;
}

/** Hosts' text must not be able to move the cursor or otherwise drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function painter(stream: NodeJS.WriteStream, settings: ColourSettings = {}): Paint {
  const isOff = settings.noColor || process.env.NO_COLOR || !stream.isTTY || process.env.TERM === 'dumb';
  if (isOff && !settings.forceColor) return printable;
  return (text, colour) => (colour ? `\x1b[${CODES[colour]}m${printable(text)}\x1b[0m` : printable(text));
}
