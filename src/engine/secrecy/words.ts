export const MASK = '********';

/** Words that any output is full of. Alone they give no secret away, and hiding them would show which one is a secret. */
const ORDINARY = new Set(
  `a absent access account active add added address admin administrator after all allow allowed already an and ansible any
  api apiversion app are argument arguments as at attribute auth authentication available backup bad bash be been before begin bin block but
  by cache can cannot cert change changed check client closed cluster code command config configuration connect connection
  content could create created data database db debug default delete deleted demo denied deploy dest dev development did
  directory disabled do does domain done email empty enabled end env error etc example exist exists exit expected fail
  failed failure false fatal file files for forbidden found from group has have home host hosts http https id if in inactive
  info input installed invalid is it item key kind labels level line link list listen local localhost log login main managed master
  message metadata missing mode msg must name namespace network new no node non none not null object of off ok old on only opaque open
  operation option options or out output owner pass password path permission permitted please port postgres present private
  prod production public read ready refused remove removed required result return role root running secret server service set
  settings sh should shell size spec src ssh stable stage staging start started state status stderr stdout stopped success
  successfully such syntax system test testing that the this time timed timeout tmp to token too true try type ubuntu unable
  unauthorized unchanged unexpected unknown update updated url usage use user username users usr v1 valid value values var
  version warning was web while with worker write www yes zero`.split(/\s+/),
);

const WORD = /[\p{L}\p{N}\p{M}]+/gu;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

export const isOrdinaryWord = (word: string): boolean => ORDINARY.has(word.toLowerCase());

/** Whether it is a name such as `db_password`. */
export const isOrdinaryName = (name: string): boolean => /^[\w.-]+$/.test(name) && wordsOf(name).every(isOrdinaryWord);

/** The start of a line such as `name = value`, up to the value. */
export const settingName = (line: string): string =>
  /^\s*(?:- )?["']?[\w./-]+["']?(?:\s*[=:]\s*|\s+)(?=\S)/.exec(line)?.[0] ?? '';

/** Masks the words that `isSecret` picks, with the punctuation between them. */
export function maskWords(text: string, isSecret: (word: string) => boolean): string {
  const masked = text.replace(WORD, (word) => (isSecret(word) ? MASK : word));
  return masked === text ? text : masked.replace(/\*{8}(?:[^\p{L}\p{N}\n]*\*{8})+/gu, MASK);
}

function knownStart(chunk: string, isKnown: (word: string) => boolean): string | undefined {
  for (const { 0: word, index } of chunk.matchAll(WORD)) {
    // Only `name=` and the like stay: in `the+x7Qk`, the word may be chance.
    if (!isKnown(word)) return /^.*\p{L}{3}["']?[=:]/u.exec(chunk.slice(0, index))?.[0] ?? '';
  }
  return undefined;
}

function keepKnownInLine(line: string, isKnown: (word: string) => boolean): string {
  const words = wordsOf(line);
  if (words.every(isKnown) && words.some((word) => word.length > 1)) return line;
  let follows = false;
  const masked = line.replace(/\S+/g, (chunk) => {
    const start = knownStart(chunk, isKnown);
    // A sign or a lone character may be a piece of a secret that was spread out.
    const stays = start === undefined && (/[\p{L}\p{N}]{2}/u.test(chunk) || (follows && /^[=:]$/.test(chunk)));
    follows = stays;
    return stays ? chunk : `${start ?? ''}${MASK}`;
  });
  return masked.replace(/\*{8}(?:\s*\*{8})+/g, MASK);
}

/** For text that may hold a secret in any encoding: all is masked but the words that are known to be none. */
export function keepKnownWords(text: string, isKnown: (word: string) => boolean): string {
  return text.replace(/[^\r\n]+/g, (line) => keepKnownInLine(line, isKnown));
}

const SECRET_NAME = /pass(word|wd|phrase)?$|secret|token|_key$/i;

/** Whether a name says that its value is a secret. */
export function namesSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}
