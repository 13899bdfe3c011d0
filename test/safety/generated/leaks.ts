// (d) No encoding of a secret is in anything that was printed, or in any file that was stored on the controller.
import { walk } from './hosts.ts';
import { DRAWN_SECRETS, digestsOf, findSecret, piecesOf } from './secrets.ts';
import type { Trial } from './trial.ts';

const STORED = [
  ['a journal', '.jsonl'],
  ['a log', 'run.log'],
  ['a saved plan', 'saved.plan'],
  ['a report', 'report.html'],
] as const;

/** Those that the play was made with, those that it drew, and the checksums of the files that held one. */
function secretPieces(trial: Trial): Set<string> {
  const contents = new Set(trial.steps.flatMap(({ state }) => [...state.values()].map(({ content }) => content)));
  const drawn = [...contents].flatMap((content) => content.match(DRAWN_SECRETS) ?? []);
  const pieces = [...trial.play.secretPieces, ...drawn.flatMap(piecesOf)];
  const secretContents = [...contents].filter((content) => findSecret(content, pieces));
  if (secretContents.some((content) => /^drawn=|^login=.{13}/m.test(content)))
    trial.saw('(d) wrote a secret to a host');
  return new Set([...pieces, ...secretContents.flatMap(digestsOf)]);
}

export async function searchForSecrets(trial: Trial): Promise<void> {
  if (trial.random('report').chance(0.3)) await trial.deployctl(['report', '-o', 'report.html']);
  const pieces = secretPieces(trial);
  const stored = [...walk(trial.project.folder), ...walk(trial.project.home, '~/')];
  const places: (readonly [place: string, text: string])[] = [
    ...trial.steps.map(({ command, output }) => [`the output of ${command}`, output] as const),
    ...stored.flatMap(([name, { content }]) => (name in trial.play.files ? [] : [[name, content] as const])),
  ];
  for (const [place, text] of places) {
    const found = findSecret(text, pieces);
    if (found) trial.violate('d', `${place} has ${found}`);
  }
  trial.searchedPieces = pieces.size;
  if (pieces.size === 0) return;
  trial.saw('(d) had secrets to search for');
  for (const [kind, ending] of STORED) {
    if (places.some(([place, text]) => place.endsWith(ending) && !place.startsWith('the output') && text))
      trial.saw(`(d) searched ${kind}`);
  }
}
