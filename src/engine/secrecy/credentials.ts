import { MASK } from './words.ts';

const DATA_BLOCK = /^( *)(?:data|stringData):(.*(?:\n(?:\1 .*|\s*$))*)/gm;
const PRIVATE_KEY = /(?<=PRIVATE KEY-----\r?\n).*?(?=\n\s*-----END|$)/gs;
const SECRET_SETTING =
  /^(.{0,200}?(?:(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret|private)[_-]?key|key-data)["']?\s*[:=]\s*|(?:_|require)pass\s+|:\/\/[^\s/:]+:(?=[^\s/]+@)))(?!["']?(?:yes|no|true|false|none|null)?["']?,?\s*$|\*{8}|[|>{[][+-]?\s*$)\S/i;

/** The lines of a YAML file that hold the values of its Kubernetes Secrets, as they are shown. */
export function secretManifestLines(text: string): [string, string][] {
  if (!text.includes('Secret')) return [];
  return text
    .split(/^---.*$/m)
    .filter((document) => /^[ -]*kind:\s*["']?Secret\b/m.test(document))
    .flatMap((document) => [...document.replaceAll('\r', '').matchAll(DATA_BLOCK)])
    .flatMap(([block]) => block.split('\n'))
    .filter((line) => !/^\s*((data|stringData):\s*)?$/.test(line))
    .map((line) => [line, `${/^\s*([\w.-]+: )?/.exec(line)?.[0]}${MASK}`]);
}

/** The lines of a text of unknown origin that say themselves that they hold a secret, as they are shown. */
export function credentialLines(text: string): [string, string][] {
  const settings = text.split(/\r?\n/).flatMap((line): [string, string][] => {
    const start = SECRET_SETTING.exec(line)?.[1];
    return start === undefined ? [] : [[line, start + MASK]];
  });
  const keys = (text.match(PRIVATE_KEY) ?? []).flatMap((body) => body.split(/\r?\n|\r/)).filter((line) => line.trim());
  return [...settings, ...keys.map((line): [string, string] => [line, MASK])];
}
