// The browser's part in making a form safe to send twice. accounts/repeats/ is the server's.

{
  function randomName() {
    const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
    return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  // Back often fetches a page again and refills its form. The history entry remembers how the page was first drawn,
  // so that the server knows the form for the one that it has already had.
  function rememberedDrawing() {
    const hasComeBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    const marked = [...document.querySelectorAll("input[data-first-drawn]")];
    const values = Object.fromEntries(marked.map((input) => [input.name, input.value]));
    const first = hasComeBack && history.state?.drawing ? history.state : { drawing: randomName(), values };
    for (const input of marked) input.value = first.values[input.name] ?? input.value;
    history.replaceState(first, "");
    addEventListener("hashchange", () => history.replaceState(first, ""));
    return first.drawing;
  }

  // The answer to a form is named after that form instead: touching its history entry would make a reload a GET.
  const { answers } = document.currentScript.dataset;
  const drawing = answers === undefined ? rememberedDrawing() : `${answers || randomName()}+`;

  const isPost = (form) => form.getAttribute("method") === "post";

  document.addEventListener("formdata", ({ target, formData }) => {
    if (isPost(target)) formData.set("drawing", drawing);
  });
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb === "post") detail.parameters.drawing = drawing;
  });

  // A second click would abandon the first reply, and with it the cookie of someone who is signing in.
  // The wait ends by itself, as the person may have stopped the page from loading.
  const RESEND_AFTER_MS = 10_000;
  let lastSent = null;

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !isPost(form)) return;
    const entries = [...new FormData(form, event.submitter)];
    const fields = JSON.stringify(entries, (_, value) => (value instanceof File ? [value.name, value.size] : value));
    const isCopy = lastSent?.form === form && lastSent.fields === fields;
    if (isCopy && event.timeStamp - lastSent.at < RESEND_AFTER_MS) return event.preventDefault();
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
    lastSent = { form, fields, at: event.timeStamp };
  });

  addEventListener("pageshow", ({ persisted }) => {
    lastSent = null;
    if (!persisted) return;
    // The page is as it was left, with its filters set for the next one. Those that htmx applies are in step.
    for (const filters of document.querySelectorAll("form[method=get]:not([hx-get])")) filters.reset();
  });
}
