import { createHash } from 'node:crypto';
import { UserError } from '../errors.ts';
import { quote } from '../transport/quote.ts';
import type { ObserveOptions, PathFacts, PathState } from './contract.ts';
import type { Sections } from './sections.ts';
import { expandingWord } from './shell.ts';
import { namedFormat, parseChecksums, parseNamedStats, SET_STAT_FORMAT } from './stat-format.ts';

export interface Question extends ObserveOptions {
  readonly path: string;
}

const NOTHING_THERE = /: (No such file or directory|Not a directory)$/;
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/Permission denied$/, 'Use `become`, or give this user access to it.'],
  [/illegal option|: not found/, 'The host needs GNU coreutils or BusyBox. On macOS: brew install coreutils.'],
];

export function sha1Of(content: Buffer): string {
  return createHash('sha1').update(content).digest('hex');
}

/** Shell code that replaces a link in `$_p` by where it leads, also when nothing is there. */
const FOLLOW_LINK = `if [ -L "$_p" ]; then
  if _to=$(readlink -f -- "$_p" && echo .); then _p=\${_to%??}
  elif _to=$(readlink -- "$_p" && echo .); then
    case $_to:$_p in /*) _p=\${_to%??};; *) case $_p in */*) _p=\${_p%/*}/\${_to%??};; *) _p=\${_to%??};; esac;; esac
  fi
fi`;

/** Observes all the paths with one `stat` and at most one `sha1sum`. Only links, contents and flags cost more. */
export function observationScript(questions: readonly Question[], boundary: string): string {
  const variable = (index: number): string => `"$_p${index}"`;
  const end = `printf %s ${boundary}`;
  const lines = [
    SET_STAT_FORMAT,
    `_follow() { ${FOLLOW_LINK}; }`,
    `_name() { printf '%s${boundary}' "$_p"; case $_p in /*|'') ;; *) _p=$PWD/$_p;; esac; [ ! -L "$_p" ] || readlink "$_p"; ${end}; }`,
    '_plain() { [ -f "$_p" ] && [ ! -L "$_p" ]; }',
    `umask; printf '${boundary}%s${boundary}' "$PWD"; set --`,
  ];
  questions.forEach((question, index) => {
    const word = question.literal ? quote(question.path) : expandingWord(question.path);
    const below = question.below === undefined ? '' : `_p=\${_p%/}/${quote(question.below)}; `;
    lines.push(`_p=${word}; ${below}${question.follow ? '_follow; ' : ''}_name; _p${index}=$_p`);
    if (question.content) lines.push(`if _plain; then cat "$_p" 2>&1; fi; printf '${boundary}%s${boundary}' $?`);
    else if (question.sha1) lines.push('if _plain; then set -- "$@" "$_p"; fi');
    if (question.flags) lines.push(`lsattr -d "$_p" 2>/dev/null; ${end}`);
  });
  lines.push(
    '[ $# = 0 ] || sha1sum "$@" 2>/dev/null || command -v sha1sum >/dev/null || { echo "sha1sum: not found" >&2; exit 127; }',
    end,
    `stat -c ${namedFormat(innerBoundary(boundary))} ${questions.map((_, index) => variable(index)).join(' ')}`,
    `${end}; ${end} >&2`,
  );
  return lines.join('\n');
}

function innerBoundary(boundary: string): string {
  return boundary.replaceAll('=', '+');
}

interface Details {
  readonly path: string;
  readonly absolutePath: string;
  readonly target?: string;
  readonly content?: Buffer;
  readonly unreadable?: string;
  readonly flags?: string;
}

/** One answer for each question. A path that could not be examined gets an error, never absence. */
export function readObservations(
  questions: readonly Question[],
  stdout: Sections,
  stderr: Sections,
  boundary: string,
): (PathState | UserError)[] {
  const umask = Number.parseInt(stdout.text(), 8);
  const folder = stdout.text();
  const allDetails = questions.map((question) => readDetails(question, folder, stdout));
  const sums = parseChecksums(stdout.text());
  const found = parseNamedStats(stdout.text(), innerBoundary(boundary));
  const missing = allDetails.map(({ absolutePath }) => absolutePath).filter((path) => !found.has(path));
  const complaints = complaintsByPath(missing, stderr.text());

  return allDetails.map(({ path, absolutePath, unreadable, ...details }, index) => {
    const stat = found.get(absolutePath);
    const complaint = complaints.get(absolutePath) ?? '';
    if (!stat && NOTHING_THERE.test(complaint)) return { path, absolutePath, umask };
    if (!stat) return refusal('examine', path, complaint);
    if (unreadable !== undefined) return refusal('read', path, unreadable);
    const content = stat.kind === 'file' ? details.content : undefined;
    const sha1 = content && questions[index]?.sha1 ? sha1Of(content) : sums.get(absolutePath);
    const facts: PathFacts = { ...stat, ...details, content, sha1 };
    return { path, absolutePath, umask, facts };
  });
}

function readDetails(question: Question, folder: string, stdout: Sections): Details {
  const path = stdout.text();
  const target = stdout.text().slice(0, -1) || undefined;
  const content = question.content ? stdout.bytes() : undefined;
  const unreadable = content && stdout.text() !== '0' ? content.toString().trim().split('\n').at(-1) : undefined;
  const flags = question.flags ? stdout.text().split(' ')[0]?.replaceAll('-', '') : undefined;
  const absolutePath = path === '' || path.startsWith('/') ? path : `${folder}/${path}`;
  return { path, absolutePath, target, content, unreadable, flags };
}

/** `stat` complains once for each path that it could not examine, in order. */
function complaintsByPath(missing: readonly string[], stderr: string): Map<string, string> {
  // BusyBox prints a newline in a name as it is.
  const multiline = missing.filter((path) => path.includes('\n'));
  const lines = multiline
    .reduce((text, path) => text.replace(`'${path}'`, ''), stderr)
    .split('\n')
    .filter((line) => line !== '' && !line.includes('security context'));
  const unexplained = `${stderr.trim()}.`;
  return new Map(
    missing.map((path, index) => [path, (lines.length === missing.length && lines[index]) || unexplained]),
  );
}

function refusal(verb: string, path: string, complaint: string): UserError {
  const reason = complaint.replace(/^.*: (?!not found)/s, '');
  const hint = HINTS.find(([pattern]) => pattern.test(complaint))?.[1];
  return new UserError(`Could not ${verb} ${path}: ${reason}`, { hint });
}
