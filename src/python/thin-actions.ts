import { parseBoolean } from '../values/boolean.ts';
import type { Dict } from '../values/value.ts';
import { PluginRefusal } from './helper.ts';
import type { FoundModule } from './module-search.ts';

/** An action plugin that does little but call its module, so that the module can be run without it. */
export interface ThinAction {
  /** A parameter that names a file on the controller, unless `remote_src` is set. */
  readonly uploads?: string;
  /** Says which use of the module does need the plugin, if the arguments make one. */
  needsPlugin?(args: Dict): string | undefined;
}

function given(...names: string[]): ThinAction['needsPlugin'] {
  return (args) => names.find((name) => (args.get(name) ?? null) !== null);
}

function unlessRemote(fallback: boolean): ThinAction['needsPlugin'] {
  return (args) => ((parseBoolean(args.get('remote_src')) ?? fallback) ? undefined : 'remote_src: false');
}

function whenSetTo(name: string, value: string): ThinAction['needsPlugin'] {
  return (args) => (args.get(name) === value ? `${name}: ${value}` : undefined);
}

const THIN_ACTIONS: Readonly<Record<string, ThinAction>> = {
  'ansible.builtin.assemble': { needsPlugin: unlessRemote(true) },
  'ansible.builtin.copy': { needsPlugin: unlessRemote(false) },
  'ansible.builtin.dnf': { needsPlugin: given('use_backend', 'use') },
  'ansible.builtin.service': { needsPlugin: given('use') },
  'ansible.builtin.unarchive': { uploads: 'src', needsPlugin: given('creates', 'copy') },
  'ansible.builtin.uri': { uploads: 'src', needsPlugin: whenSetTo('body_format', 'form-multipart') },
  'ansible.posix.patch': { uploads: 'src' },
  'community.general.iptables_state': { needsPlugin: whenSetTo('state', 'restored') },
};
const KUBERNETES_ACTION: ThinAction = { uploads: 'src', needsPlugin: given('template') };

/** How to run a module without the action plugin that Ansible would put before it. Nothing if the plugin must run. */
export function thinActionOf({ name, path, actionPlugin }: FoundModule): ThinAction | undefined {
  if (actionPlugin === undefined) return {};
  if (!path) return undefined;
  return name.startsWith('kubernetes.core.') ? KUBERNETES_ACTION : THIN_ACTIONS[name];
}

export function actionRefusal(name: string, plugin: string, use: string): PluginRefusal {
  return new PluginRefusal(`With '${use}', ${name} needs the action plugin ${plugin}, which cannot run here.`, {
    hint: 'Write the task with other modules, or play it with ansible-playbook.',
  });
}
