import { type Command, Option } from 'commander';

export interface OutputFlags {
  readonly output?: 'text' | 'json' | 'jsonl';
  readonly json?: boolean;
}

/** For a command that prints one document. With `jsonl` it stands on one line. */
export function addOutputOptions(command: Command): Command {
  return command
    .addOption(new Option('--output <format>', 'how to print').choices(['text', 'json', 'jsonl']))
    .addOption(new Option('--json', 'the same as --output json').conflicts('output'));
}

export function wantsJson({ output = 'text', json }: OutputFlags): boolean {
  return json === true || output !== 'text';
}

export function jsonIndent({ output }: OutputFlags): number | undefined {
  return output === 'jsonl' ? undefined : 2;
}
