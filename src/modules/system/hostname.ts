import type { Observer } from '../../host/contract.ts';
import { withFinalNewline } from '../../host/text.ts';
import { sh } from '../../transport/script.ts';
import type { PlainObject } from '../../values/plain.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { planTextEdit } from '../files/edit-text.ts';
import { fullyQualifiedName, NAME_NEEDS } from './facts/platform.ts';
import { querySurvey } from './facts/survey.ts';
import { programChange } from './programs.ts';

const VALID_NAME = /^\w[\w.-]{0,63}$/;

/** Where a strategy keeps the name, if not alone in /etc/hostname: the file, and the variable in it. */
const STORES: Readonly<Record<string, readonly [file: string, variable?: string]>> = {
  redhat: ['/etc/sysconfig/network', 'HOSTNAME'],
  openrc: ['/etc/conf.d/hostname', 'hostname'],
  sles: ['/etc/HOSTNAME'],
};

const assignmentTo = (variable: string): RegExp => new RegExp(`^${variable}=["']?([^"'\\s]*).*`, 'm');

function storedName(text: string, variable: string | undefined): string {
  if (variable) return assignmentTo(variable).exec(text)?.[1] ?? '';
  return /^[^#\s].*/m.exec(text.replace(/^\uFEFF/, ''))?.[0].trim() ?? '';
}

function withName(text: string, name: string, variable: string | undefined): string {
  if (storedName(text, variable) === name) return text;
  if (!variable) return `${name}\n`;
  const assignment = assignmentTo(variable);
  return assignment.test(text)
    ? text.replace(assignment, `${variable}=${name}`)
    : `${withFinalNewline(text)}${variable}=${name}\n`;
}

async function readNames(host: Observer): Promise<{ nodename: string; fqdn: string }> {
  const survey = await querySurvey(host, NAME_NEEDS);
  const nodename = survey.output('uname').split(' ')[1] ?? '';
  return { nodename, fqdn: fullyQualifiedName(nodename, survey) };
}

function nameFacts(name: string, fqdn: string): PlainObject {
  const domain = fqdn.split('.').slice(1).join('.');
  return { ansible_hostname: name.split('.')[0], ansible_nodename: name, ansible_fqdn: fqdn, ansible_domain: domain };
}

export default defineModule({
  name: 'ansible.builtin.hostname',
  summary: 'Sets the name of a Linux host, now and for the next boot.',
  notes: ['It writes the files and tells the kernel, so it needs no D-Bus.'],
  parameters: {
    name: { type: 'str', required: true, description: 'The name.' },
    use: {
      type: 'str',
      choices: ['alpine', 'debian', 'openrc', 'redhat', 'sles', 'systemd'],
      description: 'Whose convention says where the name is kept. /etc/hostname by default.',
    },
  },
  returns: { ansible_facts: 'The new `hostname`, `nodename`, `fqdn` and `domain`.' },
  async plan({ name, use }, { host }) {
    if (!VALID_NAME.test(name)) {
      throw new ModuleFailure(
        `'${name}' cannot be a host's name.`,
        {},
        'Use up to 64 letters, digits, dots and hyphens.',
      );
    }
    const [file, variable] = STORES[use ?? ''] ?? ['/etc/hostname'];
    const [before, booted, pretty, edit] = await Promise.all([
      readNames(host),
      host.query(sh`[ -d /run/systemd/system ]`),
      planTextEdit(host, '/etc/machine-info', (text = '') => ({ text: withName(text, name, 'PRETTY_HOSTNAME') })),
      // In a container the file is a mount point.
      planTextEdit(host, file, (text = '') => ({ text: withName(text, name, variable) }), { unsafeWrites: true }),
    ]);
    const states = { subject: 'hostname', before: before.nodename, after: name };
    const renaming =
      before.nodename === name
        ? []
        : [programChange({ summary: 'set the hostname', argv: ['hostname', name], states })];
    // As hostnamectl does for Ansible.
    const setsPretty = edit.textChanged && booted.status === 0 && !STORES[use ?? ''] && use !== 'alpine';
    const changes = [...renaming, ...edit.changes, ...(setsPretty ? pretty.changes : [])];
    const former = renaming.length > 0 ? before.nodename : storedName(edit.before ?? '', variable);
    return {
      changes,
      registeredDiff: () =>
        changes.length > 0 ? { before: `hostname = ${former}\n`, after: `hostname = ${name}\n` } : undefined,
      async result({ applied }) {
        const { fqdn } = applied && renaming.length > 0 ? await readNames(host) : before;
        return { name, ansible_facts: nameFacts(name, fqdn) };
      },
    };
  },
});
