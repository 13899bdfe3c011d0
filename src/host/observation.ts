import { checksum } from '../checksum.ts';
import { UserError } from '../errors.ts';
import { type Script, ShellLibrary, sh } from '../transport/script.ts';
import { decodeText } from '../values/bytes.ts';
import type { ObserveOptions, PathState } from './contract.ts';
import type { Sections } from './sections.ts';
import { expanded, hostLibrary } from './shell.ts';
import { parseChecksums, parseStat } from './stat-format.ts';

export interface Question extends ObserveOptions {
  readonly path: string;
}

/** The path may have changed while it was examined, so it is worth asking again, alone. */
export class UnclearAnswer extends UserError {}

const library = new ShellLibrary('host/observation.sh', [hostLibrary]);
const OPTIONS = ['follow', 'content', 'sha1', 'onlyIfSmall', 'flags'] as const;
const PERMISSION_HINT = 'Use `become`, or give this user access to it.';
const PROGRAMS_HINT = 'The host needs GNU coreutils, uutils or BusyBox. On macOS: brew install coreutils.';

/** Observes all the paths with one `stat` and at most one `sha1sum`. Only links, contents and flags cost more. */
export function observationScript(questions: readonly Question[], boundary: string): Script {
  const words = questions.map((question) => [
    OPTIONS.filter((option) => question[option]).join(),
    question.literal ? sh`${question.path}` : expanded(question.path),
    question.below === undefined ? '' : `/${question.below}`,
  ]);
  return library.call('dc_observe', boundary, words);
}

/** What the shell found out about one path by its own tests. */
interface Sighting {
  readonly question: Question;
  readonly place: PathState;
  readonly state: 'absent' | 'missing' | 'forbidden' | 'unknown' | 'present' | 'summed' | 'unreadable';
  /** A link's target, a file's content, or a program's complaint. */
  readonly output: Buffer;
  readonly flags: string | undefined;
}

function isThere(state: Sighting['state']): boolean {
  return state === 'present' || state === 'summed' || state === 'unreadable';
}

function readSighting(question: Question, folder: string, umask: number, stdout: Sections): Sighting {
  const [path, output, state] = [stdout.text(), stdout.bytes(), stdout.text() as Sighting['state']];
  const flags = question.flags && isThere(state) ? stdout.text().split(' ')[0]?.replaceAll('-', '') : undefined;
  const absolutePath = path === '' || path.startsWith('/') ? path : `${folder}/${path}`;
  return { question, place: { path, absolutePath, umask }, state, output, flags };
}

/** Programs answer in order and leave out what they cannot read, so their answers count only if there are enough. */
function inTurn<T>(sightings: readonly Sighting[], answers: readonly T[]): Map<Sighting, T | undefined> {
  return new Map(sightings.length === answers.length ? sightings.map((each, index) => [each, answers[index]]) : []);
}

function refusal(verb: string, path: string, complaint: string): string {
  const lastLine = complaint.trim().split('\n').at(-1) ?? '';
  return `Could not ${verb} ${path}: ${lastLine.replace(/^.*: (?!not found)/, '')}`;
}

/** Whether so many of `stat`'s complaints end as its last does, in whatever words. That one is of a path surely missing. */
function haveSameCause(complaints: readonly string[], count: number): boolean {
  const cause = /: [^:]*$/.exec(complaints.at(-1) ?? '')?.[0];
  return cause !== undefined && complaints.filter((line) => line.endsWith(cause)).length >= count;
}

/** One answer for each question. A path that could not be examined gets an error, never absence. */
export function readObservations(
  questions: readonly Question[],
  stdout: Sections,
  stderr: Sections,
): (PathState | UserError)[] {
  const [umask, folder] = [Number.parseInt(stdout.text(), 8), stdout.text()];
  const sightings = questions.map((question) => readSighting(question, folder, umask, stdout));
  const sums = inTurn(
    sightings.filter(({ state }) => state === 'summed'),
    parseChecksums(stdout.text()).map(([, sum]) => sum),
  );
  const stats = inTurn(
    sightings.filter(({ state }) => isThere(state)),
    stdout.text().split('\n').slice(0, -1),
  );
  const said = stderr.text().split(/(?<=\n)/);
  const missing = sightings.filter(({ state }) => state === 'missing').length;
  const areMissing = missing > 0 && haveSameCause(said, missing + 1);
  const complaint = said.slice(0, missing > 0 ? -1 : undefined).join('');

  return sightings.map((sighting) => {
    const { question, place, state, output, flags } = sighting;
    const because = (verb: string): string => refusal(verb, place.path, output.toString());
    if (state === 'absent' || (state === 'missing' && areMissing)) return place;
    if (state === 'missing') return new UnclearAnswer(refusal('examine', place.path, complaint));
    if (state === 'forbidden') return new UserError(because('examine'), { hint: PERMISSION_HINT });
    if (state === 'unknown') return new UnclearAnswer(because('examine'));
    const line = stats.get(sighting);
    if (line === undefined || (state === 'summed' && !sums.has(sighting) && questions.length > 1)) {
      return new UnclearAnswer(refusal('examine', place.path, complaint), { hint: PROGRAMS_HINT });
    }
    if (state === 'unreadable') return new UserError(because('read'), { hint: PERMISSION_HINT });
    const stat = parseStat(line);
    const content = stat.kind === 'file' && question.content ? output : undefined;
    const target = stat.kind === 'link' ? decodeText(output).slice(0, -1) : undefined;
    const sha1 = content && question.sha1 ? checksum(content) : sums.get(sighting);
    return { ...place, facts: { ...stat, target, content, sha1, flags } };
  });
}
