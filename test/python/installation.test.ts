import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findAnsible } from '../../src/python/installation.ts';
import { Project } from '../project.ts';

function install(launcher, library) {
  const project = new Project({
    [`${library}/ansible/release.py`]: "__version__ = '2.17.6'\n",
    [`${library}/ansible_collections/x`]: '',
  });
  const python = project.path('bin/python3');
  project.write({
    'bin/ansible-playbook': launcher(python),
    'bin/python3': `#!/bin/sh\necho '${project.path('elsewhere')}'\n`,
  });
  for (const program of ['bin/ansible-playbook', 'bin/python3']) chmodSync(project.path(program), 0o755);
  return { project, python };
}

test.each([
  ['a virtual environment', (python) => `#!${python}\n`, 'lib/python3.12/site-packages'],
  ['a long path', (python) => `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n`, 'lib/python3.12/site-packages'],
  ["a distribution's package", (python) => `#! ${python} -sP\n`, 'lib/python3/dist-packages'],
  ["a version manager's shim", () => '#!/usr/bin/env bash\n', 'elsewhere'],
])('Ansible is found in %s', async (_, launcher, library) => {
  const { project, python } = install(launcher, library);
  expect(await findAnsible(project.path('bin'))).toEqual({
    python,
    packageFolder: project.path(`${library}/ansible`),
    version: '2.17.6',
    collectionRoots: [project.path(library)],
  });
});

test('there may be none', async () => expect(await findAnsible(new Project().folder)).toBeUndefined());
