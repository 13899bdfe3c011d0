import type { Access, Supervision } from '../controller/suspension.ts';
import { type Position, UserError } from '../errors.ts';
import type { Templar, TemplateEnvironment, VariableSource } from '../template/contract.ts';
import { LazyDict } from '../template/lazy.ts';
import { createTemplar } from '../template/templar.ts';
import type { DataMap } from '../values/data.ts';
import type { Traced } from '../values/origin.ts';
import type { VariableScope } from '../vars/scope.ts';
import { withConnectionVariables } from './fallback-variables.ts';

/** Hears what rendering reads and does, before it happens. By throwing, it ends the rendering. */
export interface RenderWatcher {
  readVariable?(name: string): void;
  listVariables?(): void;
  readFile?(path: string): void;
  readEnvironment?(name: string): void;
  /** The task is given a value with secret parts: as a file's content, or else. */
  readSecret?(value: Traced, isContent: boolean): void;
  access?(kind: Access): void;
  /** Returns whether it has taken the warning, to give it later or never. */
  holdWarning?(give: () => void): boolean;
}

/** What ends rendering, and who watches it. */
export interface Oversight {
  readonly signal: AbortSignal | undefined;
  readonly watchers: readonly RenderWatcher[];
  /** The watchers hear nothing of such a file, which the task itself has made. */
  readonly isTemporary?: (path: string) => boolean;
}

/** One set of variables, and the means to render with them. */
export class Variables {
  private madeTemplar: Templar | undefined;
  private madeEnvironment: TemplateEnvironment | undefined;

  constructor(
    readonly scope: VariableScope,
    private readonly templates: TemplateEnvironment,
    private readonly searchPath: () => readonly string[],
    readonly oversight: Oversight,
  ) {}

  get templar(): Templar {
    this.madeTemplar ??= createTemplar(this.environment, this.source(), this.searchPath(), this.supervision());
    return this.madeTemplar;
  }

  /** The run's template environment, with its files and warnings passing the watchers. */
  get environment(): TemplateEnvironment {
    this.madeEnvironment ??= this.oversight.watchers.length > 0 ? this.watchedEnvironment() : this.templates;
    return this.madeEnvironment;
  }

  with(values: DataMap): Variables {
    return new Variables(this.scope.with(values), this.templates, this.searchPath, this.oversight);
  }

  following(values: DataMap): Variables {
    return new Variables(this.scope.following(values), this.templates, this.searchPath, this.oversight);
  }

  /** The connection variables that this host does not define are then the delegate's, as in Ansible. */
  delegatedTo(host: string, delegate: () => Variables): Variables {
    const delegated = new LazyDict(
      () => [host],
      (name) => (name === host ? delegate().templar.view() : undefined),
    );
    const scope = this.scope
      .withFallback((own) => withConnectionVariables(own, (name) => delegate().templar.reference(name)))
      .with(new Map([['ansible_delegated_vars', delegated]]));
    return new Variables(scope, this.templates, this.searchPath, this.oversight);
  }

  /** Ansible works out a loop's items before the connection, so only the user's own connection variables are defined. */
  beforeConnecting(): Variables {
    const scope = this.scope.withFallback((own) => withConnectionVariables(own, () => undefined));
    return new Variables(scope, this.templates, this.searchPath, this.oversight);
  }

  /** These watchers hear of everything before those that there are. */
  watchedBy(...added: readonly RenderWatcher[]): Variables {
    if (added.length === 0) return this;
    const { signal, watchers, isTemporary } = this.oversight;
    const oversight = { signal, watchers: [...added, ...watchers], isTemporary };
    return new Variables(this.scope, this.templates, this.searchPath, oversight);
  }

  /** For a look that the task does not depend on: no watcher hears of it, and a lookup ends it with a `UserError`. */
  harmless(): Variables {
    const refuse = (): never => {
      throw new UserError('This value needs a lookup.');
    };
    const watchers = [{ access: refuse, readFile: refuse, holdWarning: () => true }];
    return new Variables(this.scope, this.templates, this.searchPath, { signal: this.oversight.signal, watchers });
  }

  withTemporaryFiles(isTemporary: Oversight['isTemporary']): Variables {
    return new Variables(this.scope, this.templates, this.searchPath, { ...this.oversight, isTemporary });
  }

  /** A templar that sees only the variables with these names. */
  templarSeeing(isSeen: (name: string) => boolean): Templar {
    const all = this.source();
    const source: VariableSource = {
      lookup: (name) => (isSeen(name) ? all.lookup(name) : undefined),
      trace: (name) => (isSeen(name) ? all.trace?.(name) : undefined),
      names: () => [...all.names()].filter(isSeen),
    };
    return createTemplar(this.environment, source, this.searchPath(), this.supervision());
  }

  /** The same variables under another signal. What has been rendered is not rendered again. */
  until(signal: AbortSignal | undefined): Variables {
    if (signal === this.oversight.signal) return this;
    const limited = new Variables(this.scope, this.templates, this.searchPath, { ...this.oversight, signal });
    limited.madeTemplar = this.templar.with(limited.supervision());
    return limited;
  }

  private supervision(): Supervision {
    const { signal, watchers } = this.oversight;
    const onAccess = (kind: Access): void => {
      for (const watcher of watchers) watcher.access?.(kind);
    };
    return { signal, onAccess };
  }

  private source(): VariableSource {
    const { scope } = this;
    const { watchers } = this.oversight;
    return {
      lookup(name) {
        for (const watcher of watchers) watcher.readVariable?.(name);
        return scope.lookup(name);
      },
      trace(name) {
        for (const watcher of watchers) watcher.readVariable?.(name);
        return scope.trace(name);
      },
      names() {
        for (const watcher of watchers) watcher.listVariables?.();
        return scope.names();
      },
    };
  }

  private watchedEnvironment(): TemplateEnvironment {
    const { templates } = this;
    const { watchers } = this.oversight;
    const noteFile = (path: string): void => {
      if (this.oversight.isTemporary?.(path)) return;
      for (const watcher of watchers) watcher.readFile?.(path);
    };
    const noteEnvironment = (name: string): void => {
      for (const watcher of watchers) watcher.readEnvironment?.(name);
    };
    const noteSecret = (value: Traced, isContent: boolean): void => {
      for (const watcher of watchers) watcher.readSecret?.(value, isContent);
    };
    const readFile: TemplateEnvironment['readFile'] = (path, signal) => {
      noteFile(path);
      return templates.readFile(path, signal);
    };
    const warn = (message: string, position?: Position): void => {
      const give = (): void => templates.warn(message, position);
      if (!watchers.some((watcher) => watcher.holdWarning?.(give))) give();
    };
    // V8 is slow to add a property after a spread, so the new ones come first.
    return { noteFile, noteEnvironment, noteSecret, ...templates, readFile, warn };
  }
}
