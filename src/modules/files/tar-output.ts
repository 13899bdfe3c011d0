// Reads what GNU's tar prints, with names quoted as in C.
import { decodeText } from '../../values/bytes.ts';

const QUOTED = String.raw`"((?:[^"\\]|\\.)*)"`;
const MEMBER = new RegExp(
  String.raw`^([-dlh])([-rwxsStT]{9}) ([^ /]+)/([^ /]+) +\d+ (\S+) (\S+) +${QUOTED}(/?)(?: (?:->|link to) ${QUOTED})?$`,
);
const NAME = new RegExp(`^${QUOTED}(/?)$`);
const DIFFERENCE = /^".*": (Mode|Uid|Gid) differs$/;
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const KINDS = { '-': 'file', d: 'directory', l: 'link', h: 'hard' } as const;

export interface ListedMember {
  readonly kind: (typeof KINDS)[keyof typeof KINDS];
  /** As the archive has it, once the options have changed it. */
  readonly name: string;
  readonly mode: number;
  /** A name, or an id in digits. */
  readonly owner: string;
  readonly group: string;
  readonly mtime: number;
  readonly target: string | undefined;
  /** Those of `Mode`, `Uid` and `Gid` that differ in place. tar compares the owners of files only. */
  readonly differences: Set<string>;
}

function unquoted(text: string): string {
  const bytes = text.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
  );
  return decodeText(Buffer.from(bytes, 'latin1'));
}

/** A line that only names a member. That of another program is taken as it is. */
export function parseName(line: string): string {
  const [, name, slash] = NAME.exec(line) ?? [];
  return name === undefined ? line : name && unquoted(name) + slash;
}

function modeOf(letters: string): number {
  const bits = [...letters].reduce((mode, letter) => mode * 2 + Number(/[a-z]/.test(letter)), 0);
  const special = [2, 5, 8].reduce((mode, index) => mode * 2 + Number(/[st]/i.test(letters.charAt(index))), 0);
  return (special << 9) | bits;
}

/** Of `dc_compare_archive`: the members, if tar has found the content of each in its place. Whatever else it says is a reason for doubt. */
export function parseComparison(output: string): ListedMember[] | undefined {
  const printed = output.split('\n').slice(0, -1);
  if (!/^status [01]$/.test(printed.pop() ?? '')) return undefined;
  const members: ListedMember[] = [];
  for (const line of printed) {
    const [, letter, mode = '', owner = '', group = '', day, time, name = '', slash, target] = MEMBER.exec(line) ?? [];
    const [, difference] = DIFFERENCE.exec(line) ?? [];
    const last = members.at(-1);
    if (letter) {
      members.push({
        kind: KINDS[letter as keyof typeof KINDS],
        name: name && unquoted(name) + slash,
        mode: modeOf(mode),
        owner,
        group,
        mtime: Date.parse(`${day}T${time?.slice(0, 8)}Z`) / 1000 + Number(time?.slice(8)),
        target: target && unquoted(target),
        differences: new Set(),
      });
    } else if (difference && last) last.differences.add(difference);
    else if (!(last?.name === '' && line.startsWith('tar: "": Warning: '))) return undefined;
  }
  return members;
}
