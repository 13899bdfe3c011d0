import type { Mapping, PlayCase, Yaml } from './draft.ts';

/** Keys without which the rest would mean something else, or cost more. */
const NEEDED =
  /^(hosts|gather_facts|all|children|ansible_connection|delay|msg|file|name|role|block|debug|inventory\/hosts\.yml|.*\/tasks\/.*)$/;

/** The value with one list item or key left out, or one block unwrapped. Outer ones come first. */
function* smaller(value: Yaml): Generator<Yaml> {
  if (Array.isArray(value)) {
    for (const at of [...value.keys()].reverse()) yield value.toSpliced(at, 1);
    for (const [at, item] of value.entries()) {
      const inner = (item as Mapping | null)?.block;
      if (Array.isArray(inner)) yield value.toSpliced(at, 1, ...inner);
      for (const less of smaller(item)) yield value.with(at, less);
    }
  } else if (value && typeof value === 'object') {
    const entries = Object.entries(value);
    for (const [at, [key]] of entries.entries())
      if (!NEEDED.test(key)) yield Object.fromEntries(entries.toSpliced(at, 1));
    for (const [key, item] of entries) for (const less of smaller(item)) yield { ...value, [key]: less };
  }
}

/** Without the files that no other names. */
function withoutUnused(files: Mapping): Mapping {
  const text = JSON.stringify(Object.values(files));
  const used = Object.entries(files).filter(([path]) =>
    (path.match(/\b[a-z]+\d+\b/g) ?? []).every((name) => name === 'h2' || new RegExp(`\\b${name}\\b`).test(text)),
  );
  return used.length === Object.keys(files).length ? files : withoutUnused(Object.fromEntries(used));
}

function variants(given: PlayCase): PlayCase[] {
  const { 'site.yml': site = [], ...others } = given.files;
  const lesser = [
    ...[...smaller(site)].map((less) => ({ ...others, 'site.yml': less })),
    ...[...smaller(others)].map((less) => ({ ...(less as Mapping), 'site.yml': site })),
  ];
  return [
    ...(given.flags.length > 0 ? [{ ...given, flags: [] }] : []),
    ...lesser.map((files) => ({ ...given, files: withoutUnused(files) })),
  ];
}

/** One pass that leaves out whatever the difference does not need. */
export async function shrink(given: PlayCase, stillDiffers: (less: PlayCase) => Promise<boolean>): Promise<PlayCase> {
  let best = given;
  for (let at = 0; ; ) {
    const candidate = variants(best)[at];
    if (!candidate) return best;
    if (await stillDiffers(candidate)) best = candidate;
    else at++;
  }
}
