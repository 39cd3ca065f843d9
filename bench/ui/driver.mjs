// The half of the benchmark that runs in the viewer's page. Each function is sent there as text, so it stands alone.

/**
 * Fills the viewer's model with one session, and gives a function that makes further live events.
 * Agents come in families of ten, and every twentieth family is a workflow. The last few agents are still running.
 * @param {import("swarmlens/ui").SwarmView} view
 * @param {{ agents: number, events: number }} size
 */
export async function populate({ swarm }, { agents, events }) {
  if (!swarm) throw new Error("The viewer has no model.");
  const RUNNING = 40;
  const TOOLS = ["Read", "Grep", "Edit", "Bash"];
  const callsEach = Math.ceil(events / agents / 2);
  const zero = Date.now() - agents * 200 - callsEach * 500;
  let serial = 0;

  /** @type {(at: number, type: string, agent: number, fields?: object) => string} */
  const line = (at, type, agent, fields) =>
    `${JSON.stringify({ swarmlensEvent: 1, sessionId: "bench", at, type, agentId: `a${agent}`, ...fields })}\n`;
  /** @type {(at: number, agent: number) => string} */
  const start = (at, agent) => {
    const family = Math.floor(agent / 10);
    const workflow = { id: `w${family}`, name: `sweep ${family}`, phase: agent % 10 < 5 ? "Scan" : "Verify" };
    const place = family % 20 === 7 ? { workflow } : agent % 10 ? { parentId: `a${family * 10}` } : {};
    return line(at, "agent.start", agent, {
      name: `Review module ${agent}`,
      task: "Review it.",
      background: true,
      ...place,
    });
  };
  /** @type {(at: number, agent: number, ms: number) => string} */
  const call = (at, agent, ms) => {
    const toolUseId = `t${serial++}`;
    const input = { file_path: `src/module-${agent}/part-${serial % 97}.ts` };
    return (
      line(at, "tool.start", agent, { toolUseId, name: TOOLS[serial % 4], input }) +
      line(at + ms, "tool.end", agent, { toolUseId, status: serial % 41 ? "ok" : "error", output: "40 lines" })
    );
  };
  /** @type {(at: number, agent: number) => string} */
  const usage = (at, agent) =>
    line(at, "usage", agent, { model: "claude-haiku-4-5", tokens: { input: 900, output: 300 } });
  /** @type {(at: number, agent: number) => string} */
  const end = (at, agent) =>
    line(at, "agent.end", agent, { status: agent % 53 ? "completed" : "failed", result: "Done." });

  for (let agent = 0; agent < agents; agent++) {
    let at = zero + agent * 200;
    let text = start(at, agent) + usage(at, agent);
    for (let index = 0; index < callsEach; index++) text += call((at += 490), agent, 300);
    swarm.ingest(agent < agents - RUNNING ? text + end(at + 310, agent) : text, { source: "bench", live: false });
  }
  // The viewer's model is in a worker.
  await Promise.resolve(swarm.end("bench"));

  // Of each 100 events, one starts an agent, one ends an agent, and most of the rest are halves of calls.
  let [next, step] = [agents, 0];
  return (/** @type {number} */ count) => {
    let text = "";
    for (let made = 0; made < count; made += 2) {
      const [now, agent] = [Date.now(), next - 1 - (++step % RUNNING)];
      if (step % 50 === 0) text += end(now, next - RUNNING) + start(now, next++);
      else text += step % 10 === 0 ? usage(now, agent) + usage(now, agent) : call(now - 5, agent, 5);
    }
    swarm.ingest(text, { source: "live" });
  };
}

/**
 * Gives the main agent a conversation of Markdown and commands, in a file so that its whole texts can be read.
 * @param {import("swarmlens/ui").SwarmView} view
 * @param {number} entries
 */
export async function addConversation({ swarm }, entries) {
  const text = `## Step\n\n${"- The **cart** is in `cart.js`, with its tests beside it.\n".repeat(8)}`;
  const zero = Date.now() - entries;
  const lines = Array.from({ length: entries }, (_, index) => {
    const toolUseId = `main-${Math.floor(index / 3)}`;
    const fields = [
      { type: "message", role: "assistant", text },
      { type: "tool.start", toolUseId, name: "Bash", input: { command: `npm test -- part-${index}` } },
      { type: "tool.end", toolUseId, output: "ok 1 - sums prices\n".repeat(index % 40) },
    ][index % 3];
    return `${JSON.stringify({ swarmlensEvent: 1, sessionId: "bench", at: zero + index, ...fields })}\n`;
  });
  await swarm?.load(new File(lines, "conversation.jsonl"));
}

/**
 * Acts in each frame while 1,000 events a second arrive, and marks the frames in the trace.
 * @param {import("swarmlens/ui").SwarmView} view
 * @param {{ activity: string, frames: number, emit: (count: number) => void }} options
 */
export async function drive(view, { activity, frames, emit }) {
  const scroller = (/** @type {string} */ tag) => {
    const found = view.renderRoot.querySelector(tag)?.shadowRoot?.querySelector(".scroller");
    if (!found) throw new Error(`<${tag}> shows nothing.`);
    return found;
  };
  const scroll = (/** @type {string} */ tag, /** @type {number} */ frame) => {
    const element = scroller(tag);
    // A fast flick, and now and then a jump as by the scroll bar.
    element.scrollTop = frame % 30 ? element.scrollTop + 90 : element.scrollHeight * ((frame * 0.0137) % 0.95);
  };
  /** @type {Record<string, (frame: number) => void>} */
  const activities = {
    watching: () => {},
    "scrolling the tree": (frame) => scroll("swarm-tree", frame),
    "scrolling the timeline": (frame) => scroll("swarm-timeline", frame),
    "scrolling the feed": (frame) => scroll("swarm-feed", frame),
    "scrolling the transcript": (frame) => scroll("swarm-transcript", frame),
    scrubbing: (frame) => {
      const scrubber = view.renderRoot.querySelector("swarm-timeline")?.shadowRoot?.querySelector("input");
      if (!scrubber) throw new Error("The timeline has no scrubber.");
      scrubber.valueAsNumber = Number(scrubber.max) * (0.5 + 0.4 * Math.cos(frame / 30));
      scrubber.dispatchEvent(new Event("input"));
    },
    "zooming the timeline": (frame) => {
      const timeline = scroller("swarm-timeline");
      const { right } = timeline.getBoundingClientRect();
      timeline.scrollTop = timeline.scrollHeight;
      const deltaY = Math.floor(frame / 60) % 2 ? 16 : -16;
      timeline.dispatchEvent(new WheelEvent("wheel", { deltaY, ctrlKey: true, clientX: right - 44, cancelable: true }));
    },
    filtering: (frame) => {
      if (frame % 100 === 0) view.filter = { words: `module ${frame / 100 + 1}` };
    },
  };

  const started = performance.now();
  let emitted = 0;
  for (let frame = 0; frame < frames; frame++) {
    await new Promise(requestAnimationFrame);
    console.timeStamp("frame");
    const due = 2 * Math.floor((performance.now() - started - emitted) / 2);
    emit(due);
    emitted += due;
    activities[activity]?.(frame);
  }
  Object.assign(view, { filter: {}, time: null });
}

/** Gives a function that tells the longest task so far, or zero if none took over 50 ms. */
export function watchTasks() {
  let longest = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: "longtask" });
  return () => longest;
}
