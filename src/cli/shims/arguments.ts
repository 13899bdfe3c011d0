import type { Command, Option } from 'commander';

function longOption({ options }: Command, name: string): Option | undefined {
  const exact = options.find(({ long }) => long === name);
  const begun = options.filter(({ long }) => long?.startsWith(name));
  return exact ?? (begun.length === 1 ? begun[0] : undefined);
}

/** A word that starts with a dash, as whole flags. `wantsValue` if the next word belongs to the last of them. */
function flagsIn(word: string, command: Command): { words: string[]; wantsValue: boolean } {
  if (word.startsWith('--')) {
    const [name = '', ...value] = word.split('=');
    const option = longOption(command, name);
    return {
      words: [[option?.long ?? name, ...value].join('=')],
      wantsValue: Boolean(option?.required) && value.length === 0,
    };
  }
  const takesValue = (letter: string): boolean =>
    command.options.some(({ short, required }) => required && short === `-${letter}`);
  const at = word.split('').findIndex(takesValue);
  if (at === 1 && word[2] === '=') return { words: [word.slice(0, 2), word.slice(3)], wantsValue: false };
  return { words: [word], wantsValue: at === word.length - 1 };
}

/** Spells out what Python's argparse also takes: the start of a flag that only one flag has, and `-i=hosts`. */
export function speltOut(args: readonly string[], top: Command): string[] {
  const spelt: string[] = [];
  let command = top;
  let isValue = false;
  for (const [at, word] of args.entries()) {
    if (!isValue && word === '--') return [...spelt, ...args.slice(at)];
    if (!isValue && /^-./.test(word)) {
      const { words, wantsValue } = flagsIn(word, command);
      spelt.push(...words);
      isValue = wantsValue;
      continue;
    }
    if (!isValue) command = command.commands.find((sub) => sub.name() === word) ?? command;
    spelt.push(word);
    isValue = false;
  }
  return spelt;
}
