// The viewer as one html file, into which the html export puts a saved model.
import { createHash } from "node:crypto";

const hashOf = (/** @type {string} */ text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/**
 * Its policy lets it run its own script and style, and reach nothing outside the file.
 * @param {{ page: string, script: string, style: string, icon: string, notices: string }} parts
 */
export function standalonePage({ page, style, icon, notices, ...parts }) {
  // After `<!--`, an opening tag inside a script would hide the closing one. esbuild escapes only the latter.
  const script = parts.script.replace(/<(?=script)/gi, "\\x3c");
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    "worker-src blob:",
    `style-src ${hashOf(style)}`,
    "font-src data:",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return page
    .replace(/content="default-src[^"]*"/, `content="${policy.join("; ")}"`)
    .replaceAll("icon.svg", `data:image/svg+xml,${encodeURIComponent(icon)}`)
    .replace(/<link rel="stylesheet"[^>]*>/, () => `<style>${style}</style>\n<!--\n${notices}-->`)
    .replace(/<script defer[^>]*><\/script>/, () => `<script type="module">${script}</script>`);
}
