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
