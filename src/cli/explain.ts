import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { namesIn } from '../preview/explain.ts';
import { readingsOf } from '../preview/readings.ts';
import { parseVariablePath } from '../preview/variable-path.ts';
import { caveatFields, explanationFields, formatReadings } from '../report/explanation.ts';
import { jsonDocument } from '../report/json.ts';
import { standardScreen } from '../report/screen.ts';
import { openPreview, type PreviewFlags } from './open-preview.ts';
import { jsonIndent, wantsJson } from './output-options.ts';

export async function explainCommand(
  host: string,
  variable: string,
  flags: PreviewFlags,
  secrets: Secrets,
): Promise<number> {
  const path = parseVariablePath(variable);
  const { run, places, gaps, setters: all } = await openPreview(host, flags, secrets);
  const readings = await readingsOf(run, places, path, variable);
  const involved = new Set([path.name, ...readings.flatMap(({ explanation }) => namesIn(explanation))]);
  const setters = all.filter(({ name }) => involved.has(name));
  const screen = standardScreen(secrets, run.settings);
  if (wantsJson(flags)) {
    const described = readings.map(({ places: where, explanation }) => ({
      places: where,
      ...explanationFields(explanation),
    }));
    screen.print(
      jsonDocument(
        { type: 'explanation', host, variable, readings: described, ...caveatFields({ setters, gaps }) },
        jsonIndent(flags),
      ),
    );
  } else screen.print(formatReadings({ readings, setters, gaps }, screen.paint));
  return readings.some(({ explanation }) => explanation.value !== undefined) ? EXIT.ok : EXIT.error;
}
