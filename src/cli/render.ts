import { EXIT } from '../engine/exit-codes.ts';
import type { Secrets } from '../engine/secrets.ts';
import { UserError } from '../errors.ts';
import { renderUse, type TemplateUse, usesOf } from '../preview/render.ts';
import { isMissingFact } from '../preview/run-time.ts';
import { gapNotes, MISSING_FACT, setterNote } from '../report/explanation.ts';
import { jsonDocument } from '../report/json.ts';
import { formatWarning, nearbyPlace } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import type { Traced } from '../values/origin.ts';
import { UndefinedError } from '../values/value.ts';
import { type OpenPreview, openPreview, type PreviewFlags } from './open-preview.ts';
import { jsonIndent, wantsJson } from './output-options.ts';

export interface RenderFlags extends PreviewFlags {
  readonly host: string;
  readonly showSecrets?: boolean;
}

const GET_FACTS = 'Set fact_caching and gather the facts once, or give the value with -e.';

interface Rendering {
  readonly content: Buffer;
  readonly notes: string[];
  /** The text with its origin, if that is secret. */
  readonly secret: Traced | undefined;
}

/** Renders, and says where a run would know more. */
async function rendered(use: TemplateUse, { setters }: OpenPreview): Promise<Rendering> {
  const read = new Set<string>();
  const notes = (): string[] => [
    ...[...read]
      .filter((name) => isMissingFact(name, use.place.variables))
      .map((name) => `${name} ${MISSING_FACT}. ${GET_FACTS}`),
    ...setters.filter(({ name }) => read.has(name)).map(setterNote),
  ];
  let secret: Traced | undefined;
  const readSecret = (value: Traced, isContent: boolean): void => {
    if (isContent) secret = value;
  };
  try {
    const content = await renderUse(use, { readVariable: (name) => read.add(name), readSecret });
    return { content, notes: notes(), secret };
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error;
    // Another host's facts are read through `hostvars`, where only the message names them.
    const other = /'ansible_\w+'/.test(error.message)
      ? `If that is a fact, it is not cached. ${GET_FACTS}`
      : error.hint;
    throw new UserError(error.message, { position: error.position, hint: notes().join('\n  ') || other });
  }
}

export async function renderCommand(name: string, flags: RenderFlags, secrets: Secrets): Promise<number> {
  const preview = await openPreview(flags.host, flags, secrets);
  const [use, ...others] = await usesOf(name, preview.places);
  if (!use) throw new UserError(`Nothing renders ${name} on ${flags.host}.`);
  const { content, notes, secret } = await rendered(use, preview);
  const text = content.toString();
  const shown = flags.showSecrets ? text : String(secrets.maskValue(secret ?? text, false));
  const { task, owner } = use.place;
  const warnings = [
    ...notes,
    ...gapNotes(preview.gaps),
    ...(others.length > 0 && task?.position
      ? [`${others.length + 1} tasks render it. This is for the first, at ${nearbyPlace(task.position)}.`]
      : []),
    ...(owner && !use.args ? [`No task was found that names it, so it has the variables of ${owner}.`] : []),
    ...(shown === text ? [] : ['Vaulted values are masked. For the exact bytes, add --show-secrets.']),
  ];
  const screen = standardScreen(secrets);
  for (const message of warnings) screen.printError(formatWarning({ message }), 'purple');
  const bytes = shown === text ? content : Buffer.from(shown);
  if (wantsJson(flags)) {
    const fields = { host: flags.host, template: use.path, content: shown, masked: shown !== text };
    screen.print(
      jsonDocument(
        { type: 'rendering', ...fields, warnings: warnings.map((each) => secrets.maskText(each)) },
        jsonIndent(flags),
      ),
    );
  } else process.stdout.write(bytes);
  return EXIT.ok;
}
