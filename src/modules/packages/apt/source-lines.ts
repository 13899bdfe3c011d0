import { linesOf, withFinalNewline } from '../../../host/text.ts';

/** The source on a line of a sources.list, with single spaces, whether or not it is commented out. */
export function parseSource(line: string): { source: string; enabled: boolean; comment: string } | undefined {
  const [, hash, body = '', comment = ''] = /^(#?)\s*(deb(?:-src)?\s[^#]*)(#.*)?$/.exec(line.trim()) ?? [];
  return body ? { source: body.trim().split(/\s+/).join(' '), enabled: !hash, comment } : undefined;
}

export function hasSource(text: string, source: string, enabled: boolean): boolean {
  return linesOf(text)
    .map(parseSource)
    .some((found) => found?.source === source && found.enabled === enabled);
}

/** Takes the `#` off the source's first line, or else adds a line. */
export function withSource(text: string, source: string): string {
  const lines = linesOf(text);
  const at = lines.findIndex((line) => parseSource(line)?.source === source);
  if (at < 0) return `${withFinalNewline(text)}${source}\n`;
  return lines.map((line, index) => (index === at ? line.replace(/^\s*#\s*/, '') : line)).join('');
}

export function withoutSource(text: string, source: string): string {
  return linesOf(text)
    .filter((line) => !hasSource(line, source, true))
    .join('');
}

/** Every line as Ansible spells it when it saves the lists. What apt makes of them stays the same. */
export function tidied(text: string): string {
  const spelt = (line: string): string => {
    const [, hash = '', body = '', comment = ''] = /^(#?)((?:.[^#]*)?)#?(.*)$/s.exec(line.trim()) ?? [];
    const words = parseSource(body)?.enabled ? body.trim().split(/\s+/).join(' ') : body.trim();
    return `${hash && '# '}${words}${comment.trim() && ` # ${comment.trim()}`}\n`;
  };
  return linesOf(text).map(spelt).join('');
}

/** The name that Ansible gives a source's file: the words of its address. */
export function fileNameFor(source: string): string {
  const [, address = ''] = source.replace(/\[[^\]]*\]/, '').split(/\s+/);
  const words =
    address
      .replace(/^\w+:\/\//, '')
      .replace(/^.*@/, '')
      .match(/[A-Za-z0-9]+/g) ?? [];
  return words.join('_');
}
