/** The bout on screen as one HTML file, for people who cannot reach its server. */

import { make } from "../overlay/dom.ts";
import type { BoutBuffer } from "./buffer.ts";
import { pack } from "./packed.ts";

const POLICY =
  "default-src 'none'; img-src data:; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

export async function exportHtml(buffer: BoutBuffer): Promise<string> {
  const [script, styles, icon, licences] = await Promise.all([
    served("viewer.js"),
    served("viewer.css"),
    served("icon.svg"),
    served("licences.txt"),
  ]);
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
${make("title", "", document.title).outerHTML}
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(icon)}">
<style>${styles}</style>
<script id="replay" type="application/octet-stream">${await pack(buffer)}</script>
<body>
<script>${script.replace(/<(?=\/?script|!--)/gi, "\\x3C")}</script>
<template id="licences">${make("p", "", licences).innerHTML}</template>
`;
}

async function served(name: string): Promise<string> {
  const reply = await fetch(name).catch(() => undefined);
  if (!reply?.ok) throw new Error("The server does not answer.");
  return reply.text();
}
