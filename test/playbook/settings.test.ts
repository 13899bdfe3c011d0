import { chmodSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/errors.ts';
import { loadSettings, readSettings } from '../../src/playbook/settings.ts';
import { parseSettingsFile } from '../../src/playbook/settings-file.ts';
import { Project } from '../project.ts';

function settingsOf(text, environment = {}) {
  const project = new Project({ 'ansible.cfg': text });
  return { project, settings: loadSettings({ HOME: project.home, ...environment }, project.folder) };
}

test('a file as clusters really have it', () => {
  const { settings, project } = settingsOf(
    [
      '\uFEFF[ssh_connection]',
      'pipelining=True',
      'ssh_args = -o ControlPath=%%h',
      '  -o ConnectionAttempts=9 ; patient',
      '[defaults]',
      '# a comment',
      'Host_Key_Checking: False # lab only',
      'strategy = mitogen_free',
      'roles_path = roles:$UNSET/roles:~/roles',
      'inventory = a.ini, /b',
      'remote_user = "ops"',
      'callbacks_enabled = ansible.posix.profile_tasks, timer',
    ].join('\r\n'),
  );
  expect(settings).toMatchObject({
    sshArgs: '-o ControlPath=%%h\n-o ConnectionAttempts=9',
    hostKeyChecking: false,
    strategy: 'free',
    rolesPath: [project.path('roles'), project.path('$UNSET/roles'), `${project.home}/roles`],
    inventory: [project.path('a.ini'), '/b'],
    remoteUser: 'ops',
    forks: undefined,
    warnings: [],
  });
});

test('the environment beats the file, and each has its own folder for relative paths', () => {
  const project = new Project({ 'conf/ansible.cfg': '[defaults]\nforks=3\nlibrary=lib\nroles_path=r\nhome=h\n' });
  const settings = loadSettings(
    { ANSIBLE_CONFIG: 'conf', ANSIBLE_FORKS: '7', ANSIBLE_ROLES_PATH: 'r' },
    project.folder,
  );
  expect(settings).toMatchObject({ forks: 7, library: [project.path('conf/lib')], rolesPath: [project.path('r')] });
  expect(settings.collectionsPath[0]).toBe(project.path('conf/h/collections'));
  expect(settings.byName('DEFAULT_FORKS')).toEqual({ value: 7n, origin: 'env: ANSIBLE_FORKS' });
});

test('a file in a folder that anyone can write to is not read', () => {
  const project = new Project({ 'ansible.cfg': '[defaults]\nremote_user=intruder\n', '../home/.ansible.cfg': '' });
  chmodSync(project.folder, 0o777);
  const settings = loadSettings({ HOME: project.home }, project.folder);
  expect(settings).toMatchObject({ remoteUser: undefined, warnings: [expect.stringContaining('anyone can write')] });
});

test.each([
  ['forks = 3', 1, /before any section/],
  ['[defaults]\nforks', 2, /not a setting/],
  ['[defaults]\nforks = 1\nforks = 2', 3, /set twice/],
  ['[defaults]\nforks = many', 2, /'forks' must be a whole number/],
  ['[defaults]\ngathering = lazy', 2, /one of implicit, explicit, smart/],
  ['[defaults]\nhost_key_checking = True # safe', 2, /true or false/],
])('%j is refused', (text, line, message) => {
  expect(() => settingsOf(text)).toThrow(
    expect.objectContaining({ message: expect.stringMatching(message), position: expect.objectContaining({ line }) }),
  );
});

test('settings that would change results are refused together, and those that add output are warned of', () => {
  const project = new Project({ 'ansible.cfg': '[defaults]\nfacts_modules = ios_facts\nretry_files_enabled = true\n' });
  const environment = { ANSIBLE_YAML_FILENAME_EXT: '.txt' };
  expect(() => loadSettings(environment, project.folder)).toThrow(/'facts_modules'.*\n.*ANSIBLE_YAML_FILENAME_EXT/);
  expect(readSettings(environment, project.folder).warnings).toEqual([
    expect.stringContaining("'retry_files_enabled' has no effect"),
  ]);
});

test('any text is read, or refused with a line', () => {
  const piece = fc.constantFrom('\n', '\n', ' ', '[', ']', '=', ':', ';', '#', 'a', '[DEFAULT]', '[defaults]\n');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      try {
        return parseSettingsFile(pieces.join(''), 'ansible.cfg') instanceof Map;
      } catch (error) {
        return error instanceof UserError && error.position.line > 0;
      }
    }),
    { seed: 3, numRuns: 1000 },
  );
});
