// The parts of the panes, which a view offers under the same names.
import type { SwarmAction, SwarmColumn } from "../api.js";
import { columnsWith } from "../tree/columns.js";

const PARTS =
  `bar empty name row heading cell action lane player tooltip latest entry message message-prompt message-text
  message-notice message-error call call-texts code diff child outcome section figures`.split(/\s+/);

export const partsToExport = (columns: readonly SwarmColumn[], actions: readonly SwarmAction[]): string =>
  [
    ...PARTS,
    ...columnsWith(columns).map(({ id }) => `column-${id}`),
    ...actions.map(({ id }) => `action-${id}`),
  ].join();
