import { UserError } from '../../errors.ts';
import { asDict, asInteger } from '../../values/callable.ts';
import { iterate, str, truthy } from '../../values/python.ts';
import { splitText } from '../../values/text.ts';
import { isMissing } from '../../values/value.ts';
import { define, type FunctionTable, simple } from './define.ts';

const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0' }));

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ESCAPES[character] ?? character);
}

function stripTags(html: string, warn: (message: string) => void): string {
  const text = splitText(html.replace(/<!--.*?-->/gs, '').replace(/<[^>]*>/g, '')).join(' ');
  return text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (entity, code, name) => {
    if (code) return String.fromCodePoint(Number(`0${code}`));
    if (!ENTITIES.has(name)) warn('striptags left a named entity as it is. Ansible decodes all those of HTML.');
    return ENTITIES.get(name) ?? entity;
  });
}

const HOST = '(?:https?://|www\\.)(?:[\\w%-]+\\.)*(?:[a-z]{2,63}|xn--[\\w%]{2,59})';
const BARE_HOST = '(?:[\\w%-]{2,63}\\.)+(?:com|net|int|edu|gov|org|info|mil)';
const ADDRESS = 'https?://(?:\\d{1,3}(?:\\.\\d{1,3}){3}|\\[[\\da-f:]+\\])';
const WEB_LINK = new RegExp(`^(?:${HOST}|${BARE_HOST}|${ADDRESS})(?::\\d{1,5})?(?:[/?#]\\S*)?$`, 'i');
const MAIL_LINK = /^(?:mailto:)?(?!www\.)([^@:]\S*@\w[\w.-]*\.\w+)$/;

/** A word without the punctuation around it. A closing bracket stays if the word opened it. */
function splitPunctuation(word: string): [head: string, middle: string, tail: string] {
  let [, head = '', middle = '', tail = ''] = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/.exec(word) ?? [];
  for (const [opener, closer] of [
    ['(', ')'],
    ['&lt;', '&gt;'],
  ] as const) {
    while (middle.split(opener).length > middle.split(closer).length && tail.includes(closer)) {
      const end = tail.indexOf(closer) + closer.length;
      [middle, tail] = [middle + tail.slice(0, end), tail.slice(end)];
    }
  }
  return [head, middle, tail];
}

const urlize = define(
  { trim_url_limit: null, nofollow: false, target: null, rel: null, extra_schemes: null },
  (input, args) => {
    const limit = args.trim_url_limit === null ? Infinity : Number(asInteger(args.trim_url_limit, 'trim_url_limit'));
    const relations = new Set([
      ...splitText(str(args.rel ?? '')),
      ...(truthy(args.nofollow) ? ['nofollow'] : []),
      'noopener',
    ]);
    const target = truthy(args.target) ? ` target="${escapeHtml(str(args.target))}"` : '';
    const attributes = ` rel="${escapeHtml([...relations].sort().join(' '))}"${target}`;
    const schemes = iterate(args.extra_schemes ?? []).map(str);

    function link(text: string): string {
      if (WEB_LINK.test(text)) {
        const shown = text.length > limit ? `${text.slice(0, limit)}...` : text;
        return `<a href="${/^https?:\/\//.test(text) ? '' : 'https://'}${text}"${attributes}>${shown}</a>`;
      }
      const mailbox = MAIL_LINK.exec(text)?.[1];
      if (mailbox && !mailbox.includes(':')) return `<a href="mailto:${mailbox}">${mailbox}</a>`;
      const hasScheme = schemes.some((scheme) => text !== scheme && text.startsWith(scheme));
      return hasScheme ? `<a href="${text}"${attributes}>${text}</a>` : text;
    }

    return escapeHtml(str(input)).replace(/\S+/g, (word) => {
      const [head, middle, tail] = splitPunctuation(word);
      return head + link(middle) + tail;
    });
  },
);

const escapeFilter = simple((input) => escapeHtml(str(input)));

export const htmlFilters: FunctionTable = {
  e: escapeFilter,
  escape: escapeFilter,
  // A function of its own, since `escape` passes over text that is already escaped.
  forceescape: simple((input) => escapeHtml(str(input))),
  safe: simple(str),
  striptags: define({}, (input, _, { environment }) => stripTags(str(input), environment.warn)),
  urlize,
  xmlattr: define({ autospace: true }, (input, { autospace }) => {
    const attributes = [...asDict(input)]
      .filter(([, value]) => value !== null && !isMissing(value))
      .map(([key, value]) => {
        if (/[\s/>=]/.test(str(key))) throw new UserError(`Invalid character in attribute name: '${key}'`);
        return `${escapeHtml(str(key))}="${escapeHtml(str(value))}"`;
      });
    return (truthy(autospace) && attributes.length > 0 ? ' ' : '') + attributes.join(' ');
  }),
};
