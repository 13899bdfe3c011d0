import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { loadYaml } from '../../src/formats/yaml-load.ts';
import { installCollections } from '../../src/playbook/galaxy/install.ts';
import { installedCollections } from '../../src/playbook/galaxy/manifest.ts';
import { parseRequirement, readRequirements } from '../../src/playbook/galaxy/requirements.ts';
import { readSettings } from '../../src/playbook/settings.ts';
import { Project } from '../project.ts';
import { buildCollection, startGalaxy } from './galaxy-server.ts';

const ROOT = 'collections/ansible_collections';
const galaxy = await startGalaxy(
  [
    ['acme.app', '1.0.0', { dependencies: { 'acme.base': '>=1.0.0,<2' } }],
    ['acme.app', '2.0.0', { dependencies: { 'acme.base': '>=2.0.0' } }],
    ['acme.app', '3.0.0-rc1'],
    ['acme.base', '1.9.0'],
    ['acme.base', '1.10.0'],
    ['acme.base', '2.0.0'],
    ['acme.forged', '1.0.0', { checksum: '0'.repeat(64) }],
    ['acme.sly', '1.0.0', { dependencies: { '../../x': '*' } }],
  ],
  'sesame',
);
afterAll(galaxy.stop);

function setUp(files = {}) {
  const config = `[defaults]\ncollections_path=collections\ncollections_scan_sys_path=no\n[galaxy]\nserver_list=lab\n[galaxy_server.lab]\nurl=${galaxy.url}\ntoken=sesame\n`;
  const project = new Project({ 'ansible.cfg': config, ...files });
  const installed = () => installedCollections([project.path(ROOT)]).map(({ name, version }) => `${name} ${version}`);
  const install = async (names, options = {}) => {
    const requirements = names.map((name) => parseRequirement(name));
    await installCollections(requirements, readSettings({}, project.folder), { deps: true, ...options });
    return installed();
  };
  return { project, install, installed };
}

test('a requirements file is installed from a server, a tarball and a folder, and then listed', async () => {
  const { project } = setUp({
    'requirements.yml':
      "collections:\n- {name: acme.app, version: '<2.0.0'}\n- packed.tar.gz\n- {source: src, type: dir}\nroles: [x]",
    'packed.tar.gz': buildCollection('acme.packed', '0.1.0'),
    'src/galaxy.yml': 'namespace: acme\nname: local\nversion: 4.0.0\nbuild_ignore: ["*.log"]',
    'src/roles/r/tasks/main.yml': '',
    'src/build.log': '',
  });
  const { exitCode, output } = await project.deployctl(['collection', 'install', '-r', 'requirements.yml']);
  expect([exitCode, output]).toEqual([0, expect.stringContaining('The roles in requirements.yml are not installed')]);
  expect(readdirSync(project.path(`${ROOT}/acme/local`)).sort()).toEqual(['FILES.json', 'MANIFEST.json', 'roles']);
  expect((await project.deployctl(['collection', 'list'])).stdout.split('\n').slice(1)).toEqual([
    'Collection  Version',
    'acme.app    1.0.0',
    'acme.base   1.10.0',
    'acme.local  4.0.0',
    'acme.packed 0.1.0',
    '',
  ]);
});

test('a git checkout is never replaced, and then nothing is installed', async () => {
  const { project, install } = setUp({ [`${ROOT}/acme/base/.git/HEAD`]: 'mine' });
  await expect(install(['acme.app', 'acme.base'], { force: true })).rejects.toThrow('is a git checkout');
  expect([readdirSync(project.path(`${ROOT}/acme`)), project.read(`${ROOT}/acme/base/.git/HEAD`)]).toEqual([
    ['base'],
    'mine',
  ]);
});

test('an older version is chosen where the newest conflicts, and what is installed stays until --upgrade', async () => {
  const { install } = setUp();
  expect(await install(['acme.app', 'acme.base:1.9.0'])).toEqual(['acme.app 1.0.0', 'acme.base 1.9.0']);
  expect(await install(['acme.app'])).toEqual(['acme.app 1.0.0', 'acme.base 1.9.0']);
  expect(await install(['acme.app'], { upgrade: true })).toEqual(['acme.app 2.0.0', 'acme.base 2.0.0']);
  expect(await install(['acme.app'], { upgrade: true, pre: true })).toContain('acme.app 3.0.0-rc1');
});

test.each([
  [['acme.app:2.0.0', 'acme.base:<2'], /No version of acme.base .* <2 \(requested\), >=2.0.0 \(for acme.app 2.0.0\)/],
  [['acme.base', 'acme.nothing'], /No version of acme.nothing/],
  [['acme.base', 'acme.forged'], /checksum/],
  [['acme.sly'], /not a collection's name/],
  [['acme.base:newest'], /not a range/],
])('%j installs nothing', async (names, message) => {
  const { project, install } = setUp();
  await expect(install(names)).rejects.toThrow(message);
  expect(readdirSync(project.path(ROOT))).toEqual([]);
});

test.each([
  ['a path above it', [{ path: '../../../../escaped', text: 'x' }], /outside the collection/],
  [
    'a link out of it',
    [
      { path: 'up', type: 'SymbolicLink', linkpath: '../../../..' },
      { path: 'up/escaped', text: 'x' },
    ],
    /cannot be installed/,
  ],
  ['a hard link', [{ path: 'hard', type: 'Link', linkpath: 'README.md' }], /not a file/],
  ['an altered file', [{ path: 'README.md', text: 'altered' }], /recorded checksum/],
])('a tarball with %s is refused', async (_, extra, message) => {
  const { project, install, installed } = setUp({ 'bad.tar.gz': buildCollection('acme.bad', '1.0.0', { extra }) });
  await expect(install([project.path('bad.tar.gz')])).rejects.toThrow(message);
  expect([installed(), existsSync(project.path('escaped'))]).toEqual([[], false]);
});

test('a file that is no tarball, and a name that is a path, are refused', async () => {
  const { project, install } = setUp({ 'junk.tar.gz': 'junk', 'src/galaxy.yml': 'namespace: ..\nname: x' });
  await expect(install([project.path('junk.tar.gz')])).rejects.toThrow(/cannot be installed/);
  await expect(install([project.path('src')])).rejects.toThrow(/not a collection's name/);
});

test.each([
  ['collections:\n- name: a.b\n  signatures: [x]', 3, /'signatures' is not supported/],
  ['collections:\n- name: a.b\n  version: 1.10', 3, /must be text/],
  ['collections:\n- version: "1"', 2, /needs a 'name'/],
  ['- src: a.role', 1, /must be a mapping/],
])('the requirements %j are refused', (text, line, message) => {
  const read = () => readRequirements(loadYaml(text, 'r.yml'), 'r.yml', () => {});
  expect(read).toThrow(message);
  expect(read).toThrow(expect.objectContaining({ position: expect.objectContaining({ line }) }));
});

test('a collection that is developed where it is installed is not deleted', async () => {
  const own = `${ROOT}/acme/base`;
  const { project, install } = setUp({
    [`${own}/galaxy.yml`]: 'namespace: acme\nname: base\nversion: 0.1.0',
  });
  symlinkSync(own, project.path('link'));
  for (const source of [own, `${ROOT}/acme`, 'link'])
    await expect(install([project.path(source)], { force: true })).rejects.toThrow(/what it is installed from/);
  expect(await install([project.path(own)], { keepsSameVersion: true })).toEqual(['acme.base 0.1.0']);
  expect(readdirSync(project.path(own))).toEqual(['galaxy.yml']);
});

test('with a keyring, nothing is installed from a server unchecked', async () => {
  const { project, installed } = setUp();
  const install = (env) =>
    installCollections([parseRequirement('acme.base')], readSettings(env, project.folder), { deps: true });
  await expect(install({ ANSIBLE_GALAXY_GPG_KEYRING: 'ring' })).rejects.toThrow(/gpg_keyring/);
  await install({ ANSIBLE_GALAXY_GPG_KEYRING: 'ring', ANSIBLE_GALAXY_DISABLE_GPG_VERIFY: 'yes' });
  expect(installed()).toEqual(['acme.base 2.0.0']);
});
