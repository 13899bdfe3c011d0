import { printable } from '../paint.ts';

/** Text that is HTML already. Only `html` makes it, so whatever else goes into a page is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  if (content === false || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function html(parts: readonly string[], ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(contents[index])).join(''));
}

/** A share of a whole, as SVG takes it. The page has no `style` attributes, which its policy forbids. */
export function percent(part: number, whole: number): string {
  return `${Number(((100 * part) / (whole || 1)).toFixed(2))}%`;
}
