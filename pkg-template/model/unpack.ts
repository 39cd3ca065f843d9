// Generated from src/view. To update: UPDATE_TYPES=1 cargo test --lib typescript
import type * as rows from "./rows.js";

export type Packed = any[];

export const unpackSession = (row: Packed): rows.Session => Object.freeze({
  id: row[0],
  name: row[1],
  producer: row[2],
  mainId: row[3],
  owners: Object.freeze(row[4]),
  backfilling: row[5],
  revision: row[6],
  status: row[7],
  attentionCount: row[8],
  model: row[9],
  cwd: row[10],
  permissionMode: row[11],
  forkedFrom: row[12],
  startedAt: row[13],
  endedAt: row[14],
  lastEventAt: row[15],
  eventCount: row[16],
  toolCount: row[17],
  subagentCount: row[18],
  hasSubagents: row[19],
  tokens: row[20] && unpackTokens(row[20]),
  cost: row[21] && unpackCost(row[21]),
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
  attention: row[18] && unpackAttention(row[18]),
  settled: row[19],
  startedAt: row[20],
  endedAt: row[21],
  lastEventAt: row[22],
  attempts: row[23],
  runs: row[24],
  eventCount: row[25],
  droppedEventCount: row[26],
  toolCount: row[27],
  failedToolCount: row[28],
  currentTool: row[29],
  tokens: row[30] && unpackTokens(row[30]),
  tokensByModel: Object.freeze(row[31].map(unpackModelUsage)),
  cost: row[32] && unpackCost(row[32]),
  context: row[33] && unpackContext(row[33]),
  rollup: row[34] && unpackRollup(row[34]),
  taskPreview: row[35],
  resultPreview: row[36],
  resultTruncated: row[37],
  error: row[38],
  validation: row[39] && unpackValidation(row[39]),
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
  error: row[18],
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

export const unpackAttention = (row: Packed): rows.Attention => Object.freeze({
  kind: row[0],
  since: row[1],
  tool: row[2],
  toolUseId: row[3],
  inferred: row[4],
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
  ...(row.length > 2 && { basis: row[2] }),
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

export const unpackContext = (row: Packed): rows.Context => Object.freeze({
  tokens: row[0],
  peak: row[1],
  limit: row[2],
  compactions: row[3],
});
