import type { DataMap } from '../values/data.ts';

/** One source of variables. `positionOf(values, name)` tells where each was written. */
export interface VariableLayer {
  /** For `explain`: `group_vars of web`, `role defaults of kube_vip`, `extra vars`. */
  readonly label: string;
  readonly values: DataMap;
  /** The values came about during the run, and stand in no file. */
  readonly learnt?: boolean;
}
