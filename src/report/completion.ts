import { quote } from '../transport/quote.ts';

export interface FlagOutline {
  readonly names: readonly string[];
  readonly summary: string;
  /** Absent for a flag without a value, and empty where any value or file will do. */
  readonly choices: readonly string[] | undefined;
}

/** What can be typed after a command. */
export interface CommandOutline {
  /** Such as `vault`, `edit`. It is empty for the program itself. */
  readonly path: readonly string[];
  readonly subcommands: readonly { readonly name: string; readonly summary: string }[];
  /** The choices of its arguments. */
  readonly words: readonly string[];
  readonly flags: readonly FlagOutline[];
}

const keyOf = ({ path }: CommandOutline): string => quote(['deployctl', ...path].join(' '));

/** Shell code for bash and zsh that adds `$word` to `$command` if that names a command. */
function descend(commands: readonly CommandOutline[]): string {
  return `case "$command $word" in ${commands.map(keyOf).join('|')}) command="$command $word";; esac`;
}

function valueCases({ flags }: CommandOutline, offer: (choices: readonly string[]) => string): string {
  return flags
    .flatMap(({ names, choices }) => (choices ? [`        ${names.join('|')}) ${offer(choices)};;\n`] : []))
    .join('');
}

function bash(commands: readonly CommandOutline[]): string {
  const list = (words: readonly string[]): string => quote(words.join(' '));
  const cases = commands.map(
    (command) => `    ${keyOf(command)})
      flags=${list(command.flags.flatMap(({ names }) => names))}
      words=${list([...command.subcommands.map(({ name }) => name), ...command.words])}
      case $previous in
${valueCases(command, (choices) => `words=${list(choices)}`)}      esac;;`,
  );
  return `_deployctl() {
  local command=deployctl current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} word flags words
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    ${descend(commands)}
  done
  case $command in
${cases.join('\n')}
  esac
  [[ $current != -* ]] || words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _deployctl deployctl`;
}

function zsh(commands: readonly CommandOutline[]): string {
  const described = (name: string, summary: string): string => quote(`${name}:${summary}`);
  const cases = commands.map(
    (command) => `    ${keyOf(command)})
      flags=(${command.flags.flatMap(({ names, summary }) => names.map((name) => described(name, summary))).join(' ')})
      offers=(${[...command.subcommands.map(({ name, summary }) => described(name, summary)), ...command.words].join(' ')})
      case $words[CURRENT-1] in
${valueCases(command, (choices) => `offers=(${choices.join(' ')})`)}      esac;;`,
  );
  return `#compdef deployctl
_deployctl() {
  local command=deployctl word
  local -a flags offers
  for word in $words[2,CURRENT-1]; do
    ${descend(commands)}
  done
  case $command in
${cases.join('\n')}
  esac
  [[ $PREFIX != -* ]] || offers=($flags)
  if (( $#offers )); then _describe deployctl offers; else _files; fi
}
if [[ $funcstack[1] == _deployctl ]]; then _deployctl; else compdef _deployctl deployctl; fi`;
}

function fish(commands: readonly CommandOutline[]): string {
  const text = (value: string): string => `'${value.replace(/['\\]/g, '\\$&')}'`;
  const lines = commands.flatMap(({ path, subcommands, words, flags }) => {
    const inside = path.map((name) => `__fish_seen_subcommand_from ${name}`);
    const notDeeper =
      subcommands.length > 0
        ? [`not __fish_seen_subcommand_from ${subcommands.map(({ name }) => name).join(' ')}`]
        : [];
    const start = `complete -c deployctl -n ${text([...inside, ...notDeeper].join('; and '))}`;
    const flagLine = ({ names, summary, choices }: FlagOutline): string => {
      const value = choices?.length ? ` -x -a ${text(choices.join(' '))}` : ' -r';
      const spelled = names.map((name) => name.replace(/^--?/, (dashes) => (dashes === '-' ? '-s ' : '-l ')));
      return `${start} ${spelled.join(' ')}${choices ? value : ''} -d ${text(summary)}`;
    };
    return [
      ...subcommands.map(({ name, summary }) => `${start} -f -a ${name} -d ${text(summary)}`),
      ...(words.length > 0 ? [`${start} -f -a ${text(words.join(' '))}`] : []),
      ...flags.map(flagLine),
    ];
  });
  return lines.join('\n');
}

export const COMPLETION_SCRIPTS = { bash, zsh, fish };
