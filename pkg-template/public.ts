// What every entry point of the model exports, beside its own `init` and `createSwarm`.
export {
  type ExportFormat,
  type ExportOptions,
  type OtlpRequestOptions,
  exportOtlpRequests,
  exportSwarm,
} from "./export/index.js";
export type * from "./model/api.js";
export type { Chunk } from "./model/chunk.js";
export { type ErrorCode, SwarmError } from "./model/errors.js";
export type { SwarmEvent } from "./model/event.js";
export {
  type ParentContext,
  type ResultRules,
  buildSegments,
  extractSubagentSpans,
  filterContext,
  validateResult,
} from "./model/helpers.js";
export { type HookContext, hookContext } from "./model/hook-context.js";
export type {
  Agent,
  AgentKind,
  Attribution,
  BackfillStatus,
  Cost,
  Diagnostic,
  DiagnosticCode,
  Dispatch,
  DispatchKind,
  Entry,
  EntryKind,
  Item,
  Lane,
  LaneCall,
  LaneSpan,
  MemberActivity,
  ModelUsage,
  NameRequest,
  Notification,
  Page,
  ParentSegment,
  Period,
  Phase,
  Reason,
  Rollup,
  Segment,
  Session,
  Severity,
  Snapshot,
  Span,
  SpanCause,
  Status,
  SubagentSegment,
  Tokens,
  ToolChain,
  ToolPair,
  ToolStatus,
  Validation,
} from "./model/rows.js";
export { type TreeNode, buildTree } from "./model/tree.js";
