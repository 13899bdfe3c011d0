const IMPORT = /(?:^|[:;])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?<=[ \t])[^\n;]*)/gm;

/**
 * The dotted names that Python source may import, wherever the statement stands. `from a import b` gives `a` and
 * `a.b`, since `b` may be a module. Text that only looks like an import adds a name that leads to no file.
 */
export function importedNames(source: string, packageName: string): Set<string> {
  const names = new Set<string>();
  const code = source.replace(/#.*/g, '').replace(/\\\r?\n/g, ' ');
  for (const [, from, list = ''] of code.matchAll(IMPORT)) {
    const base = from === undefined ? undefined : absolute(from, packageName);
    if (base) names.add(base);
    for (const item of list.split(',')) {
      const name = /^[\s(]*([\w.]+)/.exec(item)?.[1];
      if (name) names.add(base ? `${base}.${name}` : name);
    }
  }
  return names;
}

function absolute(name: string, packageName: string): string {
  const rest = name.replace(/^\.+/, '');
  const dots = name.length - rest.length;
  if (dots === 0) return name;
  const parts = packageName.split('.');
  return [...parts.slice(0, parts.length - dots + 1), ...(rest ? [rest] : [])].join('.');
}
