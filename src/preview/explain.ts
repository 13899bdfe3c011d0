import { readFileSync } from 'node:fs';
import { statPathSync } from '../controller/blocking.ts';
import { RESERVED_VARIABLES } from '../engine/magic-variables.ts';
import { flatMapInOrder } from '../engine/promises.ts';
import type { Run } from '../engine/run.ts';
import { TaskSecrets } from '../engine/secrecy/task-secrets.ts';
import { MASK } from '../engine/secrets.ts';
import type { Variables } from '../engine/variables.ts';
import { type Position, UserError, unlessUsersFault } from '../errors.ts';
import { isVaultFile } from '../formats/vault.ts';
import { inspectTemplate } from '../template/inspect.ts';
import { authored, type Data, EncryptedText, TemplateText } from '../values/data.ts';
import { traced, untraced, WRITTEN } from '../values/origin.ts';
import type { Value } from '../values/value.ts';
import { isMissingFact } from './run-time.ts';
import { expressionOf, follow, type VariablePath } from './variable-path.ts';

/** These hold every other variable, so that showing them would explain nothing. */
const EVERYTHING = new Set(['hostvars', 'vars']);

export interface Definition {
  /** `merged` is under `hash_behaviour = merge`. */
  readonly outcome: 'won' | 'merged' | 'beaten';
  readonly source: string;
  readonly position: Position | undefined;
  /** With its templates as text. Absent if it lacks the key that was asked for, or stands in no file. */
  readonly written: Value | undefined;
}

export interface Explanation {
  readonly name: string;
  readonly value: Value | undefined;
  /** Why there is no value. */
  readonly problem: string | undefined;
  readonly hint: string | undefined;
  readonly isMissingFact: boolean;
  readonly vaulted: boolean;
  /** Strongest first. */
  readonly definitions: readonly Definition[];
  readonly madeFrom: readonly Explanation[];
  /** It was explained further up, so its own ingredients are left out. */
  readonly repeated: boolean;
}

function leavesOf(data: Data | undefined): Data[] {
  if (data instanceof Map || Array.isArray(data)) return [...data.values()].flatMap(leavesOf);
  return data === undefined ? [] : [data];
}

function asWritten(data: Data): Value {
  if (data instanceof EncryptedText) return MASK;
  if (data instanceof TemplateText) return data.source;
  if (data instanceof Map) return new Map([...data].map(([key, item]) => [key, asWritten(item)]));
  return Array.isArray(data) ? data.map(asWritten) : data;
}

/** Keeps only the shape. */
function blanked(value: Value): Value {
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, blanked(item)]));
  return Array.isArray(value) ? value.map(blanked) : MASK;
}

function isFromVaultFile(position: Position | undefined): boolean {
  return (
    position !== undefined && statPathSync(position.file)?.isFile() === true && isVaultFile(readFileSync(position.file))
  );
}

/** Works out where one variable's value comes from, at one place. */
class Explainer {
  private readonly known = new Map<string, Explanation | undefined>();

  constructor(
    private readonly run: Run,
    private readonly variables: Variables,
  ) {}

  async explain(path: VariablePath, name: string): Promise<Explanation> {
    this.known.set(name, undefined);
    const definitions = this.definitions(path);
    const { data } = follow(new Map([[path.name, this.variables.scope.lookup(path.name) ?? null]]), path);
    const isDefinedByUser = definitions.some(({ outcome, written }) => outcome !== 'beaten' && written !== undefined);
    const madeFrom = isDefinedByUser
      ? await flatMapInOrder(this.mentions(data), (mention) => this.ingredient(mention))
      : [];
    const isEncrypted = definitions.some(({ outcome, position }) => outcome !== 'beaten' && isFromVaultFile(position));
    const { value, isSecret, error } = await this.evaluate(path);
    const explanation = {
      name,
      value: value !== undefined && isEncrypted ? blanked(value) : value,
      problem: error && this.run.setup.secrets.maskText(error.message),
      hint: error?.hint,
      isMissingFact: isMissingFact(path.name, this.variables),
      vaulted:
        isEncrypted ||
        isSecret ||
        leavesOf(data).some((leaf) => leaf instanceof EncryptedText) ||
        madeFrom.some(({ vaulted }) => vaulted),
      definitions,
      madeFrom,
      repeated: false,
    };
    this.known.set(name, explanation);
    return explanation;
  }

  private async ingredient(name: string): Promise<Explanation[]> {
    if (EVERYTHING.has(name) || name === 'omit') return [];
    if (!this.known.has(name)) return [await this.explain({ name, keys: [] }, name)];
    // A variable that is made from itself is still being explained, and its problem says so.
    const earlier = this.known.get(name);
    return earlier ? [{ ...earlier, madeFrom: [], repeated: true }] : [];
  }

  /** The value is masked. */
  private async evaluate(path: VariablePath): Promise<{ value?: Value; isSecret: boolean; error?: UserError }> {
    const secrecy = new TaskSecrets();
    try {
      const { templar } = this.variables.watchedBy(secrecy);
      const value = await templar.evaluate(traced(authored(expressionOf(path)), WRITTEN));
      const secret = secrecy.given.findLast((each) => untraced(each) === value);
      return { value: this.run.setup.secrets.maskValue(secret ?? value, false), isSecret: secret !== undefined };
    } catch (error) {
      if (error instanceof UserError) return { error, isSecret: false };
      throw error;
    }
  }

  private mentions(data: Data | undefined): string[] {
    const names = leavesOf(data).flatMap((leaf) => {
      if (!(leaf instanceof TemplateText)) return [];
      try {
        return inspectTemplate(leaf.source, { environment: this.run.templates, position: leaf.position });
      } catch (error) {
        // Rendering reports the syntax error.
        return unlessUsersFault(error) ?? [];
      }
    });
    return [...new Set(names.filter(({ kind }) => kind === 'variable').map(({ name }) => name))];
  }

  private definitions(path: VariablePath): Definition[] {
    const { scope } = this.variables;
    const layers = scope.definitions(path.name);
    const isBuiltIn =
      scope.lookup(path.name) !== undefined && (layers.length === 0 || RESERVED_VARIABLES.has(path.name));
    const mappings = layers.findIndex(({ values }) => !(values.get(path.name) instanceof Map));
    const merging =
      this.run.settings.hashBehaviour === 'merge' ? layers.slice(0, mappings < 0 ? undefined : mappings) : [];
    const winner = isBuiltIn
      ? undefined
      : (merging.find(({ values }) => follow(values, path).data !== undefined) ?? layers[0]);
    const isMapping = winner !== undefined && follow(winner.values, path).data instanceof Map;
    const defined = layers.map((layer): Definition => {
      const { data, position } = follow(layer.values, path);
      const written = data === undefined || layer.learnt ? undefined : asWritten(data);
      const loser = merging.includes(layer) && (isMapping || data === undefined) ? 'merged' : 'beaten';
      return {
        outcome: layer === winner ? 'won' : loser,
        source: layer.label,
        position,
        written:
          written === undefined
            ? written
            : isFromVaultFile(position)
              ? blanked(written)
              : this.run.setup.secrets.maskValue(written, false),
      };
    });
    return isBuiltIn
      ? [{ outcome: 'won', source: 'built in', position: undefined, written: undefined }, ...defined]
      : defined;
  }
}

/** `name` is the path as the user typed it. */
export async function explainVariable(
  run: Run,
  variables: Variables,
  path: VariablePath,
  name: string,
): Promise<Explanation> {
  return new Explainer(run, variables).explain(path, name);
}

/** The variable and all that it is made from. */
export function namesIn({ name, madeFrom }: Explanation): string[] {
  return [name, ...madeFrom.flatMap(namesIn)];
}
