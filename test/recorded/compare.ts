import { readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { type Case, readAreas } from './cases.ts';
import { play } from './play.ts';

/** How much of the run's output a failure shows. */
const SHOWN_CHARACTERS = 3000;

/** Declares a test for each chosen case, which holds deployctl against what Ansible did. */
export function compareWithRecording(isChosen: (given: Case) => boolean): void {
  for (const area of readAreas()) {
    const cases = area.cases.filter(isChosen);
    if (cases.length === 0) continue;
    const recorded = JSON.parse(readFileSync(area.expectedFile, 'utf8'));
    const command = ['run', ...(area.classic ? ['--ansible-version', '2.18'] : [])];
    describe.concurrent(area.name, () => {
      for (const given of cases) {
        test(given.name, async ({ expect }) => {
          const { entries, output } = await play(given, (project, args) => project.deployctl([...command, ...args]));
          const names = Object.keys(entries);
          expect(
            names.filter((name) => !(name in recorded)),
            `run "npm run record ${area.name}"`,
          ).toEqual([]);
          const expected = Object.fromEntries(names.map((name) => [name, recorded[name]]));
          expect(entries, output.slice(-SHOWN_CHARACTERS)).toEqual(expected);
        });
      }
    });
  }
}
