import { step } from '../../controller/suspension.ts';
import type { Position } from '../../errors.ts';
import { didYouMean } from '../../suggest.ts';
import type { Origin, Traced } from '../../values/origin.ts';
import { Undefined, type Value } from '../../values/value.ts';
import { findGlobal, type GlobalContext } from '../globals.ts';
import { privateCopy } from '../lazy.ts';
import { type Place, positionAt } from '../syntax/tree.ts';
import type { Arguments, TracedArguments } from './calls.ts';
import { Output } from './output.ts';

/** What a running template asks of its templar. */
export interface Surroundings extends GlobalContext {
  /** A variable, which may be lazy or undefined inside, and must not be changed. */
  read(name: string): Traced | undefined;
  names(): Iterable<string>;
  /** Renders a template that was written inside a string of another. */
  renderQuoted(source: string, position: Position | undefined): Traced;
  /** Says that a value with secret parts is put to use, so that what comes of it is masked. */
  expose(value: Traced): void;
  runFilter(name: string, input: Traced, args: TracedArguments): Traced;
  /** Unlike `applyTest`, may give an undefined value. */
  runTest(name: string, input: Traced, args: Arguments): Value;
}

export type Evaluate = (frame: Frame) => Traced;
/** Returns what a `break` or `continue` asks of the loop around it. */
export type Execute = (frame: Frame, output: Output) => 'break' | 'continue' | undefined;

export interface Block {
  readonly run: Execute;
  readonly required: boolean;
}

export interface Template {
  readonly run: Execute;
  readonly blocks: ReadonlyMap<string, Block>;
  /** Whether it might change a list or mapping, and so must work on copies of the variables. */
  readonly mayMutate: boolean;
}

export interface LoadedTemplate {
  readonly template: Template;
  readonly secrecy?: Origin | undefined;
  readonly origin: Position | undefined;
}

/** One rendering of one template, with all that it includes. */
export class Rendering {
  loopPasses = 0;
  /** `SECRET` once a secret may be anywhere in the result: it is in the source, or went into something that was changed. */
  secrecy: Origin = 0;
  private readonly copies: Map<string, Traced> | undefined;

  constructor(
    readonly surroundings: Surroundings,
    isolated: boolean,
    readonly asText: boolean,
    /** Finds the first of these templates that exists; if none does, throws unless it is `optional`. */
    readonly load: (names: string[], optional: boolean) => LoadedTemplate | undefined,
  ) {
    this.copies = isolated ? new Map() : undefined;
  }

  get isolated(): boolean {
    return this.copies !== undefined;
  }

  variable(name: string): Traced | undefined {
    return this.copies?.has(name) ? this.copies.get(name) : this.adopt(name, this.surroundings.read(name));
  }

  global(name: string): Traced | undefined {
    const value = findGlobal(name, this.surroundings);
    return value instanceof Map ? this.adopt(name, value) : value;
  }

  private adopt(name: string, value: Traced | undefined): Traced | undefined {
    if (!this.copies || value === undefined) return value;
    this.copies.set(name, privateCopy(value));
    return this.copies.get(name);
  }
}

/** A template together with those that it extends. */
export interface Lineage {
  /** Each block's definitions, the most derived first. */
  readonly blocks: Map<string, (Block & { readonly origin: Position | undefined })[]>;
  /** Where the top-level `set`s and macros of all of them live. */
  readonly top: Frame;
  /** The one to render next. */
  extended?: LoadedTemplate;
}

/** One scope of names: a template's top level, one pass of a loop, one call of a macro. */
export class Frame {
  lineage: Lineage | undefined;

  constructor(
    readonly rendering: Rendering,
    /** Where the text of the template begins. */
    readonly origin: Position | undefined,
    /** `'variables'` or `'globals'` for the outermost: a template imported without context sees no variables. */
    private readonly outer: Frame | 'variables' | 'globals',
    readonly locals = new Map<string, Traced>(),
  ) {
    this.lineage = typeof outer === 'string' ? undefined : outer.lineage;
  }

  get surroundings(): Surroundings {
    return this.rendering.surroundings;
  }

  child(origin: Position | undefined = this.origin): Frame {
    return new Frame(this.rendering, origin, this);
  }

  /** The same scope, for the text of another file. */
  sibling(origin: Position | undefined): Frame {
    const frame = new Frame(this.rendering, origin, this.outer, this.locals);
    frame.lineage = this.lineage;
    return frame;
  }

  positionOf(place: Place): Position | undefined {
    return positionAt(this.origin, place);
  }

  /** Runs a body and returns what it wrote as a value. */
  capture(run: (frame: Frame, output: Output) => unknown): Traced {
    const output = step(() => new Output(this.surroundings.rules, this.surroundings.environment.secrets));
    run(this, output);
    return output.join(this.rendering.asText);
  }

  resolve(name: string, place: Place): Traced {
    const value = this.find(name);
    if (value !== undefined) return value;
    return new Undefined(`'${name}' is undefined`, this.positionOf(place), () => ({ hint: this.hintFor(name) }));
  }

  private find(name: string): Traced | undefined {
    const local = this.locals.get(name);
    if (local !== undefined) return local;
    if (typeof this.outer !== 'string') return this.outer.find(name);
    const variable = this.outer === 'variables' ? this.rendering.variable(name) : undefined;
    return variable === undefined ? this.rendering.global(name) : variable;
  }

  private hintFor(name: string): string | undefined {
    const local = didYouMean(name, this.locals.keys());
    if (typeof this.outer !== 'string') return local ?? this.outer.hintFor(name);
    if (this.outer === 'variables') return local ?? didYouMean(name, this.surroundings.names());
    return local ?? "An imported template sees variables only if it is imported 'with context'.";
  }
}
