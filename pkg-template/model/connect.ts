// Follows a feed of raw records or watcher chunks.
import type { Connection, ConnectionState, Feed, SourceOptions } from "./api.js";
import { checkIngestOptions } from "./checks.js";
import { followerOf } from "./connect-feeds.js";
import { Receiver } from "./connect-receiver.js";
import { messageOf } from "./errors.js";
import type { Intake } from "./intake.js";

/** The connection owns its feed, and closes it when it ends. */
export function connect(intake: Intake, feed: Feed, options: SourceOptions = {}): Connection {
  checkIngestOptions(options);
  const follow = followerOf(feed);
  const source = options.source ?? intake.freshName("connection");
  const receiver = new Receiver(intake, { ...options, source });

  let state: ConnectionState = "connecting";
  let stopFeed: (() => void) | undefined;
  let resolveDone: () => void;
  const done = new Promise<void>((resolve) => (resolveDone = resolve));
  const isOver = (): boolean => state === "closed" || state === "failed";

  function finish(outcome: "closed" | "failed" | "pruned", why?: string): void {
    if (isOver()) return;
    state = outcome === "failed" ? "failed" : "closed";
    disown();
    if (stopFeed) intake.guard(stopFeed);
    if (why !== undefined) intake.report("unreadable-source", source, `The connection ended early: ${why}`);
    // The sources that chunks name stay open, so that another connection can go on with them.
    if (outcome !== "pruned") intake.end(source);
    receiver.endReplays();
    resolveDone();
  }

  const disown = intake.whileOwned(options.owner, (failure) => finish(failure ? "failed" : "pruned"));
  try {
    stopFeed = follow({
      state: (next) => {
        if (!isOver()) state = next;
      },
      message: (message, whole) => {
        try {
          if (!isOver()) receiver.receive(message, whole);
        } catch (error) {
          finish("failed", messageOf(error));
        }
      },
      ready: () => intake.ready(),
      closed: () => finish("closed"),
      failed: (why) => finish("failed", why),
    });
    if (isOver()) intake.guard(stopFeed);
  } catch (error) {
    finish("failed", messageOf(error));
  }

  return {
    get state() {
      return state;
    },
    done,
    close: () => finish("closed"),
  };
}
