// Registers the elements. They use the model only through the object that they are given.
import type { SwarmSelection } from "./api.js";
import { SwarmDetail } from "./detail/element.js";
import { SwarmFeed } from "./feed/element.js";
import { SwarmSessions } from "./sessions/element.js";
import { SwarmTimeline } from "./timeline/element.js";
import { SwarmTree } from "./tree/element.js";
import { SwarmView } from "./view/element.js";

export type { SwarmFilter, SwarmSelection } from "./api.js";
export { SwarmElement } from "./shared/element.js";
export { SwarmDetail, SwarmFeed, SwarmSessions, SwarmTimeline, SwarmTree, SwarmView };

declare global {
  interface HTMLElementTagNameMap {
    "swarm-detail": SwarmDetail;
    "swarm-feed": SwarmFeed;
    "swarm-sessions": SwarmSessions;
    "swarm-timeline": SwarmTimeline;
    "swarm-tree": SwarmTree;
    "swarm-view": SwarmView;
  }
  interface GlobalEventHandlersEventMap {
    "swarm-select": CustomEvent<SwarmSelection>;
  }
}

const ELEMENTS = {
  "swarm-detail": SwarmDetail,
  "swarm-feed": SwarmFeed,
  "swarm-sessions": SwarmSessions,
  "swarm-timeline": SwarmTimeline,
  "swarm-tree": SwarmTree,
  "swarm-view": SwarmView,
};

// A page may load two copies of the package; the first one keeps the tags.
for (const [tag, element] of Object.entries(ELEMENTS)) {
  if (typeof customElements !== "undefined" && !customElements.get(tag)) customElements.define(tag, element);
}
