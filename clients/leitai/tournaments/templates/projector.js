// Keeps the board up to date. The last one stays up when the server has gone.
const board = document.getElementById("board");
let shown;
while (true) {
  const reply = await fetch("board").catch(() => undefined);
  const latest = reply?.ok ? await reply.text().catch(() => shown) : shown;
  if (latest !== shown) board.innerHTML = shown = latest;
  await new Promise((resume) => setTimeout(resume, 1000));
}
