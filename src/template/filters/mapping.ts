import { filterSteps, mapSteps, step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { asText, bindArguments, REQUIRED } from '../../values/callable.ts';
import { type Traced, traceItems, untraced } from '../../values/origin.ts';
import { iterate, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import type { TemplateFunction } from '../contract.ts';
import { attributeGetter } from './attributes.ts';
import type { FunctionTable } from './define.ts';

/** Jinja takes any false value, such as `none`, for an empty sequence here. */
function itemsOf(input: Value): Value[] {
  return truthy(input) ? iterate(input) : [];
}

const map: TemplateFunction = (input, [filter, ...rest], named, context) => {
  const items = itemsOf(input);
  if (filter !== undefined) {
    const name = asText(filter, 'the name of the filter');
    return mapSteps(items, (item) => context.applyFilter(name, item, rest, named));
  }
  if (!named.has('attribute')) throw new UserError('needs the name of a filter, or attribute=');
  const args = bindArguments({ attribute: REQUIRED, default: null }, [], named);
  return items.map(attributeGetter(args.attribute, args.default));
};

function selection(keeps: boolean, byAttribute: boolean): TemplateFunction {
  return (input, positional, named, context) => {
    const [attribute, test, ...rest] = byAttribute ? positional : [null, ...positional];
    if (attribute === undefined) throw new UserError('needs the name of an attribute');
    const get = attributeGetter(attribute);
    if (test === undefined) {
      bindArguments({}, [], named);
      return itemsOf(input).filter((item) => truthy(get(item)) === keeps);
    }
    const name = asText(test, 'the name of the test');
    const items = step(() => traceItems(itemsOf(input)));
    const tested = (item: Traced): Traced => (byAttribute ? get(untraced(item)) : item);
    return filterSteps(items, (item) => context.applyTest(name, tested(item), rest, named) === keeps).map(untraced);
  };
}

export const mappingFilters: FunctionTable = {
  map,
  reject: selection(false, false),
  rejectattr: selection(false, true),
  select: selection(true, false),
  selectattr: selection(true, true),
};
