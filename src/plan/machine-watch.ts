import { unlessUsersFault } from '../errors.ts';
import type { Observer } from '../host/contract.ts';
import type { Change } from '../modules/changes/executors.ts';
import { sh } from '../transport/script.ts';
import type { Digests } from './digests.ts';
import { ancestorsOf, hasHiddenReach, normalPath, pathsOf } from './pending.ts';
import type { FoundState } from './saved-plan.ts';
import { pathSubject, type Subject } from './states.ts';

/** What a run has done to a machine, under whichever names it reaches it. */
export class Footprint {
  hasChanged = false;
  /** It has made a change that reaches further than it says. */
  hasHiddenChange = false;
  readonly subjects = new Set<string>();
  private readonly paths = new Set<string>();
  private readonly ancestors = new Set<string>();

  add(change: Change, subject: Subject | undefined): void {
    this.hasChanged = true;
    this.hasHiddenChange ||= hasHiddenReach(change);
    if (subject) this.subjects.add(subject.name);
    for (const path of pathsOf(change)) {
      this.paths.add(path);
      for (const ancestor of ancestorsOf(path)) this.ancestors.add(ancestor);
    }
  }

  mayHaveAltered(change: Change): boolean {
    const isNear = (path: string): boolean =>
      this.ancestors.has(path) || this.paths.has(path) || ancestorsOf(path).some((each) => this.paths.has(each));
    return this.hasHiddenChange || pathsOf(change).map(normalPath).some(isNear);
  }
}

/** Tells what has moved on a machine since the plan from what the run has altered itself. */
export class MachineWatch {
  private readonly found: ReadonlyMap<string, FoundState>;
  /** As the plan had found them, at some moment of the run. */
  private readonly confirmed = new Set<FoundState>();
  private readonly looks = new Map<string | undefined, Promise<unknown>>();
  /** By the host's clock, a second that began before the run's first change and after all else that came before. */
  private began: Promise<number> | undefined;

  constructor(
    found: readonly FoundState[],
    private readonly digests: Digests,
  ) {
    this.found = new Map(found.map((state) => [state.subject, state]));
  }

  /** Looks at every path before the first change. Each user looks once, since not all may read the same. */
  confirm(host: Observer): Promise<unknown> {
    const confirmOne = async (found: FoundState): Promise<void> => {
      if (found.path === undefined || this.confirmed.has(found)) return;
      if (await this.isAsFound(pathSubject(host, found.path), found).catch(unlessUsersFault)) this.confirmed.add(found);
    };
    const states = [...this.found.values()];
    if (states.some(({ isUnnamed }) => isUnnamed))
      this.began ??= host.query(sh`sleep 1; date +%s`).then(({ stdout }) => Number(stdout.toString()));
    const look = this.looks.get(host.become?.user) ?? Promise.all([this.began, ...states.map(confirmOne)]);
    this.looks.set(host.become?.user, look);
    return look;
  }

  async hasMoved(change: Change, subject: Subject, footprint: Footprint, host: Observer): Promise<boolean> {
    if (this.found.size === 0 || footprint.subjects.has(subject.name)) return false;
    const found = await this.digests.search(subject.name, (digest) => this.found.get(digest));
    if (!found || (this.confirmed.has(found) && footprint.mayHaveAltered(change))) return false;
    if (found.isAssumed && footprint.hasHiddenChange) return false;
    if (found.isUnnamed && footprint.mayHaveAltered(change) && (await this.isWrittenByRun(subject, host))) return false;
    // Another host's task may have come first, while this one looked.
    return !(await this.isAsFound(subject, found)) && !footprint.subjects.has(subject.name);
  }

  /** For a path that could not be looked at beforehand. */
  private async isWrittenByRun({ name }: Subject, host: Observer): Promise<boolean> {
    const { facts } = await host.observe(name, { literal: true });
    return !facts || facts.ctime >= ((await this.began) as number);
  }

  private async isAsFound(subject: Subject, { state, isDeep = false }: FoundState): Promise<boolean> {
    return this.digests.matches(state, await subject.state(isDeep));
  }
}
