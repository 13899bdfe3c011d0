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
import { hostProgram } from './host-programs.ts';

/** How a module takes its arguments. */
export type ModuleStyle = 'python' | 'embedded-json' | 'json-file' | 'key-value-file' | 'binary';

/** What to put on a host, and what to run there. */
export interface ModuleCall {
  readonly delivery: Delivery;
  readonly work: FolderScript;
}

/** A call of a module built on `module_utils`. Its `work` starts a new interpreter. */
export interface PythonCall extends ModuleCall {
  readonly python: readonly string[];
  /** The module's dotted name in the bundle. */
  readonly name: string;
  /** The arguments, on one line. */
  readonly json: string;
}

export const COMMON_CODE_MARK = '#<<INCLUDE_ANSIBLE_MODULE_COMMON>>';
const JSON_ARGUMENTS_MARK = '<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>';
const USES_MODULE_UTILS =
  /(?:from|import) +(?:ansible(?:_collections\.\w+\.\w+\.plugins)?\.|\.\.+)module_utils|from +(?:ansible_collections\.\w+\.\w+\.plugins|\.\.+) +import +module_utils/;
const BINARY_PROBE_LENGTH = 1024;
/** Input of this size would be streamed, which takes two more round trips. */
const MAX_FILES_IN_SCRIPT = 384 * 1024;

export function styleOf(source: string): ModuleStyle {
  if (/[\0-\x06\x0e-\x1a\x1c-\x1f\x7f]/.test(source.slice(0, BINARY_PROBE_LENGTH))) return 'binary';
  if (source.includes(COMMON_CODE_MARK) || USES_MODULE_UTILS.test(source)) return 'python';
  if (source.includes(JSON_ARGUMENTS_MARK)) return 'embedded-json';
  return source.includes('WANT_JSON') ? 'json-file' : 'key-value-file';
}

export function fingerprint(text: string): string {
  return checksum(text, 'sha256').slice(0, 12);
}

// It also runs under Python 2.7, for older versions of Ansible, and does not import from the working folder.
const UNPACK = `import sys
sys.path[:] = [entry for entry in sys.path if entry]
import binascii, os, zlib
packed = getattr(sys.stdin, "buffer", sys.stdin).read()
files, end = zlib.decompress(binascii.a2b_base64(packed)), 0
while end < len(files):
    start = files.index(b"\\n", end) + 1
    name_size, text_size = map(int, files[end:start].split())
    end = start + name_size + text_size
    name, text = files[start : start + name_size], files[start + name_size : end]
    path = os.path.join(getattr(os, "fsencode", str)(sys.argv[1]), name)
    folder = os.path.dirname(path)
    if os.path.exists(path):
        import shutil
        shutil.rmtree(os.path.join(folder, b"__pycache__"), True)
        with open(os.path.join(sys.argv[1], "replaced"), "a") as file:
            file.write(".")
    elif not os.path.isdir(folder):
        os.makedirs(folder)
    with open(path + b".new", "wb") as file:
        file.write(text)
    os.rename(path + b".new", path)`;

/** Hosts that have had the same modules need the same files, so each set of them is packed once. */
const packed = new WeakMap<Bundle, Map<string, Promise<string>>>();

/** Each file is a line with the sizes of its name and its text, and then these. */
async function packFiles(bundle: Bundle, paths: readonly string[]): Promise<string> {
  const parts = paths.flatMap((path) => {
    const [name, text] = [Buffer.from(path), Buffer.from(bundle.get(path) ?? '', 'latin1')];
    return [Buffer.from(`${name.length} ${text.length}\n`), name, text];
  });
  return (await promisify(deflate)(Buffer.concat(parts))).toString('base64');
}

function pack(bundle: Bundle, paths: readonly string[]): Promise<string> {
  const known = packed.get(bundle) ?? new Map<string, Promise<string>>();
  const key = paths.join('\0');
  const bytes = known.get(key) ?? packFiles(bundle, paths);
  packed.set(bundle, known.set(key, bytes));
  return bytes;
}

export function pythonCall(python: readonly string[], name: string, bundle: Bundle, args: Dict): PythonCall {
  const json = dumpJson(args);
  return {
    python,
    name,
    json,
    delivery: {
      files: bundle,
      async send(paths) {
        const text = await pack(bundle, paths);
        const unpack: FolderScript['script'] = (folder) => sh`exec ${python} -S -c ${UNPACK} ${folder}`;
        if (text.length > MAX_FILES_IN_SCRIPT) return { script: unpack, stdin: Buffer.from(text) };
        return { script: (folder) => sh`printf %s ${text} | ${unpack(folder)}` };
      },
    },
    work: { script: (folder) => hostProgram(python, 'launch', folder, name), stdin: Buffer.from(json) },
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
