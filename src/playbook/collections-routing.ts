import { pathExists, readControllerFile } from '../controller/files.ts';
import { loadYaml } from '../formats/yaml-load.ts';
import { type Data, dig, writtenText } from '../values/data.ts';

/** What `meta/runtime.yml` says about one plugin. */
export interface Route {
  readonly redirect?: string;
  /** Why it was removed. */
  readonly tombstone?: string;
  /** The action plugin that runs in this module's place. */
  readonly actionPlugin?: string;
}

/** A collection's `meta/runtime.yml`. A missing file routes nothing. */
export class Routing {
  private whole: Data | undefined;

  /** `regular` promises two-space block style, so that an entry can be cut out without parsing thousands of others. */
  static async read(file: string, regular = false): Promise<Routing> {
    return new Routing(file, (await pathExists(file)) ? String(await readControllerFile(file)) : '', regular);
  }

  private constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly regular: boolean,
  ) {}

  route(type: string, name: string): Route {
    const entry = this.entry(['plugin_routing', type, name]);
    const tombstone = dig(entry, 'tombstone');
    return {
      redirect: writtenText(dig(entry, 'redirect')),
      tombstone: tombstone ? (writtenText(dig(tombstone, 'warning_text')) ?? '') : undefined,
      actionPlugin: writtenText(dig(entry, 'action_plugin')),
    };
  }

  /** The modules of an action group, and the groups that it takes in. */
  actionGroup(name: string): { readonly members: string[]; readonly extended: string[] } | undefined {
    const entries = this.entry(['action_groups', name]);
    if (!Array.isArray(entries)) return undefined;
    const extended = entries.flatMap((entry) => dig(entry, 'metadata', 'extend_group') ?? []);
    return { members: texts(entries), extended: texts(extended) };
  }

  private entry(keys: readonly string[]): Data | undefined {
    if (!this.text.includes(keys.at(-1) ?? '')) return undefined;
    if (this.regular) return loadYaml(keys.reduce(cutOut, `\n${this.text}`), this.file);
    this.whole ??= loadYaml(this.text, this.file);
    return dig(this.whole, ...keys);
  }
}

/** The lines below `key`, which stands at the indentation of its depth. */
function cutOut(text: string, key: string, depth: number): string {
  const heading = `\n${'  '.repeat(depth)}${key}:\n`;
  const start = text.indexOf(heading);
  if (start < 0) return '';
  const rest = text.slice(start + heading.length - 1);
  const end = rest.search(new RegExp(`\\n {0,${2 * depth}}[^\\s#-]`));
  return `${end < 0 ? rest : rest.slice(0, end)}\n`;
}

function texts(items: readonly Data[]): string[] {
  return items.flatMap((item) => writtenText(item) ?? []);
}
