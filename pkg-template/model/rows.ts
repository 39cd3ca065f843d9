// Generated from src/view. To update: UPDATE_TYPES=1 cargo test --lib typescript

/**
 * The whole model at one moment. Rows are ordered by start time (unknown last), then by id.
 */
export type Snapshot = {
/**
 * Every session.
 */
sessions: Array<Session>,
/**
 * Every agent of every session.
 */
agents: Array<Agent>,
/**
 * Every solo subagent and workflow run.
 */
dispatches: Array<Dispatch>,
/**
 * What could not be read, ordered by source and line.
 */
diagnostics: Array<Diagnostic>, };

/**
 * One conversation, with all the agents that worked for it.
 */
export type Session = {
/**
 * The producer's session id.
 */
id: string,
/**
 * Its title, or the first line of its first prompt.
 */
name: string,
/**
 * The program whose session it is, such as `claude-code` or `codex`.
 */
producer: string,
/**
 * The `Agent.id` of its main agent. Null for the session that holds agents of unknown origin.
 */
mainId: string | null,
/**
 * The panes that hold it.
 */
owners: Array<string>,
/**
 * Whether a load or backfill that concerns it is under way.
 */
backfilling: boolean,
/**
 * Grows whenever its history, segments or timeline may have changed.
 */
revision: number,
/**
 * `running` or `waiting` while any of its agents is; otherwise its main agent's status.
 */
status: Status,
/**
 * How many of its agents have `attention`.
 */
attentionCount: number,
/**
 * Its main agent's latest model.
 */
model: string | null,
/**
 * Its working folder.
 */
cwd: string | null,
/**
 * Its latest permission mode.
 */
permissionMode: string | null,
/**
 * The session whose history it began with a copy of.
 */
forkedFrom: string | null,
/**
 * Its earliest dated record.
 */
startedAt: number | null,
/**
 * When it was closed, unless it has been resumed since.
 */
endedAt: number | null,
/**
 * Its latest dated record.
 */
lastEventAt: number | null,
/**
 * Entries, over all its agents.
 */
eventCount: number,
/**
 * Tool calls, over all its agents.
 */
toolCount: number,
/**
 * Subagents at any depth, without internal ones.
 */
subagentCount: number,
/**
 * Whether it leads any subagents.
 */
hasSubagents: boolean,
/**
 * Tokens, over all its agents.
 */
tokens: Tokens | null,
/**
 * Cost, over all its agents.
 */
cost: Cost | null, };

/**
 * One agent. Counts, tokens and cost are its own; `rollup` adds its descendants.
 */
export type Agent = {
/**
 * Unique in the model, and the same for the same input.
 */
id: string,
/**
 * The producer's id. For a main agent, its session's.
 */
agentId: string,
/**
 * Its session.
 */
sessionId: string,
/**
 * The `id` of the agent that started it.
 */
parentId: string | null,
/**
 * Zero for a main agent.
 */
depth: number,
/**
 * Its place in the session.
 */
kind: AgentKind,
/**
 * From `rename`, the producer, the `namer` or its task, in that order.
 */
name: string,
/**
 * The configured kind of agent, such as `Explore`.
 */
type: string | null,
/**
 * The model of its latest reply.
 */
model: string | null,
/**
 * Its solo dispatch or its workflow. Null for main and internal agents.
 */
dispatchId: string | null,
/**
 * Its phase, in a workflow.
 */
phase: string | null,
/**
 * The tool call that started it.
 */
spawnToolUseId: string | null,
/**
 * Whether its parent and spawning call are a guess, from its prompt or its timing.
 */
linkInferred: boolean,
/**
 * Whether it may outlive its parent's turn.
 */
background: boolean,
/**
 * Where it stands.
 */
status: Status,
/**
 * Whether it was dismissed with `retire`.
 */
retired: boolean,
/**
 * The evidence that decided the status.
 */
reason: Reason,
/**
 * Whether the status was worked out, with no producer saying so.
 */
inferred: boolean,
/**
 * Set while a person should look at it.
 */
attention: Attention | null,
/**
 * Whether it ended and no retry is expected.
 */
settled: boolean,
/**
 * The start of its first attempt.
 */
startedAt: number | null,
/**
 * Its end. For an abandoned agent, its last evidence.
 */
endedAt: number | null,
/**
 * Its latest dated record.
 */
lastEventAt: number | null,
/**
 * Attempts at its latest run: one, plus the retries.
 */
attempts: number,
/**
 * One, plus the times that it was continued after finishing.
 */
runs: number,
/**
 * Entries in its history, dropped ones included.
 */
eventCount: number,
/**
 * The oldest entries, which `historyLimit` left out of its history.
 */
droppedEventCount: number,
/**
 * Tool calls.
 */
toolCount: number,
/**
 * Tool calls that ended in an error.
 */
failedToolCount: number,
/**
 * The name of its latest open tool call.
 */
currentTool: string | null,
/**
 * Null when no source tells.
 */
tokens: Tokens | null,
/**
 * Its tokens and cost for each model, ordered by model.
 */
tokensByModel: Array<ModelUsage>,
/**
 * Null when none of its tokens has a price.
 */
cost: Cost | null,
/**
 * How full its context is. Null until a reply tells.
 */
context: Context | null,
/**
 * It and its descendants together.
 */
rollup: Rollup,
/**
 * The start of what it was asked to do.
 */
taskPreview: string | null,
/**
 * The start of its result.
 */
resultPreview: string | null,
/**
 * Whether `maxResultBytes` cut its result.
 */
resultTruncated: boolean,
/**
 * What went wrong.
 */
error: string | null,
/**
 * The verdict on its result, from its runtime or the `validate` option.
 */
validation: Validation | null, };

/**
 * An agent's place in its session.
 */
export type AgentKind = "main" | "subagent" | "internal";

/**
 * Where an agent or a dispatch stands.
 */
export type Status = "running" | "waiting" | "stalled" | "idle" | "completed" | "failed" | "stopped" | "abandoned" | "unknown";

/**
 * The evidence that decided a status.
 */
export type Reason = "working" | "tool-running" | "child-working" | "host-said" | "permission-requested" | "question-asked" | "plan-proposed" | "yielded" | "silent" | "turn-ended" | "final-message" | "last-message" | "end-reported" | "parent-told" | "marked-finished" | "error" | "rejected" | "interrupted" | "timed-out" | "limit-reached" | "parent-ended" | "workflow-ended" | "session-ended" | "loading" | "no-evidence";

/**
 * What an agent needs a person for.
 */
export type Attention = {
/**
 * Why.
 */
kind: AttentionKind,
/**
 * When it asked, failed or became stalled.
 */
since: number | null,
/**
 * The tool whose call asked.
 */
tool: string | null,
/**
 * The id of that call.
 */
toolUseId: string | null,
/**
 * Whether it was worked out, with no producer saying so of this agent.
 */
inferred: boolean, };

/**
 * Why a person should look at an agent.
 */
export type AttentionKind = "permission" | "question" | "plan" | "failed" | "stalled";

/**
 * A verdict on a result.
 */
export type Validation = {
/**
 * Whether the result was accepted.
 */
passed: boolean,
/**
 * Why not. Often empty on a pass.
 */
message: string, };

/**
 * Token counts. Each message counts once, however many sources repeat it.
 */
export type Tokens = {
/**
 * Input that was neither read from the cache nor written to it.
 */
input: number,
/**
 * Output, reasoning included.
 */
output: number,
/**
 * Input read from the cache.
 */
cacheRead: number,
/**
 * Input written to the cache.
 */
cacheWrite: number,
/**
 * False when some counts are provisional or missing, which makes these lower bounds.
 */
exact: boolean, };

/**
 * An estimate from the `pricing` option, or where that has no rate, what the client states.
 */
export type Cost = {
/**
 * US dollars.
 */
usd: number,
/**
 * True when some of the work has no price or no final token counts, which makes this a lower bound.
 */
partial: boolean,
/**
 * Absent when all of it is from the `pricing` option.
 */
basis?: CostBasis, };

/**
 * Where a cost comes from, when that is not only the `pricing` option.
 */
export type CostBasis = "stated" | "share";

/**
 * What one agent used of one model.
 */
export type ModelUsage = {
/**
 * Null when the source did not name the model.
 */
model: string | null,
/**
 * The tokens of this model's replies.
 */
tokens: Tokens,
/**
 * Null when the model has no price.
 */
cost: Cost | null, };

/**
 * An agent together with all agents below it.
 */
export type Rollup = {
/**
 * Null when no source tells any.
 */
tokens: Tokens | null,
/**
 * Null when none of the tokens has a price.
 */
cost: Cost | null,
/**
 * Tool calls.
 */
toolCount: number,
/**
 * Agents below it, at any depth. Internal ones are left out, here and in the counts by status.
 */
descendants: number,
/**
 * Those that are running.
 */
running: number,
/**
 * Those that are waiting.
 */
waiting: number,
/**
 * Those that are stalled.
 */
stalled: number,
/**
 * Those that failed.
 */
failed: number, };

/**
 * How full an agent's context is.
 */
export type Context = {
/**
 * The input of its latest request, cached tokens included.
 */
tokens: number,
/**
 * The same for its largest request.
 */
peak: number,
/**
 * The most that it can hold. Null unless the producer or the model's price gives it.
 */
limit: number | null,
/**
 * How often it was compacted.
 */
compactions: number, };

/**
 * The usage of one group.
 */
export type UsageRow = {
/**
 * What the group is.
 */
key: UsageKey,
/**
 * Null when no source tells any.
 */
tokens: Tokens | null,
/**
 * Null when none of the tokens has a cost.
 */
cost: Cost | null,
/**
 * The agents that have a reply in it, and those with no replies that began in it. Internal ones are left out.
 */
agents: number,
/**
 * Those of them that failed.
 */
failed: number, };

/**
 * Has a member for each grouping that was asked for, which is null for what is unknown.
 */
export type UsageKey = {
/**
 * Such as `2026-03-01`.
 */
day?: string | null,
/**
 * A session's working folder.
 */
project?: string | null,
/**
 * A session's id.
 */
session?: string | null,
/**
 * A model's name.
 */
model?: string | null,
/**
 * An `Agent.type`, or `main` for main agents.
 */
type?: string | null,
/**
 * A `Session.producer`.
 */
producer?: string | null, };

/**
 * Where an agent's time went. The five parts add up to `durationMs`.
 */
export type Timing = {
/**
 * Its start.
 */
start: number,
/**
 * Its end. Now, while it is at work; otherwise its last record, or for a main agent its session's.
 */
end: number,
/**
 * From `start` to `end`.
 */
durationMs: number,
/**
 * Waiting for its model: all the time that is none of the others.
 */
modelMs: number,
/**
 * In tool calls. Those that overlap count once.
 */
toolsMs: number,
/**
 * Doing nothing but wait for its children.
 */
childrenMs: number,
/**
 * Waiting on a person.
 */
waitingMs: number,
/**
 * A subagent's time between its runs or turns.
 */
idleMs: number,
/**
 * The stretches that make up `waitingMs`, in order.
 */
waits: Array<PersonWait>,
/**
 * Who held it up at each instant from `start` to `end`, in order: itself, or an agent below it.
 */
criticalPath: Array<PathStep>, };

/**
 * A stretch of waiting on a person.
 */
export type PersonWait = {
/**
 * What for.
 */
kind: PersonWaitKind,
/**
 * When it began.
 */
start: number,
/**
 * Null while it lasts.
 */
end: number | null, };

/**
 * What a person was waited for.
 */
export type PersonWaitKind = "permission" | "question" | "plan" | "prompt";

/**
 * A stretch of a critical path.
 */
export type PathStep = {
/**
 * The `Agent.id` of the agent whose time it is.
 */
agentRef: string,
/**
 * When it began.
 */
start: number,
/**
 * When it ended.
 */
end: number, };

/**
 * What a session's agents did to one file with their tools for files. Shell commands are not seen.
 */
export type FileActivity = {
/**
 * Absolute, where the session's folder is known.
 */
path: string,
/**
 * In time order. Reads that failed are left out.
 */
uses: Array<FileUse>,
/**
 * Empty unless agents that ran at the same time changed it.
 */
conflicts: Array<FileConflict>, };

/**
 * What one call did to a file.
 */
export type FileUse = {
/**
 * The `Agent.id` of the agent that made the call.
 */
agentRef: string,
/**
 * What it did.
 */
action: FileAction,
/**
 * When the call was made.
 */
at: number | null,
/**
 * The change was refused or cut short, so the file may be as it was.
 */
failed: boolean,
/**
 * The call's id.
 */
toolUseId: string, };

/**
 * What a call did to a file.
 */
export type FileAction = "read" | "write" | "edit" | "delete";

/**
 * Agents that set out to change one file while running at the same time. At least one of them did.
 */
export type FileConflict = {
/**
 * Their `Agent.id`s: two or more, in order.
 */
agentRefs: Array<string>, };

/**
 * One change that a call asked for. A producer gives either `old` and `new`, or `diff`, or only the path.
 */
export type FileEdit = {
/**
 * As in `FileActivity`.
 */
path: string,
/**
 * Never `read`.
 */
action: FileAction,
/**
 * The text that was replaced.
 */
old: string | null,
/**
 * The text that was written.
 */
new: string | null,
/**
 * Lines that begin with `+`, `-`, a space or `@@`.
 */
diff: string | null, };

/**
 * Where the parts of a tool call are recorded.
 */
export type CallRecords = {
/**
 * The first record of its agent in its source, which a reader may need to know whose the others are.
 */
opening: Entry | null,
/**
 * The entry of the call.
 */
call: Entry | null,
/**
 * The entry of its result.
 */
result: Entry | null,
/**
 * The other records that tell of its files.
 */
others: Array<Entry>,
/**
 * The files that it changes, without their texts.
 */
edits: Array<FileEdit>,
/**
 * Its session's working folder.
 */
cwd: string | null, };

/**
 * What the records of a tool call hold.
 */
export type CallTexts = {
/**
 * None if they tell no result.
 */
output: string | null,
/**
 * The changes that they tell.
 */
edits: Array<FileEdit>, };

/**
 * One solo subagent, or one run of a workflow.
 */
export type Dispatch = {
/**
 * Unique in the model.
 */
id: string,
/**
 * Solo or workflow.
 */
kind: DispatchKind,
/**
 * Its session.
 */
sessionId: string,
/**
 * The `Agent.id` of the agent that started it.
 */
parentId: string | null,
/**
 * A solo dispatch has its member's name.
 */
name: string,
/**
 * A solo dispatch has its member's status.
 */
status: Status,
/**
 * Whether it was dismissed with `retire`.
 */
retired: boolean,
/**
 * The tool call that started it.
 */
spawnToolUseId: string | null,
/**
 * Members known or counted so far.
 */
memberCount: number,
/**
 * Members that completed, failed or were stopped.
 */
membersDone: number,
/**
 * Members that failed.
 */
membersFailed: number,
/**
 * A workflow's phases, in order.
 */
phases: Array<Phase>,
/**
 * Its launch, or its first member's start.
 */
startedAt: number | null,
/**
 * Its end.
 */
endedAt: number | null,
/**
 * The latest dated record of it or its members.
 */
lastEventAt: number | null,
/**
 * Tool calls of its members and their descendants.
 */
toolCount: number,
/**
 * Tokens of its members and their descendants.
 */
tokens: Tokens | null,
/**
 * Cost of its members and their descendants.
 */
cost: Cost | null,
/**
 * Why it failed, as its runtime tells. A solo dispatch has its member's.
 */
error: string | null, };

/**
 * How subagents were started.
 */
export type DispatchKind = "solo" | "workflow";

/**
 * One phase of a workflow. Its members name it in `Agent.phase`.
 */
export type Phase = {
/**
 * Its title.
 */
name: string,
/**
 * Members known so far.
 */
memberCount: number,
/**
 * Members that completed, failed or were stopped.
 */
membersDone: number,
/**
 * Members that failed.
 */
membersFailed: number, };

/**
 * One kind of problem in one source.
 */
export type Diagnostic = {
/**
 * Its kind.
 */
code: DiagnosticCode,
/**
 * How much it matters.
 */
severity: Severity,
/**
 * What happened the first time, in plain words.
 */
message: string,
/**
 * How often it happened.
 */
count: number,
/**
 * The source's name.
 */
source: string,
/**
 * The line of the first time, from 1. Zero when it concerns no line.
 */
line: number, };

/**
 * The kinds of diagnostic.
 */
export type DiagnosticCode = "unrecognised-source" | "unreadable-source" | "broken-record" | "not-a-record" | "nul-padding" | "record-too-large" | "record-too-deep" | "invalid-text" | "missing-id" | "invalid-time" | "invalid-count" | "gap" | "agents-too-deep" | "parent-cycle" | "history-cut" | "result-cut" | "reader-limit" | "memory-limit" | "callback-failed" | "crashed";

/**
 * How much a diagnostic matters.
 */
export type Severity = "info" | "warning" | "error";

/**
 * Part of a longer list.
 */
export type Page<T> = {
/**
 * In time order, whichever way the list is paged.
 */
items: Array<T>,
/**
 * The cursor for the next page, or null on the last.
 */
next: string | null, };

/**
 * One thing that happened, with a preview and the place of its record.
 */
export type Entry = {
/**
 * Unique within its session.
 */
id: string,
/**
 * The `Agent.id` of its agent.
 */
agentRef: string,
/**
 * What it records.
 */
kind: EntryKind,
/**
 * Null when the source has no times.
 */
at: number | null,
/**
 * At most 200 characters.
 */
preview: string,
/**
 * Whether the record holds more than the preview shows.
 */
truncated: boolean,
/**
 * The id of its tool call.
 */
toolUseId: string | null,
/**
 * The name of its tool.
 */
toolName: string | null,
/**
 * How its tool call went.
 */
toolStatus: ToolStatus | null,
/**
 * The source of its record.
 */
source: string,
/**
 * The record's first byte in that source.
 */
offset: number,
/**
 * The record's length in bytes.
 */
length: number,
/**
 * Which value of the record holds its text. Opaque.
 */
part: number, };

/**
 * What an entry records.
 */
export type EntryKind = "prompt" | "text" | "tool-call" | "tool-result" | "notice" | "error" | "start" | "stop" | "thinking";

/**
 * One stretch of a subagent's work, from a start to a stop.
 */
export type Span = {
/**
 * The producer's id of the agent.
 */
agentId: string,
/**
 * The `Agent.id` of the agent.
 */
agentRef: string,
/**
 * The configured kind of agent.
 */
agentType: string | null,
/**
 * Why it began.
 */
cause: SpanCause,
/**
 * How it ended, or the agent's status while it is open.
 */
status: Status,
/**
 * The record that opened it, or else the agent's first.
 */
startEvent: Entry,
/**
 * Null while no record has closed it.
 */
stopEvent: Entry | null,
/**
 * Null when the source has no times.
 */
startTime: number | null,
/**
 * Null while no record has closed it, or when that record has no time.
 */
endTime: number | null, };

/**
 * Why a span began.
 */
export type SpanCause = "spawn" | "retry" | "continuation";

/**
 * A tool call with its result.
 */
export type ToolPair = {
/**
 * The producer's id of the call.
 */
id: string | null,
/**
 * Null when only the result was seen.
 */
name: string | null,
/**
 * How it went.
 */
status: ToolStatus,
/**
 * Null while it is open, or without times.
 */
durationMs: number | null,
/**
 * Null when only the result was seen.
 */
call: Entry | null,
/**
 * Null while it is open.
 */
result: Entry | null, };

/**
 * Tool calls with no other entry between them.
 */
export type ToolChain = {
/**
 * The `id` of its first entry.
 */
id: string,
/**
 * The tools by frequency, such as `Read x3, Edit`.
 */
summary: string,
/**
 * `running` if any call is, else `error`, else `interrupted`, else `ok`.
 */
status: ToolStatus,
/**
 * The sum of its calls' durations. Null when none has one.
 */
durationMs: number | null,
/**
 * The calls, in order.
 */
pairs: Array<ToolPair>, };

/**
 * How a tool call went.
 */
export type ToolStatus = "running" | "ok" | "error" | "interrupted";

/**
 * One row of a segment.
 */
export type Item = { "type": "entry" } & Entry | { "type": "chain" } & ToolChain;

/**
 * One part of a session's feed.
 */
export type Segment = { "type": "parent" } & ParentSegment | { "type": "subagent" } & SubagentSegment;

/**
 * A stretch of a main agent's own entries.
 */
export type ParentSegment = {
/**
 * Unique in the model. `segmentItems` takes it.
 */
id: string,
/**
 * The `Agent.id` of the main agent.
 */
agentRef: string,
/**
 * The time of its first entry.
 */
startTime: number | null,
/**
 * The time of its last entry.
 */
endTime: number | null,
/**
 * Entries in it.
 */
eventCount: number,
/**
 * Tool calls that start in it.
 */
toolCount: number,
/**
 * Its first rows.
 */
items: Array<Item>,
/**
 * The cursor with which `segmentItems` gives the rest, or null when `items` is all.
 */
more: string | null, };

/**
 * One span of a subagent, with what happened in it.
 */
export type SubagentSegment = {
/**
 * Unique in the model. `segmentItems` takes it.
 */
id: string,
/**
 * The agent's name.
 */
name: string,
/**
 * How its entries were found.
 */
attribution: Attribution,
/**
 * Entries in it.
 */
eventCount: number,
/**
 * Tool calls that start in it.
 */
toolCount: number,
/**
 * Its first rows.
 */
items: Array<Item>,
/**
 * The cursor with which `segmentItems` gives the rest, or null when `items` is all.
 */
more: string | null,
/**
 * The spans of its own subagents, in time order.
 */
children: Array<Segment>,
/**
 * The producer's id of the agent.
 */
agentId: string,
/**
 * The `Agent.id` of the agent.
 */
agentRef: string,
/**
 * The configured kind of agent.
 */
agentType: string | null,
/**
 * Why it began.
 */
cause: SpanCause,
/**
 * How it ended, or the agent's status while it is open.
 */
status: Status,
/**
 * The record that opened it, or else the agent's first.
 */
startEvent: Entry,
/**
 * Null while no record has closed it.
 */
stopEvent: Entry | null,
/**
 * Null when the source has no times.
 */
startTime: number | null,
/**
 * Null while no record has closed it, or when that record has no time.
 */
endTime: number | null, };

/**
 * How entries were assigned to a subagent.
 */
export type Attribution = "exact" | "window";

/**
 * An agent's dated spans and tool calls. Both are empty when its sources have no times.
 */
export type Lane = {
/**
 * Its attempts and continuations. A main agent has one span.
 */
spans: Array<LaneSpan>,
/**
 * Its tool calls that touch the range asked for, ordered by start.
 */
calls: Array<LaneCall>, };

/**
 * One span on the clock.
 */
export type LaneSpan = {
/**
 * Its start.
 */
start: number,
/**
 * Null while it is open.
 */
end: number | null,
/**
 * Why it began.
 */
cause: SpanCause,
/**
 * How it ended, or the agent's status while it is open.
 */
status: Status,
/**
 * Whether its end is only the last that was heard of it.
 */
inferred: boolean, };

/**
 * One tool call on the clock, or several that are too close to tell apart at the resolution asked for.
 */
export type LaneCall = {
/**
 * The producer's id of the first call.
 */
id: string | null,
/**
 * The name of the first call's tool.
 */
name: string,
/**
 * The preview of the first call's input.
 */
preview: string,
/**
 * The first call's start.
 */
start: number,
/**
 * The last call's end. Null while one is running.
 */
end: number | null,
/**
 * As for a chain.
 */
status: ToolStatus,
/**
 * How many calls it stands for.
 */
count: number, };

/**
 * A stretch of time in which a session was never silent for more than a minute.
 */
export type Period = {
/**
 * Its first record.
 */
start: number,
/**
 * Its last record.
 */
end: number, };

/**
 * Something that happened in a live swarm. `owners` are the panes that hold its session.
 */
export type Notification = { "type": "subagent:spawned", owners: Array<string>, agent: Agent, } | { "type": "subagent:completed", owners: Array<string>, agent: Agent, success: boolean, } | { "type": "subagent:abandoned", owners: Array<string>, sessionId: string, agents: Array<Agent>, } | { "type": "subagent:named", owners: Array<string>, agent: Agent, } | { "type": "subagent:updated", owners: Array<string>, agent: Agent, } | { "type": "subagent:validated", owners: Array<string>, agent: Agent, validation: Validation, } | { "type": "agent:status", owners: Array<string>, agent: Agent, from: Status | null, to: Status, } | { "type": "dispatch:updated", owners: Array<string>, dispatch: Dispatch, } | { "type": "dispatch:activity", owners: Array<string>, dispatch: Dispatch, newEvents: number, members: Array<MemberActivity>, } | { "type": "backfill:status", owners: Array<string>, status: BackfillStatus, } | { "type": "owner:pruned", owners: Array<string>, sessionIds: Array<string>, };

/**
 * One member's share of a dispatch's activity.
 */
export type MemberActivity = {
/**
 * The member's `Agent.id`.
 */
agentRef: string,
/**
 * Its entries since the last notification.
 */
newEvents: number, };

/**
 * Where a backfill stands.
 */
export type BackfillStatus = "started" | "done";

/**
 * A dispatch that no producer has named.
 */
export type NameRequest = {
/**
 * The dispatch.
 */
dispatch: Dispatch,
/**
 * Its agent, or a workflow's first member.
 */
agent: Agent | null,
/**
 * The start of that agent's task.
 */
task: string | null, };

/**
 * An agent's result, up to `maxResultBytes`.
 */
export type AgentResult = {
/**
 * The text. It ends in `…` if it was cut.
 */
text: string,
/**
 * Whether `text` is a whole JSON value.
 */
structured: boolean,
/**
 * Whether it was cut.
 */
truncated: boolean, };

/**
 * A settled result that waits for the host's verdict.
 */
export type ValidationRequest = {
/**
 * Identifies the request in the answer.
 */
ticket: number,
/**
 * The agent, as it ended.
 */
agent: Agent,
/**
 * Its result, if it gave one.
 */
result: AgentResult | null, };

/**
 * What the host has to act on.
 */
export type Outbox = {
/**
 * To be delivered, in order.
 */
notifications: Array<Notification>,
/**
 * To be answered with a name, or not at all.
 */
nameRequests: Array<NameRequest>,
/**
 * To be answered with a verdict.
 */
validationRequests: Array<ValidationRequest>, };
