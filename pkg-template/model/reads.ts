// The reads of a model, and of a view of its past. Each function checks its arguments and passes them on.
import type { FilteredContext, SwarmReads } from "./api.js";
import { KINDS, check, checkOptions, checkUsageOptions, checkedPaging } from "./checks.js";
import { findText } from "./find-text.js";
import { readCall } from "./read-call.js";
import type { Records } from "./records.js";
import { valueOf } from "./requests.js";
import type { AgentResult, CallRecords, Entry, FileActivity, Lane, Page, Period, Timing, UsageRow } from "./rows.js";
import { type Runtime, parse } from "./runtime.js";
import { deepFreeze } from "./store.js";
import { offsetIn, offsetsOn } from "./time-zones.js";

/** No id is empty, so what is not a string is simply unknown. */
export const asId = (id: unknown): string => (typeof id === "string" ? id : "");
const page = <T>(json: string | undefined): Page<T> => parse<Page<T>>(json) ?? { items: [], next: null };

export function readsOf(runtime: Runtime, records: Records): SwarmReads {
  function checkEntry(entry: Entry): Entry {
    void runtime.core;
    check(entry, KINDS.object, "The entry");
    check(entry.source, KINDS.text, "The entry's source");
    return entry;
  }

  const reads: SwarmReads = {
    getSnapshot: () => runtime.snapshot(),
    subscribe(listener) {
      check(listener, KINDS.callback, "The listener");
      return runtime.subscribe(listener);
    },
    agent(id) {
      const { core } = runtime;
      runtime.snapshot();
      return runtime.store.agent(id) ?? runtime.store.agent(core.agent_id(asId(id)) ?? "");
    },
    result: (id) =>
      runtime.core.agent_id(asId(id)) === undefined ? undefined : valueOf(parse<AgentResult>(runtime.core.result(id))),
    history: (id, paging = {}) => page(runtime.core.history(asId(id), checkedPaging(paging))),
    thoughts: (id, paging = {}) => page(runtime.core.thoughts(asId(id), checkedPaging(paging))),
    runs(id, paging = {}) {
      checkOptions(paging, { itemLimit: KINDS.amount });
      return page(runtime.core.runs(asId(id), checkedPaging(paging), paging.itemLimit ?? 200));
    },
    segments(sessionId, paging = {}) {
      checkOptions(paging, { itemLimit: KINDS.amount });
      return page(runtime.core.segments(asId(sessionId), checkedPaging(paging), paging.itemLimit ?? 200));
    },
    segmentItems: (id, paging = {}) => page(runtime.core.segment_items(asId(id), checkedPaging(paging))),
    lane(id, range = {}) {
      checkOptions(range, { from: KINDS.number, to: KINDS.number, resolution: KINDS.amount });
      return parse<Lane>(runtime.core.lane(asId(id), range));
    },
    periods: (sessionId) => parse<Period[]>(runtime.core.periods(asId(sessionId))) ?? [],
    usage(options = {}) {
      const core = runtime.pricedCore;
      checkUsageOptions(options);
      const { from, to, sessionId, groupBy = [], timeZone } = options;
      const offsetAt = offsetIn(timeZone);
      const utcOffsets = groupBy.includes("day") ? offsetsOn(parse<number[]>(core.usage_days()) ?? [], offsetAt) : [];
      return parse<UsageRow[]>(core.usage({ from, to, sessionId, groupBy, utcOffsets })) ?? [];
    },
    timing: (id) => parse<Timing>(runtime.core.timing(asId(id))),
    files: (sessionId) => parse<FileActivity[]>(runtime.core.files(asId(sessionId))) ?? [],
    search(words, scope = {}) {
      check(words, KINDS.text, "The words");
      checkOptions(scope, { sessionId: KINDS.text, cursor: KINDS.cursor });
      return page(runtime.core.search(words, scope.sessionId, scope.cursor ?? undefined));
    },
    findText(words, scope) {
      void runtime.core;
      return findText(reads, words, scope);
    },
    read: async (entry) => records.read(checkEntry(entry)),
    readText: async (entry) => records.readText(checkEntry(entry)),
    async readCall(entry) {
      const { agentRef, id } = checkEntry(entry);
      const places = parse<CallRecords>(runtime.core.call_records(asId(agentRef), asId(id)));
      return places ? readCall(records, places) : null;
    },
    contextFor(parentId, request) {
      checkOptions(request, { keywords: KINDS.words });
      check(request.task, KINDS.text, "The task");
      return deepFreeze(parse<FilteredContext<Entry>>(runtime.core.context_for(asId(parentId), request)));
    },
  };
  return reads;
}
