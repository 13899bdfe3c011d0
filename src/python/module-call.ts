import { promisify } from 'node:util';
import { deflate } from 'node:zlib';
import { checksum } from '../checksum.ts';
import { dumpJson } from '../formats/json.ts';
import { quote } from '../transport/quote.ts';
import { sh } from '../transport/script.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import type { Bundle } from './bundle.ts';
import { type Delivery, type FolderScript, folderLibrary } from './host-folder.ts';

/** How a module takes its arguments. */
export type ModuleStyle = 'python' | 'embedded-json' | 'json-file' | 'key-value-file' | 'binary';

/** What to put on a host, and what to run there. */
export interface ModuleCall {
  readonly delivery: Delivery;
  readonly work: FolderScript;
}

export const COMMON_CODE_MARK = '#<<INCLUDE_ANSIBLE_MODULE_COMMON>>';
const JSON_ARGUMENTS_MARK = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';
const USES_MODULE_UTILS =
  /(?:from|import) +(?:ansible(?:_collections\.\w+\.\w+\.plugins)?\.|\.\.+)module_utils|from +(?:ansible_collections\.\w+\.\w+\.plugins|\.\.+) +import +module_utils/;
const BINARY_PROBE_LENGTH = 1024;

export function styleOf(source: string): ModuleStyle {
  if (/[\0-\x06\x0e-\x1a\x1c-\x1f\x7f]/.test(source.slice(0, BINARY_PROBE_LENGTH))) return 'binary';
  if (source.includes(COMMON_CODE_MARK) || USES_MODULE_UTILS.test(source)) return 'python';
  if (source.includes(JSON_ARGUMENTS_MARK)) return 'embedded-json';
  return source.includes('WANT_JSON') ? 'json-file' : 'key-value-file';
}

export function fingerprint(text: string): string {
  return checksum(text, 'sha256').slice(0, 12);
}

// Both programs also run under Python 2.7, for older versions of Ansible. Neither imports from the working folder.
const UNPACK = `import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json, os, shutil, zlib
for name, text in json.loads(zlib.decompress(getattr(sys.stdin, "buffer", sys.stdin).read()).decode("utf-8")):
    path = os.path.join(sys.argv[1], name)
    folder = os.path.dirname(path)
    if os.path.exists(path):
        shutil.rmtree(os.path.join(folder, "__pycache__"), True)
    elif not os.path.isdir(folder):
        os.makedirs(folder)
    with open(path + ".new", "wb") as file:
        file.write(text.encode("latin-1"))
    os.rename(path + ".new", path)`;

const LAUNCH = `import sys
folder, name = sys.argv[1:]
del sys.argv[1:]
sys.path[:] = [folder] + [entry for entry in sys.path if entry]
import json, runpy
from ansible.module_utils import basic
arguments = json.loads(sys.stdin.read())
arguments["_ansible_remote_tmp"] = folder
for key, path in arguments.pop("_uploaded", {}).items():
    arguments[key] = folder + "/" + path
basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}).encode("utf-8")
basic._ANSIBLE_PROFILE = "legacy"
runpy.run_module(name, {"_module_fqn": name, "_modlib_path": folder}, "__main__", True)`;

/** Hosts that have had the same modules need the same files, so each set of them is packed once. */
const packed = new WeakMap<Bundle, Map<string, Promise<Buffer>>>();

function pack(bundle: Bundle, paths: readonly string[]): Promise<Buffer> {
  const known = packed.get(bundle) ?? new Map<string, Promise<Buffer>>();
  const key = paths.join('\0');
  const bytes = known.get(key) ?? promisify(deflate)(JSON.stringify(paths.map((path) => [path, bundle.get(path)])));
  packed.set(bundle, known.set(key, bytes));
  return bytes;
}

/** For a module built on `module_utils`. `name` is its dotted name in the bundle. */
export function pythonCall(python: readonly string[], name: string, bundle: Bundle, args: Dict): ModuleCall {
  return {
    delivery: {
      files: bundle,
      send: async (paths) => ({
        script: (folder) => sh`exec ${python} -c ${UNPACK} ${folder}`,
        stdin: await pack(bundle, paths),
      }),
    },
    work: { script: (folder) => sh`exec ${python} -c ${LAUNCH} ${folder} ${name}`, stdin: Buffer.from(dumpJson(args)) },
  };
}

/** A file of the controller that one of a module's parameters names. */
export interface Upload {
  readonly parameter: string;
  readonly name: string;
  readonly content: Buffer;
}

/** The file travels with the module's code, and the parameter is pointed at it there. */
export function withUpload(bundle: Bundle, args: Dict, { parameter, name, content }: Upload): [Bundle, Dict] {
  const text = content.toString('latin1');
  const path = `files/${fingerprint(text)}/${name}`;
  return [new Map([...bundle, [path, text]]), new Map([...args, ['_uploaded', new Map([[parameter, path]])]])];
}

/** For any other program. Its arguments are in a file inside the private folder for as long as it runs. */
export function programCall(
  interpreter: readonly string[],
  style: ModuleStyle,
  source: string,
  args: Dict,
): ModuleCall {
  const name = `program-${fingerprint(source)}`;
  const embeds = style === 'embedded-json';
  const json = dumpJson(args);
  const pairs = () => [...args].map(([key, value]) => `${key}=${quote(str(value))} `).join('');
  const input = style === 'key-value-file' ? Buffer.from(pairs()) : Buffer.from(json);
  return {
    delivery: {
      files: new Map([[name, source]]),
      send: async () => ({
        script: (folder) => sh`cat > ${folder}/${name} && chmod 700 ${folder}/${name}`,
        stdin: Buffer.from(source, 'latin1'),
      }),
    },
    work: {
      script: (folder) =>
        folderLibrary.call('dc_modules_run_on_input', folder, interpreter, embeds ? [] : sh`${folder}/${name}`),
      stdin: embeds ? Buffer.from(source.split(JSON_ARGUMENTS_MARK).join(json), 'latin1') : input,
    },
  };
}
