// Paper cannot be unfolded. The stylesheet opens folded lists too, but only where a browser knows ::details-content.

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const list of folded) list.open = true;
  addEventListener("afterprint", () => folded.forEach((list) => (list.open = false)), { once: true });
});
