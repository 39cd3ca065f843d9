// Apart from endpoint.ts, whose declarations need Node's types.

/**
 * What messages are posted to: a browser's or Node's `Worker` or `MessagePort`, a worker's own `self`, or Electron's
 * `MessagePortMain`. It also needs `addEventListener` or `on`.
 */
export interface Endpoint {
  postMessage: (message: unknown) => void;
}
