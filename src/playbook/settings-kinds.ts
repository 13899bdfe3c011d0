import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type Environment, expandPath } from './settings-file.ts';

export interface Origin {
  /** Where relative paths start: the folder of ansible.cfg, or the working folder for an environment variable. */
  readonly folder: string;
  readonly cwd: string;
  readonly environment: Environment;
}

/** Turns a setting's text into its value. An error's message completes the sentence "The setting X ...". */
export type Kind<T> = (written: string, origin: Origin) => T;

export const text: Kind<string> = (written) => written.replace(/^(["'])(.*)\1$/s, '$2');

export const flag: Kind<boolean> = (written) => {
  const value = parseBoolean(written.trim());
  if (value !== undefined) return value;
  // Ansible reads any other text as false. That is harmless only where false is what was meant.
  if (parseBoolean(written.replace(/#.*|["']/g, '').trim()) === false) return false;
  throw new UserError(`must be true or false, not '${written}'.`, {
    hint: "Write it without quotes. A comment after a value starts with ';', not '#'.",
  });
};

export function integer(least: number): Kind<number> {
  return (written) => {
    if (/^\d+$/.test(written.trim()) && Number(written) >= least) return Number(written);
    throw new UserError(`must be a whole number of at least ${least}, not '${written}'.`);
  };
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  return (written, origin) => {
    const choice = choices.find((known) => known === text(written, origin));
    if (choice === undefined) throw new UserError(`must be one of ${choices.join(', ')}, not '${written}'.`);
    return choice;
  };
}

export const list: Kind<readonly string[]> = (written, origin) =>
  written
    .split(',')
    .map((item) => text(item.trim(), origin))
    .filter(Boolean);

export const path: Kind<string> = (written, origin) =>
  resolve(origin.folder, expandPath(text(written, origin).replaceAll('{{CWD}}', origin.cwd), origin.environment));

export function paths(separator: ':' | ','): Kind<readonly string[]> {
  return (written, origin) =>
    text(written, origin)
      .split(separator)
      .map((item) => item.trim())
      .filter(Boolean)
      .map((item) => path(item, origin));
}
