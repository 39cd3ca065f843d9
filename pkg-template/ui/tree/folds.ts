import type { ForestNode } from "../shared/forest.js";
import type { Folding } from "../shared/outline.js";

/** A workflow with more members than this starts as one row. */
const OPEN_WORKFLOW_MEMBERS = 12;

const membersOf = (workflow: ForestNode): number =>
  workflow.children.reduce((sum, child) => sum + (child.kind === "phase" ? child.children.length : 1), 0);

/** Which rows of a tree are open. A row never folds by itself once it has been shown. */
export class Folds implements Folding {
  version = 0;
  readonly #open = new Map<string, boolean>();
  readonly #allOpen: boolean;

  constructor(allOpen: boolean) {
    this.#allOpen = allOpen;
  }

  isOpen(node: ForestNode): boolean {
    if (node.kind === "workflow" && !this.#open.has(node.key)) {
      this.#open.set(node.key, this.#allOpen || membersOf(node) <= OPEN_WORKFLOW_MEMBERS);
    }
    return this.#open.get(node.key) ?? true;
  }

  setAll(nodes: Iterable<ForestNode>, open: boolean): void {
    for (const node of nodes) if (node.children.length > 0) this.set(node, open);
  }

  set(node: ForestNode, open: boolean): void {
    if (this.isOpen(node) === open) return;
    this.#open.set(node.key, open);
    this.version++;
  }
}
