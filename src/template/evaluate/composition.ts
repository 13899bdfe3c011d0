import { step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { type Traced, tracedMap, untraced } from '../../values/origin.ts';
import { defined, str } from '../../values/python.ts';
import { isMissing, Undefined, type Value } from '../../values/value.ts';
import { Namespace, TracedBuiltin } from '../objects.ts';
import type { Node } from '../syntax/tree.ts';
import { deeper } from './depth.ts';
import { type Evaluate, type Execute, Frame, type Lineage, type LoadedTemplate } from './frame.ts';
import { declaredName } from './macros.ts';
import { Output } from './output.ts';

function blockReference(name: string, level: number, outer: Frame): Value {
  return new TracedBuiltin(name, () => outer.capture((_, output) => runBlock(name, level, outer, output)));
}

/** Runs a block's most derived definition, or with a higher `level` those that `super()` leads to. */
function runBlock(name: string, level: number, outer: Frame, output: Output): void {
  const definitions = outer.lineage?.blocks.get(name) ?? [];
  const block = definitions[level];
  if (!block) throw new UserError(`There is no parent block called '${name}'`);
  if (block.required && level === 0) throw new UserError(`The block '${name}' is required, but no template fills it`);
  const frame = step(() => outer.child(block.origin));
  frame.locals.set('super', blockReference(name, level + 1, outer));
  deeper(() => block.run(frame, output));
}

function addBlocks({ template, origin }: LoadedTemplate, { blocks, top }: Lineage): void {
  for (const [name, block] of template.blocks) blocks.set(name, [...(blocks.get(name) ?? []), { ...block, origin }]);
  const references = [...blocks.keys()].map((name) => [name, blockReference(name, 0, top)] as const);
  top.locals.set('self', new Namespace(new Map(references), 'TemplateReference'));
}

/** Runs a template in `top`, then each one that it extends. */
export function runTemplate(loaded: LoadedTemplate, top: Frame, output: Output): void {
  top.lineage = step((): Lineage => ({ blocks: new Map(), top }));
  runLineage(loaded, top, top.lineage, output);
}

function runLineage(current: LoadedTemplate, frame: Frame, lineage: Lineage, output: Output): void {
  if (current.template.blocks.size > 0) step(() => addBlocks(current, lineage));
  current.template.run(frame, output);
  const extended = step(() => {
    const { extended } = lineage;
    lineage.extended = undefined;
    if (extended) output.muted = false;
    return extended;
  });
  if (extended) deeper(() => runLineage(extended, lineage.top.sibling(extended.origin), lineage, output));
}

function load(frame: Frame, given: Traced, optional: boolean): LoadedTemplate | undefined {
  const choice = untraced(given);
  const names = Array.isArray(choice) ? choice.filter((name) => !isMissing(name)) : [defined(choice)];
  const loaded = frame.rendering.load(names.map(str), optional);
  frame.rendering.secrecy |= loaded?.secrecy ?? 0;
  return loaded;
}

/** Runs another template, and returns the names that it defined. */
function runOther(
  loaded: LoadedTemplate | undefined,
  frame: Frame,
  withContext: boolean,
  output: Output,
): Map<string, Traced> {
  if (!loaded) return new Map();
  const top = step(() => new Frame(frame.rendering, loaded.origin, withContext ? frame : 'globals'));
  deeper(() => runTemplate(loaded, top, output));
  return top.locals;
}

export function compileBlock({ name, scoped }: Node<'Block'>): Execute {
  return (frame, output) => {
    if (!step(() => output.muted)) runBlock(name, 0, scoped ? frame : (frame.lineage?.top ?? frame), output);
  };
}

export function compileExtends(template: Evaluate): Execute {
  return (frame, output) => {
    if (!frame.lineage || frame.lineage.extended) throw new UserError('A template can extend only one other');
    frame.lineage.extended = load(frame, template(frame), false);
    output.muted = true;
  };
}

export function compileInclude({ ignoreMissing, withContext }: Node<'Include'>, template: Evaluate): Execute {
  return (frame, output) => {
    if (!step(() => output.muted)) runOther(load(frame, template(frame), ignoreMissing), frame, withContext, output);
  };
}

export function compileImport(node: Node<'Import' | 'FromImport'>, template: Evaluate): Execute {
  const names = node.typename === 'Import' ? declaredName(node.target) : node.names;
  return (frame) => {
    const file = template(frame);
    const discarded = step(() => new Output(frame.surroundings.rules, frame.surroundings.environment.secrets));
    const offered = runOther(load(frame, file, false), frame, node.withContext ?? false, discarded);
    if (typeof names === 'string') {
      const exported = [...offered].filter(([name]) => !name.startsWith('_'));
      frame.locals.set(names, new Namespace(tracedMap(exported), 'TemplateModule'));
      return;
    }
    for (const [name, alias] of names) {
      const absent = new Undefined(
        `The template '${str(untraced(file))}' does not define '${name}'`,
        frame.positionOf(node),
      );
      frame.locals.set(alias, offered.has(name) ? (offered.get(name) ?? null) : absent);
    }
  };
}
