import { ParseError, type Position } from '../errors.ts';
import type { Data } from '../values/data.ts';
import { repr } from '../values/python.ts';
import type { Value } from '../values/value.ts';
import { JsonReader, TooLarge } from './json-reader.ts';
import { positionFinder } from './lines.ts';
import { YamlBuilder, type YamlSource } from './yaml-builder.ts';
import { yamlError } from './yaml-errors.ts';
import { parseSyntax } from './yaml-syntax.ts';

const CONTROL_CHARACTER = /[\0-\x08\v\f\x0e-\x1f\x7f]/;

/** Reads one of the user's YAML or JSON files. `warn` hears of keys that are set twice. */
export function loadYaml(text: string, file: string, warn?: (message: string, position: Position) => void): Data {
  const source = { ...sourceOf(text, file), trusted: true, warn };
  if (/^\s*[[{]/.test(source.text)) {
    try {
      return new JsonReader(source.text, source.positionAt).document();
    } catch (error) {
      // Flow-style YAML starts the same way.
      if (!(error instanceof ParseError) || error instanceof TooLarge) throw error;
    }
  }
  return readDocuments(source, true)[0] ?? null;
}

/** Reads one YAML document that may come from anywhere: nothing in it is a template. */
export function parseYaml(text: string): Value {
  return (readDocuments(sourceOf(text, ''), true)[0] ?? null) as Value;
}

/** As `parseYaml`, for any number of documents. An empty document is `null`. */
export function parseYamlDocuments(text: string): Value[] {
  return readDocuments(sourceOf(text, ''), false) as Value[];
}

function sourceOf(saved: string, file: string): YamlSource {
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  return { text, trusted: false, positionAt: positionFinder(text, file) };
}

function readDocuments(source: YamlSource, single: boolean): Data[] {
  const { text, positionAt } = source;
  const control = text.search(CONTROL_CHARACTER);
  if (control >= 0) {
    const hint = 'Save the file as UTF-8 text. Inside double quotes, write such a character as an escape, like \\x1b.';
    throw yamlError(`it holds the control character ${repr(text.charAt(control))}`, '', positionAt(control), hint);
  }
  return parseSyntax(source).map((document, index) => {
    if (single && index > 0) {
      throw yamlError('a second document starts here', text, positionAt(document.range[0]), 'Remove this ---.');
    }
    return new YamlBuilder(source).build(document.contents);
  });
}
