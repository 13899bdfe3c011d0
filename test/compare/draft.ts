// What the generator is told about a module, and the case that it is making.
import type { Host, HostOptions } from '../lab/host.ts';
import type { Lab } from '../lab/lab.ts';
import type { Random } from '../safety/generated/random.ts';
import type { Case, Json } from './case.ts';

export type Draft = Required<Omit<Case, 'inOneLine'>> & { readonly random: Random };

/** Values to pick from, or a function that makes one and adds what it needs to the draft. */
export type Values = readonly Json[] | ((draft: Draft) => Json | undefined);

/** Hints say what is meaningful for a module, never what is known to go wrong. */
export interface Hints {
  /** For the parameters whose type and choices do not say enough. */
  values?: Record<string, Values>;
  /** How often an optional parameter is given, from 0 to 1. */
  chances?: Record<string, number>;
  /** Makes the starting state. Arguments that it sets are kept. */
  start?(draft: Draft): void;
  /** Sees the draft last, with its arguments under their main names. */
  finish?(draft: Draft): void;
  /** How often the ordinary user makes the call. Default: 0.3. */
  ordinaryUser?: number;
  /** Text in results and states that differs from run to run. Each needs the `g` flag. */
  volatile?: readonly RegExp[];
  /** Fields whose values differ from run to run or are free wording, so that only their presence is compared. */
  volatileFields?: RegExp;
  /** Changes an answer's result before it is compared, as by sorting a list whose order is the file system's. */
  tidy?(result: Record<string, Json>): void;
  /** The host always has Python. */
  host?: HostOptions;
  /** The lab needs an API server. */
  api?: boolean;
  /** Runs on each fresh host, before its cases. */
  prepare?(host: Host, lab: Lab): Promise<void>;
  /** The cases change something that the host has only once, so each is set up and played before the next. */
  oneByOne?: boolean;
  /** Ansible needs a real login, which is slower than the warm interpreter. `become` gets one anyway. */
  overSsh?: boolean;
  /** Ansible has no name for the module's free form. */
  onlyInOneLine?: boolean;
}
