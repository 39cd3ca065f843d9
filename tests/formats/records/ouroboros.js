// Ouroboros's events. Times are milliseconds after `T0`.
import { T0, iso } from "../../support/model.js";

export const event = (at, type, id, data = {}) => ({
  id: `${id}/${type}`,
  type: `execution.${type}`,
  timestamp: iso(T0 + at).replace("Z", "000Z"),
  aggregate_type: "execution",
  aggregate_id: id,
  data,
  consensus_id: null,
});

/** The same event as SQLite exports it. */
export const row = ({ type, timestamp, data, ...rest }) => ({
  ...rest,
  event_type: type,
  timestamp: timestamp.replace("T", " ").replace("Z", ""),
  payload: JSON.stringify({ ...data, event_version: 1 }),
});
