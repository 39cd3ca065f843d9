// What the browser keeps of the user's choices. Where it refuses to, they last until the page is closed.

export function recall(name: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(`swarmlens:${name}`) ?? "null");
  } catch {
    return null;
  }
}

export function remember(name: string, value: unknown): void {
  try {
    localStorage.setItem(`swarmlens:${name}`, JSON.stringify(value));
  } catch {
    // Storage is blocked or full.
  }
}
