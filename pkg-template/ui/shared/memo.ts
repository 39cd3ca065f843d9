/** Keeps one value until any of the things that it was made from changes. */
export class Memo<Value> {
  #kept: { inputs: readonly unknown[]; value: Value } | undefined;

  get(inputs: readonly unknown[], make: () => Value): Value {
    if (!this.#kept?.inputs.every((input, index) => Object.is(input, inputs[index]))) {
      this.#kept = { inputs, value: make() };
    }
    return this.#kept.value;
  }
}

/** Gives each owner a memo of its own, for as long as the owner lives. */
export function memoFor<Owner extends object, Value>(): (owner: Owner) => Memo<Value> {
  const memos = new WeakMap<Owner, Memo<Value>>();
  return (owner) => memos.get(owner) ?? memos.set(owner, new Memo()).get(owner)!;
}
