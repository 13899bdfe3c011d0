import { UserError } from '../errors.ts';
import type { Header } from '../journal/format.ts';
import type { Json } from '../values/plain.ts';
import type { PlayFlags } from './run-options.ts';

/** Flags whose text can hold a secret, with the way each is typed. `-e @FILE` holds none. */
const WITHHELD: Readonly<Record<string, string>> = {
  extraVars: '-e',
  sshCommonArgs: '--ssh-common-args',
  sshExtraArgs: '--ssh-extra-args',
};
/** Flags that say how to show or continue a run, not what it does, and the arguments of `exec`, which is never resumed. */
const FORGOTTEN: readonly string[] = [
  'resume',
  'unsure',
  'acceptChanges',
  'undo',
  'json',
  'verbose',
  'output',
  'flushCache',
  'step',
  'args',
  'isShim',
];

export function rememberFlags(flags: PlayFlags): Pick<Header, 'flags' | 'withheld'> {
  const onlyFiles = flags.extraVars?.every((text) => text.startsWith('@'));
  // `--no-lock` was a judgement of one moment.
  const given = Object.entries(flags).filter(
    ([name, value]) => !FORGOTTEN.includes(name) && (name !== 'lock' || value),
  );
  const isWithheld = (name: string): boolean => name in WITHHELD && !(name === 'extraVars' && onlyFiles);
  return {
    flags: Object.fromEntries(given.filter(([name]) => !isWithheld(name))) as Record<string, Json>,
    withheld: given.map(([name]) => name).filter(isWithheld),
  };
}

/** The flags of an earlier run under those given now, which `needed` of its withheld ones must be among. */
export function recallFlags<Flags extends PlayFlags>(header: Header, flags: Flags, needed = header.withheld): Flags {
  const missing = needed.filter((name) => !(name in flags)).map((name) => WITHHELD[name] ?? name);
  if (missing.length === 0) return { ...header.flags, ...flags };
  throw new UserError(`Run ${header.id} was given ${missing.join(' and ')}, which a journal does not keep.`, {
    hint: 'Give the same again.',
  });
}
