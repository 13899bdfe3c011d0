import { MASK } from '../engine/secrets.ts';
import type { Diff } from '../host/contract.ts';

const DATA_BLOCK = /^( *)(?:data|stringData):(.*(?:\n(?:\1 .*|\s*$))*)/gm;

/** The lines of a YAML file that hold the values of its Kubernetes Secrets. */
function secretLines(text: string): string[] {
  const secrets = text.split(/^---.*$/m).filter((document) => /^[ -]*kind:\s*["']?Secret\b/m.test(document));
  return secrets.flatMap((document) =>
    [...document.replaceAll('\r', '').matchAll(DATA_BLOCK)].flatMap(([block]) => block.split('\n')),
  );
}

/** Masks the values in the diff of a file that holds a Secret. It still shows which keys change. */
export function maskSecretManifests(lines: readonly string[], { before, after }: Diff): string[] {
  const secret = new Set([...secretLines(before), ...secretLines(after)]);
  return lines.map((line) => {
    const content = line.slice(1).replace(/\r$/, '');
    if (!secret.has(content) || /^\s*((data|stringData):\s*)?$/.test(content)) return line;
    return `${line.charAt(0)}${/^\s*([\w.-]+: )?/.exec(content)?.[0]}${MASK}`;
  });
}
