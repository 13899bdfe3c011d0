import { EXCERPT_LINES } from '../engine/excerpt.ts';
import type { Position } from '../errors.ts';

const MAX_EXCERPT_WIDTH = 160;

export interface Located {
  readonly message: string;
  readonly position?: Position | undefined;
  readonly hint?: string | undefined;
  readonly excerpt?: readonly string[] | undefined;
}

export function placeOf({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** `file:line`, from the folder if the file is inside it. */
export function nearbyPlace({ file, line }: Position, folder = process.cwd()): string {
  return `${file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : file}:${line}`;
}

/** The lines up to the place, with a mark under it. */
function marked(lines: readonly string[], { line, column }: Position): string[] {
  if (lines.length === 0) return [];
  const first = Math.max(1, line - EXCERPT_LINES + 1);
  const width = String(line).length;
  const numbered = lines.map(
    (content, index) => `${String(first + index).padStart(width)} | ${content.slice(0, MAX_EXCERPT_WIDTH)}`,
  );
  return column > MAX_EXCERPT_WIDTH
    ? numbered
    : [...numbered, `${' '.repeat(width)} | ${' '.repeat(Math.max(0, column - 1))}^`];
}

/** An error with its place, an excerpt and what to do. */
export function formatProblem({ message, position, hint, excerpt = [] }: Located): string {
  const place = position ? [`  at ${placeOf(position)}`, ...marked(excerpt, position).map((line) => `  ${line}`)] : [];
  return [`[ERROR]: ${message}`, ...place, ...(hint ? [`  ${hint}`] : [])].join('\n');
}

export function formatWarning({ message, position }: Located): string {
  return `[WARNING]: ${message}${position ? ` (${placeOf(position)})` : ''}`;
}
