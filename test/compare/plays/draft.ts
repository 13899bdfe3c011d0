import { Random } from '../../safety/generated/random.ts';

export type Yaml = string | number | boolean | null | Yaml[] | Mapping;
export interface Mapping {
  [key: string]: Yaml;
}

export const HOSTS = ['h1', 'h2', 'h3'] as const;
export const TAGS = ['ta', 'tb'] as const;

/** A generated project. */
export interface PlayCase {
  readonly classic: boolean;
  /** The YAML files, by path. */
  readonly files: Mapping;
  readonly flags: readonly string[];
}

/** Where statements are being written. */
export interface Place {
  readonly depth: number;
  /** Where a task file that is included from here goes. */
  readonly folder: string;
  readonly inRole: boolean;
  readonly inHandler: boolean;
}

/** A project while it is being written. */
export class Draft {
  readonly random: Random;
  readonly files: Mapping = {};
  /** Those that are finished, so that no role can use itself. */
  readonly roles: string[] = [];
  /** What the current play's tasks may notify. */
  topics: string[] = [];
  /** Statements that may still be written. It keeps a play small. */
  budget: number;
  private counted = 0;

  constructor(
    seed: string,
    readonly classic: boolean,
  ) {
    this.random = new Random(seed);
    this.budget = this.random.between(4, 10);
  }

  name(prefix: string): string {
    return `${prefix}${++this.counted}`;
  }

  /** The entries, with that probability. */
  maybe(probability: number, entries: () => Mapping): Mapping {
    return this.random.chance(probability) ? entries() : {};
  }

  /** Definitions of the two variables whose precedence is traced. Each value tells where it stands. */
  definitions(place: string): Mapping {
    const names = this.random.pick([['v1'], ['v1'], ['v2'], ['v1', 'v2']]);
    const value = this.name(place);
    return Object.fromEntries(names.map((name) => [name, value]));
  }

  vars(probability: number, place: string): Mapping {
    return this.maybe(probability, () => ({ vars: this.definitions(place) }));
  }

  /** A condition that holds on some hosts. */
  someHosts(): string {
    return `inventory_hostname ${this.random.weighted([
      [3, '=='],
      [1, '!='],
    ])} '${this.random.pick(HOSTS)}'`;
  }

  condition(): Yaml {
    return this.random.weighted<() => Yaml>([
      [6, () => this.someHosts()],
      [1, () => this.random.chance(0.5)],
      [1, () => 'v2 is not defined'],
      [1, () => 'count | default(0) | int < 1'],
      [1, () => 'r is defined and r is changed'],
      [1, () => "item | default('a') != 'b'"],
      [1, () => [this.someHosts(), 'v1 is defined']],
    ])();
  }

  /** Keywords that blocks, imports and roles pass on to their tasks. */
  inheritedKeywords(): Mapping {
    const { random } = this;
    return {
      ...this.maybe(0.2, () => ({ when: this.condition() })),
      ...this.tags(0.2),
      ...this.maybe(0.08, () => ({ ignore_errors: random.chance(0.8) })),
      ...this.maybe(0.04, () => ({ ignore_unreachable: true })),
      ...this.maybe(0.04, () => ({ any_errors_fatal: random.chance(0.8) })),
      ...this.maybe(0.04, () => ({ run_once: true })),
      ...this.maybe(0.04, () => ({ check_mode: random.chance(0.7) })),
      ...this.maybe(0.04, () => ({ delegate_to: random.pick(HOSTS) })),
    };
  }

  tags(probability: number): Mapping {
    return this.maybe(probability, () => ({ tags: [this.random.pick([...TAGS, ...TAGS, 'always', 'never'])] }));
  }
}
