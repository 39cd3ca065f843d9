// Code with its syntax coloured. The highlighter gives a tree, so no text of an agent is ever parsed as HTML.
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { type TemplateResult, html } from "lit";
import { createLowlight } from "lowlight";

/** Longer code stays plain, since colouring it would hold up the page. */
const MOST_CHARACTERS = 20_000;

const lowlight = createLowlight({ bash, c, diff, go, ini, java, json, python, ruby, rust, typescript, xml, yaml });
lowlight.registerAlias({ typescript: ["javascript", "js", "jsx", "mjs", "cjs"], bash: "shell", c: ["cpp", "cc"] });

type Piece = ReturnType<typeof lowlight.highlight>["children"][number];

function pieceOf(piece: Piece): unknown {
  if (piece.type !== "element") return piece.type === "text" ? piece.value : "";
  const [name] = piece.properties["className"] as string[];
  return html`<span class=${name ?? ""}>${piece.children.map(pieceOf)}</span>`;
}

/** `language` is a name or a file extension. An unknown one leaves the code plain. */
export function codeBlock(code: string, language = ""): TemplateResult {
  const known = code.length <= MOST_CHARACTERS && language !== "" && lowlight.registered(language);
  const content = known ? lowlight.highlight(language, code).children.map(pieceOf) : code;
  return html`<pre class="text code" part="code">${content}</pre>`;
}
