// Keeping "Select all" in step with a list's ticks, and the editor's part in keeping drafts.

{
  const selection = document.querySelector("form.selection");
  selection?.addEventListener("change", ({ target }) => {
    const { all } = selection.elements;
    const ticks = [...selection.querySelectorAll("[name=ids]")];
    if (target === all) for (const tick of ticks) tick.checked = all.checked;
    else if (ticks.includes(target)) all.checked = false;
    const count = all.checked ? all.dataset.count : ticks.filter((tick) => tick.checked).length;
    selection.querySelector("[data-selected]").textContent = `${count} selected`;
  });
}

{
  function forgetDrafts(prefix) {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(prefix)) sessionStorage.removeItem(key);
  }

  // This runs before drafts.js restores anything.
  for (const { dataset } of document.querySelectorAll("[data-saved]")) forgetDrafts(dataset.saved);

  document.querySelector("[data-discards]")?.addEventListener("click", ({ target }) => {
    forgetDrafts(target.closest("form").dataset.draft);
  });

  document.addEventListener("draftrestored", ({ target }) => {
    const isAsDrawn = target.value === target.defaultValue && target.checked === target.defaultChecked;
    if (isAsDrawn) return;
    target.closest("details")?.setAttribute("open", "");
    document.querySelector("[data-restored]")?.removeAttribute("hidden");
  });
}
