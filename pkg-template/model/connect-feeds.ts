// Gives every kind of feed the same shape.
import type { AgentFeed, Feed, ObservableFeed, Subscribable } from "./api.js";
import { SwarmError, messageOf } from "./errors.js";
import { createPacer } from "./load-pace.js";
import { type Pullable, discard, hasMethod, isPullable, pull } from "./load-pull.js";

/** What a feed tells its connection. Each is harmless once the connection is over. */
export interface FeedEvents {
  state: (state: "connecting" | "open") => void;
  /** `whole` says that the message cannot end inside a record. */
  message: (message: unknown, whole: boolean) => void;
  /** As `Intake.ready`. */
  ready: () => Promise<void> | undefined;
  closed: () => void;
  failed: (why: string) => void;
}

/** Starts a feed, and gives the function that stops it. */
type Follow = (events: FeedEvents) => () => void;

// The values of `readyState`. A WebSocket and an EventSource agree on these, and any greater one means closed.
const CONNECTING = 0;
const OPEN = 1;
/** The close code of a WebSocket that was cut off. */
const ABNORMAL_CLOSURE = 1006;

type Listeners = Record<string, (event: MessageEvent & CloseEvent) => void>;

function listen(target: WebSocket | EventSource | MessagePort, listeners: Listeners): () => void {
  const pairs = Object.entries(listeners) as [string, EventListener][];
  for (const [type, listener] of pairs) target.addEventListener(type, listener);
  return () => {
    // Closing a socket of the `ws` package while it connects raises an error, which must find a listener.
    for (const [type, listener] of pairs) if (type !== "error") target.removeEventListener(type, listener);
    target.close();
  };
}

function followNetwork(feed: WebSocket | EventSource, events: FeedEvents, listeners: Listeners): () => void {
  if (feed.readyState === OPEN) events.state("open");
  else if (feed.readyState !== CONNECTING) events.closed();
  return listen(feed, {
    open: () => events.state("open"),
    message: ({ data }) => events.message(data, true),
    ...listeners,
  });
}

function followSocket(socket: WebSocket, events: FeedEvents): () => void {
  // A Blob can only be read later, which would let other messages overtake it.
  if (socket.binaryType === "blob") socket.binaryType = "arraybuffer";
  return followNetwork(socket, events, {
    error: () => events.failed("the socket failed"),
    close: ({ code }) => (code === ABNORMAL_CLOSURE ? events.failed("the socket was cut off") : events.closed()),
  });
}

const followEventSource = (source: EventSource, events: FeedEvents): (() => void) =>
  followNetwork(source, events, {
    error: () =>
      source.readyState === CONNECTING ? events.state("connecting") : events.failed("the event stream failed"),
  });

function followPort(port: MessagePort, events: FeedEvents): () => void {
  events.state("open");
  const stop = listen(port, {
    message: ({ data }) => events.message(data, false),
    messageerror: () => events.failed("a message could not be cloned"),
    close: events.closed,
  });
  port.start();
  return stop;
}

function followIterable(input: Pullable, events: FeedEvents): () => void {
  const stop = new AbortController();
  const pace = createPacer(events);
  const drain = async (): Promise<void> => {
    for await (const message of pull(input, stop.signal)) {
      events.message(message, false);
      await pace();
    }
  };
  events.state("open");
  drain().then(events.closed, (error: unknown) => events.failed(messageOf(error)));
  return () => stop.abort();
}

const isResponse = (value: unknown): value is Response => hasMethod(value, "arrayBuffer") && "ok" in (value as object);

/** The connection is `connecting` until the response's headers have come. */
function followResponse(coming: Response | Promise<Response>, events: FeedEvents): () => void {
  let isStopped = false;
  let stopBody: (() => void) | undefined;
  const follow = (response: unknown): void => {
    if (!isResponse(response)) return events.failed("the promise did not give a response");
    const { ok, status, statusText, body } = response;
    if (!ok) events.failed(`the server answered ${status} ${statusText}`.trimEnd());
    if (body === null) events.closed();
    else if (ok && !isStopped) stopBody = followIterable(body, events);
    else discard(body);
  };
  if (isResponse(coming)) follow(coming);
  else Promise.resolve(coming).then(follow, (error: unknown) => events.failed(messageOf(error)));
  return () => {
    isStopped = true;
    stopBody?.();
  };
}

function followObservable(observable: ObservableFeed, events: FeedEvents): () => void {
  events.state("open");
  const subscription = observable.subscribe({
    next: (message) => events.message(message, false),
    error: (error) => events.failed(messageOf(error)),
    complete: events.closed,
  });
  return () => subscription?.unsubscribe();
}

/** A run's input holds its prompt, which its events often lack. A request that fails has no event at all. */
function followAgent(agent: AgentFeed, events: FeedEvents): () => void {
  events.state("open");
  const subscription = agent.subscribe({
    onRunInitialized: ({ input }) => events.message(input, false),
    onEvent: ({ event }) => events.message(event, false),
    onRunFailed: ({ error }) => events.message({ type: "RUN_ERROR", message: messageOf(error) }, false),
  });
  return () => subscription.unsubscribe();
}

function followFunction(subscribe: Subscribable, events: FeedEvents): () => void {
  events.state("open");
  const unsubscribe = subscribe((message) => events.message(message, false));
  return () => {
    if (typeof unsubscribe === "function") unsubscribe();
  };
}

/** Feeds are told apart by shape, since they may come from another frame or from a library. */
export function followerOf(feed: Feed): Follow {
  if (typeof feed === "function") return (events) => followFunction(feed, events);
  if (hasMethod(feed, "addEventListener") && hasMethod(feed, "close")) {
    if (hasMethod(feed, "start")) return (events) => followPort(feed as MessagePort, events);
    if (hasMethod(feed, "send")) return (events) => followSocket(feed as WebSocket, events);
    if ("readyState" in feed) return (events) => followEventSource(feed as EventSource, events);
  }
  if (isPullable(feed)) return (events) => followIterable(feed, events);
  if (isResponse(feed) || hasMethod(feed, "then")) return (events) => followResponse(feed as Response, events);
  if (hasMethod(feed, "subscribe")) {
    if (hasMethod(feed, "runAgent")) return (events) => followAgent(feed as AgentFeed, events);
    return (events) => followObservable(feed as ObservableFeed, events);
  }
  throw new SwarmError(
    "invalid-argument",
    "connect takes a WebSocket, an EventSource, a response of fetch, a MessagePort, an async iterable, an observable " +
      "or a function (listener) => unsubscribe.",
  );
}
