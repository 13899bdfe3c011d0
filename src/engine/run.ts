import type { Position } from '../errors.ts';
import type { Inventory } from '../inventory/contract.ts';
import type { PlaybookLoading } from '../playbook/play-loader.ts';
import type { Settings } from '../playbook/settings.ts';
import { TemplateCache } from '../template/cache.ts';
import type { TemplateEnvironment } from '../template/contract.ts';
import { ConnectionPool } from '../transport/pool.ts';
import { secretContent } from '../values/origin.ts';
import { isClassic } from './ansible-version.ts';
import { CarriedJobs } from './carried-jobs.ts';
import type { Details } from './details.ts';
import { EventStream } from './event-stream.ts';
import { Plugins } from './plugins.ts';
import { forksOf, type RunSetup } from './setup.ts';
import { VariableManager } from './variable-manager.ts';

/** Builds the parts that last from the first play of a run to the last. Each part owns its state. */
export class Run {
  readonly settings: Settings;
  readonly inventory: Inventory;
  readonly events: EventStream;
  readonly plugins: Plugins;
  readonly templates: TemplateEnvironment;
  readonly variables: VariableManager;
  readonly connections: ConnectionPool;
  readonly jobs = new CarriedJobs();
  readonly loading: PlaybookLoading;
  /** Set while callback plugins listen. */
  details: Details | undefined;

  /** A survey shares the inventory with the real run, and must leave it as it is. */
  constructor(
    readonly setup: RunSetup,
    { isSurvey = false } = {},
  ) {
    const { settings, files, collections, secrets, terminal } = setup;
    const warn = (message: string, position?: Position): void => this.events.warn(message, position);
    this.settings = settings;
    this.inventory = setup.inventory;
    this.events = new EventStream(setup.listener, secrets);
    this.plugins = new Plugins(setup, warn, isSurvey);
    this.templates = {
      classic: isClassic(setup.ansibleVersion),
      native: settings.jinja2Native,
      allowsBrokenConditions: settings.allowBrokenConditionals,
      extensions: settings.jinja2Extensions,
      cache: new TemplateCache(),
      plugins: this.plugins.forTemplates,
      managedText: settings.ansibleManaged,
      decrypt: (value) => files.decrypt(value),
      readFile: async (path, signal) => {
        const content = await files.read(path, signal);
        return secrets.files.at(path).length > 0 ? secretContent(content) : content;
      },
      secrets,
      markSecret: (text) => secrets.add(text),
      warn,
    };
    this.variables = new VariableManager(setup, this.templates, (name) => this.plugins.cache(name));
    this.connections = new ConnectionPool({
      warn,
      confirm:
        terminal &&
        (async (question) => /^y(es)?$/i.test(await terminal.ask(`${question.trimEnd()} [y/N] `, { echo: true }))),
      askSecret: terminal && ((question) => terminal.ask(question, { echo: false })),
    });
    this.loading = {
      files,
      settings,
      collections,
      renderer: (play, roles) => this.variables.earlyRenderer(play, roles),
      warn,
    };
  }

  get forks(): number {
    return forksOf(this.settings);
  }

  get isStopping(): boolean {
    return Boolean(this.setup.stop?.aborted || this.setup.abort?.aborted);
  }

  /** Removes from the hosts what was sent to them, unless the run was aborted, and lets go of them. */
  async close(): Promise<void> {
    await this.jobs.finish(this.events, Boolean(this.setup.abort?.aborted));
    await this.variables.flush();
    this.plugins.closeHelpers();
    if (!this.setup.abort?.aborted) await this.plugins.modules.close();
    await this.connections.closeAll();
  }
}
