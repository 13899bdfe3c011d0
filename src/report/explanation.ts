import { dumpJson } from '../formats/json.ts';
import type { Definition, Explanation } from '../preview/explain.ts';
import type { Gap } from '../preview/places.ts';
import type { Reading } from '../preview/readings.ts';
import type { Setter } from '../preview/run-time.ts';
import { Exact, type PlainObject } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { nameSome } from './host-groups.ts';
import { showable } from './json.ts';
import { positionFields } from './json-events.ts';
import type { Paint } from './paint.ts';
import { nearbyPlace } from './problems.ts';

const MAX_BRIEF_LENGTH = 100;
const MAX_NAMED_PLACES = 6;
const MAX_SHOWN_GAPS = 3;
const VERBS = { won: 'set by', merged: 'merged', beaten: 'beats ' } as const;

export const MISSING_FACT = 'is a fact, and none is cached for this host';

export interface Readings {
  readonly readings: readonly Reading[];
  readonly setters: readonly Setter[];
  readonly gaps: readonly Gap[];
}

function show(value: Value, indent?: number): string {
  return dumpJson(showable(value), { indent, ensureAscii: false });
}

function brief(value: Value): string {
  const text = show(value);
  return text.length > MAX_BRIEF_LENGTH ? `${text.slice(0, MAX_BRIEF_LENGTH)}…` : text;
}

function definitionLine(
  { outcome, source, position, written }: Definition,
  value: Value | undefined,
  paint: Paint,
): string {
  const saysMore = written !== undefined && (outcome !== 'won' || value === undefined || show(written) !== show(value));
  const place = position ? `${nearbyPlace(position)} (${source})` : source;
  return paint(
    `${VERBS[outcome]} ${place}${saysMore ? `: ${brief(written)}` : ''}`,
    outcome === 'beaten' ? 'grey' : undefined,
  );
}

function lackOf({ problem, isMissingFact, definitions }: Explanation): string {
  if (isMissingFact) return MISSING_FACT;
  return definitions.length === 0 ? 'is not defined' : `has no value: ${problem}`;
}

function headline(explanation: Explanation, isAsked: boolean, paint: Paint): string {
  const { name, value, vaulted } = explanation;
  // An ingredient is often allowed to be missing, by `default` or `is defined`.
  if (value === undefined) return paint(`${name} ${lackOf(explanation)}`, isAsked ? 'red' : 'grey');
  const isShort = show(value).length <= MAX_BRIEF_LENGTH;
  const text = isAsked && !isShort ? show(value, 2) : brief(value);
  return `${paint(name, 'cyan')} = ${paint(text, 'green')}${vaulted ? paint('  (vaulted)', 'grey') : ''}`;
}

function explanationLines(explanation: Explanation, isAsked: boolean, paint: Paint): string[] {
  const { definitions, madeFrom, value, hint, repeated } = explanation;
  const head = headline(explanation, isAsked, paint);
  if (repeated && definitions.length > 0) return [`${head}${paint('  (see above)', 'grey')}`];
  const below = [
    ...(isAsked && hint ? [paint(hint)] : []),
    ...definitions.map((definition) => definitionLine(definition, value, paint)),
    ...(madeFrom.length > 0 ? ['made from'] : []),
    ...madeFrom.flatMap((part) => explanationLines(part, false, paint)).map((line) => `  ${line}`),
  ];
  return [head, ...below.map((line) => `  ${line}`)];
}

export function setterNote({ name, by, position }: Setter): string {
  return `A run may also set ${name}, by ${by}${position ? ` at ${nearbyPlace(position)}` : ''}.`;
}

export function gapNotes(gaps: readonly Gap[]): string[] {
  const notes = [
    ...new Set(gaps.map(({ message, position }) => `${position ? `${nearbyPlace(position)}: ` : ''}${message}`)),
  ];
  const more = notes.length - MAX_SHOWN_GAPS;
  return more > 1
    ? [...notes.slice(0, MAX_SHOWN_GAPS), `${more} more could not be read beforehand; --json lists them.`]
    : notes;
}

export function formatReadings({ readings, setters, gaps }: Readings, paint: Paint): string {
  const sections = readings.map(({ places, explanation }) => [
    ...(readings.length > 1 ? [paint(`In ${nameSome(places, MAX_NAMED_PLACES)}:`, 'yellow')] : []),
    ...explanationLines(explanation, true, paint),
  ]);
  const notes = [
    ...setters.map((setter) => paint(setterNote(setter), 'purple')),
    ...gapNotes(gaps).map((note) => paint(note, 'grey')),
  ];
  return [...sections, notes]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function explanationFields({
  name,
  value,
  problem,
  isMissingFact,
  vaulted,
  definitions,
  madeFrom,
  repeated,
}: Explanation): PlainObject {
  const exact = (given: Value | undefined): Exact | undefined => (given === undefined ? undefined : new Exact(given));
  return {
    name,
    value: exact(value),
    problem: isMissingFact && value === undefined ? `${name} ${MISSING_FACT}` : problem,
    vaulted,
    definitions: definitions.map(({ outcome, source, position, written }) => ({
      outcome,
      source,
      position: positionFields(position),
      written: exact(written),
    })),
    madeFrom: madeFrom.map(explanationFields),
    repeated: repeated || undefined,
  };
}

export function caveatFields({ setters, gaps }: Pick<Readings, 'setters' | 'gaps'>): PlainObject {
  return {
    setInRun: setters.map(({ name, by, position }) => ({ name, by, position: positionFields(position) })),
    notRead: gaps.map(({ message, position }) => ({ message, position: positionFields(position) })),
  };
}
