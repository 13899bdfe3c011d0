import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '../package-root.ts';
import { quote } from './quote.ts';

/** Shell code in which every value is quoted. Only this file makes one, so no plain string can run as a command. */
class Script {
  declare private readonly isQuoted: true;

  constructor(
    readonly code: string,
    /** The files whose functions the code calls. */
    readonly libraries: readonly ShellLibrary[],
  ) {}
}

export type { Script };

/** Text and numbers become one quoted word, a list becomes that many words, and a script stays code. */
export type Word = string | number | Script | readonly Word[];

/** A step that `lines` and `inOrder` leave out if it is `undefined` or `false`. */
export type Step = Script | undefined | false;

function scriptOf(word: Word): Script {
  if (word instanceof Script) return word;
  return typeof word === 'object' ? joined(word.map(scriptOf), ' ') : new Script(quote(String(word)), []);
}

function librariesOf(scripts: readonly Script[]): ShellLibrary[] {
  return [...new Set(scripts.flatMap((script) => script.libraries))];
}

function joined(scripts: readonly Script[], separator: string): Script {
  return new Script(scripts.map((script) => script.code).join(separator), librariesOf(scripts));
}

/** For a line or two that join values and calls; longer code belongs in a `ShellLibrary`. Backslashes stay as typed. */
export function sh(code: TemplateStringsArray, ...words: readonly Word[]): Script {
  const scripts = words.map(scriptOf);
  return new Script(String.raw(code, ...scripts.map((script) => script.code)), librariesOf(scripts));
}

/** Runs every step, whatever its status. */
export function lines(steps: readonly Step[]): Script {
  return joined(
    steps.filter((step) => step instanceof Script),
    '\n',
  );
}

/** Ends the request at the first step that fails. */
export function inOrder(steps: readonly Step[]): Script {
  return lines(steps.map((step) => step && sh`{ ${lines([step, sh`} || exit`])}`));
}

/**
 * A `.sh` file that holds nothing but POSIX functions, named `dc_*`, which take positional arguments.
 * A shell is sent it once, before the first request that calls one.
 */
export class ShellLibrary {
  private text: Promise<string> | undefined;

  /** `path` starts in `src/`. `uses` are the libraries whose functions this one calls. */
  constructor(
    readonly path: string,
    private readonly uses: readonly ShellLibrary[] = [],
  ) {}

  call(name: `dc_${string}`, ...words: readonly Word[]): Script {
    const call = scriptOf([name, ...words]);
    return new Script(call.code, [...new Set([...this.withUsed(), ...call.libraries])]);
  }

  /** The definitions, without the lines that are only a comment. */
  read(): Promise<string> {
    this.text ??= readFile(join(packageRoot, 'src', this.path), 'utf8').then((text) =>
      text.replaceAll('\r\n', '\n').replace(/^ *#.*\n/gm, ''),
    );
    return this.text;
  }

  private withUsed(): ShellLibrary[] {
    return [...this.uses.flatMap((library) => library.withUsed()), this];
  }
}
