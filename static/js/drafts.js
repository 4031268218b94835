// What a person has typed or ticked in a form with `data-draft` outlives a reload, Back, a new sign-in and a swap.
// It is kept for this tab only.

const drafts = (() => {
  const FIELDS = "form[data-draft] :is(textarea, [type=checkbox])";
  const restored = new WeakSet();
  const isBox = (field) => field.type === "checkbox";

  function keyOf(field) {
    const key = `${field.form.dataset.draft}:${field.name}`;
    return isBox(field) ? `${key}:${field.value}` : key;
  }

  function keep(field) {
    const isBlank = isBox(field) ? !field.checked && !field.defaultChecked : !field.value && !field.defaultValue;
    sessionStorage.removeItem(keyOf(field));
    if (isBlank) return;
    try {
      sessionStorage.setItem(keyOf(field), isBox(field) ? field.checked : field.value);
    } catch {
      // The tab's storage is full. The text is still in its box.
    }
  }

  function forget(field) {
    sessionStorage.removeItem(keyOf(field));
  }

  function restore() {
    // A page names the texts that the server has, whose drafts are then done with.
    for (const { dataset } of document.querySelectorAll("[data-received]")) {
      const draft = sessionStorage.getItem(dataset.received);
      if (draft?.trim() === dataset.text.trim()) sessionStorage.removeItem(dataset.received);
    }
    for (const field of document.querySelectorAll(FIELDS)) {
      const draft = sessionStorage.getItem(keyOf(field));
      const isNew = !restored.has(field);
      restored.add(field);
      if (!isNew || draft === null) continue;
      if (isBox(field)) field.checked = draft === "true";
      else field.value = draft;
      field.dispatchEvent(new Event("draftrestored", { bubbles: true }));
    }
    // Where a box has gone, its text can still be copied.
    for (const holder of document.querySelectorAll("[data-unsent]")) {
      const draft = sessionStorage.getItem(holder.dataset.unsent) ?? "";
      holder.querySelector("textarea").value = draft;
      holder.hidden = !draft.trim();
    }
  }

  document.addEventListener("input", ({ target }) => target.matches(FIELDS) && keep(target));
  for (const arrival of ["DOMContentLoaded", "htmx:afterSwap", "htmx:oobAfterSwap"]) {
    document.addEventListener(arrival, restore);
  }
  return { keep, forget };
})();
