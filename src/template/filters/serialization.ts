import { UserError } from '../../errors.ts';
import { dumpJson, type JsonOptions, parseJson } from '../../formats/json.ts';
import { dumpYaml } from '../../formats/yaml-dump.ts';
import { parseYaml, parseYamlDocuments } from '../../formats/yaml-load.ts';
import { asChoice, asInteger, asSize, asText } from '../../values/callable.ts';
import { iterate, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { CallContext } from '../contract.ts';
import { placedValues } from '../literals.ts';
import { define, type FunctionTable, simple } from './define.ts';

/** `skipkeys` and `check_circular` have nothing to change: keys are always scalars, and cycles always refused. */
const JSON_SIGNATURE = {
  indent: null,
  sort_keys: false,
  ensure_ascii: true,
  allow_nan: true,
  separators: null,
  skipkeys: false,
  check_circular: true,
  preprocess_unsafe: true,
  vault_to_text: true,
};

function jsonIndent(indent: Value): JsonOptions['indent'] {
  if (indent === null) return undefined;
  return typeof indent === 'string' ? indent : asSize(indent, 'indent');
}

function toJson(input: Value, args: Record<keyof typeof JSON_SIGNATURE, Value>, context: CallContext): string {
  for (const name of ['preprocess_unsafe', 'vault_to_text'] as const) {
    if (!truthy(args[name])) throw new UserError(`${name}=false is not supported`);
  }
  const [comma, colon] = args.separators === null ? [] : iterate(args.separators);
  return dumpJson(input, {
    indent: jsonIndent(args.indent),
    sortKeys: truthy(args.sort_keys),
    textKeys: !context.environment.classic,
    ensureAscii: truthy(args.ensure_ascii),
    allowNan: truthy(args.allow_nan),
    separators: comma === undefined ? undefined : [asText(comma, 'a separator'), asText(colon ?? null, 'a separator')],
  });
}

const YAML_SIGNATURE = {
  indent: null,
  width: null,
  sort_keys: true,
  default_flow_style: null,
  default_style: null,
  explicit_start: false,
  explicit_end: false,
  line_break: null,
  canonical: false,
  encoding: null,
};

function toYaml(input: Value, args: Record<keyof typeof YAML_SIGNATURE, Value>): string {
  for (const name of ['canonical', 'encoding'] as const) {
    if (truthy(args[name])) throw new UserError(`the argument ${name} is not supported`);
  }
  const text = dumpYaml(input, {
    indent: args.indent === null ? undefined : Number(asInteger(args.indent, 'indent')),
    width: args.width === null ? undefined : Number(asInteger(args.width, 'width')),
    sortKeys: truthy(args.sort_keys),
    flowStyle: args.default_flow_style === null ? null : truthy(args.default_flow_style),
    scalarStyle: asChoice(args.default_style ?? '', ['', "'", '"', '|', '>'], 'default_style'),
    explicitStart: truthy(args.explicit_start),
    explicitEnd: truthy(args.explicit_end),
    aliases: placedValues(input),
  });
  return args.line_break === '\r\n' || args.line_break === '\r' ? text.replaceAll('\n', args.line_break) : text;
}

export const serializationFilters: FunctionTable = {
  from_json: simple((input) => parseJson(asText(input))),
  from_yaml: simple((input) => (typeof input === 'string' ? parseYaml(input) : input)),
  from_yaml_all: simple((input) => (typeof input === 'string' ? parseYamlDocuments(input) : (input ?? []))),
  to_json: define(JSON_SIGNATURE, toJson),
  to_nice_json: define({ ...JSON_SIGNATURE, indent: 4n, sort_keys: true }, toJson),
  to_nice_yaml: define({ ...YAML_SIGNATURE, indent: 4n, default_flow_style: false }, toYaml),
  to_yaml: define(YAML_SIGNATURE, toYaml),
  tojson: define({ indent: null }, (input, { indent }) =>
    dumpJson(input, { indent: jsonIndent(indent), sortKeys: true, textKeys: false }).replace(
      /[<>&']/g,
      (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
    ),
  ),
};
