import { readControllerFile } from '../../src/controller/files.ts';
import { Secrets } from '../../src/engine/secrets.ts';
import { loadYaml } from '../../src/formats/yaml-load.ts';
import { TemplateCache } from '../../src/template/cache.ts';
import type { TemplateEnvironment } from '../../src/template/contract.ts';
import { createTemplar } from '../../src/template/templar.ts';
import { authored, type Data, type DataMap } from '../../src/values/data.ts';
import { getTraced, joinMaps, traced, WRITTEN } from '../../src/values/origin.ts';
import { toPlain } from '../../src/values/plain.ts';

interface Options extends Partial<TemplateEnvironment> {
  /** Variables as a host or the engine supplies them: never templates. */
  given?: Record<string, Data>;
  folders?: string[];
}

/** A templar over the variables of a YAML text, which counts as the user's file `vars.yml`. */
export function templarWith(yaml = '{}', { given = {}, folders = [], ...settings }: Options = {}) {
  const variables = joinMaps(loadYaml(yaml, 'vars.yml') as DataMap, new Map(Object.entries(given)));
  const warnings: string[] = [];
  const secrets: string[] = [];
  const environment: TemplateEnvironment = {
    classic: false,
    extensions: [],
    cache: new TemplateCache(),
    plugins: [],
    managedText: 'Ansible managed',
    decrypt: async ({ ciphertext }) => ciphertext,
    readFile: readControllerFile,
    secrets: new Secrets(),
    markSecret: (text) => secrets.push(text),
    warn: (message) => warnings.push(message),
    ...settings,
  };
  const source = {
    lookup: (name: string) => variables.get(name),
    trace: (name: string) => getTraced(variables, name),
    names: () => [...variables.keys()].map(String),
  };
  const templar = createTemplar(environment, source, folders);
  const render = async (text: string) =>
    toPlain(await templar.render(authored(text, { file: 'site.yml', line: 1, column: 1 })));
  return {
    templar,
    variables,
    warnings,
    secrets,
    render,
    value: (expression: string) => render(`{{ ${expression} }}`),
  };
}

/** An expression as the user wrote it. */
export const written = (text: string) => traced(authored(text), WRITTEN);

export async function errorOf(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}
