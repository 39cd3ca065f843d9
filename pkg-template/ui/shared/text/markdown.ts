// Markdown as templates. Only marked's lexer is used: HTML stays text, and links and images are never live.
import { html, nothing } from "lit";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { codeBlock } from "./highlight.js";

/** Longer texts stay as written, since setting them would hold up the page. */
const MOST_CHARACTERS = 60_000;

const asWritten = (text: string): unknown => html`<p>${text}</p>`;
const all = (tokens: readonly Token[]): unknown[] => tokens.map((token) => one(token as MarkedToken));

function table({ header, rows }: Tokens.Table): unknown {
  const head = header.map((cell) => html`<th scope="col" class=${cell.align ?? ""}>${all(cell.tokens)}</th>`);
  const cells = (row: Tokens.TableCell[]) =>
    row.map((cell) => html`<td class=${cell.align ?? ""}>${all(cell.tokens)}</td>`);
  return html`<table>
    <tr>
      ${head}
    </tr>
    ${rows.map(
      (row) =>
        html`<tr>
          ${cells(row)}
        </tr>`,
    )}
  </table>`;
}

function list({ ordered, start, items }: Tokens.List): unknown {
  const content = items.map((item) => html`<li>${all(item.tokens)}</li>`);
  return ordered
    ? html`<ol start=${start}>
        ${content}
      </ol>`
    : html`<ul>
        ${content}
      </ul>`;
}

/** The address is written out, so that it can be judged and copied. */
function reference(label: unknown, { text, href }: Tokens.Link | Tokens.Image): unknown {
  const address =
    href.endsWith(text) && text !== "" && href.length - text.length <= "https://".length ? "" : ` (${href})`;
  return html`<span class="reference">${label}</span><span class="muted">${address}</span>`;
}

function one(token: MarkedToken): unknown {
  switch (token.type) {
    case "space":
      return nothing;
    case "paragraph":
      return html`<p>${all(token.tokens)}</p>`;
    case "heading":
      // The page's own outline is not for an agent to write.
      return html`<p class="heading ${token.depth <= 2 ? "major" : ""}">${all(token.tokens)}</p>`;
    case "code":
      return codeBlock(token.text, token.lang?.split(/\s/)[0]);
    case "blockquote":
      return html`<blockquote>${all(token.tokens)}</blockquote>`;
    case "list":
      return list(token);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "hr":
      return html`<hr />`;
    case "strong":
      return html`<strong>${all(token.tokens)}</strong>`;
    case "em":
      return html`<em>${all(token.tokens)}</em>`;
    case "del":
      // One tilde is far more often a home folder or "about".
      return token.raw.startsWith("~~") ? html`<del>${all(token.tokens)}</del>` : token.raw;
    case "codespan":
      return html`<code>${token.text}</code>`;
    case "br":
      return html`<br />`;
    case "link":
      return reference(all(token.tokens), token);
    case "image":
      return reference(`Image: ${token.text}`, token);
    case "text":
      return token.tokens ? all(token.tokens) : token.text;
    case "escape":
      // In a Windows path, a backslash before a dot or an underscore escapes nothing.
      return /[._]/.test(token.text) ? token.raw : token.text;
    case "html":
      return token.block ? asWritten(token.raw.trimEnd()) : token.raw;
    default:
      return asWritten(token.raw.trimEnd());
  }
}

export function markdown(text: string): unknown {
  if (text.length > MOST_CHARACTERS) return asWritten(text);
  try {
    return all(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Quotes or lists nested thousands deep overflow the stack.
    return asWritten(text);
  }
}
