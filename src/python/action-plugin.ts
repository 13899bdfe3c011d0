import pLimit from 'p-limit';
import { untilAborted } from '../controller/suspension.ts';
import { UserError } from '../errors.ts';
import { asDict } from '../values/callable.ts';
import { dictFromPlain, type PlainObject, toPlain } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import { PluginRefusal, type PythonHelper, requireAnsibleForPlugin } from './helper.ts';
import type { Answerer } from './plugins-process.ts';

/** Each is a Python process, so this bounds the controller's memory. */
const MAX_RUNNING = 64;
const running = pLimit(MAX_RUNNING);

interface Traits {
  /** Those of its class and of its bases, without Ansible's own. */
  readonly files: readonly string[];
  readonly runsOnce: boolean;
  readonly supportsAsync: boolean;
  readonly takesFreeForm: boolean;
  /** Its code reads check mode or declares support for it, so it is trusted to run only harmless commands there. */
  readonly knowsCheckMode: boolean;
}

/** An action plugin that is known to load. */
export class ActionPlugin {
  private constructor(
    readonly name: string,
    readonly traits: Traits,
    readonly helper: PythonHelper,
    private readonly folders: () => Promise<string[]>,
  ) {}

  static async load(name: string, helper: PythonHelper, folders: () => Promise<string[]>): Promise<ActionPlugin> {
    const subject = `The action plugin ${name.replace(/^ansible\.legacy\./, '')}`;
    const { python } = requireAnsibleForPlugin(helper.ansible, subject);
    try {
      const traits = await helper.request({ do: 'actions.inspect', name, folders: await folders() });
      return new ActionPlugin(name, toPlain(traits) as unknown as Traits, helper, folders);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new PluginRefusal(`${subject} cannot run: ${error.message}`, {
        hint: `Mend the plugin, or install what it imports for ${python}.`,
      });
    }
  }

  /** Runs it for one task on one host, answering what it asks, and gives its last message. */
  run(details: PlainObject, answer: Answerer, signal: AbortSignal | undefined): Promise<Dict> {
    return running(async () => {
      const place = { name: this.name, folders: await this.folders() };
      const child = await this.helper.fork({ do: 'actions.prepare', ...place }, signal);
      try {
        child.send(dictFromPlain({ ...details, ...place }));
        for (;;) {
          const message = await untilAborted(child.receive(), signal);
          if (!message) throw new UserError(`The process of the action plugin ${this.name} ended without a result.`);
          const question = message.get('question');
          if (!question) {
            child.release();
            return message;
          }
          child.send(await answer(asDict(question)));
        }
      } finally {
        child.kill();
      }
    });
  }
}
