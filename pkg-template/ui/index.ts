// Registers every element. They use the model only through the object that they are given.
export type * from "./api.js";
export { SwarmDetail } from "./detail/element.js";
export { SwarmFeed } from "./feed/element.js";
export { SwarmInbox } from "./inbox/element.js";
export { SwarmOverview } from "./overview/element.js";
export { SwarmSearch } from "./search/element.js";
export { SwarmSessions } from "./sessions/element.js";
export { SwarmElement } from "./shared/element.js";
export { SwarmTimeline } from "./timeline/element.js";
export { SwarmTranscript } from "./transcript/element.js";
export { SwarmTree } from "./tree/element.js";
export { SwarmView } from "./view/element.js";
