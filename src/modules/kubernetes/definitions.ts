import { checksum } from '../../checksum.ts';
import { UserError } from '../../errors.ts';
import { dumpJson } from '../../formats/json.ts';
import { parseYamlDocuments } from '../../formats/yaml-load.ts';
import type { Observer } from '../../host/contract.ts';
import { PLAIN_FETCH } from '../../http/contract.ts';
import { at, dictAt, listAt, nameOf, textAt, withField } from '../../kube/fields.ts';
import { typeName } from '../../values/python.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Arguments, ModuleContext } from '../contract.ts';
import { readLocalFile } from '../files/local-source.ts';
import { fetchSmallFile } from '../network/http/download.ts';
import { controllerFile } from './access.ts';
import { checkSuboptions } from './suboptions.ts';

export const NAME_PARAMETERS = {
  api_version: { type: 'str', default: 'v1', aliases: ['api', 'version'], description: 'The group and version.' },
  kind: { type: 'str', description: 'The kind, or its plural or short name.' },
  name: { type: 'str', description: "The object's name." },
  namespace: { type: 'str', description: "The object's namespace." },
} as const;

export const DEFINITION_PARAMETERS = {
  ...NAME_PARAMETERS,
  resource_definition: {
    type: 'raw',
    aliases: ['definition', 'inline'],
    description:
      'An object, a list of objects, or YAML text of one or more documents. It wins over `kind` and the like.',
  },
  src: { type: 'path', description: 'A YAML file on the host, or a URL that the host can reach.' },
} as const;

const TEMPLATE_OPTIONS = {
  path: { type: 'path', required: true, description: 'The template.' },
  newline_sequence: { type: 'str', description: 'As for `template`.' },
  block_start_string: { type: 'str', description: 'As for `template`.' },
  block_end_string: { type: 'str', description: 'As for `template`.' },
  variable_start_string: { type: 'str', description: 'As for `template`.' },
  variable_end_string: { type: 'str', description: 'As for `template`.' },
  trim_blocks: { type: 'bool', description: 'As for `template`.' },
  lstrip_blocks: { type: 'bool', description: 'As for `template`.' },
} as const;

const WEB_ADDRESS = /^(https?|ftp):\/\//;

type DefinitionArguments = Arguments<typeof DEFINITION_PARAMETERS> & {
  readonly template?: Value;
  readonly generate_name?: string;
};

/** The task's objects, each completed from `kind`, `name` and the like. */
export async function readDefinitions(args: DefinitionArguments, context: ModuleContext): Promise<Dict[]> {
  const source = await readSource(args, context);
  // An empty `definition` leaves the other parameters to name the object; a template that renders to nothing names none.
  const unwritten = source === undefined || (source === args.resource_definition && args.kind && isEmpty(source));
  return (unwritten ? [new Map()] : objectsIn(source)).map((object) => complete(object, args));
}

function isEmpty(value: Value): boolean {
  return value === '' || (isDict(value) && value.size === 0);
}

async function readSource(args: DefinitionArguments, context: ModuleContext): Promise<Value | undefined> {
  const { template, src } = args;
  if (template !== undefined) {
    const rendered: string[] = [];
    for (const one of Array.isArray(template) ? template : [template])
      rendered.push(await renderTemplate(one, context));
    return rendered;
  }
  if (src === undefined) return args.resource_definition;
  const local = WEB_ADDRESS.test(src) ? undefined : await controllerFile(src, context);
  return local ? (await readLocalFile(local, context)).toString() : readHostText(context.host, src);
}

/** A file on the host, or a page as the host sees it. */
export async function readHostText(host: Observer, path: string): Promise<string> {
  if (WEB_ADDRESS.test(path)) return (await fetchSmallFile(host, path, PLAIN_FETCH)).toString();
  const { facts } = await host.observe(path, { follow: true, content: true });
  if (facts?.content) return facts.content.toString();
  throw new UserError(`Error accessing ${path}. Does the file exist?`, {
    hint: "It is read on the host. For a file on the controller, use lookup('file', ...).",
  });
}

async function renderTemplate(given: Value, { templar }: ModuleContext): Promise<string> {
  const options = checkSuboptions('template', TEMPLATE_OPTIONS, isDict(given) ? given : new Map([['path', given]]));
  return templar.renderFile(await templar.requireFile('templates', options.path), {
    newlineSequence: options.newline_sequence?.replace('\\r', '\r').replace('\\n', '\n'),
    blockStart: options.block_start_string,
    blockEnd: options.block_end_string,
    variableStart: options.variable_start_string,
    variableEnd: options.variable_end_string,
    trimBlocks: options.trim_blocks,
    lstripBlocks: options.lstrip_blocks,
  });
}

export function objectsIn(source: Value, parsed = false): Dict[] {
  if (source === null) return [];
  if (typeof source === 'string' && !parsed) return objectsIn(parseYamlDocuments(source), true);
  if (Array.isArray(source)) return source.flatMap((item) => objectsIn(item, parsed));
  if (!isDict(source)) throw new UserError(`A definition must be a mapping, not ${typeName(source)}.`);
  const listed = /^(.*)List$/.exec(textAt(source, 'kind') ?? '')?.[1];
  if (listed === undefined || !source.has('items')) return source.size > 0 ? [source] : [];
  const typed = { kind: listed, apiVersion: listed && textAt(source, 'apiVersion') };
  return objectsIn(listAt(source, 'items'), true).map((item) => withDefaults(item, typed));
}

function withDefaults(dict: Dict, defaults: Readonly<Record<string, string | undefined>>): Dict {
  const completed = new Map(dict);
  for (const [key, value] of Object.entries(defaults)) if (value && !at(dict, key)) completed.set(key, value);
  return completed;
}

function complete(object: Dict, args: DefinitionArguments): Dict {
  const typed = withDefaults(object, { apiVersion: args.api_version, kind: args.kind });
  if (!textAt(typed, 'kind')) {
    throw new UserError(`The definition${nameOf(object) ? ` of '${nameOf(object)}'` : ''} has no kind.`, {
      hint: 'Give `kind`, in the definition or beside it.',
    });
  }
  const generateName = nameOf(object) ? undefined : args.generate_name;
  const metadata = withDefaults(dictAt(object, 'metadata'), {
    name: args.name,
    namespace: args.namespace,
    generateName,
  });
  return typed.set('metadata', metadata);
}

const HASHED_FIELDS = new Map([
  ['ConfigMap', ['data', 'kind', 'name']],
  ['Secret', ['data', 'kind', 'name', 'type']],
]);
const HASH_LENGTH = 10;
/** kubectl replaces these so that a hash spells no word. */
const HASH_LETTERS: Readonly<Record<string, string>> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

/** Gives a ConfigMap or Secret the name that `append_hash` does. */
export function withHashedName(object: Dict): Dict {
  const fields = HASHED_FIELDS.get(textAt(object, 'kind') ?? '');
  const name = nameOf(object);
  if (!fields || !name) return object;
  const hashed: Dict = new Map(fields.map((field) => [field, field === 'name' ? name : (object.get(field) ?? '')]));
  const digest = checksum(dumpJson(hashed, { sortKeys: true, separators: [',', ':'] }), 'sha256');
  const hash = [...digest.slice(0, HASH_LENGTH)].map((digit) => HASH_LETTERS[digit] ?? digit).join('');
  return withField(object, ['metadata', 'name'], `${name}-${hash}`);
}
