import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../src/package-root.ts';
import { Project } from './project.ts';

/** What the compiler says of a file under the project's own settings. `paths` maps the names of packages to files. */
export function compile(file: string, paths = {}): string {
  const compilerOptions = { paths, typeRoots: [join(packageRoot, 'node_modules/@types')] };
  const settings = { extends: join(packageRoot, 'tsconfig.json'), compilerOptions, files: [file] };
  const include = [join(packageRoot, 'src/template/syntax/nunjucks.d.ts')];
  const project = new Project({ 'tsconfig.json': JSON.stringify({ ...settings, include }) });
  const { status, stdout } = spawnSync(join(packageRoot, 'node_modules/.bin/tsc'), ['-p', project.folder]);
  return status === 0 ? '' : `${stdout}` || `exit ${status}`;
}
