import { css } from "lit";

/** For Markdown, code and diffs. Syntax takes the theme's colours. */
export const textStyles = css`
  pre {
    margin: 0;
    tab-size: 4;
  }
  .prose {
    overflow-wrap: anywhere;
  }
  .prose :is(p, ul, ol, pre, blockquote, table, hr) {
    margin: 0 0 7px;
  }
  .prose :is(p, ul, ol, pre, blockquote, table):last-child,
  .prose li > :is(ul, ol) {
    margin-bottom: 0;
  }
  .prose + .prose {
    margin-top: 4px;
  }
  .prose p {
    white-space: pre-wrap;
  }
  .labelled:has(> p:nth-child(2):last-child) {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 8px;
  }
  .prose :is(ul, ol) {
    padding-left: 22px;
  }
  .prose li + li {
    margin-top: 2px;
  }
  .prose .heading {
    font-weight: 600;
  }
  .prose .heading:not(:first-child) {
    margin-top: 12px;
  }
  .prose .major {
    font-size: 14.5px;
  }
  .prose strong {
    font-weight: 600;
  }
  .prose code {
    padding: 1px 3px;
    border-radius: 4px;
    background: color-mix(in srgb, var(--_muted) 11%, transparent);
    font: 11.5px var(--_mono);
  }
  .prose blockquote {
    padding-left: 10px;
    border-left: 3px solid var(--_border);
    color: var(--_muted);
  }
  .prose hr {
    border: 0;
    border-top: 1px solid var(--_border);
  }
  .prose table {
    border-collapse: collapse;
    font-size: 12px;
  }
  .prose :is(th, td) {
    padding: 3px 8px;
    border: 1px solid var(--_border);
    text-align: left;
    vertical-align: top;
  }
  .prose th {
    background: var(--_surface);
    font-weight: 600;
  }
  .prose .right {
    text-align: right;
  }
  .prose .center {
    text-align: center;
  }
  .reference {
    text-decoration: underline dotted var(--_muted);
  }

  .text.diff {
    padding-inline: 0;
  }
  .diff > * {
    display: block;
    min-height: 18px;
    padding: 0 8px 0 calc(8px + 1ch);
    text-decoration: none;
    text-indent: -1ch;
  }
  .diff ins {
    background: color-mix(in srgb, var(--_completed) 15%, transparent);
  }
  .diff del {
    background: color-mix(in srgb, var(--_failed) 13%, transparent);
  }

  :is(.hljs-comment, .hljs-quote, .hljs-meta) {
    color: var(--_muted);
  }
  :is(.hljs-keyword, .hljs-name, .hljs-section) {
    color: var(--_waiting);
  }
  :is(.hljs-string, .hljs-regexp, .hljs-addition) {
    color: var(--_completed);
  }
  :is(.hljs-number, .hljs-literal, .hljs-variable, .hljs-type) {
    color: var(--_stalled);
  }
  :is(.hljs-title, .hljs-attr, .hljs-built_in) {
    color: var(--_running);
  }
  .hljs-deletion {
    color: var(--_failed);
  }

  .call-texts {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 5px;
    padding: 2px 0 8px 17px;
    cursor: auto;
  }
  .call-texts .caption {
    margin-bottom: 2px;
    overflow-wrap: anywhere;
  }
  .arguments {
    display: grid;
    grid-template-columns: fit-content(40%) minmax(0, 1fr);
    gap: 0 10px;
    margin: 0;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  .arguments dt {
    color: var(--_muted);
  }
  .arguments dd {
    margin: 0;
  }
`;
