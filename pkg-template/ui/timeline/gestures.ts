// Turns the wheel, drags and pinches over the plot into zooming and panning.

export interface GestureTarget {
  /** A position in the window, as a share of the plot's width. */
  shareAt: (clientX: number) => number;
  zoom: (factor: number, about: number) => void;
  pan: (share: number) => void;
}

/** A press that moves less than this is a click. */
const DRAG_PX = 4;
const WHEEL_LINE_PX = 16;

export class Gestures {
  /** Whether the latest press turned into a drag, so that its click is none. */
  dragged = false;
  readonly #target: GestureTarget;
  /** The last `clientX` of each pointer that is down. */
  readonly #pointers = new Map<number, number>();

  constructor(target: GestureTarget) {
    this.#target = target;
  }

  /** The plain wheel scrolls the lanes. A pinch on a trackpad arrives with `ctrlKey`. */
  readonly wheel = {
    passive: false,
    handleEvent: (event: WheelEvent): void => {
      const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
      const sidewaysPx = (event.shiftKey ? event.deltaX || event.deltaY : event.deltaX) * unitPx;
      const { shareAt, zoom, pan } = this.#target;
      if (event.ctrlKey || event.metaKey) {
        zoom(2 ** (-Math.max(-50, Math.min(50, event.deltaY * unitPx)) / 100), shareAt(event.clientX));
      } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        pan(shareAt(sidewaysPx) - shareAt(0));
      } else return;
      event.preventDefault();
    },
  };

  readonly down = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    if (event.isPrimary) this.#pointers.clear();
    this.dragged = false;
    this.#pointers.set(event.pointerId, event.clientX);
  };

  readonly up = (event: PointerEvent): void => {
    this.#pointers.delete(event.pointerId);
  };

  /** Whether the move was part of a drag. */
  move(event: PointerEvent): boolean {
    const lastX = this.#pointers.get(event.pointerId);
    if (lastX === undefined || event.buttons === 0) return false;
    if (!this.dragged && Math.abs(event.clientX - lastX) < DRAG_PX) return false;
    this.dragged = true;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event.clientX);

    const { shareAt, zoom, pan } = this.#target;
    const otherX = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (otherX === undefined) pan(shareAt(lastX) - shareAt(event.clientX));
    else zoom((Math.abs(event.clientX - otherX) + DRAG_PX) / (Math.abs(lastX - otherX) + DRAG_PX), shareAt(otherX));
    return true;
  }
}
