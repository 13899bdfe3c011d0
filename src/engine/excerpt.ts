import { readControllerFile } from '../controller/files.ts';
import type { Position } from '../errors.ts';

export const EXCERPT_LINES = 3;

/** The lines up to a place. A vault file shows none, and neither does a flag. */
export async function excerptAt({ file, line }: Position): Promise<string[]> {
  const text = new TextDecoder().decode(await readControllerFile(file).catch(() => undefined));
  if (text === '' || text.startsWith('$ANSIBLE_VAULT')) return [];
  return text.split(/\r?\n/, line).slice(Math.max(0, line - EXCERPT_LINES));
}
