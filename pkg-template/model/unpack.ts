// Generated from src/view. To update: UPDATE_TYPES=1 cargo test --lib typescript
import type * as rows from "./rows.js";

export type Packed = any[];

export const unpackSession = (row: Packed): rows.Session => Object.freeze({
  id: row[0],
  name: row[1],
  mainId: row[2],
  owners: Object.freeze(row[3]),
  backfilling: row[4],
  revision: row[5],
  status: row[6],
  model: row[7],
  cwd: row[8],
  permissionMode: row[9],
  forkedFrom: row[10],
  startedAt: row[11],
  endedAt: row[12],
  lastEventAt: row[13],
  eventCount: row[14],
  toolCount: row[15],
  subagentCount: row[16],
  hasSubagents: row[17],
  tokens: row[18] && unpackTokens(row[18]),
  cost: row[19] && unpackCost(row[19]),
});

export const unpackAgent = (row: Packed): rows.Agent => Object.freeze({
  id: row[0],
  agentId: row[1],
  sessionId: row[2],
  parentId: row[3],
  depth: row[4],
  kind: row[5],
  name: row[6],
  type: row[7],
  model: row[8],
  dispatchId: row[9],
  phase: row[10],
  spawnToolUseId: row[11],
  linkInferred: row[12],
  background: row[13],
  status: row[14],
  retired: row[15],
  reason: row[16],
  inferred: row[17],
  settled: row[18],
  startedAt: row[19],
  endedAt: row[20],
  lastEventAt: row[21],
  attempts: row[22],
  runs: row[23],
  eventCount: row[24],
  droppedEventCount: row[25],
  toolCount: row[26],
  failedToolCount: row[27],
  currentTool: row[28],
  tokens: row[29] && unpackTokens(row[29]),
  tokensByModel: Object.freeze(row[30].map(unpackModelUsage)),
  cost: row[31] && unpackCost(row[31]),
  rollup: row[32] && unpackRollup(row[32]),
  taskPreview: row[33],
  resultPreview: row[34],
  resultTruncated: row[35],
  error: row[36],
  validation: row[37] && unpackValidation(row[37]),
});

export const unpackDispatch = (row: Packed): rows.Dispatch => Object.freeze({
  id: row[0],
  kind: row[1],
  sessionId: row[2],
  parentId: row[3],
  name: row[4],
  status: row[5],
  retired: row[6],
  spawnToolUseId: row[7],
  memberCount: row[8],
  membersDone: row[9],
  membersFailed: row[10],
  phases: Object.freeze(row[11].map(unpackPhase)),
  startedAt: row[12],
  endedAt: row[13],
  lastEventAt: row[14],
  toolCount: row[15],
  tokens: row[16] && unpackTokens(row[16]),
  cost: row[17] && unpackCost(row[17]),
});

export const unpackDiagnostic = (row: Packed): rows.Diagnostic => Object.freeze({
  code: row[0],
  severity: row[1],
  message: row[2],
  count: row[3],
  source: row[4],
  line: row[5],
});

export const unpackPhase = (row: Packed): rows.Phase => Object.freeze({
  name: row[0],
  memberCount: row[1],
  membersDone: row[2],
  membersFailed: row[3],
});

export const unpackValidation = (row: Packed): rows.Validation => Object.freeze({
  passed: row[0],
  message: row[1],
});

export const unpackTokens = (row: Packed): rows.Tokens => Object.freeze({
  input: row[0],
  output: row[1],
  cacheRead: row[2],
  cacheWrite: row[3],
  exact: row[4],
});

export const unpackCost = (row: Packed): rows.Cost => Object.freeze({
  usd: row[0],
  partial: row[1],
});

export const unpackModelUsage = (row: Packed): rows.ModelUsage => Object.freeze({
  model: row[0],
  tokens: row[1] && unpackTokens(row[1]),
  cost: row[2] && unpackCost(row[2]),
});

export const unpackRollup = (row: Packed): rows.Rollup => Object.freeze({
  tokens: row[0] && unpackTokens(row[0]),
  cost: row[1] && unpackCost(row[1]),
  toolCount: row[2],
  descendants: row[3],
  running: row[4],
  waiting: row[5],
  stalled: row[6],
  failed: row[7],
});
