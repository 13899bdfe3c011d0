import type { Command, Option } from 'commander';

function longOption({ options }: Command, name: string): Option | undefined {
  const exact = options.find(({ long }) => long === name);
  const begun = options.filter(({ long }) => long?.startsWith(name));
  return exact ?? (begun.length === 1 ? begun[0] : undefined);
}

function shortOption({ options }: Command, letter: string | undefined): Option | undefined {
  return options.find(({ short }) => short === `-${letter}`);
}

/** A word that starts with a dash, as whole flags. `waiting` is the flag that the next word belongs to. */
function flagsIn(word: string, command: Command): { words: string[]; waiting?: Option } {
  if (word.startsWith('--')) {
    const [name = '', ...value] = word.split('=');
    const option = longOption(command, name);
    const words = [[option?.long ?? name, ...value].join('=')];
    return { words, waiting: option?.required && value.length === 0 ? option : undefined };
  }
  const at = word.split('').findIndex((letter) => shortOption(command, letter)?.required);
  if (at === 1 && word[2] === '=') return { words: [word.slice(0, 2), word.slice(3)] };
  return { words: [word], waiting: at === word.length - 1 ? shortOption(command, word[at]) : undefined };
}

function isFlagOf(command: Command, word: string, { long }: Option): boolean {
  const [name = ''] = word.split('=');
  if (word.startsWith('--')) return longOption(command, name) !== undefined;
  // ssh has flags of the same letters. Its -C is refused only where Ansible's own command would refuse it.
  if (long?.startsWith('--ssh-') && (word !== '-C' || !command.name().startsWith('ansible'))) return false;
  return /^-\S+$/.test(word) && shortOption(command, word[1]) !== undefined;
}

/**
 * Ends the command where a flag stands in place of a value: with an empty shell variable, `--skip-tags $SKIP --check`
 * would change the hosts. Gives the words with what Python's argparse also takes spelt out: the start of a flag that
 * only one flag has, and `-i=hosts`.
 */
export function checkArguments(args: readonly string[], top: Command): string[] {
  const spelt: string[] = [];
  let command = top;
  let waiting: Option | undefined;
  for (const [at, word] of args.entries()) {
    if (waiting) {
      if (isFlagOf(command, word, waiting))
        command.error(
          `error: ${waiting.long} needs a value, and is followed by the flag ${word}. Is a shell variable empty? If that is the value, write ${waiting.long}=${word}`,
        );
      spelt.push(word);
      waiting = undefined;
    } else if (word === '--') return [...spelt, ...args.slice(at)];
    else if (/^-./.test(word)) {
      const flags = flagsIn(word, command);
      spelt.push(...flags.words);
      waiting = flags.waiting;
    } else {
      command = command.commands.find((sub) => sub.name() === word) ?? command;
      spelt.push(word);
    }
  }
  return spelt;
}
